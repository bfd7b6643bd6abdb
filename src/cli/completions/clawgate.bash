# Completes clawgate's command line in bash. The program itself lists the choices.
_clawgate() {
  mapfile -t COMPREPLY < <(clawgate completions --line "${COMP_LINE:0:COMP_POINT}" | cut -f1)
}
complete -o default -F _clawgate clawgate
