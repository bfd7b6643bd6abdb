clawgate_folder(console USES clawgate_doors)
