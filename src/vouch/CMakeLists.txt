clawgate_folder(vouch USES clawgate_policy)

clawgate_embed(clawgate_vouch vouch_rule_files ${PROJECT_SOURCE_DIR}/rules/requests.yaml
  ${PROJECT_SOURCE_DIR}/rules/arguments.yaml ${PROJECT_SOURCE_DIR}/rules/links.yaml)
