# shellcheck shell=bash
# Copies the release to UPLOAD, so that a node which looks at any moment finds it whole.

# New files go first, then the signature that points to them, and only then are old ones deleted. A
# CDN may ignore a node's no-cache, so the headers say which file must not be kept. Other files at the
# destination are left alone.
upload() {
    [[ $UPLOAD ]] || return 0
    local digest blobs destination=$UPLOAD
    [[ $destination == *[:/] ]] || destination+=/
    printf -v digest '[0-9a-f]%.0s' {1..64}
    blobs=(--include "/$digest.{json,xpkz,patch}"
        --header-upload 'Cache-Control: public, max-age=31536000, immutable' "${UPLOAD_OPTIONS[@]}")
    rclone copy "${blobs[@]}" -- "$RELEASE_DIR" "$destination" &&
        rclone copyto --ignore-times --header-upload 'Cache-Control: no-cache' "${UPLOAD_OPTIONS[@]}" \
            -- "$RELEASE_DIR/release.minisig" "${destination}release.minisig" &&
        rclone sync "${blobs[@]}" -- "$RELEASE_DIR" "$destination" && return
    die 4 'the release is published here, but the upload failed, so nodes may not have it'
}
