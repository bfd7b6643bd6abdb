#compdef clawgate
# Completes clawgate's command line in zsh. The program itself lists the choices.
_clawgate() {
  local -a choices=(${(f)"$(clawgate completions --line "${words[1,CURRENT-1]} $PREFIX")"})
  choices=(${choices//$'\t'/:})
  _describe choice choices || _files
}

# This file is either autoloaded as the function, or sourced.
if [[ $funcstack[1] == _clawgate ]]; then _clawgate "$@"; else compdef _clawgate clawgate; fi
