# shellcheck shell=bash
# What the nightly job and the edge job share: the config file, the lock and the metrics.

XORPACK=${XORPACK:-xorpack}
metrics=''
began=${EPOCHREALTIME/[.,]/}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

# die CODE MESSAGE, with xorpack's exit codes.
die() {
    say "${*:2}"
    exit "$1"
}

# load_config FILE REQUIRED...
load_config() {
    local setting file=$1
    [[ -f $file && -r $file ]] || die 2 "cannot read the config file '$file'"
    [[ $file == /* ]] || file=./$file
    # shellcheck source=/dev/null
    source "$file"
    for setting in NAME "${@:2}"; do
        [[ ${!setting:-} ]] || die 2 "$1 does not set $setting"
    done
    # The name goes into metrics as it is.
    [[ $NAME =~ ^[A-Za-z0-9._-]{1,64}$ ]] ||
        die 2 "$1: NAME takes 1 to 64 letters, digits, '.', '_' and '-'"
    command -v jq >/dev/null || die 4 'jq is not installed'
    command -v "$XORPACK" >/dev/null || die 4 "$XORPACK is not installed"
}

# take_lock DIRECTORY. A run that finds it taken leaves the metrics to the one that has it.
take_lock() {
    mkdir -p -- "$1" && exec 9>>"$1/.job.lock" || exit 4
    flock -n 9 || die 2 "another run is at work in $1"
}

# metric NAME HELP VALUE. With no value, the last run's stands.
metric() {
    local series="xorpack_${role}_$1{set=\"$NAME\"}" value=$3
    if [[ ! $value && -f $metrics_file ]]; then
        value=$(awk -v series="$series" '$1 == series { print $2 }' <"$metrics_file")
    fi
    metrics+="# HELP xorpack_${role}_$1 $2
# TYPE xorpack_${role}_$1 gauge
$series ${value:-0}
"
}

# write_metrics ROLE EXIT_CODE, where the job's own add_metrics gives the rest.
write_metrics() {
    [[ ${METRICS_DIR:-} ]] || return 0
    local role=$1 metrics_file=$METRICS_DIR/xorpack_$1_$NAME.prom success='' duration
    local microseconds=$((${EPOCHREALTIME/[.,]/} - began))
    printf -v duration '%d.%06d' $((microseconds / 1000000)) $((microseconds % 1000000))
    (($2)) || success=$EPOCHSECONDS
    metric last_success_timestamp_seconds 'When a run last succeeded.' "$success"
    metric exit_code 'The exit code of the last run.' "$2"
    metric duration_seconds 'How long the last run took.' "$duration"
    add_metrics
    # The collector must never see half a file.
    if ! { printf %s "$metrics" >"$metrics_file.tmp" && chmod -- 644 "$metrics_file.tmp" &&
        mv -- "$metrics_file.tmp" "$metrics_file"; }; then
        die $(($2 ? $2 : 4)) "cannot write $metrics_file"
    fi
}

# field JSON PATH prints nothing if either is missing.
field() { jq -r "$2 // empty" <<<"$1"; }

# release_metrics JSON, of a manifest or of a sync.
release_metrics() {
    metric generation 'The live generation.' "$(field "$1" .generation)"
    metric keys 'Keys in the live generation.' "$(field "$1" .keys)"
    metric signed_timestamp_seconds 'When the live generation was last signed.' "$(field "$1" .time)"
}

# So that a run that is stopped does not count as a success.
trap 'exit 143' TERM
trap 'exit 130' INT
