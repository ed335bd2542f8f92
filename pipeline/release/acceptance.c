#include "pipeline/release/acceptance.h"

#include <inttypes.h>

enum { CLOCK_SKEW = 3600 }; /* seconds by which the publisher's clock may be ahead of ours */

#define REFUSE(...) error_set(error, XORPACK_ERROR_DAMAGED, __VA_ARGS__)

static bool is_future(uint64_t time, uint64_t now) { return time > now + CLOCK_SKEW; }

static xorpack_status require_name(const char *expected, const struct manifest *offer,
                                   xorpack_error *error) {
    if (!strcmp(expected, offer->name)) return XORPACK_OK;
    return REFUSE("the release is of another set: '%s', where '%s' is expected", offer->name,
                  expected);
}

static xorpack_status require_fresh(uint64_t signed_at, uint64_t max_age, uint64_t now,
                                    xorpack_error *error) {
    if (is_future(signed_at, now))
        return REFUSE("the release was signed %" PRIu64
                      " s in the future: the publisher's clock or this one is wrong",
                      signed_at - now);
    if (max_age && now > signed_at + max_age)
        return REFUSE("the release was signed %" PRIu64 " s ago, and " SETTING(
                          "max-age") " is %" PRIu64
                                     " s: the publisher has stopped, or a mirror is frozen",
                      now - signed_at, max_age);
    return XORPACK_OK;
}

/* Numbers come from the publisher's clock and never fall, so one night with the clock a year ahead
 * leaves them ahead for a year. They would then outrank a release directory that was started anew,
 * so while either number is in the future, the times of signing decide. */
static bool is_older(const struct generation *offered, const struct generation *held,
                     uint64_t now) {
    if (is_future(held->time, now)) return false;
    bool numbers_ahead = is_future(max_u64(offered->number, held->number) / 1000, now);
    if (numbers_ahead && offered->time != held->time) return offered->time < held->time;
    return offered->number < held->number;
}

static xorpack_status require_successor(const struct generation *offered,
                                        const struct generation *held, uint64_t now,
                                        xorpack_error *error) {
    if (offered->number == held->number && !id_equal(offered->content, held->content))
        return REFUSE("the release has other content under this node's generation %" PRIu64,
                      held->number);
    if (offered->number != held->number && is_older(offered, held, now))
        return REFUSE("the release has generation %" PRIu64
                      ", which is older than this node's %" PRIu64 ": a stale mirror, or a replay",
                      offered->number, held->number);
    return XORPACK_OK;
}

xorpack_status acceptance_check(const struct acceptance *acceptance, const struct manifest *held,
                                const struct manifest *offer, uint64_t now, xorpack_error *error) {
    if (acceptance->name) TRY(require_name(acceptance->name, offer, error));
    if (held->count) {
        TRY(require_name(held->name, offer, error));
        TRY(require_successor(offer->generations, held->generations, now, error));
    }
    return require_fresh(offer->generations->time, acceptance->max_age, now, error);
}
