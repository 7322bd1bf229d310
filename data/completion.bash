# shellcheck shell=bash
# Bash completion for perfscope and perfscope-cli. Commands and options are read from --help each
# time, so they are always those of the program that is about to run.

# The first column of every table in the help that "$@" prints, one word a line.
_perfscope_words() {
  LC_ALL=C "$@" 2>/dev/null | sed -nE '/^  [a-z]+  /s/^  ([a-z]+).*/\1/p
    /^ +-/{s/^ +//; s/  .*//; s/ [^-].*//; s/,? /\n/g; p}'
}

_perfscope_offer() {
  mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_perfscope() {
  local program=${1/#\~/$HOME} word=$2 option=$3 words value
  local -a help=("$program" --help-all)

  COMPREPLY=()
  if [[ $program == *-cli ]]; then
    if [ "$COMP_CWORD" = 1 ]; then
      _perfscope_offer "$(_perfscope_words "$program" --help)" "$word"
      return
    fi
    # What follows "record --" is another program's command line.
    if [[ ${COMP_WORDS[1]} == record && " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
      [ "$option" != -- ] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
      return
    fi
    if [[ ${COMP_WORDS[1]} == catalogs && $COMP_CWORD == 2 && $word != -* ]]; then
      _perfscope_offer "list get remove" "$word"
      return
    fi
    help=("$program" "${COMP_WORDS[1]}" --help-all)
  fi
  words=$(_perfscope_words "${help[@]}")

  # Bash splits --option=value into three words.
  if [ "${COMP_WORDS[COMP_CWORD]}" = = ]; then
    word=
  elif [ "$option" = = ]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  # Whatever gets no offer falls back to file names.
  if [[ $option == --* && $'\n'$words$'\n' =~ $'\n'"$option"=([^$'\n']*) ]]; then
    value=${BASH_REMATCH[1]}
    _perfscope_offer "$(tr '|' '\n' <<<"$value" | grep -xE '[a-z][a-z-]*')" "$word"
  elif [[ $word == -* ]]; then
    _perfscope_offer "$(grep -oE '^--[a-z0-9-]+' <<<"$words")" "$word"
  fi
}

complete -o default -F _perfscope perfscope perfscope-cli
