#include "formats/source/settings.h"

#include "shard/bytes.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

enum { FORMAT, COLUMN, DELIMITER, ESCAPE, NO_QUOTES, COMMENT, SKIP, MAX_BAD, MIN_COUNT };
enum { MOST_COLUMNS = 1 << 20 };

const struct input_setting input_settings[INPUT_SETTINGS] = {
    [FORMAT] = {"format", "FORMAT", "lines, csv, tsv, json, pwned or u64le (by extension)"},
    [COLUMN] = {"column", "NAME|N", "the keys' column or JSON field; N counts from 1"},
    [DELIMITER] = {"delimiter", "C|tab|space", "what separates cells (the only one that fits)"},
    [ESCAPE] = {"escape", "backslash|none", "whether a backslash is an escape, or text"},
    [NO_QUOTES] = {"no-quotes", NULL, "quotes in a table are ordinary text"},
    [COMMENT] = {"comment", "PREFIX", "what starts a comment, first in a line or after a space"},
    [SKIP] = {"skip", "N", "skip this many lines at the top of each file"},
    [MAX_BAD] = {"max-bad", "N|P%", "skip up to this many bad rows, and show the first (0)"},
    [MIN_COUNT] = {"min-count", "N", "of Pwned Passwords, take those seen this often (1)"},
};

#define DIGITS "0123456789"

static bool is_number(const char *text) { return *text && !text[strspn(text, DIGITS)]; }

static bool parse_count(const char *text, uint64_t *count) {
    errno = 0;
    *count = strtoull(text, NULL, 10);
    return is_number(text) && !errno;
}

static bool copy_text(char *field, size_t size, const char *text) {
    size_t length = strlen(text);
    if (!length || length >= size) return false;
    strncpy(field, text, size);
    return true;
}

/* Each of these returns NULL, or what the setting takes if the value is not that. */

static const char *set_format(struct input_options *options, const char *value) {
    static const struct {
        const char *name;
        enum format format;
    } names[] = {{"lines", FORMAT_LINES}, {"csv", FORMAT_CSV},    {"tsv", FORMAT_TSV},
                 {"json", FORMAT_JSON},   {"jsonl", FORMAT_JSON}, {"pwned", FORMAT_PWNED},
                 {"u64le", FORMAT_U64LE}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(value, names[i].name) != 0) continue;
        options->format = names[i].format;
        return NULL;
    }
    return "lines, csv, tsv, json, jsonl, pwned or u64le";
}

static const char *set_column(struct input_options *options, const char *value) {
    uint64_t number;
    if (is_number(value) && (!parse_count(value, &number) || !number || number > MOST_COLUMNS))
        return "a name, or a number from 1 to 1048576";
    return copy_text(options->column, sizeof options->column, value) ? NULL
                                                                     : "a name of 1 to 255 bytes";
}

static const char *set_delimiter(struct input_options *options, const char *value) {
    if (!strcasecmp(value, "space")) value = " ";
    if (!strcasecmp(value, "tab") || !strcmp(value, "\\t")) value = "\t";
    if (!strcmp(value, "\\x01") || !strcmp(value, "\\001")) value = "\001";
    if (strlen(value) != 1 || strchr("\"\r\n", *value))
        return "one byte other than a quote or a line end, or 'space' or 'tab'";
    options->delimiter = *value;
    return NULL;
}

static const char *set_escape(struct input_options *options, const char *value) {
    if (!strcasecmp(value, "backslash")) options->escape = ESCAPE_BACKSLASH;
    else if (!strcasecmp(value, "none")) options->escape = ESCAPE_NONE;
    else return "backslash or none";
    return NULL;
}

static const char *set_no_quotes(struct input_options *options, const char *value) {
    options->no_quotes = !strcasecmp(value, "yes") || !strcasecmp(value, "true");
    bool off = !strcasecmp(value, "no") || !strcasecmp(value, "false");
    return options->no_quotes || off ? NULL : "yes or no";
}

static const char *set_comment(struct input_options *options, const char *value) {
    bool plain = !strpbrk(value, "\r\n") && !strchr(" \t", *value);
    return plain && copy_text(options->comment, sizeof options->comment, value)
               ? NULL
               : "1 to 31 bytes that do not start with a space and hold no line end";
}

static const char *set_skip(struct input_options *options, const char *value) {
    return parse_count(value, &options->skip) ? NULL : "a whole number";
}

static const char *set_max_bad(struct input_options *options, const char *value) {
    const char *wanted = "a whole number, or a share below 100% such as 0.5%";
    if (is_number(value)) return parse_count(value, &options->max_bad) ? NULL : wanted;
    char *end;
    options->max_bad_percent = strtod(value, &end);
    bool plain = end > value && end == value + strspn(value, DIGITS ".") && !strcmp(end, "%");
    return plain && options->max_bad_percent < 100 ? NULL : wanted;
}

static const char *set_min_count(struct input_options *options, const char *value) {
    return parse_count(value, &options->min_count) && options->min_count ? NULL : "a number from 1";
}

static const char *(*const setters[INPUT_SETTINGS])(struct input_options *, const char *) = {
    [FORMAT] = set_format, [COLUMN] = set_column,       [DELIMITER] = set_delimiter,
    [ESCAPE] = set_escape, [NO_QUOTES] = set_no_quotes, [COMMENT] = set_comment,
    [SKIP] = set_skip,     [MAX_BAD] = set_max_bad,     [MIN_COUNT] = set_min_count,
};

const struct input_setting *input_setting_named(const char *name) {
    for (size_t i = 0; i < INPUT_SETTINGS; i++)
        if (!strcmp(name, input_settings[i].name)) return &input_settings[i];
    return NULL;
}

xorpack_status input_option_set(struct input_options *options, const char *name, const char *value,
                                xorpack_error *error) {
    const struct input_setting *setting = input_setting_named(name);
    if (!setting)
        return error_set(error, XORPACK_ERROR_ARGUMENT, "there is no input setting '%s'",
                         show(name).text);
    if (!value) value = setting->value_name ? "" : "yes";
    const char *wanted = setters[setting - input_settings](options, value);
    if (!wanted) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT, SETTING("%s") " takes %s, not '%s'",
                     setting->name, wanted, show(value).text);
}
