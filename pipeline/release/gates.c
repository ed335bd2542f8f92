#include "pipeline/release/gates.h"

#include "formats/io/figures.h"
#include "pipeline/ask/ask.h"

#include <inttypes.h>
#include <math.h>

#define REFUSE(gate, ...)                                                                          \
    error_set(error, XORPACK_ERROR_LIMIT, "refused by the " gate " gate: " __VA_ARGS__)
#define OVERRIDE(setting) "; " setting " overrides it"

static xorpack_status gate_count(const struct gates *gates, uint64_t before, uint64_t after,
                                 xorpack_error *error) {
    bool shrank = after < before;
    const char *gate = shrank ? "shrink" : "growth";
    double limit = shrank ? gates->max_shrink : gates->max_growth;
    double change = 100 * (double)(shrank ? before - after : after - before) / (double)before;
    if (change <= limit) return XORPACK_OK;
    return REFUSE("%s",
                  "the set went from %s keys to %s, by %.2f%% where %g%% is allowed" OVERRIDE(
                      SETTING_IS("max-%s", "%.0f")),
                  gate, figure_count(before).text, figure_count(after).text, change, limit, gate,
                  ceil(change));
}

xorpack_status gate_withdrawn(const struct generation *candidate, const struct manifest *live,
                              xorpack_error *error) {
    if (!manifest_has_withdrawn(live, candidate)) return XORPACK_OK;
    return REFUSE("withdrawn",
                  "a rollback withdrew this set of %s keys" OVERRIDE(SETTING("allow-withdrawn")),
                  figure_count(candidate->keys).text);
}

xorpack_status gate_overrides(const struct generation *candidate, const struct manifest *live,
                              xorpack_error *error) {
    if (id_equal(candidate->overrides, live->generations->overrides)) return XORPACK_OK;
    return REFUSE(
        "overrides",
        "this would change the keys that jobs/override has blocked or allowed, which "
        "jobs/nightly keeps even in a rollback" OVERRIDE(SETTING("allow-override-change")));
}

static xorpack_status gate_succession(const struct gates *gates, const struct generation *candidate,
                                      const struct generation *live, xorpack_error *error) {
    if (strcmp(live->key_rule, candidate->key_rule) != 0 && !gates->allow_rule_change)
        return REFUSE("key rule",
                      "the rule was %s and is now %s" OVERRIDE(SETTING("allow-rule-change")),
                      show(live->key_rule).text, candidate->key_rule);
    if (candidate->format > live->format && !gates->allow_newer_format)
        return REFUSE("format",
                      "this release needs format %" PRIu64 " and the live one %" PRIu64
                      ", so upgrade xorpack and libxorpack on every node first" OVERRIDE(
                          SETTING("allow-newer-format")),
                      candidate->format, live->format);
    if (!live->keys || !candidate->keys) return XORPACK_OK;
    return gate_count(gates, live->keys, candidate->keys, error);
}

xorpack_status gates_check_figures(const struct gates *gates, const struct generation *candidate,
                                   const struct manifest *live, xorpack_error *error) {
    uint64_t size = candidate->bundle.size + candidate->patch.size;
    if (!candidate->keys && !gates->allow_empty)
        return REFUSE("empty", "the set has 0 keys" OVERRIDE(SETTING("allow-empty")));
    if (gates->max_size && size > gates->max_size)
        return REFUSE("size",
                      "a new node would fetch %s bytes where %s are allowed" OVERRIDE(
                          SETTING_IS("max-size", "%" PRIu64)),
                      figure_count(size).text, figure_count(gates->max_size).text, size);
    if (!live->count) return XORPACK_OK;
    if (!gates->allow_withdrawn) TRY(gate_withdrawn(candidate, live, error));
    if (!gates->allow_override_change) TRY(gate_overrides(candidate, live, error));
    return gate_succession(gates, candidate, live->generations, error);
}

static xorpack_status gate_list(const xorpack *set, struct source *list, bool must_match,
                                unsigned threads, xorpack_error *error) {
    if (!list) return XORPACK_OK;
    struct asking asking = {.set = set, .answer = !must_match, .is_list = true};
    struct workspace workspace;
    workspace_init(&workspace, threads, 0, NULL);
    TRY(ask_source(&asking, list, &workspace, error));
    if (must_match && !asking.asked)
        return REFUSE("must-match",
                      "its list has 0 keys; fill it, or leave out " SETTING("must-match"));
    if (!asking.selected) return XORPACK_OK;
    const char *gate = must_match ? "must-match" : "must-not-match";
    return REFUSE(
        "%s", "%s of %s keys answer \"%s\", such as '%s'; %s, or leave out " SETTING("%s"), gate,
        figure_count(asking.selected).text, figure_count(asking.asked).text,
        must_match ? "no" : "maybe", asking.example.text,
        must_match ? "check the input" : "build with that list as " SETTING("exclude"), gate);
}

xorpack_status gates_check_lists(const struct gates *gates, const char *path, unsigned threads,
                                 xorpack_error *error) {
    if (!gates->must_match && !gates->must_not_match) return XORPACK_OK;
    xorpack *set;
    TRY(xorpack_open(&set, path, NULL, error));
    xorpack_status status = gate_list(set, gates->must_match, true, threads, error);
    if (!status) status = gate_list(set, gates->must_not_match, false, threads, error);
    xorpack_close(set);
    return status;
}
