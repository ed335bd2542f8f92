#include "formats/source/text/detect.h"

#include "formats/source/text/blocklists.h"
#include "formats/source/text/lookalikes.h"
#include "formats/source/text/names.h"
#include "formats/source/text/policy_zone.h"
#include "formats/source/text/separators.h"
#include "formats/source/text/split_ranges.h"
#include "formats/source/text/table_shape.h"

struct dialect dialect_start(const struct input_options *options, const char *path,
                             xorpack_key_type type, bool questions) {
    struct dialect dialect = {
        .options = options,
        .format = options->format ? options->format : format_of_name(path),
        .type = type,
        .questions = questions,
        .syntax = {.comment = text_of(options->comment),
                   .escapes = options->escape == ESCAPE_BACKSLASH,
                   .banners = !key_type_is_text(type)},
    };
    struct text name = text_of(basename(path));
    if (leading_hex_digits(name) == RANGE_DIGITS && text_span_until(name, ".") == RANGE_DIGITS)
        memcpy(dialect.range, name.bytes, RANGE_DIGITS);
    return dialect;
}

static bool may_be_table(const struct dialect *dialect) {
    const struct input_options *options = dialect->options;
    return dialect->format ? format_is_table(dialect->format)
                           : *options->column || options->delimiter;
}

/* Whether most line ends outside quotes are a CR alone; or all of them, where a CR may be text. */
static bool returns_end_lines(const struct dialect *dialect, struct text start) {
    if (dialect->crlf || !memchr(start.bytes, '\r', start.length)) return false;
    size_t returns = 0, newlines = 0;
    bool quoted = false, table = may_be_table(dialect);
    for (size_t i = 0; i < start.length; i++) {
        char byte = start.bytes[i];
        if (!quoted) {
            newlines += byte == '\n';
            returns += i && start.bytes[i - 1] == '\r' && byte != '\r' && byte != '\n';
        }
        quoted ^= table && byte == '"';
    }
    return returns > newlines && !(dialect->keeps_returns && newlines);
}

void dialect_find_line_ends(struct dialect *dialect, struct text start) {
    bool lines = dialect->format <= FORMAT_LINES && !may_be_table(dialect);
    bool every_byte = lines && dialect->type == XORPACK_KEYS_EXACT;
    dialect->keeps_returns = every_byte || dialect->options->format == FORMAT_LINES;
    if (every_byte) return;
    struct text first_end = text_from(start, text_span_until(start, "\r\n"));
    dialect->crlf = text_starts(first_end, TEXT("\r\n"));
    dialect->bare_returns = returns_end_lines(dialect, start);
}

static xorpack_status refuse_idle_options(const struct dialect *dialect, const char *name,
                                          xorpack_error *error) {
    const struct input_options *options = dialect->options;
    if (options->min_count && dialect->format != FORMAT_PWNED)
        return error_set(error, BAD_INPUT,
                         "%s: " SETTING("min-count") " needs " SETTING_IS("format", "pwned"), name);
    bool has_columns = options->format != FORMAT_LINES && options->format != FORMAT_PWNED;
    if (has_columns || (!*options->column && !options->delimiter)) return XORPACK_OK;
    return error_set(error, BAD_INPUT,
                     "%s: " SETTING_IS("format", "%s") " has no columns, so it takes no " SETTING(
                         "column") " or " SETTING("delimiter"),
                     name, options->format == FORMAT_LINES ? "lines" : "pwned");
}

static void find_array(struct dialect *dialect, struct text lines) {
    struct text text = text_trim(lines);
    dialect->array = text_starts(text, TEXT("["));
    if (dialect->array) dialect->body = (size_t)(text.bytes + 1 - lines.bytes);
}

static enum format unnamed_format(const struct dialect *dialect, struct text lines) {
    if (!may_be_table(dialect)) return FORMAT_LINES;
    return !dialect->options->delimiter && looks_like_json(lines) ? FORMAT_JSON : FORMAT_CSV;
}

bool dialect_needs_rows(const struct dialect *dialect, struct text start) {
    return format_is_table(dialect->format ? dialect->format : unnamed_format(dialect, start));
}

/* Whether the user left it to us to tell a list from a table. */
static bool is_undescribed(const struct dialect *dialect) {
    const struct input_options *options = dialect->options;
    return !options->format && !options->delimiter && dialect->type != XORPACK_KEYS_EXACT;
}

/* One column of hosts lines or checksums is a plain list, whatever its extension. */
static xorpack_status settle_table(struct dialect *dialect, struct head head, bool named,
                                   xorpack_error *error) {
    struct dialect list = *dialect;
    list.format = FORMAT_LINES;
    TRY(table_find_shape(dialect, head, named, error));
    if (dialect->format == FORMAT_LINES) return XORPACK_OK;
    if (dialect->width > 1) return refuse_split_ranges(dialect, head, error);
    if (is_undescribed(dialect) && !dialect->header.text.length && !dialect->has_quoted_cells &&
        has_list_notations(dialect, head.lines))
        *dialect = list;
    return XORPACK_OK;
}

static bool has_line_starting(struct text lines, struct text start) {
    for (const char *at = lines.bytes; at < text_end(lines); at = next_line(at))
        if (text_starts(line_at(skip_bom(at)), start)) return true;
    return false;
}

/* A blocklist that is given for the sake of its exceptions would let all that it blocks pass. */
static xorpack_status refuse_rules_among_exceptions(struct head head, xorpack_error *error) {
    if (!has_line_starting(head.lines, TEXT("@@|")) || !has_line_starting(head.lines, TEXT("||")))
        return XORPACK_OK;
    return error_set(
        error, BAD_INPUT,
        "%s has both rules that block and exceptions, and here both would be excluded. "
        "Take out the exceptions with `grep '^@@' FILE > NEW`, and give those",
        head.name);
}

xorpack_status dialect_settle(struct dialect *dialect, struct head head, xorpack_error *error) {
    bool named = dialect->format != FORMAT_AUTO;
    if (!named) dialect->format = unnamed_format(dialect, head.lines);
    TRY(refuse_idle_options(dialect, head.name, error));
    TRY(refuse_other_document(dialect, head, error));
    if (dialect->format == FORMAT_JSON) find_array(dialect, head.lines);
    bool is_text = dialect->format == FORMAT_LINES || format_is_table(dialect->format);
    if (is_text && is_undescribed(dialect) && !*dialect->options->column)
        TRY(refuse_separated_list(dialect, head, error));
    if (format_is_table(dialect->format)) TRY(settle_table(dialect, head, named, error));
    if (dialect->format != FORMAT_LINES) return XORPACK_OK;

    dialect->adblock = dialect->type == XORPACK_KEYS_DOMAIN && is_adblock_list(head.lines);
    dialect->policy_zone = dialect->type == XORPACK_KEYS_DOMAIN && is_policy_zone(head.lines);
    if (dialect->adblock && dialect->excludes) TRY(refuse_rules_among_exceptions(head, error));
    dialect->one_word = dialect_wants_words(dialect) && !dialect->options->format;
    return dialect->one_word ? refuse_other_list(dialect, head, error) : XORPACK_OK;
}
