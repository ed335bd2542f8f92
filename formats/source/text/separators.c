#include "formats/source/text/separators.h"

#include "formats/keys/address.h"
#include "formats/keys/name.h"
#include "formats/source/text/notations.h"

enum { JUDGED = 100 };

static bool looks_like_key(const struct dialect *dialect, struct text cell, char separator) {
    struct text name;
    if (text_holds_any(cell, " \t\"") || *cell.bytes == '\'') return false;
    if (dialect->type == XORPACK_KEYS_DOMAIN)
        return name_parse(cell, &name) != KEY_MALFORMED && text_holds(name, TEXT("."));
    /* Words between spaces may be a phrase, and digests a line of sha256sum. */
    if (separator == ' ' && dialect->type != XORPACK_KEYS_IP && dialect->type != XORPACK_KEYS_INT)
        return dialect_wants_words(dialect) && text_holds(cell, TEXT("."));
    return may_be_key(dialect->type, cell);
}

static bool is_list_on_one_line(const struct dialect *dialect, struct text line, char separator) {
    if (*line.bytes == separator || is_hosts_line(line) || is_blocklist_rule(line)) return false;
    size_t keys = 0, urls = 0, addresses = 0;
    while (line.length && keys < JUDGED) {
        const char *end = memchr(line.bytes, separator, line.length);
        size_t length = end ? (size_t)(end - line.bytes) : line.length;
        struct text cell = text_trim(text_first(line, length));
        ip_address address;
        line = text_from(line, length + 1);
        if (!cell.length) continue;
        if (!looks_like_key(dialect, cell, separator)) return false;
        keys++;
        urls += text_holds(cell, TEXT("://"));
        addresses += address_parse(cell, &address);
    }
    /* A URL may hold separators, and an address with one cell more may be a range. */
    return (!urls || urls == keys) && keys > (addresses ? 2u : 1u);
}

static bool most_lines_end_in(const struct dialect *dialect, struct text lines, char separator) {
    size_t count = 0, ended = 0;
    for (struct text line; count < JUDGED && take_line(dialect, &lines, &line); count++) {
        if (is_comment_notation(dialect, line)) continue;
        const char *found = memchr(line.bytes, separator, line.length);
        if ((found && found != text_end(line) - 1) || byte_among(*line.bytes, "\"'")) return false;
        ended += found != NULL;
    }
    return ended && 2 * ended >= count;
}

xorpack_status refuse_separated_list(const struct dialect *dialect, struct head head,
                                     xorpack_error *error) {
    struct text lines = head.lines, line;
    if (!take_line(dialect, &lines, &line)) return XORPACK_OK;
    /* After a name or an address, a semicolon starts a comment. */
    for (const char *mark = key_type_covers(dialect->type) ? "," : ",;"; *mark; mark++)
        if (most_lines_end_in(dialect, head.lines, *mark))
            return head_refuse(
                head, line.bytes, error,
                "the lines from '%s' on end in '%c', which would be part of the keys. "
                "Remove it with `sed 's/%c[[:space:]]*$//' FILE > NEW`" OR_LINES,
                show_briefly(line).text, *mark, *mark);
    bool alone = !text_trim(lines).length && !dialect->questions && !dialect->syntax.comment.length;
    for (const char *mark = ",;|\t "; alone && *mark; mark++)
        if (is_list_on_one_line(dialect, line, *mark))
            return head_refuse(
                head, line.bytes, error,
                "'%s' is the only line. If it is a list, put each key on a line with "
                "`tr '%s' '\\n' < FILE > NEW`. If it is a row with only one key, choose a " SETTING(
                    "column") OR_LINES,
                show_briefly(line).text, *mark == '\t' ? "\\t" : show_bytes(mark, 1).text);
    return XORPACK_OK;
}
