# shellcheck shell=bash
# Tonight's snapshot against the live one. The gates of `xorpack publish` see only the total.

# gate_shrink SNAPSHOT. One feed of several can be emptied without moving the total much.
gate_shrink() {
    local losses
    [[ $live_snapshot ]] || return 0
    losses=$(jq -nr -f "$library/shrink.jq" --arg most "$MAX_SOURCE_SHRINK_PERCENT" \
        --slurpfile old "$live_snapshot/report.json" --rawfile old_sizes "$live_snapshot/sizes" \
        --slurpfile new "$1/report.json" --rawfile new_sizes "$1/sizes")
    [[ $losses ]] || return 0
    $accept_shrink || die 2 "refused by the source gate: $losses; --accept-shrink overrides it"
    say "accepted: $losses"
}

# gate_change SNAPSHOT. Counts alone miss an export of the right size with the wrong keys, such as
# another column.
gate_change() {
    local old=$STATE_DIR/$live_digest.hashes status=0 change
    ! $accept_change || return 0
    [[ ! $live_snapshot ]] || old=$live_snapshot/members.hashes
    change=$("$XORPACK" diff --old "$old" --new "$1/members.hashes" "${MACHINE_OPTIONS[@]}") || status=$?
    case $status in
    0) change=$(jq -r --arg most "$MAX_CHANGE_PERCENT" '
        select(100 * (.added + .removed) > ($most | tonumber) * .old)
        | "\(.added) added and \(.removed) removed of \(.old) keys is over \($most)%"' <<<"$change") ;;
    2) change='the keys cannot be compared with the live ones, as after a new key rule or seed' ;;
    *) exit "$status" ;;
    esac
    [[ ! $change ]] || die 2 "refused by the change gate: $change; --accept-change overrides it"
}
