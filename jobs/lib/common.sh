# shellcheck shell=bash
# What every job starts with: strict errors, messages, signals, the config file and the metrics.
set -euo pipefail
shopt -s inherit_errexit nullglob

# `make install` puts the command's own path here.
XORPACK=${XORPACK:-'xorpack'}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

# die CODE MESSAGE, with xorpack's exit codes.
die() {
    say "${*:2}"
    exit "$1"
}

# take_lock DIRECTORY, for the whole run.
take_lock() {
    mkdir -p -- "$1" && exec 9>>"$1/.job.lock" || exit 4
    flock -n 9 && return
    trap - EXIT # the metrics belong to the run that has the lock
    die 2 "another run is at work in $1"
}

# Left alone, a signal would run the EXIT trap with status 0, and so count as a success.
exit_on_signals() {
    local signal
    for signal; do
        # shellcheck disable=SC2064 # the number is meant to be filled in now
        trap "exit $((128 + signal))" "$signal"
    done
}
exit_on_signals {1..3} 6 10 {12..15} {24..27}

# shellcheck source=jobs/lib/config.sh
source "$library/config.sh"
# shellcheck source=jobs/lib/metrics.sh
source "$library/metrics.sh"
