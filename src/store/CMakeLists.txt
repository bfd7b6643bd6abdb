clawgate_folder(store USES clawgate_governor ${CMAKE_DL_LIBS} SYSTEM sqlite3)

file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
clawgate_embed(clawgate_store migration_files ${migrations})
