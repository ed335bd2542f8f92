#include "formats/source/text/json.h"
#include "formats/source/text/json_string.h"
#include "formats/source/text/notations.h"
#include "shard/cpu/simd.h"

enum { DEEPEST = 256 };

struct value {
    struct text text; /* a string's is without its quotes */
    enum { VALUE_PLAIN, VALUE_ESCAPED, VALUE_NULL, VALUE_NESTED } kind;
};

struct scanner {
    /* Where the bytes that interrupt a string stand in the 64 from `base`. A vector compare takes
     * long to come back, so one serves for several strings. */
    const char *base;
    uint64_t stops;
    bool spans_lines;
};

ALWAYS_INLINE void load_stops(struct scanner *scanner, const char *at) {
    uint8_t plain[64];
    for (size_t i = 0; i < 64; i++) {
        /* As signed bytes, those outside ASCII are below ' ' too. */
        bool is_plain = ((int8_t)at[i] >= ' ') & (at[i] != '"') & (at[i] != '\\');
        plain[i] = is_plain ? 0xff : 0;
    }
    scanner->base = at;
    scanner->stops = simd_match(plain, 0);
}

ALWAYS_INLINE struct scanner scanner_at(const char *at, bool spans_lines) {
    struct scanner scanner = {.spans_lines = spans_lines};
    load_stops(&scanner, at);
    return scanner;
}

/* The first stop from `at` on. No call may go back before an earlier one. */
ALWAYS_INLINE const char *next_stop(struct scanner *scanner, const char *at) {
    size_t offset = (size_t)(at - scanner->base);
    uint64_t ahead = offset < 64 ? scanner->stops >> offset : 0;
    while (UNLIKELY(!ahead)) {
        if (offset < 64) at = scanner->base + 64;
        load_stops(scanner, at);
        ahead = scanner->stops;
        offset = 0;
    }
    return at + __builtin_ctzll(ahead);
}

ALWAYS_INLINE const char *skip_space(const struct scanner *scanner, const char *at) {
    while (UNLIKELY((uint8_t)*at <= ' ') &&
           (is_blank(*at) || *at == '\r' || (*at == '\n' && scanner->spans_lines)))
        at++;
    return at;
}

/* Each of the readers below returns where its thing ends, or NULL if that is malformed. */

ALWAYS_INLINE const char *read_string(struct scanner *scanner, const char *at,
                                      struct value *value) {
    const char *first = at + 1;
    value->kind = VALUE_PLAIN;
    for (at = next_stop(scanner, first); UNLIKELY(*at != '"'); at = next_stop(scanner, at)) {
        if (*at == '\\') value->kind = VALUE_ESCAPED;
        at = json_skip_character(at);
        if (!at) return NULL;
    }
    value->text = text_between(first, at);
    return at + 1;
}

/* One or more, eight at a time. */
ALWAYS_INLINE const char *read_digits(const char *at) {
    const uint64_t ones = 0x0101010101010101;
    if (!is_digit(*at)) return NULL;
    for (;; at += 8) {
        uint64_t values = load_le(at, 8) ^ '0' * ones;
        uint64_t others = (values | (values + 6 * ones)) & 0xf0 * ones;
        if (others) return at + __builtin_ctzll(others) / 8;
    }
}

ALWAYS_INLINE const char *read_number(const char *at) {
    at += *at == '-';
    at = *at == '0' ? at + 1 : read_digits(at);
    if (at && *at == '.') at = read_digits(at + 1);
    if (at && UNLIKELY((*at | 0x20) == 'e'))
        at = read_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static const char *skip_nested(const char *at, bool spans_lines, int depth);

ALWAYS_INLINE const char *read_value(struct scanner *scanner, const char *at, int depth,
                                     struct value *value) {
    if (*at == '"') return read_string(scanner, at, value);
    const char *end;
    value->kind = VALUE_PLAIN;
    if (*at <= '9') end = read_number(at);
    else if (*at == '{' || *at == '[') {
        value->kind = VALUE_NESTED;
        end = skip_nested(at, scanner->spans_lines, depth + 1);
    } else if (!memcmp(at, "null", 4)) {
        value->kind = VALUE_NULL;
        end = at + 4;
    } else end = !memcmp(at, "true", 4) ? at + 4 : !memcmp(at, "false", 5) ? at + 5 : NULL;
    value->text = text_between(at, end ? end : at);
    return end;
}

/* Reads `"name": value` and the space around it. */
ALWAYS_INLINE const char *read_member(struct scanner *scanner, const char *at, int depth,
                                      struct value *name, struct value *value) {
    at = skip_space(scanner, at);
    at = *at == '"' ? read_string(scanner, at, name) : NULL;
    if (!at) return NULL;
    at = skip_space(scanner, at);
    at = *at == ':' ? read_value(scanner, skip_space(scanner, at + 1), depth, value) : NULL;
    return at ? skip_space(scanner, at) : NULL;
}

static const char *skip_nested(const char *at, bool spans_lines, int depth) {
    struct scanner scanner = scanner_at(at, spans_lines);
    const char closer = *at == '{' ? '}' : ']';
    if (depth > DEEPEST) return NULL;
    if (*skip_space(&scanner, at + 1) == closer) return skip_space(&scanner, at + 1) + 1;
    do {
        struct value name, value;
        at = closer == '}' ? read_member(&scanner, at + 1, depth, &name, &value)
                           : read_value(&scanner, skip_space(&scanner, at + 1), depth, &value);
        if (!at) return NULL;
        at = skip_space(&scanner, at);
    } while (*at == ',');
    return *at == closer ? at + 1 : NULL;
}

/* One line, or one element of the array. */
struct record {
    struct value key;
    size_t matches; /* how many values could be the key */
};

/* A field of exactly that name wins over one in another letter case. */
ALWAYS_INLINE const char *read_object(struct scanner *scanner, const char *at, struct text field,
                                      struct record *record) {
    enum { LONGEST_ESCAPED_NAME = 6 * sizeof((struct input_options *)0)->column };
    bool exact_found = false;
    if (*skip_space(scanner, at + 1) == '}') return skip_space(scanner, at + 1) + 1;
    do {
        struct value name, value;
        char room[LONGEST_ESCAPED_NAME];
        at = read_member(scanner, at + 1, 0, &name, &value);
        if (!at) return NULL;
        if (UNLIKELY(name.kind == VALUE_ESCAPED) && name.text.length <= sizeof room)
            name.text = json_unescape(name.text, room);
        if (name.text.length != field.length || (*name.text.bytes ^ *field.bytes) & ~0x20) continue;
        bool exact = text_is(name.text, field);
        if (!exact && (exact_found || !text_is_in_any_case(name.text, field))) continue;
        record->matches = exact && !exact_found ? 1 : record->matches + 1;
        record->key = value;
        exact_found = exact;
    } while (*at == ',');
    return *at == '}' ? at + 1 : NULL;
}

ALWAYS_INLINE const char *read_record(struct scanner *scanner, const char *at, struct text field,
                                      struct record *record) {
    record->matches = 0;
    if (*at == '{') return read_object(scanner, at, field, record);
    at = read_value(scanner, at, 0, &record->key);
    record->matches = !field.length || (at && record->key.kind == VALUE_NULL);
    return at;
}

static struct shown list_fields(const char *at) {
    char names[sizeof(struct shown) / 2];
    size_t length = 0;
    struct scanner scanner = scanner_at(at, true);
    struct value name, value;
    while (*at != '}' && (at = read_member(&scanner, at + 1, 0, &name, &value))) {
        size_t some = min_u64(name.text.length, 60), comma = length ? 2 : 0;
        if (length + comma + some > sizeof names) break;
        memcpy(mempcpy(names + length, ", ", comma), name.text.bytes, some);
        length += comma + some;
    }
    return show_bytes(names, length);
}

/* For a well-formed value that does not hold one key. */
static bool reject_record(struct splitter *splitter, struct text text,
                          const struct record *record) {
    struct shown field = show(splitter->dialect->options->column);
    if (record->matches == 1)
        return splitter_reject(splitter, text,
                               "'%s' is an object or an array, not a key; extract the keys into "
                               "a list or an array of their own",
                               show_briefly(record->key.text).text);
    if (*text.bytes != '{')
        return splitter_reject(splitter, text, "'%s' is no object, so it has no " SETTING("column"),
                               show_briefly(text).text);
    if (!*field.text)
        return splitter_stop(splitter, text,
                             "choose one of its fields with " SETTING("column") ": %s",
                             list_fields(text.bytes).text);
    return splitter_reject(splitter, text, "%s field '%.80s' for " SETTING("column") " among: %s",
                           record->matches ? "more than one" : "no", field.text,
                           list_fields(text.bytes).text);
}

/* `text` is a well-formed value, and `row` all that is printed for it. */
ALWAYS_INLINE void add_record(struct splitter *splitter, struct key_batch *batch, struct text text,
                              struct text row, const struct record *record) {
    if (UNLIKELY(record->matches != 1 || record->key.kind == VALUE_NESTED)) {
        reject_record(splitter, text, record);
        return;
    }
    struct text key = record->key.text;
    if (UNLIKELY(key.length > MAX_LINE)) {
        splitter_stop(splitter, text, "a key is longer than 1 MiB");
        return;
    }
    if (record->key.kind == VALUE_NULL) key.length = 0;
    if (UNLIKELY(record->key.kind == VALUE_ESCAPED)) {
        key = json_unescape(key, splitter_room(splitter));
        splitter->scratch_used += key.length;
    }
    batch_add(batch, key, row.bytes, text_end(row));
}

static void read_other_line(struct splitter *splitter, struct key_batch *batch, struct text line) {
    const struct dialect *dialect = splitter->dialect;
    if (!text_trim(line).length) batch_add(batch, text_first(line, 0), line.bytes, text_end(line));
    else if (row_is_comment(&dialect->syntax, line.bytes) || is_comment_notation(dialect, line))
        splitter_omit_comment(splitter, line);
    else if (text_is(text_trim(line), TEXT("{")))
        splitter_stop(splitter, line,
                      "an object that goes on for several lines; write one value a line, or "
                      "extract an array of them");
    else splitter_reject(splitter, line, "'%s' is not one JSON value", show_briefly(line).text);
}

ALWAYS_INLINE void read_line(struct splitter *splitter, struct key_batch *batch,
                             struct text field) {
    const char *row = splitter->at, *first = skip_bom(row);
    struct scanner scanner = scanner_at(first, false);
    struct record record;
    first = skip_space(&scanner, first);
    const char *end = read_record(&scanner, first, field, &record);
    if (end) end = skip_space(&scanner, end);
    if (UNLIKELY(!end || *end != '\n')) {
        splitter->at = next_line(row);
        read_other_line(splitter, batch, line_at(row));
        return;
    }
    splitter->at = end + 1;
    add_record(splitter, batch, text_between(first, end), text_between(row, end), &record);
}

/* Whether the bracket at `at` closes the array, with nothing but space after it. */
static bool closes_array(const struct splitter *splitter, const char *at) {
    struct scanner scanner = {.spans_lines = true};
    return *at == ']' && splitter->ends_file && skip_space(&scanner, at + 1) == splitter->end;
}

static void stop_in_array(struct splitter *splitter, const char *first, const char *after) {
    struct text rest = text_between(first, splitter->end);
    if (first == splitter->end || after == splitter->end)
        splitter_stop(splitter, text_first(rest, 0), "the JSON array is cut short");
    else if (after && *after == ']')
        splitter_stop(splitter, text_between(after, splitter->end),
                      "text follows the JSON array; a file holds one array, or one object a line");
    else
        splitter_stop(splitter, rest, "'%s' is not a JSON value followed by ',' or ']'",
                      show_briefly(text_first(rest, 200)).text);
}

ALWAYS_INLINE void read_element(struct splitter *splitter, struct key_batch *batch,
                                struct text field) {
    struct scanner scanner = scanner_at(splitter->at, true);
    struct record record;
    const char *first = skip_space(&scanner, splitter->at);
    bool is_first = splitter->opens_file;
    splitter->opens_file = false;
    if (UNLIKELY(is_first) && closes_array(splitter, first)) {
        splitter->at = splitter->end;
        return;
    }
    const char *end = read_record(&scanner, first, field, &record);
    const char *after = end ? skip_space(&scanner, end) : NULL;
    if (UNLIKELY(!after || (*after != ',' && !closes_array(splitter, after)))) {
        stop_in_array(splitter, first, after);
        return;
    }
    splitter->at = *after == ',' ? after + 1 : splitter->end;
    add_record(splitter, batch, text_between(first, end), text_between(first, end), &record);
}

void KERNEL(split_json)(struct splitter *splitter, struct key_batch *restrict batch) {
    const struct text field = text_of(splitter->dialect->options->column);
    const bool array = splitter->dialect->array;
    batch->count = 0;
    while (splitter->at < splitter->end && batch->count < SPLIT_KEYS &&
           !splitter_must_pause(splitter)) {
        if (array) read_element(splitter, batch, field);
        else read_line(splitter, batch, field);
    }
}

size_t KERNEL(whole_elements)(struct text text) {
    size_t whole = 0, depth = 0, escaped = SIZE_MAX;
    bool in_string = false;
    for (size_t block = 0; block < text.length; block += 64) {
        const char *at = text.bytes + block;
        uint64_t marks = simd_match(at, '"') | simd_match(at, '\\') | simd_match(at, ',') |
                         simd_match(at, '[') | simd_match(at, ']') | simd_match(at, '{') |
                         simd_match(at, '}');
        for (; marks; marks &= marks - 1) {
            size_t place = block + (size_t)__builtin_ctzll(marks);
            if (place >= text.length) break;
            char mark = text.bytes[place];
            if (place == escaped) continue;
            if (mark == '"') in_string = !in_string;
            else if (mark == '\\') escaped = place + 1;
            else if (in_string) continue;
            else if (mark == ',') whole = depth ? whole : place + 1;
            else if (mark == '[' || mark == '{') depth++;
            else if (!depth--) return whole;
        }
    }
    return whole;
}
