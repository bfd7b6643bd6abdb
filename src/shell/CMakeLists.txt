# The parser and the grammar come as C sources, from their makers' npm packages.
set(packages ${CLAWGATE_DEPS}/grammar/node_modules)
set(runtime ${packages}/tree-sitter/vendor/tree-sitter/lib)
add_library(tree_sitter STATIC ${runtime}/src/lib.c
  ${packages}/tree-sitter-bash/src/parser.c ${packages}/tree-sitter-bash/src/scanner.c)
target_include_directories(tree_sitter SYSTEM PUBLIC ${runtime}/include PRIVATE ${runtime}/src)

clawgate_folder(shell USES clawgate_base tree_sitter)

file(GLOB rules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/shell/*.yaml)
clawgate_embed(clawgate_shell shell_rule_files ${rules})
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/shell/programs/*.yaml)
clawgate_embed(clawgate_shell shell_program_files ${programs})
