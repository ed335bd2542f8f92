#include "formats/source/text/split.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 4, 0))) static void set_fault(struct fault *fault, struct text row,
                                                            bool skippable, const char *format,
                                                            va_list values) {
    fault->row = row;
    fault->skippable = skippable;
    vsnprintf(fault->problem, sizeof fault->problem, format, values);
}

bool splitter_reject(struct splitter *splitter, struct text row, const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_fault(&splitter->fault, row, true, format, values);
    va_end(values);
    return false;
}

bool splitter_stop(struct splitter *splitter, struct text row, const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_fault(&splitter->fault, row, false, format, values);
    va_end(values);
    return false;
}

/* Among newlines, a CR may end a line or be text, and either guess could lose a key. */
bool splitter_stop_at_return(struct splitter *splitter, struct text row) {
    if (text_holds(row, TEXT("\r\0")))
        return splitter_stop(splitter, row,
                             "UTF-16 in the middle of other text, as PowerShell's >> leaves it; "
                             "write the whole file in one encoding");
    const struct dialect *dialect = splitter->dialect;
    const char *if_text = dialect->format == FORMAT_LINES ? "use " SETTING_IS("format", "lines")
                          : dialect->syntax.quotes        ? "quote its cell"
                                                          : "remove it";
    return splitter_stop(splitter, row,
                         "a carriage return in the middle of a line. If the line ends are mixed, "
                         "convert them with `tr '\\r' '\\n' < FILE > NEW`. If it is text, %s",
                         if_text);
}

#define ESCAPED SETTING_IS("escape", "backslash")
#define UNESCAPED SETTING_IS("escape", "none")

bool splitter_stop_at_backslash(struct splitter *splitter, struct text row) {
    return splitter_stop(
        splitter, row,
        "a backslash may be an escape or text, and that changes the keys. Add " ESCAPED
        " if the file's writer escapes, as PostgreSQL's COPY, MySQL and Spark do, "
        "or else " UNESCAPED);
}

bool splitter_omit_comment(struct splitter *splitter, struct text line) {
    if (!splitter->dialect->keeps_returns && has_inner_return(line))
        return splitter_stop_at_return(splitter, line);
    splitter_omit(splitter, OMITTED_COMMENT, line.bytes);
    return false;
}

bool splitter_decode(struct splitter *splitter, const struct syntax *syntax, struct text row,
                     struct cell cell, struct text *key) {
    if (!cell_decode(syntax, cell, splitter_room(splitter), key))
        return splitter_reject(
            splitter, row,
            "a backslash in '%s' starts no escape. If backslashes are text, use " UNESCAPED,
            show_briefly(cell.text).text);
    splitter->scratch_used += key->length;
    return true;
}
