# shellcheck shell=bash
# The settings of all jobs, with their defaults, since one file may serve a builder and a node.

NAME='' METRICS_DIR=${METRICS_DIR:-}

SET_FILE='' MARKER='' STATE_DIR='' RELEASE_DIR='' SECRET_KEY='' UPLOAD=''
WAIT_SECONDS=14400 MAX_MARKER_HOURS=24
MAX_CHANGE_PERCENT=5 MAX_SOURCE_SHRINK_PERCENT=20 MAX_PATCH_PERCENT=10
EXPORT=() MARKED=()
BUILD_OPTIONS=() LIST_OPTIONS=() MACHINE_OPTIONS=() PUBLISH_OPTIONS=() UPLOAD_OPTIONS=()

SOURCE='' NODE_DIR='' MAX_AGE=50h PUBLIC_KEYS=() SYNC_OPTIONS=()

# load_config FILE. It fails only where the metrics could not tell of it: check_config does the rest.
load_config() {
    config_file=$1
    [[ -f $config_file && -r $config_file ]] || die 2 "cannot read the config file '$config_file'"
    [[ $config_file == /* ]] || config_file=./$config_file
    known_names='' list_names=$(compgen -A arrayvar)
    known_names=$(compgen -v)
    # shellcheck source=/dev/null
    source "$config_file"
    new_names=$(compgen -v)
    # The name goes into metrics as it is.
    [[ $NAME =~ ^[A-Za-z0-9._-]{1,64}$ ]] ||
        die 2 "$config_file: NAME takes 1 to 64 letters, digits, '.', '_' and '-'"
}

is_among() { [[ $'\n'$2$'\n' == *$'\n'"$1"$'\n'* ]]; }

# A misspelt setting would silently do nothing. A variable that the file exports, or uses itself, is
# no mistake, and nor are those of bash.
check_name() {
    local -n variable=$1
    if is_among "$1" "$known_names"; then
        ((${#variable[@]} < 2)) || is_among "$1" "$list_names" || die 2 "$config_file: $1 takes one value"
    elif [[ ! $1 =~ ^(BASH.*|PIPESTATUS|REPLY|MAPFILE|OLDPWD)$ && ${variable[*]@a} != *x* ]]; then
        grep -Eq "^[^#]*\\$\\{?$1\\b" "$config_file" || die 2 "$config_file: $1 is not a setting"
    fi
}

# check_config REQUIRED...
check_config() {
    local name
    set +u
    for name in $new_names; do check_name "$name"; done
    set -u
    for name; do [[ ${!name:-} ]] || die 2 "$config_file does not set $name"; done
    command -v jq >/dev/null || die 4 'jq is not installed'
    command -v "$XORPACK" >/dev/null || die 4 "$XORPACK is not installed"
}
