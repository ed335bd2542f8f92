#include "formats/source/text/policy_zone.h"

struct record {
    struct text owner, type, target;
};

static bool is_type(struct text word) { return is_one_of(word, " CNAME A AAAA TXT SOA NS "); }

/* The owner is left out where it is that of the record above. */
static struct record record_of(struct text line) {
    line = text_trim(text_first(line, text_span_until(line, ";")));
    struct record record = {.owner = text_first(line, 0), .type = text_take_word(&line)};
    if (!is_type(record.type) && !is_one_of(record.type, " IN ")) {
        record.owner = record.type;
        record.type = text_take_word(&line);
    }
    while (leading_digits(record.type) || is_one_of(record.type, " IN "))
        record.type = text_take_word(&line);
    record.target = text_take_word(&line);
    return record;
}

bool is_policy_record(struct text line) {
    struct record record = record_of(line);
    return is_one_of(record.type, " CNAME ") &&
           is_one_of(record.target, " . *. rpz-drop. rpz-passthru. ");
}

bool is_policy_zone(struct text lines) {
    const char *found = memmem(lines.bytes, lines.length, "CNAME", sizeof "CNAME" - 1);
    for (const char *at = lines.bytes; found && at < text_end(lines); at = next_line(at)) {
        struct text line = text_trim(line_at(at));
        if (line.length && !byte_among(*line.bytes, "#!") && is_policy_record(line)) return true;
    }
    return false;
}

/* A directive, or the numbers of an SOA record that takes several lines. */
static bool is_preamble(struct record record) {
    if (is_one_of(record.owner, " $TTL $ORIGIN @ ( ) ") || is_one_of(record.type, " SOA NS "))
        return true;
    return leading_digits(record.owner) && !text_holds(record.owner, TEXT(".")) &&
           !is_type(record.type);
}

struct notation policy_zone_line(struct text line) {
    struct record record = record_of(line);
    if (is_preamble(record) || is_one_of(record.target, " rpz-passthru. rpz-tcp-only. ") ||
        holds_one_of(record.owner, " .rpz-ip .rpz-nsip .rpz-nsdname .rpz-client-ip "))
        return (struct notation){.omitted = true, .why = OMITTED_RULE};
    if (!is_type(record.type) || !record.owner.length)
        return (struct notation){.problem =
                                     "is no record with a name, in a file that is a policy zone"};
    if (text_ends(record.owner, TEXT(".")))
        return (struct notation){.problem = "has a full name, which in a policy zone ends in the "
                                            "zone's own name; write the names without that"};
    return (struct notation){.keys = record.owner};
}
