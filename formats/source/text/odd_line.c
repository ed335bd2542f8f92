#include "formats/source/text/odd_line.h"

#include "formats/source/text/pwned.h"

/* NULL if a trimmed line is one word. */
static const char *why_no_word(struct text line) {
    if (!line.length) return NULL;
    for (size_t i = 0; i < line.length; i++) {
        uint8_t byte = (uint8_t)line.bytes[i];
        if (is_blank((char)byte)) return "has white space in it";
        if (byte < ' ' || byte == 0x7f) return "has a control byte in it";
    }
    /* A double quote may open a cell that ends on a later line. */
    const char *last = text_end(line) - 1;
    last -= last > line.bytes && *last == ',';
    bool quoted = *line.bytes == '"' || (*line.bytes == '\'' && *last == '\'' && last > line.bytes);
    return quoted ? "is in quotes" : NULL;
}

static const char *other_reading(struct text line) {
    if (*line.bytes == '"') return "For quoted cells use " SETTING_IS("format", "csv");
    if (*line.bytes == '\'') return "If the quotes are not part of the keys, remove them";
    if (*line.bytes == '#' || text_holds(line, TEXT(" #")) || text_holds(line, TEXT("\t#")))
        return "For comments add " SETTING_IS("comment", "'#'");
    if (text_holds_any(line, "\t\001,;|")) return "For a table, choose a " SETTING("column");
    return "For cells between spaces add " SETTING_IS("delimiter", "space") " and a " SETTING(
        "column") "; for comments, " SETTING("comment");
}

static bool judge_word(struct splitter *splitter, struct text line, struct text key) {
    key = text_trim(key);
    const char *flaw = why_no_word(key);
    if (flaw)
        return splitter_reject(
            splitter, line,
            "'%s' %s, and a plain list has one word a line. %s. To take whole lines as keys, "
            "use " SETTING_IS("format", "lines"),
            show_briefly(key).text, flaw, other_reading(key));
    if (splitter->dialect->options->escape == ESCAPE_UNKNOWN && may_be_escaped(key, '\\'))
        return splitter_stop_at_backslash(splitter, line);
    return true;
}

static struct text before_comment(struct text line, struct text comment) {
    for (size_t i = 1; i < line.length; i++) {
        if (!is_blank(line.bytes[i - 1]) || !text_starts(text_from(line, i), comment)) continue;
        while (i && is_blank(line.bytes[i - 1])) i--;
        return text_first(line, i);
    }
    return line;
}

bool odd_line_read(struct splitter *splitter, struct text *key) {
    const struct dialect *dialect = splitter->dialect;
    const struct syntax *syntax = &dialect->syntax;
    const struct text line = *key;
    if (syntax->comment.length && row_is_comment(syntax, line.bytes))
        return splitter_omit_comment(splitter, line);
    if (!dialect->keeps_returns && has_inner_return(line))
        return splitter_stop_at_return(splitter, line);
    if (syntax->comment.length) *key = before_comment(line, syntax->comment);

    if (dialect->format == FORMAT_PWNED) return pwned_line_read(splitter, key);
    if (line.bytes < splitter->judged_end && !judge_word(splitter, line, *key)) return false;
    if (!syntax->escapes) return true;
    if (dialect->type != XORPACK_KEYS_EXACT) *key = text_trim(*key);
    return splitter_decode(splitter, syntax, line, (struct cell){*key, false}, key);
}
