#include "formats/source/skipped.h"

#include <inttypes.h>
#include <stdio.h>

/* Threads meet lines in any order, and the same ones must be shown whatever that is. */
static bool comes_before(const struct example *example, const struct example *other) {
    if (!*other->text) return true;
    return example->file != other->file ? example->file < other->file : example->line < other->line;
}

static void keep_earliest(struct example *kept, size_t count, const struct example *example) {
    for (size_t i = 0; *example->text && i < count; i++) {
        if (!comes_before(example, &kept[i])) continue;
        memmove(kept + i + 1, kept + i, (count - i - 1) * sizeof *kept);
        kept[i] = *example;
        return;
    }
}

static const char *end_of_name(const char *name) {
    enum { SHOWN = 56 };
    size_t length = strlen(name);
    return name + length - min_u64(length, SHOWN);
}

static void offer(struct example *kept, size_t count, struct place place, struct text row) {
    struct example example = {.file = place.file, .line = place.line};
    if (!comes_before(&example, &kept[count - 1])) return;
    snprintf(example.text, sizeof example.text, "%.56s:%" PRIu64 ": '%.64s'",
             end_of_name(place.name), place.line, show_briefly(row).text);
    keep_earliest(kept, count, &example);
}

void skipped_add(struct skipped *skipped, enum omission why, uint64_t count, struct place place,
                 struct text row) {
    skipped->counts[why] += count;
    offer(&skipped->first[why], 1, place, row);
}

void skipped_add_bad(struct skipped *skipped, uint64_t count, struct place place, struct text row) {
    skipped->bad += count;
    offer(skipped->first_bad, BAD_EXAMPLES, place, row);
}

void skipped_merge(struct skipped *skipped, const struct skipped *more) {
    for (size_t why = 0; why < OMISSIONS; why++) {
        skipped->counts[why] += more->counts[why];
        keep_earliest(&skipped->first[why], 1, &more->first[why]);
    }
    skipped->bad += more->bad;
    for (size_t i = 0; i < BAD_EXAMPLES; i++)
        keep_earliest(skipped->first_bad, BAD_EXAMPLES, &more->first_bad[i]);
}

struct kind {
    const char *one, *many;
};

/* A note that does not fit whole is left out. */
static void add_line(struct source_totals *totals, const char *start, const char *example) {
    size_t used = strlen(totals->notes), room = sizeof totals->notes - used;
    if ((size_t)snprintf(totals->notes + used, room, "%s%s\n", start, example) >= room)
        totals->notes[used] = 0;
}

static void add_note(struct source_totals *totals, uint64_t count, struct kind kind,
                     const char *example) {
    char start[128];
    if (!count) return;
    snprintf(start, sizeof start, "%" PRIu64 " %s, %s", count, count == 1 ? kind.one : kind.many,
             count == 1 ? "" : "such as ");
    add_line(totals, start, example);
}

void skipped_report(const struct skipped *skipped, const struct listing *listing,
                    struct source_totals *totals) {
    static const struct kind kinds[OMISSIONS] = {
        [OMITTED_TITLE] = {"line at the top", "lines at the top"},
        [OMITTED_HEADER] = {"header", "headers"},
        [OMITTED_COMMENT] = {"comment", "comments"},
        [OMITTED_OWN_NAME] = {"line that names the machine itself",
                              "lines that name the machine itself"},
        [OMITTED_RULE] = {"rule that blocks no whole domain", "rules that block no whole domain"},
        [OMITTED_RARE] = {"hash with too low a count", "hashes with too low a count"},
    };
    totals->bad = skipped->bad;
    add_note(totals, skipped->bad, (struct kind){"bad row", "bad rows"},
             skipped->first_bad[0].text);
    for (size_t i = 1; i < BAD_EXAMPLES && *skipped->first_bad[i].text; i++)
        add_line(totals, "  and ", skipped->first_bad[i].text);
    add_note(totals, listing->passed_over,
             (struct kind){"name that starts with _ or .", "names that start with _ or ."},
             end_of_name(listing->first_passed_over.text));
    for (size_t why = 0; why < OMISSIONS; why++) {
        totals->skipped += skipped->counts[why];
        add_note(totals, skipped->counts[why], kinds[why], skipped->first[why].text);
    }
}
