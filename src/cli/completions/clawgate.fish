# Completes clawgate's command line in fish. The program itself lists the choices.
function __clawgate_choices
    clawgate completions --line (commandline --current-process --cut-at-cursor | string collect)
end
complete --command clawgate --no-files --condition '__clawgate_choices | string length --quiet' \
    --arguments '(__clawgate_choices)'
