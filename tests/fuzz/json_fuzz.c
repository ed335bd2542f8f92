/* Any bytes as JSON: the scanner must refuse what jansson refuses, and find the keys that it finds.
 * The last byte chooses the field, the CPU path and where an array is cut. */
#include "formats/source/text/json.h"

#include <jansson.h>
#include <stdlib.h>

enum { LONGEST = 512 }; /* so that nothing is nested deeper than the scanner follows */
enum verdict { READ, REFUSED, BEYOND_JANSSON };

struct keys {
    size_t count, size;
    struct text keys[LONGEST + 1];
    char bytes[LONGEST];
};

static bool scan(const struct dialect *dialect, struct text text, bool first, bool last,
                 struct keys *found) {
    static char scratch[LONGEST], padded[LONGEST + 1 + TEXT_PADDING];
    static struct key_batch batch;
    memset(mempcpy(padded, text.bytes, text.length), 0, TEXT_PADDING);
    struct splitter splitter = {.dialect = dialect,
                                .at = padded,
                                .end = padded + text.length,
                                .opens_file = first,
                                .ends_file = last,
                                .scratch = scratch};
    KERNEL_PICK(split_json)(&splitter, &batch);
    for (size_t i = 0; i < batch.count; i++) {
        char *copy = memcpy(found->bytes + found->size, batch.keys[i], batch.lengths[i]);
        found->keys[found->count++] = (struct text){copy, batch.lengths[i]};
        found->size += batch.lengths[i];
    }
    return !splitter.fault.row.bytes;
}

static bool scan_array(const struct dialect *dialect, struct text text, size_t cut,
                       struct keys *found) {
    size_t whole = KERNEL_PICK(whole_elements)(text_first(text, cut));
    return scan(dialect, text_first(text, whole), true, false, found) &&
           scan(dialect, text_from(text, whole), !whole, true, found);
}

static enum verdict load(struct text text, json_t *values) {
    json_error_t error;
    size_t flags =
        JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES;
    /* No JSON holds this byte, but jansson passes over one after a number or a word. */
    if (memchr(text.bytes, 0, text.length)) return REFUSED;
    json_t *value = json_loadb(text.bytes, text.length, flags, &error);
    if (value) return json_array_append_new(values, value) ? BEYOND_JANSSON : READ;
    enum json_error_code code = json_error_code(&error);
    return code == json_error_numeric_overflow || code == json_error_null_byte_in_key ||
                   code == json_error_duplicate_key
               ? BEYOND_JANSSON
               : REFUSED;
}

static enum verdict load_lines(struct text text, json_t *values) {
    for (const char *at = text.bytes; at < text_end(text); at = next_line(at)) {
        struct text line = line_at(skip_bom(at));
        enum verdict verdict = load(text_trim(line).length ? line : TEXT("null"), values);
        if (verdict) return verdict;
    }
    return READ;
}

/* NULL if the value has no one key. */
static json_t *key_in(json_t *value, bool has_field) {
    if (has_field && !json_is_null(value))
        value = json_object_get(value, json_object_get(value, "k") ? "k" : "K");
    return json_is_object(value) || json_is_array(value) ? NULL : value;
}

static bool is_same(json_t *value, struct text key) {
    char digits[LONGEST + 1] = {0}, *end;
    if (json_is_string(value))
        return text_is(key, (struct text){json_string_value(value), json_string_length(value)});
    if (json_is_null(value)) return !key.length;
    if (json_is_boolean(value))
        return text_is(key, text_of(json_is_true(value) ? "true" : "false"));
    memcpy(digits, key.bytes, key.length);
    return strtod(digits, &end) == json_real_value(value) && end == digits + key.length;
}

static void compare(json_t *values, enum verdict verdict, bool has_field, bool read,
                    const struct keys *found) {
    for (size_t i = 0; !verdict && i < json_array_size(values); i++)
        if (!key_in(json_array_get(values, i), has_field)) verdict = REFUSED;
    if (verdict == BEYOND_JANSSON) return;
    if (read != (verdict == READ) || (read && found->count != json_array_size(values))) abort();
    for (size_t i = 0; read && i < found->count; i++)
        if (!is_same(key_in(json_array_get(values, i), has_field), found->keys[i])) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct keys found;
    static char bytes[LONGEST + TEXT_PADDING];
    static int paths;
    if (!paths) paths = (int)cpu_path + 1;
    if (size < 2 || size > LONGEST) return 0;
    uint8_t choice = data[size - 1];
    memcpy(bytes, data, size);
    bytes[size - 1] = '\n';
    struct text text = {bytes, size};
    cpu_path = choice / 2 % paths;

    struct input_options options = {.column = {choice % 2 ? 'k' : 0}};
    struct dialect dialect = {.options = &options,
                              .format = FORMAT_JSON,
                              .type = XORPACK_KEYS_EXACT,
                              .array = *bytes == '['};
    found.count = found.size = 0;
    bool read = dialect.array ? scan_array(&dialect, text_from(text, 1), choice / 2, &found)
                              : scan(&dialect, text, true, true, &found);
    json_t *values = json_array();
    enum verdict verdict = dialect.array ? load(text, values) : load_lines(text, values);
    compare(dialect.array ? json_array_get(values, 0) : values, verdict, choice % 2, read, &found);
    json_decref(values);
    return 0;
}
