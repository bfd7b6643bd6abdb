clawgate_folder(net USES OpenSSL::SSL clawgate_base SYSTEM z zstd)
