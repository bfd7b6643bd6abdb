clawgate_folder(vault USES clawgate_audit clawgate_vouch SYSTEM yaml)
