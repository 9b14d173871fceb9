# bash completion for bamsift. All words come from --help, and so from the option tables.

# The words that an option takes, where its help lists them: as a|b|c, or as "a, b or c".
_bamsift_choices() {
    local line value list='([a-z][a-zA-Z.:-]*, )*[a-z][a-zA-Z.:-]* or [a-z][a-zA-Z.:-]*'
    line=$(grep -m1 -E "^ {2,6}(-., )?$2[ ,]" <<<"$1") || return
    value=$(sed -E 's/^ +(-., )?-[^ ]+ ([^ ]*).*/\2/' <<<"$line")
    case $value in
    [a-z]*\|*) tr '|' ' ' <<<"$value" ;;
    DEVICE | FORMAT | ORDER | SOURCE)
        grep -oE "$list" <<<"$line" | sed -E 's/,| or / /g; s/[a-z]+:[A-Z]+//g'
        ;;
    esac
}

_bamsift() {
    local program=$1 word=$2 previous=$3 help words=
    if ((COMP_CWORD == 1)); then
        words=$("$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
    elif help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null); then
        if [[ $word == -* ]]; then
            words=$(sed -nE 's/^ {2,6}(-., )?(-[^ ]+).*/\2/p' <<<"$help")
        elif [[ $previous =~ ^-[-a-zA-Z]+$ ]]; then
            words=$(_bamsift_choices "$help" "$previous")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o bashdefault -o default -F _bamsift bamsift
