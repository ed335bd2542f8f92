# shellcheck shell=bash
# STATE_DIR, and what it knows of the live release.
#
#   snapshots/ID/    one night's feeds; its file `previous` names the night that it replaced
#   DIGEST.snapshot  the ID that the bundle or patch with that digest was made from
#   DIGEST.hashes    what that bundle was built from, overrides included, to patch against
#   overrides        lines of "block KEY" and "allow KEY"
#   held             is there from a rollback until --resume
#   resumed          the withdrawn generation that the last --resume answered
#   marker           the time of the last marker that was published
#
# A file's DIGEST records are written before it is published. So the manifest alone says which night
# is live, also after a crash or a plain `xorpack rollback`.

readonly KEPT_NIGHTS=3

# read_record FILE prints nothing if there is none.
read_record() { [[ ! -e $1 ]] || printf %s "$(<"$1")"; }

# write_record FILE, from stdin.
write_record() {
    install -m 600 /dev/stdin "$work/record"
    sync "$work/record"
    mv "$work/record" "$1"
    sync "${1%/*}"
}

# snapshot_named_in FILE prints the directory, or nothing if either is gone.
snapshot_named_in() {
    [[ ! -e $1 || ! -d $STATE_DIR/snapshots/$(<"$1") ]] || echo "$STATE_DIR/snapshots/$(<"$1")"
}

# Sets these, which stay empty while there is no release:
#   generation, signed, live_rule
#   base           the path of the live bundle
#   live_digest    of the live patch, or else of the bundle
#   live_snapshot  empty too if the jobs did not publish it
#   withdrawn      the generation before, if a plain rollback has withdrawn it, or else 0
#   kept           for each kept generation, newest first: DIGEST:BUNDLE_DIGEST:WITHDRAWN
read_release() {
    local fields
    generation='' signed='' live_rule='' base='' live_digest='' live_snapshot='' withdrawn=0 kept=''
    [[ -e $RELEASE_DIR/release.minisig ]] || return 0
    fields=$("$XORPACK" status "$RELEASE_DIR" --json | jq -r '
        def digest: .file | split(".")[0];
        [.generation, .time, (.key_rule | split("/")[0]), (.earlier[0] | select(.withdrawn).generation) // 0,
         (., .earlier[] | "\(.patch // .bundle | digest):\(.bundle | digest):\(.withdrawn // false)")]
        | join(" ")')
    read -r generation signed live_rule withdrawn kept <<<"$fields"
    IFS=: read -r live_digest base _ <<<"$kept"
    base=$RELEASE_DIR/$base.xpkz
    live_snapshot=$(snapshot_named_in "$STATE_DIR/$live_digest.snapshot")
}

# Whether the jobs made the live generation. If not, it may hold keys that someone added by hand.
live_is_ours() { [[ $live_snapshot || -e $STATE_DIR/$live_digest.hashes ]]; }

is_held() { [[ -e $STATE_DIR/held ]]; }

hold() {
    [[ ! -e $live_snapshot/marker ]] || mark_published "$live_snapshot"
    is_held || date -u '+%F %T UTC' | write_record "$STATE_DIR/held"
}

resume() {
    write_record "$STATE_DIR/resumed" <<<"$withdrawn"
    rm -f "$STATE_DIR/held"
}

# mark_published SNAPSHOT
mark_published() { write_record "$STATE_DIR/marker" <"$1/marker"; }

# keep_snapshot DIRECTORY PREVIOUS moves it among the kept ones, and prints where.
keep_snapshot() {
    local place
    place=$(mktemp -d "$STATE_DIR/snapshots/XXXXXXXXXX")
    [[ ! $2 ]] || echo "${2##*/}" >"$1/previous"
    sync "$1"/* "$1"
    mv -T "$1" "$place"
    sync "$STATE_DIR/snapshots"
    echo "$place"
}

# Version 1.0 kept only each generation's hashes. With the side lists as they are now, those make
# snapshots, so that overrides and rollbacks work before the first night.
adopt_old_state() {
    local entries i digest previous='' stamp
    if [[ -e $MARKER && ! -e $STATE_DIR/marker ]]; then
        stamp=$(marker_stamp)
        ((${stamp%.*} >= signed)) || write_record "$STATE_DIR/marker" <<<"$stamp"
    fi
    [[ ! $SET_FILE ]] || return 0
    read -ra entries <<<"$kept"
    for ((i = ${#entries[@]} - 1; i >= 0; i--)); do
        digest=${entries[i]%%:*}
        [[ -e $STATE_DIR/$digest.hashes && ${entries[i]} == *:false ]] || continue
        mkdir "$work/$digest"
        # One with another key rule than today's cannot be used.
        take_snapshot "$work/$digest" "$STATE_DIR/$digest.hashes" --allow-empty --quiet || continue
        touch "$work/$digest/sizes"
        previous=$(keep_snapshot "$work/$digest" "$previous")
        write_record "$STATE_DIR/$digest.snapshot" <<<"${previous##*/}"
    done
    read_release
}

# Waits until no other run is publishing, and reads the release. A night does not hold this lock while
# it waits for its export or reads it, so that an urgent change need not wait too.
open_state() {
    work=$STATE_DIR/work
    mkdir -p "$STATE_DIR" && exec 8>>"$STATE_DIR/.publish.lock" || exit 4
    flock -n 8 || { say 'waiting for another run to finish publishing' && flock 8; }
    state_is_open=true
    rm -rf "$work"
    install -d -m 700 "$work" "$STATE_DIR/snapshots" # they tell who is in the set, and its seed
    read_release
    [[ ! $generation || $live_snapshot ]] || ! live_is_ours || adopt_old_state
    ((withdrawn == 0)) || [[ $(read_record "$STATE_DIR/resumed") == "$withdrawn" ]] || hold
}

state_is_open=false
close_state() {
    ! $state_is_open || rm -rf "$work"
    state_is_open=false
    exec 8>&-
}

# Keeps what belongs to a kept generation, and the nights that a rollback can return to.
prune_state() {
    local path entry i wanted='' unwanted=() night=$live_snapshot
    for entry in $kept; do wanted+=" $(read_record "$STATE_DIR/${entry%%:*}.snapshot")"; done
    for ((i = 1; i < KEPT_NIGHTS; i++)); do
        [[ ! $night ]] || night=$(snapshot_named_in "$night/previous")
        wanted+=" ${night##*/}"
    done
    for path in "$STATE_DIR"/snapshots/*; do
        [[ $wanted == *" ${path##*/}"* ]] || unwanted+=("$path")
    done
    for path in "$STATE_DIR"/*.{hashes,snapshot}; do
        [[ ! $path =~ /([0-9a-f]{64})\.[a-z]+$ || $kept == *"${BASH_REMATCH[1]}"* ]] || unwanted+=("$path")
    done
    rm -rf "${unwanted[@]}"
}
