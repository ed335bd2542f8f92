#include "formats/source/text/lookalikes.h"

#include "formats/keys/address.h"
#include "formats/keys/name.h"
#include "formats/source/netmask.h"
#include "formats/source/text/notations.h"
#include "formats/source/text/policy_zone.h"
#include "formats/source/text/pwned.h"

enum { JUDGED_LINES = 1000, COMPARED_LINES = 100, SHORTEST_DIGEST = 32 };

bool looks_like_json(struct text lines) {
    struct text text = text_trim(lines);
    if (text.length < 2 || !byte_among(*text.bytes, "{[")) return false;
    struct text inside = text_trim(text_from(text, 1));
    if (*text.bytes == '{') return byte_among(*inside.bytes, "\"}");
    inside = text_from(inside, text_span(inside, "-0123456789 \r\n"));
    return inside.length && byte_among(*inside.bytes, "\"{[],");
}

static bool is_markup(struct text line) {
    static const char *const openings[] = {"<!doctype", "<html", "<head", "<body", "<?xml", "<!--"};
    if (*line.bytes != '<') return false;
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        struct text opening = text_of(openings[i]);
        if (text_is_in_any_case(text_first(line, opening.length), opening))
            return !text_holds(line, TEXT("@"));
    }
    return text_holds(line, TEXT("</")) && text_end(line)[-1] == '>';
}

/* Such as "404: Not Found", which is all that some servers send. */
static bool is_error_message(struct text line) {
    enum { LONGEST = 80 };
    if (line.length > LONGEST || !text_holds(line, TEXT(" ")) || text_holds_any(line, ",;|\t\""))
        return false;
    static const char *const phrases[] = {
        "Not Found",   "Forbidden",           "Unauthorized", "Access Denied",
        "Bad Request", "Too Many Requests",   "Rate Limit",   "Server Error",
        "Bad Gateway", "Service Unavailable", "Gateway Time", "error code"};
    char copy[LONGEST + 1] = {0};
    memcpy(copy, line.bytes, line.length);
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strcasestr(copy, phrases[i])) return true;
    return false;
}

static bool is_count(struct text rest) {
    if (!text_take(&rest, TEXT(":"))) return false;
    rest = text_trim(rest);
    return rest.length && leading_digits(rest) == rest.length;
}

/* Read as anything else, these lines would make a filter that misses every digest. */
static xorpack_status refuse_pwned(const struct dialect *dialect, struct head head,
                                   struct text line, xorpack_error *error) {
    size_t digits = leading_hex_digits(line);
    bool counted = is_count(text_from(line, digits));
    if (is_range_length(digits) && (counted || *dialect->range))
        return head_refuse(
            head, line.bytes, error, "%s",
            "a range file of Pwned Passwords, whose name holds the first five "
            "digits of each hash. Give its folder, with only " SETTING_IS("format", "pwned"));
    if (digits < SHORTEST_DIGEST || !counted || dialect->options->delimiter) return XORPACK_OK;
    return head_refuse(
        head, line.bytes, error, "%s",
        "lines of the form HASH:count. For Pwned Passwords use " SETTING_IS(
            "format", "pwned") ", and for other digests " SETTING_IS("delimiter",
                                                                     ":") " " SETTING_IS("column",
                                                                                         "1")
            OR_LINES);
}

static bool is_name_with_dot(struct text word) {
    struct text name;
    return word.length && name_parse(word, &name) == KEY_OK && text_holds(name, TEXT(".")) &&
           is_letter(text_end(name)[-1]);
}

/* Its second column would leave out the other names. */
static bool is_hosts_line_with_alias(struct text line) {
    if (!is_hosts_line(line)) return false;
    text_take_word(&line);
    text_take_word(&line);
    return is_name_with_dot(text_take_word(&line));
}

xorpack_status refuse_other_document(const struct dialect *dialect, struct head head,
                                     xorpack_error *error) {
    enum format named = dialect->options->format;
    bool every_byte = dialect->type == XORPACK_KEYS_EXACT && dialect->format == FORMAT_LINES;
    struct text lines = head.lines, line;
    if (named == FORMAT_LINES || !take_line(dialect, &lines, &line)) return XORPACK_OK;
    if (is_markup(line))
        return head_refuse(head, line.bytes, error,
                           "'%s' is HTML or XML, such as the error page of a failed download; "
                           "fetch the list itself" OR_LINES,
                           show_briefly(line).text);
    if (dialect->format == FORMAT_JSON || dialect->format == FORMAT_PWNED) return XORPACK_OK;
    bool one_column = !*dialect->options->column || !strcmp(dialect->options->column, "1");
    if (format_is_table(dialect->format) && one_column && !dialect->questions &&
        !text_trim(lines).length && is_error_message(line))
        return head_refuse(head, line.bytes, error,
                           "'%s' is all of the file, like the message of a failed download; fetch "
                           "the list itself" OR_LINES,
                           show_briefly(line).text);
    if (!named && !every_byte && !dialect->options->delimiter &&
        looks_like_json(text_between(line.bytes, text_end(lines))))
        return head_refuse(
            head, line.bytes, error,
            "'%s' starts like JSON. For that use " SETTING_IS("format", "json") ", with a " SETTING(
                "column") " if it holds objects" OR_LINES,
            show_briefly(line).text);
    while (text_starts(line, TEXT("#")) && take_line(dialect, &lines, &line)) continue;
    if (!named && dialect->options->delimiter == ' ' && !strcmp(dialect->options->column, "2") &&
        is_hosts_line_with_alias(line))
        return head_refuse(
            head, line.bytes, error,
            "'%s' has several names. For a hosts file use " SETTING_IS(
                "keys", "domain") " alone; for just this column add " SETTING_IS("format", "csv"),
            show_briefly(line).text);
    return line.length ? refuse_pwned(dialect, head, line, error) : XORPACK_OK;
}

static bool is_address_range(struct text word) {
    struct address_range range;
    struct text address;
    if (masked_network(word, &address)) return true;
    if (!text_holds_any(word, "/-")) return false;
    enum key_verdict verdict = address_range_parse(word, &range);
    return verdict == KEY_OK || verdict == KEY_WIDE;
}

static bool is_wildcard(struct text word) {
    struct text name;
    if (text_take(&word, TEXT("."))) return is_name_with_dot(word);
    return text_starts(word, TEXT("*.")) && name_parse(word, &name) == KEY_WIDE;
}

/* All digits but for a last ".0" or ".00", as pandas writes a column of ids that has a gap. */
static bool is_whole_float(struct text key) {
    text_take(&key, TEXT("-"));
    size_t digits = leading_digits(key);
    key = text_from(key, digits);
    return digits && text_take(&key, TEXT(".0")) && text_span(key, "0") == key.length;
}

/* Such as 12.000, which is twelve thousand where cells are separated by semicolons. */
static bool may_be_thousands(struct text key) {
    text_take(&key, TEXT("-"));
    size_t digits = leading_digits(key);
    return digits && digits <= 3 && *key.bytes != '0' &&
           text_is(text_from(key, digits), TEXT(".000"));
}

/* Such as ="007", which keeps a spreadsheet from dropping the zeros. */
static bool is_formula(struct text key) {
    return text_take(&key, TEXT("=\"")) && text_ends(key, TEXT("\""));
}

/* Such as 4.68769E+17, as a spreadsheet shows a long id. */
static bool is_rounded(struct text key) {
    text_take(&key, TEXT("-"));
    if (leading_digits(key) != 1) return false;
    key = text_from(key, 1);
    if (text_take(&key, TEXT(".")) || text_take(&key, TEXT(",")))
        key = text_from(key, leading_digits(key));
    if (!text_take(&key, TEXT("E+")) && !text_take(&key, TEXT("e+"))) return false;
    return key.length == 2 && leading_digits(key) == 2;
}

#define A_RANGE "is a range of addresses. To cover them use " SETTING_IS("keys", "ip")
#define A_WILDCARD "is a wildcard. To cover the names under it use " SETTING_IS("keys", "domain")

static bool is_blocklist_line(struct text line) {
    if (is_blocklist_rule(line)) return true;
    return text_holds_any(line, " \t") && (is_hosts_line(line) || is_policy_record(line));
}

static bool is_checksum_line(struct text line) {
    return text_holds_any(line, " \t") && checksum_in_line(line).length >= SHORTEST_DIGEST;
}

bool has_list_notations(const struct dialect *dialect, struct text lines) {
    struct text line;
    for (size_t count = 0; count < COMPARED_LINES && take_line(dialect, &lines, &line); count++)
        if (is_blocklist_line(line) || is_checksum_line(line)) return true;
    return false;
}

/* What the line is and what reads it, or NULL. */
static const char *other_notation(struct text line) {
    struct text rest = line, word = text_take_word(&rest);
    if (is_address_range(word) || (rest.length && is_address_range(line))) return A_RANGE;
    if (is_wildcard(word)) return A_WILDCARD;
    if (is_blocklist_line(line))
        return "is a line of a hosts file or a blocklist. For its names use " SETTING_IS("keys",
                                                                                         "domain");
    if (is_checksum_line(line))
        return "is a line of a checksum list. For its digests use " SETTING_IS("keys", "hex");
    return NULL;
}

static bool ends_in_url_path(struct text text) {
    const char *scheme_end = memmem(text.bytes, text.length, "://", 3);
    return scheme_end && text_holds_any(text_between(scheme_end + 3, text_end(text)), "/?#");
}

/* A URL's path may hold any delimiter, so a list of nothing else is no table. */
static bool splits_alike(const struct dialect *dialect, struct text lines, char delimiter) {
    size_t count = 0, split = 0, split_outside_url = 0;
    bool first_splits = false;
    for (struct text line; count < COMPARED_LINES && take_line(dialect, &lines, &line); count++) {
        const char *found = memchr(line.bytes, delimiter, line.length);
        if (!count) first_splits = found;
        split += found != NULL;
        split_outside_url += found && !ends_in_url_path(text_between(line.bytes, found));
        if (count > split + COMPARED_LINES / 10) return false;
    }
    bool only_title_differs = !first_splits && split >= 3 && split == count - 1;
    return split_outside_url && (10 * split >= 9 * count || only_title_differs);
}

/* But a list of URLs does not have as many in each line. One or two lines with one each may. */
static bool splits_evenly(const struct dialect *dialect, struct text lines, char delimiter) {
    size_t count = 0, each = 0;
    for (struct text line; count < COMPARED_LINES && take_line(dialect, &lines, &line); count++) {
        size_t found = 0;
        for (size_t i = 0; i < line.length; i++) found += line.bytes[i] == delimiter;
        if (!found || (count && found != each)) return false;
        each = found;
    }
    return count >= 3 || (count && !dialect->questions && (each > 1 || delimiter == '|'));
}

xorpack_status refuse_other_list(const struct dialect *dialect, struct head head,
                                 xorpack_error *error) {
    struct text lines = head.lines, line;
    if (is_policy_zone(lines))
        return head_refuse(head, lines.bytes, error, "%s",
                           "a response policy zone. For its names use " SETTING_IS("keys", "domain")
                               OR_LINES);
    size_t judged = dialect->questions ? JUDGED_QUESTIONS : JUDGED_LINES;
    for (size_t count = 0; count < judged && take_line(dialect, &lines, &line); count++) {
        const char *notation = other_notation(line);
        if (notation)
            return head_refuse(head, line.bytes, error, "'%s' %s" OR_LINES, show_briefly(line).text,
                               notation);
    }
    for (const char *delimiter = ",;|"; *delimiter; delimiter++) {
        lines = head.lines;
        bool splits =
            splits_alike(dialect, lines, *delimiter) || splits_evenly(dialect, lines, *delimiter);
        if (splits && take_line(dialect, &lines, &line))
            return head_refuse(head, line.bytes, error,
                               "'%s' and the lines after it split at '%c', like a table. Choose "
                               "the keys by name or number with " SETTING("column") OR_LINES,
                               show_briefly(line).text, *delimiter);
    }
    return XORPACK_OK;
}

static struct text key_at(const struct key_batch *batch, size_t i) {
    return text_trim((struct text){batch->keys[i], batch->lengths[i]});
}

static void stop_at_key(struct splitter *splitter, struct key_batch *batch, size_t i,
                        const char *problem) {
    splitter_stop(splitter, text_between(batch->rows[i], batch->row_ends[i]),
                  "'%s' %s. To take it as it is written, use " SETTING_IS("keys", "exact"),
                  show_briefly(key_at(batch, i)).text, problem);
    batch->count = i;
}

/* The first key of the rare kind, if most keys are of that or the usual kind. Else the count. */
static size_t find_among(const struct key_batch *batch, bool (*is_rare)(struct text),
                         bool (*is_usual)(struct text)) {
    size_t first = 0, filled = 0, alike = 0;
    while (first < batch->count && !is_rare(key_at(batch, first))) first++;
    for (size_t i = 0; first < batch->count && i < batch->count; i++) {
        struct text key = key_at(batch, i);
        filled += key.length > 0;
        alike += is_rare(key) || (is_usual && is_usual(key));
    }
    return 2 * alike >= filled ? first : batch->count;
}

static bool is_address(struct text word) {
    ip_address address;
    return address_parse(word, &address);
}

static void judge_first_keys(struct splitter *splitter, struct key_batch *batch) {
    size_t found = find_among(batch, is_whole_float, NULL);
    if (found < batch->count)
        stop_at_key(
            splitter, batch, found,
            "is a whole number written as a float. For numbers use " SETTING_IS("keys", "int"));
    if (splitter->dialect->format == FORMAT_LINES) return;
    for (size_t i = 0; format_is_table(splitter->dialect->format) && i < batch->count; i++)
        if (is_formula(key_at(batch, i)))
            stop_at_key(splitter, batch, i,
                        "is a spreadsheet's formula. Leave only its text with "
                        "`sed -E 's/=(\"+)([^\"]*)\\1/\\2/g' FILE > NEW`");
    found = find_among(batch, is_address_range, is_address);
    if (found < batch->count) stop_at_key(splitter, batch, found, A_RANGE);
    found = find_among(batch, is_wildcard, is_name_with_dot);
    if (found < batch->count) stop_at_key(splitter, batch, found, A_WILDCARD);
}

static void refuse_thousands(struct splitter *splitter, struct key_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        if (!may_be_thousands(key_at(batch, i))) continue;
        splitter_stop(splitter, text_between(batch->rows[i], batch->row_ends[i]),
                      "the dot in '%s' may mark thousands or decimals; export the column again, as "
                      "plain digits",
                      show_briefly(key_at(batch, i)).text);
        batch->count = i;
    }
}

void refuse_other_keys(struct splitter *splitter, struct key_batch *batch, bool first) {
    const struct dialect *dialect = splitter->dialect;
    bool lines = dialect->format == FORMAT_LINES;
    if (dialect->type == XORPACK_KEYS_INT && dialect->syntax.delimiter == ';')
        refuse_thousands(splitter, batch);
    if (!dialect_wants_words(dialect) || (lines && !dialect->one_word)) return;
    if (first) judge_first_keys(splitter, batch);
    if (dialect->questions || (lines && !first)) return;
    for (size_t i = 0; i < batch->count; i++) {
        size_t length = batch->lengths[i];
        if (UNLIKELY(length > 4 && batch->keys[i][length - 3] == '+') &&
            is_rounded(key_at(batch, i)))
            stop_at_key(splitter, batch, i,
                        "is a number that was rounded, as a spreadsheet does to long ids; export "
                        "the column again, as text");
    }
}
