clawgate_folder(vault USES clawgate_audit SYSTEM yaml)

clawgate_embed(clawgate_vault argument_word_files ${PROJECT_SOURCE_DIR}/rules/arguments.yaml)
