clawgate_folder(approvals USES clawgate_vault)
