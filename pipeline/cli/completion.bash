# shellcheck shell=bash
# Bash completion for xorpack. It reads --help, so it knows whatever the installed command knows.

# Prints the words that may follow: $1 is the command to run, $2 the word at hand, $3 the one before.
_xorpack_words() {
    if ((COMP_CWORD == 1)); then
        "$1" --help | awk '/^Example/ { exit } /^  [a-z]/ { print $1 }'
        echo --help --version
        return
    fi
    "$1" "${COMP_WORDS[1]}" --help | awk -v word="$2" -v before="$3" '
        /^ +-/ {
            sub(/^ +(-., )?/, "")
            split($0, columns, /   */)
            split(columns[1], usage, " ")
            if (word ~ /^-/) print usage[1]
            else if (usage[1] != before) next
            else if (usage[2] ~ /\|/) choices = usage[2]
            else if (columns[2] ~ /^([a-z0-9]+, )+[a-z0-9]+ or [a-z0-9]+( \(.*)?$/) choices = columns[2]
        }
        END {
            sub(/ \(.*/, "", choices)
            for (i = split(choices, each, /\||, | or /); i; i--) if (each[i] ~ /^[a-z]/) print each[i]
        }'
}

_xorpack() {
    mapfile -t COMPREPLY < <(compgen -W "$(_xorpack_words "${1/#\~/$HOME}" "$2" "$3" 2>/dev/null)" -- "$2")
}

complete -o default -F _xorpack xorpack
