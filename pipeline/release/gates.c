#include "pipeline/release/gates.h"

#include "pipeline/ask.h"
#include "pipeline/progress.h"

#include <inttypes.h>
#include <math.h>

#define REFUSE(gate, ...) fatal(EXIT_REFUSED, "refused by the " gate " gate: " __VA_ARGS__)

static void gate_change(const struct gates *gates, uint64_t before, uint64_t after) {
    bool shrank = after < before;
    const char *gate = shrank ? "shrink" : "growth";
    double limit = shrank ? gates->max_shrink : gates->max_growth;
    double change = 100 * (double)(shrank ? before - after : after - before) / (double)before;
    if (change > limit)
        REFUSE("%s",
               "the set went from %s keys to %s, by %.2f%% where %g%% is allowed; "
               "--max-%s %.0f overrides it",
               gate, figure_count(before).text, figure_count(after).text, change, limit, gate,
               ceil(change));
}

void gate_withdrawn(const struct generation *candidate, const struct manifest *live) {
    if (manifest_has_withdrawn(live, candidate))
        REFUSE("withdrawn",
               "a rollback withdrew this set of %s keys; --allow-withdrawn overrides it",
               figure_count(candidate->keys).text);
}

void gates_check_figures(const struct gates *gates, const struct generation *candidate,
                         const struct manifest *live) {
    const struct generation *before = live->generations;
    uint64_t size = candidate->bundle.size + candidate->patch.size;
    if (!candidate->keys && !gates->allow_empty)
        REFUSE("empty", "the set has 0 keys; --allow-empty overrides it");
    if (gates->max_size && size > gates->max_size)
        REFUSE("size",
               "a new node would fetch %s bytes where %s are allowed; --max-size %" PRIu64
               " overrides it",
               figure_count(size).text, figure_count(gates->max_size).text, size);
    if (!gates->allow_withdrawn) gate_withdrawn(candidate, live);
    if (!live->count) return;
    if (strcmp(before->key_rule, candidate->key_rule) != 0 && !gates->allow_rule_change)
        REFUSE("key rule", "the rule was %s and is now %s; --allow-rule-change overrides it",
               show(before->key_rule).text, candidate->key_rule);
    if (before->keys && candidate->keys) gate_change(gates, before->keys, candidate->keys);
}

static void gate_list(const xorpack *set, const struct keys *list, bool must_match,
                      const struct machine *machine) {
    if (!list->given) return;
    const char *gate = must_match ? "must-match" : "must-not-match";
    struct asking asking = {.set = set, .answer = !must_match};
    ask_keys(&asking, list, machine);
    if (must_match && !asking.asked)
        REFUSE("must-match", "its list has 0 keys; fill it, or leave out --must-match");
    if (asking.selected)
        REFUSE("%s", "%s of %s keys answer \"%s\", such as '%s'; %s, or leave out --%s", gate,
               figure_count(asking.selected).text, figure_count(asking.asked).text,
               must_match ? "no" : "maybe", asking.example.text,
               must_match ? "check the input" : "build with that list as --exclude", gate);
}

void gates_check_lists(const struct gates *gates, const char *path, const struct machine *machine) {
    if (!gates->must_match.given && !gates->must_not_match.given) return;
    xorpack *set;
    MUST(xorpack_open(&set, path, NULL, &error));
    gate_list(set, &gates->must_match, true, machine);
    gate_list(set, &gates->must_not_match, false, machine);
    xorpack_close(set);
}
