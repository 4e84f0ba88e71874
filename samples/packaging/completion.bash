# Completion for the hitpipe command that this file is named after. Options come from its --help.

_hitpipe() {
    local command=$1 word=$2 previous=$3 stages='unpack pixel-cluster track vertex multifit trigger'
    local choices='' typed stage=()
    for typed in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $command == *chain && " $stages " == *" $typed "* ]] && stage=("$typed")
    done
    case $previous in
    -b | --backend) choices='auto cpu cuda hip opencl' ;;
    --detector) choices='cms-pixel cms-ecal lhcb-velo alice-its' ;;
    -k | --keep) choices='all digis hits candidates ecal_digis' ;;
    -t | --table) choices='digis hits tracks vertices ecal_digis ecal_hits decisions errors' ;;
    'then' | *chain) choices=$stages ;;
    esac
    if [[ $word == -* ]]; then
        choices=$("$command" "${stage[@]}" --help 2>/dev/null | grep -o -- '--[a-z][a-z0-9-]*')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _hitpipe "${BASH_SOURCE[0]##*/}"
