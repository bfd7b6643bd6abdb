clawgate_folder(cli USES clawgate_console clawgate_sandbox)

file(GLOB completions CONFIGURE_DEPENDS completions/*)
clawgate_embed(clawgate_cli completion_files ${completions})

add_executable(clawgate main.cpp)
target_compile_options(clawgate PRIVATE ${CLAWGATE_WARNINGS})
target_link_libraries(clawgate PRIVATE clawgate_cli)
set_target_properties(clawgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
