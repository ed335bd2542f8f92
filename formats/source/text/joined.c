#include "formats/source/text/joined.h"

#include "formats/keys/name.h"

/* Moves past the next place where `part` stands, other than at the very start. */
static bool pass(struct text *rest, struct text part) {
    struct text later = text_from(*rest, 1);
    const char *found = memmem(later.bytes, later.length, part.bytes, part.length);
    if (found) *rest = text_between(found + part.length, text_end(later));
    return found;
}

/* No name ends like an address, and one that is commented out follows no letter. */
static bool ends_in_address(struct text start, struct text address) {
    if (start.length <= address.length || !text_ends(start, address)) return false;
    char before = start.bytes[start.length - address.length - 1];
    return is_letter(before) || before == '^';
}

static bool has_inner_address(struct text line) {
    for (size_t at = sizeof "0.0.0.0"; at < line.length; at++) {
        at += text_span_until(text_from(line, at), " \t");
        struct text start = text_first(line, at);
        if (at < line.length &&
            (ends_in_address(start, TEXT("0.0.0.0")) || ends_in_address(start, TEXT("127.0.0.1"))))
            return true;
    }
    return false;
}

/* Options and patterns may hold "||" too, but not before a whole name and its "^". */
static bool has_inner_rule(struct text line) {
    text_take(&line, TEXT("@@"));
    struct text start = text_first(line, text_span_until(line, "|")), name;
    if (text_holds_any(start, "#!; \t")) return false;
    if (text_holds(line, TEXT("^[Adblock"))) return true;
    line = text_first(line, text_span_until(line, " \t"));
    while (pass(&line, TEXT("||"))) {
        struct text next = text_first(line, text_span_until(line, "^"));
        bool closed = next.length && next.length < line.length;
        if (closed && name_parse(next, &name) != KEY_MALFORMED && line.bytes[-3] != '|')
            return true;
    }
    return false;
}

bool is_joined_line(struct text line) {
    return has_inner_address(line) ||
           (text_holds_any(text_from(line, 2), "|[") && has_inner_rule(line));
}
