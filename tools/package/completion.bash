# Bash completion for hunch. Options, their choices and the passes come from hunch itself.
_hunch() {
    local commands="run bench report explore profile wcet train eval forest"
    local line=${COMP_LINE:0:COMP_POINT} command='' help choices lead=''
    local word=${line##*[[:space:]]}
    [[ $COMP_CWORD -gt 1 && " $commands " == *" ${COMP_WORDS[1]} "* ]] && command=${COMP_WORDS[1]}
    COMPREPLY=()
    if [[ $word != -* ]]; then
        [[ $COMP_CWORD -eq 1 ]] && mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word"; compgen -f -- "$word")
        [[ ${#COMPREPLY[@]} -eq 0 ]] || compopt -o filenames 2>/dev/null
        return 0
    fi
    help=$([[ $command == profile ]] || "$1" --help; [[ -z $command ]] || "$1" "$command" --help)
    case $word in
    --passes=* | --disable-pass=* | --dump-after=* | --add-pass=*)
        choices=$("$1" --list-passes | cut -d' ' -f1)
        word=${word#*=}
        [[ $word == *,* ]] && lead=${word%,*},
        word=${word##*,}
        ;;
    --param=*)
        choices=$("$1" --list-params | sed 's/ .*/=/')
        word=${word#*=}
        ;;
    *=*)
        choices=$(grep -oE -- "${word%%=*}=[^ ]*\|[^ ]*" <<<"$help" | cut -d= -f2 | tr '|' '\n' | grep -v '[A-Z]')
        word=${word#*=}
        ;;
    *) choices=$(grep -oE -- '(^| )--?[A-Za-z][A-Za-z0-9-]*=?' <<<"$help") ;;
    esac
    mapfile -t COMPREPLY < <(compgen -P "$lead" -W "$choices" -- "$word" | sort -u)
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}
complete -o default -F _hunch hunch
