clawgate_folder(base USES OpenSSL::Crypto Threads::Threads SYSTEM yaml re2)
