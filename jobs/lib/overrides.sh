# shellcheck shell=bash
# Keys that are blocked or allowed by hand, on top of whichever night is published.

list_overrides() { [[ ! -e $STATE_DIR/overrides ]] || cat "$STATE_DIR/overrides"; }

# grep, for keys in any encoding, where finding none is no failure.
select_lines() { LC_ALL=C grep --text "$@" || (($? == 1)); }

# keys_of block|allow FILE
keys_of() { LC_ALL=C sed -n "s/^$1 //p" "$2"; }

# use_rule RULE sets how keys are compared. A wide key is a wildcard or a range, which cannot be asked
# of a filter, so `to_question` is a sed script that turns it into a key that it covers.
use_rule() {
    rule=$1
    case $rule in
    domain) wide='^\*\.' to_question='s/^\*\./any-name./' ;;
    ip) wide='[/-]' to_question='s,[/-].*,,' ;;
    *) wide='^$' to_question='' ;;
    esac
}

# without KEYS LIST prints the lines of LIST that are none of KEYS, however the rule lets them be
# spelt. Two filters of 32 bits do the comparing, which errs as seldom as the keys' hashes. Wide keys
# are compared as text.
without() {
    local seed
    select_lines -Ev "$wide" "$1" >"$work/single"
    select_lines -Ev "$wide" "$2" >"$work/same"
    for seed in 1 2; do
        [[ -s $work/same ]] || break
        "$XORPACK" build "$work/single" -o "$work/filter" --force --quiet --threads 1 \
            --keys "$rule" --format lines --bits 32 --seed "$seed"
        mv "$work/same" "$work/candidates"
        "$XORPACK" query "$work/filter" "$work/candidates" --format lines >"$work/same" || (($? == 1))
    done
    select_lines -E "$wide" "$2" | select_lines -ixFf "$1" >>"$work/same"
    select_lines -vxFf "$work/same" "$2"
}

# apply_overrides SNAPSHOT OVERRIDES writes $work/block and $work/allow, and sets `set_file`. An
# allow-list wins over any member, so the blocked keys are taken out of a copy of it.
apply_overrides() {
    set_file=$1/set.ini
    keys_of block "$2" >"$work/block"
    keys_of allow "$2" >"$work/allow"
    [[ -s $2 ]] || return 0
    use_rule "$(sed -n 's/^keys = //p' "$set_file")"
    [[ -s $work/block && -s $1/exclude.txt ]] || return 0
    cp -R --link "$1" "$work/set"
    rm "$work/set/exclude.txt"
    without "$work/block" "$1/exclude.txt" >"$work/set/exclude.txt"
    set_file=$work/set/set.ini
}

# check_kind block|allow FILTER QUERY_OPTION...
check_kind() {
    local failing
    [[ -s $work/$1 ]] || return 0
    LC_ALL=C sed "$to_question" "$work/$1" >"$work/questions"
    "$XORPACK" query "$2" "$work/questions" --format lines "${@:3}" >"$work/holding" || (($? == 1))
    failing=$(select_lines -nvxFf "$work/holding" -m 1 "$work/questions")
    [[ $failing ]] || return 0
    failing=$(sed -n "${failing%%:*}p" "$work/$1")
    die 2 "the override to $1 ${failing@Q} would not hold, so nothing was published:" \
        'it is no key under the rule, or an allowed wildcard or range covers it'
}

# check_overrides BUNDLE [PATCH] asks the filter that nodes would get.
check_overrides() {
    local filter=$1
    [[ -s $work/block || -s $work/allow ]] || return 0
    if (($# == 2)); then
        filter=$work/image
        "$XORPACK" unpack "$@" -o "$filter" --quiet
    fi
    check_kind block "$filter"
    check_kind allow "$filter" --invert
    rm -f "$work/image"
}
