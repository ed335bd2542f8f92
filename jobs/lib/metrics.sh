# shellcheck shell=bash
# Gauges for node_exporter's textfile collector.

began=${EPOCHREALTIME/[.,]/}

# metric NAME HELP VALUE. With no value, the last run's stands.
metric() {
    local name=xorpack_${role}_$1
    printf '# HELP %s %s\n# TYPE %s gauge\n' "$name" "$2" "$name"
    printf '%s{set="%s"} %s\n' "$name" "$NAME" "${3:-${last[$name]:-0}}"
}

# run_metrics EXIT_CODE
run_metrics() {
    local success='' duration='' microseconds=$((${EPOCHREALTIME/[.,]/} - began))
    [[ ! $1 ]] || printf -v duration '%d.%06d' $((microseconds / 1000000)) $((microseconds % 1000000))
    [[ $1 != 0 ]] || success=$EPOCHSECONDS
    metric last_success_timestamp_seconds 'When a run last succeeded.' "$success"
    metric exit_code 'The exit code of the last run.' "$1"
    metric duration_seconds 'How long the last run took.' "$duration"
}

# live_metrics DIRECTORY, of a release or a node.
live_metrics() {
    local generation keys signed
    read -r generation keys signed < <("$XORPACK" status --json -- "$1" 2>/dev/null |
        jq -r '"\(.generation) \(.keys) \(.time)"') || true
    metric generation 'The live generation.' "$generation"
    metric keys 'Keys in the live generation.' "$keys"
    metric signed_timestamp_seconds 'When the live generation was last signed.' "$signed"
}

# write_metrics ROLE [EXIT_CODE], where the job's own add_metrics prints the rest. With no code it
# was not a scheduled run, so the figures of the last one stand.
write_metrics() {
    [[ $METRICS_DIR ]] || return 0
    local role=$1 code=${2:-} file=$METRICS_DIR/xorpack_$1_$NAME.prom series value
    local -A last=()
    if [[ -r $file ]]; then
        while read -r series value; do last[${series%%\{*}]=$value; done <"$file"
    fi
    # The collector must never see half a file.
    { run_metrics "$code" && add_metrics; } >"$file.$$" && chmod 644 -- "$file.$$" &&
        mv -- "$file.$$" "$file" && return
    rm -f -- "$file.$$"
    die $((code ? code : 4)) "cannot write $file"
}
