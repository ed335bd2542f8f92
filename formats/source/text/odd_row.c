#include "formats/source/text/odd_row.h"

#include "formats/source/text/notations.h"

static bool is_well_formed(const struct dialect *dialect, const struct row *row) {
    return row->ending == CELL_LAST && row->cells == dialect->width;
}

/* Whether the same lines may give another key under another syntax. A row that this syntax does not
 * close may go on below, and one that it cannot read at all was not written in it. */
static bool reads_otherwise(const struct dialect *dialect, const struct row *row,
                            const struct row *other) {
    if (other->ending != CELL_LAST) return other->ending == CELL_UNCLOSED;
    return row->ending != CELL_LAST || !text_is(row->key.text, other->key.text) ||
           other->text.length != row->text.length ||
           (row->cells != dialect->width && other->cells == dialect->width);
}

static bool backslash_matters(const struct dialect *dialect, const struct row *row) {
    if (dialect->options->escape || !may_be_escaped(row->text, dialect->syntax.delimiter))
        return false;
    struct syntax escaped = dialect->syntax;
    escaped.escapes = true;
    struct row other = row_read(&escaped, dialect->column, row->text);
    if (reads_otherwise(dialect, row, &other)) return true;
    struct text key = row->key.text;
    return other.ending == CELL_LAST && memchr(key.bytes, '\\', key.length) &&
           !is_null_notation(dialect, key);
}

/* Few writers of tab-separated files quote. Where only a quoted reading gives a row of the right
 * width, *row becomes that. */
static bool quotes_matter(const struct dialect *dialect, struct row *row) {
    struct syntax quoting = dialect->syntax;
    quoting.quotes = true;
    struct row other = row_read(&quoting, dialect->column, row->text);
    if (is_well_formed(dialect, &other) && !is_well_formed(dialect, row)) *row = other;
    return reads_otherwise(dialect, row, &other);
}

static bool reject_shape(struct splitter *splitter, const struct row *row) {
    const struct dialect *dialect = splitter->dialect;
    /* Offered to a file that does quote, this would put quotes into its keys. */
    const char *as_text = dialect->has_quoted_cells
                              ? ""
                              : ". If the file's writer never quotes, use " SETTING("no-quotes");
    if (row->ending == CELL_UNCLOSED && !dialect->syntax.quotes)
        return splitter_reject(splitter, row->text, "the file ends with a backslash");
    if (row->ending == CELL_UNCLOSED)
        return splitter_reject(splitter, row->text, "a quote is never closed%s", as_text);
    if (row->ending == CELL_TEXT_AFTER_QUOTE)
        return splitter_reject(
            splitter, row->text,
            "text follows a closing quote, where a quote inside a cell must be doubled%s", as_text);
    if (!dialect->width)
        return splitter_stop(splitter, row->text, "the table does not start in the first 256 KiB");
    const char *hint =
        dialect->syntax.delimiter == ' '
            ? ". For a hosts file use " SETTING_IS("keys", "domain") " alone"
        : *skip_bom(row->text.bytes) == '#' ? ". For comments add " SETTING_IS("comment", "'#'")
        : row->cells > dialect->width       ? ". A cell that holds the delimiter must be quoted"
        : dialect->header.text.length       ? ""
                                            : ". For a title add " SETTING_IS("skip", "N");
    return splitter_reject(splitter, row->text, "'%s' has %zu cell%s where %s %zu%s",
                           show_briefly(row->text).text, row->cells, row->cells == 1 ? "" : "s",
                           dialect->header.text.length ? "the header has" : "the table has",
                           dialect->width, hint);
}

/* False after a fault. */
static bool check_readings(struct splitter *splitter, struct row *row) {
    const struct dialect *dialect = splitter->dialect;
    if (row->text.length > MAX_LINE + 1)
        return splitter_stop(splitter, row->text, "a row is longer than 1 MiB");
    if (dialect->doubts_quotes && quotes_matter(dialect, row))
        return splitter_stop(
            splitter, row->text,
            "a quote may start a quoted cell or be text, and that changes the keys. "
            "Add " SETTING_IS(
                "format", "csv") " if the file's writer quotes, as spreadsheets and Python's csv "
                                 "do, or else " SETTING("no-quotes"));
    if (backslash_matters(dialect, row)) return splitter_stop_at_backslash(splitter, row->text);
    if (row->stray_return) return splitter_stop_at_return(splitter, row->text);
    if (dialect->doubts_one_cell && row->cells == 1 && !row->key.quoted &&
        text_holds_any(text_trim(row->key.text), ";\t"))
        return splitter_stop(splitter, row->text,
                             "'%s' may have several cells, though the first rows have one; name "
                             "the " SETTING("delimiter"),
                             show_briefly(row->text).text);
    return true;
}

bool odd_row_read(struct splitter *splitter, struct text *key) {
    const struct dialect *dialect = splitter->dialect;
    const struct syntax *syntax = &dialect->syntax;
    const char *first = splitter->at;
    if (row_is_comment(syntax, first)) {
        splitter->at = next_line(first);
        return splitter_omit_comment(splitter, line_at(first));
    }
    struct row row = row_read(syntax, dialect->column, text_between(first, splitter->end));
    splitter->at = text_end(row.text);
    *key = (struct text){first, 0};
    bool well_formed = is_well_formed(dialect, &row);
    if (!well_formed && row.ending == CELL_LAST && !row.filled) return true;
    if (!well_formed && text_is(row.text, text_between(first, next_line(first))) &&
        is_comment_notation(dialect, row.text))
        return splitter_omit_comment(splitter, row.text);
    if (!check_readings(splitter, &row)) return false;
    if (!is_well_formed(dialect, &row)) return reject_shape(splitter, &row);

    switch (header_compare(&dialect->header, syntax, &row, text_of(dialect->options->column))) {
    case HEADER_REPEATED: splitter_omit(splitter, OMITTED_HEADER, first); return false;
    case HEADER_REORDERED:
        return splitter_stop(splitter, row.text,
                             "a second header has its columns in another order; give the files "
                             "that were joined here one by one");
    default: return splitter_decode(splitter, syntax, row.text, row.key, key);
    }
}
