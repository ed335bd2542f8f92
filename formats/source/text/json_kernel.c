/* One top-level field from each line of JSON. Numbers are taken as written, so large ones stay
 * exact. Other fields are skipped: only that their strings and brackets close is checked. */
#include "formats/keys/spelling.h"
#include "formats/source/text/cell.h"
#include "formats/source/text/split.h"

#include <strings.h>

struct value {
    struct text text; /* a string's is without its quotes */
    enum { VALUE_NONE, VALUE_PLAIN, VALUE_ESCAPED, VALUE_NULL, VALUE_NESTED } kind;
};

ALWAYS_INLINE struct marks string_marks(const char *at) {
    struct marks marks = {at, 0, '"', '\\', '\\'};
    marks_load(&marks, at);
    return marks;
}

/* Each of these returns where the thing ends, or NULL if it is malformed. */

ALWAYS_INLINE const char *read_string(struct marks *marks, const char *at, struct value *value) {
    const char *first = ++at;
    value->kind = VALUE_PLAIN;
    for (; UNLIKELY(*(at = marks_next(marks, at)) != '"'); at += 2) {
        if (at[0] == '\n' || at[1] == '\n') return NULL;
        value->kind = VALUE_ESCAPED;
    }
    value->text = text_between(first, at);
    return at + 1;
}

static const char *skip_nested(const char *at) {
    struct marks own = string_marks(at), *marks = &own;
    struct value ignored;
    for (size_t depth = 0; at && *at != '\n';) {
        depth += *at == '{' || *at == '[';
        if ((*at == '}' || *at == ']') && !--depth) return at + 1;
        at = *at == '"' ? read_string(marks, at, &ignored) : at + 1;
    }
    return NULL;
}

ALWAYS_INLINE const char *read_value(struct marks *marks, const char *at, struct value *value) {
    if (*at == '"') return read_string(marks, at, value);
    if (UNLIKELY(*at == '{' || *at == '[')) return value->kind = VALUE_NESTED, skip_nested(at);
    const char *end = find_any(at, ',', '}', '\n');
    while (UNLIKELY(end > at && (uint8_t)end[-1] <= ' ')) end--;
    *value = (struct value){text_between(at, end), VALUE_PLAIN};
    if ((uint8_t)(at[*at == '-'] - '0') < 10) return end;
    if (end - at == 4 && !memcmp(at, "null", 4)) return value->kind = VALUE_NULL, end;
    static const char *const words[] = {"true", "false", "NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (value->text.length == strlen(words[i]) && !memcmp(at, words[i], value->text.length))
            return end;
    return NULL;
}

static const char *read_code_unit(const char *at, const char *end, uint32_t *unit) {
    uint8_t bytes[8];
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u' ||
        !hex_decode((struct text){at + 2, 4}, bytes))
        return NULL;
    *unit = (uint32_t)bytes[0] << 8 | bytes[1];
    return at + 6;
}

static const char *unescape_character(const char *at, const char *end, char **out) {
    uint32_t code, low;
    if (!(at = read_code_unit(at, end, &code)) || code >> 10 == 0xdc00 >> 10) return NULL;
    if (code >> 10 == 0xd800 >> 10) {
        if (!(at = read_code_unit(at, end, &low)) || low >> 10 != 0xdc00 >> 10) return NULL;
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *(*out)++ = (char)(more ? 0xff80u >> more | code >> 6 * more : code);
    while (more--) *(*out)++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return at;
}

static bool unescape(struct value *value, char *out) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *at = value->text.bytes, *end = at + value->text.length, *letter;
    value->text.bytes = out;
    while (at && at < end)
        if (*at != '\\') *out++ = *at++;
        else if ((letter = memchr(letters, at[1], sizeof letters - 1)))
            *out++ = meanings[letter - letters], at += 2;
        else at = unescape_character(at, end, &out);
    value->text.length = (size_t)(out - value->text.bytes);
    return at;
}

ALWAYS_INLINE const char *skip_space(const char *at) {
    return UNLIKELY((uint8_t)*at <= ' ') ? skip_blanks(at, 0) : at;
}

/* Reads `"name": value` and the space around it. The name may be unescaped into `scratch`. */
ALWAYS_INLINE const char *read_member(struct marks *marks, const char *at, char *scratch,
                                      struct value *name, struct value *value) {
    at = skip_space(at);
    if (*at != '"' || !(at = read_string(marks, at, name)) || *(at = skip_space(at)) != ':')
        return NULL;
    if (UNLIKELY(name->kind == VALUE_ESCAPED) && !unescape(name, scratch)) return NULL;
    at = read_value(marks, skip_space(at + 1), value);
    return at ? skip_space(at) : NULL;
}

/* A field of exactly that name wins over one in another case. With no name, every field matches. */
ALWAYS_INLINE const char *read_object(struct marks *marks, const char *at, struct text field,
                                      char *scratch, struct value *key, size_t *matches) {
    bool exact_found = false;
    if (*skip_space(at + 1) == '}') return skip_space(at + 1) + 1;
    do {
        struct value name, value = {0};
        if (!(at = read_member(marks, at + 1, scratch, &name, &value))) return NULL;
        if (field.bytes &&
            (name.text.length != field.length || (*name.text.bytes ^ *field.bytes) & ~0x20))
            continue;
        bool exact = !field.bytes || !memcmp(name.text.bytes, field.bytes, field.length);
        if (!exact && (exact_found || strncasecmp(name.text.bytes, field.bytes, field.length) != 0))
            continue;
        *matches = exact > exact_found ? 1 : *matches + 1;
        exact_found = exact;
        *key = value;
    } while (*at == ',');
    return *at == '}' ? at + 1 : NULL;
}

static struct shown list_fields(const char *at, char *scratch) {
    char names[sizeof(struct shown)];
    size_t length = 0;
    struct marks own = string_marks(at), *marks = &own;
    for (struct value name, value;
         *at != '}' && (at = read_member(marks, at + 1, scratch, &name, &value));) {
        size_t some = min_u64(name.text.length, 60);
        if (length + some + 2 > sizeof names) break;
        if (length) names[length++] = ',', names[length++] = ' ';
        memcpy(names + length, name.text.bytes, some);
        length += some;
    }
    return show_bytes(names, length);
}

static void refuse_line(struct splitter *splitter, const char *object, bool well_formed,
                        size_t matches, char *scratch) {
    const struct dialect *dialect = splitter->dialect;
    if (*object == '[')
        splitter_refuse(splitter,
                        "a JSON array, not an object a line; convert it: jq -c '.[]' FILE");
    else if (!well_formed && *object != '{')
        splitter_refuse(
            splitter,
            "'%.60s' is not a JSON object; remove the line, or skip such lines with --comment",
            show_bytes(object, (size_t)(find_newline(object) - object)).text);
    else if (!well_formed)
        splitter_refuse(
            splitter,
            "broken JSON: a stray comma or quote, a bad escape, or an object that does not "
            "end with its line; mend it, or if the file is indented convert it: jq -c . FILE");
    else if (matches == 1)
        splitter_refuse(splitter,
                        "the field holds an object or array, not a key; flatten it with jq -r");
    else if (!dialect->field)
        splitter_refuse(splitter, "choose one of its fields with %s NAME: %s",
                        dialect->column_option, list_fields(object, scratch).text);
    else
        splitter_refuse(splitter, "%s field '%.80s'; mend the line, or give %s one of: %s",
                        matches ? "more than one" : "no", show(dialect->field).text,
                        dialect->column_option, list_fields(object, scratch).text);
}

void KERNEL(split_json)(struct splitter *splitter, struct key_batch *restrict batch) {
    const struct dialect *dialect = splitter->dialect;
    const struct text field = text_of(dialect->field);
    char *scratch = splitter->scratch;
    for (batch->count = 0; splitter->at < splitter->end && batch->count < BATCH_KEYS;) {
        const char *row = splitter->at, *first = skip_space(skip_bom(row)), *at = NULL;
        struct marks marks = string_marks(first);
        struct value key = {0};
        size_t matches = 0;
        if (*first == '{') at = read_object(&marks, first, field, scratch, &key, &matches);
        else if (!text_trim(text_between(row, find_newline(row))).length ||
                 row_is_comment(dialect, row) || (dialect->typed && *first == '#')) {
            splitter->at = find_newline(row) + 1;
            continue;
        } else if (!field.bytes && *first != '[') at = read_value(&marks, first, &key), matches = 1;

        bool well_formed = at && *(at = skip_space(at)) == '\n' &&
                           (key.kind != VALUE_ESCAPED || unescape(&key, scratch));
        if (UNLIKELY(!well_formed || matches != 1 || key.kind == VALUE_NESTED)) {
            refuse_line(splitter, first, well_formed, matches, scratch);
            return;
        }
        if (key.kind == VALUE_ESCAPED) scratch += key.text.length;
        if (key.kind == VALUE_NULL) key.text.length = 0;
        batch_add(batch, key.text, row, at);
        splitter->at = at + 1;
    }
}
