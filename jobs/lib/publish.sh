# shellcheck shell=bash
# From a snapshot and the overrides to a published generation.

# For content that an operator chose, or that has passed the gates before.
readonly DELIBERATE=(--max-shrink 100 --max-growth 1e15 --allow-withdrawn)

retries='' published_bytes=''

build_bundle() {
    local changes=()
    [[ ! -s $work/block ]] || changes+=("$work/block" --format lines)
    [[ ! -s $work/allow ]] || changes+=(--exclude "$work/allow" --list-format lines)
    "$XORPACK" build --set "$set_file" "${changes[@]}" -o "$work/bundle" --save-hashes "$work/hashes" \
        --report "$work/report" "${MACHINE_OPTIONS[@]}"
    [[ ! $METRICS_DIR ]] || retries=$(jq .retries "$work/report")
    files=("$work/bundle")
}

# It is asked in a condition, where errors do not end the script: any of them leads to a full bundle.
build_patch() {
    local changes=() hashes=$STATE_DIR/${base##*/}
    hashes=${hashes%.xpkz}.hashes
    [[ -f $base && -f $hashes ]] || return
    [[ ! -s $work/block ]] || changes+=(--new "$work/block" --format lines)
    # A base that was built with an allow-list needs one, even after the last entry was cleared.
    if [[ -s $work/allow || $("$XORPACK" inspect "$base" --json) == *'"exclude": true'* ]]; then
        changes+=(--exclude "$work/allow" --list-format lines --allow-empty)
    fi
    "$XORPACK" patch "$base" --old "$hashes" --set "$set_file" "${changes[@]}" -o "$work/patch" \
        --quiet "${MACHINE_OPTIONS[@]}"
}

# A patch keeps its base's options, so new ones need a new bundle.
base_can_be_patched() {
    [[ -f $base ]] && ! cmp -s "$base" "$work/bundle" &&
        { "$XORPACK" inspect "$base" --json && "$XORPACK" inspect "$work/bundle" --json; } |
        jq -es 'map([.key_type, .digest_length, .seed, .bits, .layout, .universe]) | .[0] == .[1]' >/dev/null
}

patch_is_small() {
    ((100 * $(stat -c %s "$work/patch") <= MAX_PATCH_PERCENT * $(stat -c %s "$work/bundle")))
}

# build_best SNAPSHOT sets `files` to a bundle, or to the live base and a patch if that is small.
build_best() {
    list_overrides >"$work/overrides"
    apply_overrides "$1" "$work/overrides"
    build_bundle
    if base_can_be_patched && build_patch && patch_is_small; then files=("$base" "$work/patch"); fi
    check_overrides "${files[@]}"
}

# build_quickest SNAPSHOT does the same for the overrides in $work, with a patch of any size.
build_quickest() {
    apply_overrides "$1" "$work/overrides"
    if build_patch; then files=("$base" "$work/patch"); else build_bundle; fi
    check_overrides "${files[@]}"
}

digest_of() {
    local line
    line=$(b2sum -l 256 <"$1")
    echo "${line%% *}"
}

# record_files SNAPSHOT
record_files() {
    local digest
    digest=$(digest_of "${files[-1]}")
    ((${#files[@]} == 2)) || mv "$work/hashes" "$STATE_DIR/$digest.hashes"
    write_record "$STATE_DIR/$digest.snapshot" <<<"${1##*/}"
}

# publish_files OPTION... If the list of overrides is lost, publish refuses to drop them.
publish_files() {
    local options=()
    [[ ! -e $STATE_DIR/overrides ]] || options+=(--allow-override-change)
    [[ ! -s $work/overrides ]] || options+=(--overrides "$(digest_of "$work/overrides")")
    "$XORPACK" publish "${files[@]}" --to "$RELEASE_DIR" --secret-key "$SECRET_KEY" --name "$NAME" \
        "${options[@]}" "${PUBLISH_OPTIONS[@]}" "$@"
}

finish_publishing() {
    local before=$generation
    read_release
    published_bytes=0
    [[ $generation == "$before" ]] || published_bytes=$(stat -c %s "${files[-1]}")
    prune_state
    upload
}

# publish SNAPSHOT OPTION...
publish() {
    record_files "$1"
    publish_files "${@:2}"
    finish_publishing
}
