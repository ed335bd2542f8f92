# shellcheck shell=bash
# The feeds: whether they are complete, and reading them into a snapshot.

# For find: the names that xorpack passes over in a directory.
readonly UNREAD=(\( -name '.*' -o -name _SUCCESS \))

marker_stamp() { stat -L -c %.9Y -- "$MARKER"; }

# The marker vouches for MARKED, which by default is all that the members are read from.
settle_marked() {
    [[ ! ${MARKED[*]} ]] || return 0
    MARKED=("${EXPORT[@]}")
    [[ $SET_FILE && $MARKER ]] || return 0
    mapfile -t MARKED < <(folder=${SET_FILE%/*} awk '
        /^[ \t]*\[/ { members = /^[ \t]*\[members/ }
        members && sub(/^[ \t]*path[ \t]*[=:][ \t]*/, "") {
            sub(/[ \t]+;.*/, ""); sub(/[ \t\r]+$/, "")
            print (/^\// ? "" : ENVIRON["folder"] "/") $0
        }' "$SET_FILE")
}

# The marker's own directory changes just after the marker is written: when it is renamed into place,
# or when Spark adds its checksum. This prints when that was.
marker_settled() {
    local checksum=${MARKER%/*}/.${MARKER##*/}.crc written renamed
    if [[ -e $checksum ]]; then stat -c %.9Z -- "$checksum" && return; fi
    read -r written renamed < <(stat -c '%Y %.9Z' -- "$MARKER")
    if ((${renamed%.*} - written < 60)); then echo "$renamed"; else echo "$written"; fi
}

# Prints the first thing under a path that changed after the marker. A deleted part shows only in the
# time of its directory.
changed_after_marker() {
    find -L "$1" ! -samefile "$1" "${UNREAD[@]}" -prune -o -newer "$MARKER" \
        \( ! -samefile "${MARKER%/*}/" -o -newermt "@$(marker_settled)" \) -print -quit
}

# Prints why the export is not ready, or nothing.
export_trouble() {
    local path stamp age changed
    [[ $MARKER ]] || return 0
    for path in "$MARKER" "${MARKED[@]}"; do
        [[ -e $path ]] || { echo "$path is missing" && return; }
    done
    stamp=$(marker_stamp)
    age=$((EPOCHSECONDS - ${stamp%.*}))
    if ((age > MAX_MARKER_HOURS * 3600)); then
        echo "$MARKER is over $MAX_MARKER_HOURS hours old (MAX_MARKER_HOURS)"
    elif ((age < -60)); then
        echo "$MARKER is from the future, by $((-age)) s: a clock is wrong"
    elif [[ $stamp == "$published_stamp" ]]; then
        echo "$MARKER is that of an export that was published already; --same-export reads it again"
    else
        for path in "${MARKED[@]}"; do
            changed=$(changed_after_marker "$path")
            [[ ! $changed ]] || { echo "$changed was written to after $MARKER" && return; }
        done
    fi
}

wait_for_export() {
    local trouble deadline=$((SECONDS + WAIT_SECONDS))
    trouble=$(export_trouble)
    [[ ! $trouble ]] || ((WAIT_SECONDS == 0)) || say "waiting up to $WAIT_SECONDS s: $trouble"
    while [[ $trouble ]]; do
        ((SECONDS < deadline)) || die 2 "the export is not complete: $trouble"
        sleep 1
        trouble=$(export_trouble)
    done
}

# take_snapshot DIRECTORY ARGUMENT...
take_snapshot() {
    "$XORPACK" snapshot "${@:2}" -o "$1" --report "$1/report.json" \
        "${BUILD_OPTIONS[@]}" "${LIST_OPTIONS[@]}" "${MACHINE_OPTIONS[@]}"
}

# A directory is one source, but its files may be feeds of their own, so their sizes are kept for the
# shrink gate. Numbered parts are left out: how an export is split varies.
list_feed_sizes() {
    ((${#EXPORT[@]} == 0)) || find -L "${EXPORT[@]}" -mindepth 1 "${UNREAD[@]}" -prune -o \
        -type f ! -name 'part*' ! -name '*[0-9][0-9][0-9]*' -printf '%s %P\0'
}

# read_export DIRECTORY
read_export() {
    local stamp=''
    [[ ! $MARKER ]] || stamp=$(marker_stamp)
    if [[ $SET_FILE ]]; then
        take_snapshot "$1" --set "$SET_FILE"
    else
        take_snapshot "$1" "${EXPORT[@]}" --allow-empty # the shrink gate refuses a list that was emptied
    fi
    # Threads write it in any order, and two nights must be comparable.
    [[ ! -s $1/exclude.txt ]] || LC_ALL=C sort -o "$1/exclude.txt" "$1/exclude.txt"
    list_feed_sizes >"$1/sizes"
    [[ $MARKER ]] || return 0
    [[ ! $(export_trouble) && $(marker_stamp) == "$stamp" ]] || die 2 'the export changed while it was being read'
    echo "$stamp" >"$1/marker"
}
