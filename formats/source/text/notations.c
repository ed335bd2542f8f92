#include "formats/source/text/notations.h"

#include "formats/keys/address.h"
#include "formats/keys/rule.h"
#include "formats/source/text/joined.h"
#include "formats/source/text/policy_zone.h"

bool is_null_notation(const struct dialect *dialect, struct text key) {
    if (!dialect_is_typed(dialect)) return false;
    key = text_trim(key);
    return text_is(key, TEXT("\\N")) || text_is_in_any_case(key, TEXT("NULL"));
}

static const char *comment_marks(xorpack_key_type type) {
    return key_type_covers(type) ? "#!;" : "#";
}

bool is_comment_notation(const struct dialect *dialect, struct text row) {
    row = text_trim(row);
    if (!dialect_is_typed(dialect) || !row.length) return false;
    return *row.bytes != dialect->syntax.delimiter &&
           byte_among(*row.bytes, comment_marks(dialect->type));
}

bool may_be_key(xorpack_key_type type, struct text cell) {
    struct key_form form;
    if (key_type_is_text(type)) return true;
    /* A name may be in any script, and a word without a dot is a label such as "Date". */
    if (type == XORPACK_KEYS_DOMAIN)
        return text_holds(cell, TEXT(".")) && !text_holds_any(cell, " :/");
    return key_understand(&(struct key_rule){.type = type}, cell, &form) != KEY_MALFORMED;
}

/* "SHA256 (name) = DIGEST", or OpenSSL's "SHA256(name)= DIGEST". */
static struct text tagged_checksum(struct text line) {
    const char *equals = memrchr(line.bytes, '=', line.length);
    if (!equals || !is_letter(*line.bytes)) return text_first(line, 0);
    struct text tag = text_trim(text_between(line.bytes, equals));
    bool tagged = text_holds(tag, TEXT("(")) && text_end(tag)[-1] == ')';
    return tagged ? text_trim(text_between(equals + 1, text_end(line))) : text_first(line, 0);
}

struct text checksum_in_line(struct text line) {
    enum { SHORTEST = 16 };
    text_take(&line, TEXT("\\")); /* it says that the file's name has escapes */
    struct text digest = text_first(line, leading_hex_digits(line));
    struct text rest = text_from(line, digest.length);
    if (digest.length >= SHORTEST && text_take(&rest, TEXT(" "))) {
        /* After one space alone, a second digest would make the line a row of a table. */
        struct text name = text_take_word(&rest);
        bool second_digest = name.length >= SHORTEST && leading_hex_digits(name) == name.length;
        return second_digest ? text_first(line, 0) : digest;
    }
    if (line.length) digest = tagged_checksum(line);
    bool valid = digest.length >= SHORTEST && leading_hex_digits(digest) == digest.length;
    return valid ? digest : text_first(line, 0);
}

/* "1;a.example" and "192.0.2.1;192.0.2.9" are rows of a table, not keys with comments. */
static bool is_delimited_row(xorpack_key_type type, struct text before, struct text after) {
    ip_address address;
    struct text cell = text_trim(text_first(after, text_span_until(after, ";")));
    if (type == XORPACK_KEYS_IP) return address_parse(cell, &address);
    bool is_name = cell.length && may_be_key(type, cell) && is_letter(text_end(cell)[-1]);
    return is_name || !text_holds(before, TEXT("."));
}

/* In names and addresses no comment mark can stand, so there it needs no space before it. */
static struct text before_comment(xorpack_key_type type, struct text line) {
    size_t length = text_span_until(line, comment_marks(type));
    struct text before = text_first(line, length);
    if (length == line.length || is_blank(line.bytes[length - 1])) return text_trim(before);
    if (!key_type_covers(type)) return line;
    bool row =
        line.bytes[length] == ';' && is_delimited_row(type, before, text_from(line, length + 1));
    return row ? line : before;
}

struct notation notation_of_line(const struct dialect *dialect, struct text line) {
    line = text_trim(line);
    if (!line.length) return (struct notation){.keys = line};
    if (dialect->type == XORPACK_KEYS_DOMAIN && is_joined_line(line))
        return (struct notation){.problem =
                                     "is two lines in one, as when a file with no final "
                                     "newline is joined to another; give the files one by one"};
    if (is_comment_notation(dialect, line))
        return (struct notation){.omitted = true, .why = OMITTED_COMMENT};
    if (dialect->policy_zone) return policy_zone_line(line);
    struct text bare = before_comment(dialect->type, line);
    if (dialect->type == XORPACK_KEYS_DOMAIN) return blocklist_line(dialect, line, bare);
    if (dialect->type == XORPACK_KEYS_SERIAL) text_take(&bare, TEXT("serial="));
    struct text digest = dialect->type == XORPACK_KEYS_HEX ? checksum_in_line(line) : bare;
    return (struct notation){.keys = digest.length ? digest : bare};
}
