clawgate_folder(doors USES clawgate_gate)
