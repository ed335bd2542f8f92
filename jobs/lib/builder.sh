# shellcheck shell=bash
# What the nightly job and the override job share.

# shellcheck source=jobs/lib/common.sh
source "$library/common.sh"
# shellcheck source=jobs/lib/export.sh
source "$library/export.sh"
# shellcheck source=jobs/lib/state.sh
source "$library/state.sh"
# shellcheck source=jobs/lib/overrides.sh
source "$library/overrides.sh"
# shellcheck source=jobs/lib/publish.sh
source "$library/publish.sh"
# shellcheck source=jobs/lib/upload.sh
source "$library/upload.sh"

# So that no program takes a path for an option.
make_absolute() {
    local -n paths=$1
    local i
    for i in "${!paths[@]}"; do
        [[ ! ${paths[i]} || ${paths[i]} == /* ]] || paths[i]=$PWD/${paths[i]}
    done
}

check_builder_config() {
    local setting
    check_config STATE_DIR RELEASE_DIR SECRET_KEY
    if [[ $SET_FILE ]]; then
        [[ ! ${EXPORT[*]} ]] || die 2 "$config_file sets both SET_FILE and EXPORT"
        EXPORT=()
    else
        [[ ${EXPORT[*]} ]] || die 2 "$config_file sets neither SET_FILE nor EXPORT"
        [[ $MARKER ]] || die 2 "$config_file does not set MARKER"
    fi
    for setting in WAIT_SECONDS MAX_MARKER_HOURS MAX_PATCH_PERCENT; do
        [[ ${!setting} =~ ^(0|[1-9][0-9]{0,8})$ ]] || die 2 "$config_file: $setting takes a whole number"
    done
    for setting in MAX_CHANGE_PERCENT MAX_SOURCE_SHRINK_PERCENT; do
        [[ ${!setting} =~ ^[0-9]+(\.[0-9]+)?$ ]] || die 2 "$config_file: $setting takes a number"
    done
    [[ ! $UPLOAD ]] || command -v rclone >/dev/null || die 4 'UPLOAD needs rclone, which is not installed'
    for setting in SET_FILE EXPORT MARKER MARKED STATE_DIR RELEASE_DIR; do make_absolute $setting; done
    ((EUID != 0)) || [[ -O $STATE_DIR || ! -e $STATE_DIR ]] ||
        die 2 "run this as $(stat -c %U "$STATE_DIR"), who owns $STATE_DIR and could not use root's files"
}

add_metrics() {
    local held='' overrides=''
    if [[ -d $STATE_DIR ]]; then
        held=0
        ! is_held || held=1
        overrides=$(list_overrides | wc -l)
    fi
    live_metrics "$RELEASE_DIR"
    metric held 'Whether a rollback holds the release.' "$held"
    metric overrides 'Keys that are blocked or allowed by hand.' "$overrides"
    metric retries 'Shards that the last build tried again.' "$retries"
    metric published_bytes 'What the last run gave nodes to fetch.' "$published_bytes"
}
