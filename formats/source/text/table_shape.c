#include "formats/source/text/table_shape.h"

#include "formats/source/text/notations.h"

#include <stdlib.h>

enum { SAMPLED_ROWS = 100, LONGEST_TITLE = 20 };

/* The first rows that hold something, as one delimiter splits them. */
struct sample {
    struct syntax syntax;
    bool doubts_quotes;
    struct row rows[SAMPLED_ROWS];
    size_t count;
    size_t width, votes; /* the commonest number of cells, and how many rows have it */
    /* If the column is named and a row bears that name: */
    struct row header;
    size_t column, matches;
    size_t above; /* how many of `rows` come before it */
};

struct named_cells {
    size_t matches, column;
    bool exact, quoted;
};

/* A cell of exactly that name wins over those in another letter case. */
static struct named_cells find_name(const struct syntax *syntax, struct text row,
                                    struct text name) {
    struct named_cells found = {0};
    struct cells cells = cells_of(syntax, row);
    enum cell_end ending = CELL_MORE;
    for (size_t column = 0; ending == CELL_MORE; column++) {
        struct cell cell;
        ending = cell_next(&cells, &cell);
        if (ending > CELL_LAST) return (struct named_cells){0};
        if (!text_is_in_any_case(text_trim(cell.text), name)) continue;
        bool exact = text_is(text_trim(cell.text), name);
        if (exact && !found.exact) found = (struct named_cells){.exact = true};
        if (exact != found.exact || found.matches++) continue;
        found.column = column;
        found.quoted = cell.quoted;
    }
    return found;
}

/* Many feeds put their header behind the mark of a comment. */
static struct text behind_mark(const struct syntax *syntax, struct text row) {
    struct text rest = text_between(skip_bom(row.bytes), text_end(row));
    if (!syntax->comment.length || !text_take(&rest, syntax->comment))
        rest = text_from(rest, text_span(rest, "#"));
    return rest;
}

static bool may_be_title(const struct row *row, size_t column_of_name) {
    return row->filled == 1 && column_of_name == 0;
}

/* The header is the first row that bears the name, unless the name stands alone there, as in a
 * title, and a later row has it among others. */
static void consider_header(struct sample *sample, struct text text, struct text name) {
    if (sample->matches && !may_be_title(&sample->header, sample->column)) return;
    struct syntax syntax = sample->syntax;
    syntax.quotes |= sample->doubts_quotes;
    syntax.comment.length = 0;
    struct text cells = behind_mark(&sample->syntax, text);
    if (!find_name(&syntax, cells, name).matches) cells = text;
    struct named_cells found = find_name(&syntax, cells, name);
    struct row row = row_read(&syntax, 0, cells);
    if (!found.matches || (sample->matches && may_be_title(&row, found.column))) return;
    sample->header = row;
    sample->header.text = text;
    sample->header.key.quoted = found.quoted;
    sample->column = found.column;
    sample->matches = found.matches;
    sample->above = sample->count;
}

static void vote_on_width(struct sample *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        size_t cells = sample->rows[i].cells, votes = 0;
        if (cells == sample->width || sample->rows[i].ending != CELL_LAST) continue;
        for (size_t j = 0; j < sample->count; j++)
            votes += sample->rows[j].cells == cells && sample->rows[j].ending == CELL_LAST;
        bool beats_one_cell = votes == sample->votes && sample->width == 1;
        if (votes <= sample->votes && !beats_one_cell) continue;
        sample->width = cells;
        sample->votes = votes;
    }
}

static void take_sample(struct sample *sample, struct text lines, struct text name) {
    while (lines.length && sample->count < SAMPLED_ROWS) {
        bool comment = row_is_comment(&sample->syntax, lines.bytes);
        struct row row = {.text = text_between(lines.bytes, next_line(lines.bytes))};
        if (!comment) row = row_read(&sample->syntax, 0, lines);
        if (name.length) consider_header(sample, row.text, name);
        if (row.filled || row.ending > CELL_LAST) sample->rows[sample->count++] = row;
        lines = text_from(lines, row.text.length);
    }
    vote_on_width(sample);
}

/* What is known of a table before its rows are looked at. */
struct clues {
    const struct dialect *dialect;
    struct text lines, name;
    bool is_csv; /* by an option or by its extension */
};

static void sample_with(struct sample *sample, const struct clues *clues, char delimiter) {
    const struct dialect *dialect = clues->dialect;
    bool may_quote = !dialect->options->no_quotes && delimiter != ' ';
    bool seldom_quotes = (delimiter == '\t' || delimiter == '\001') && !clues->is_csv;
    *sample = (struct sample){.syntax = dialect->syntax};
    sample->syntax.delimiter = delimiter;
    sample->syntax.quotes = may_quote && !seldom_quotes;
    sample->doubts_quotes = may_quote && seldom_quotes && !dialect->syntax.escapes;
    take_sample(sample, clues->lines, clues->name);
}

static bool delimiter_fits(const struct sample *sample, const struct clues *clues) {
    if (clues->name.length && sample->matches) return sample->header.cells > 1;
    return sample->width > 1 && 2 * sample->votes >= sample->count;
}

/* How strongly the rows speak for a delimiter. A rare one counts if it splits the first row. */
static int evidence(const struct sample *sample, const struct clues *clues) {
    enum { NONE, FIRST_ROW, MOST_ROWS, HEADER_ALONE, HEADER };
    if (sample->matches) return delimiter_fits(sample, clues) ? HEADER : HEADER_ALONE;
    if (delimiter_fits(sample, clues)) return MOST_ROWS;
    return sample->count && sample->rows[0].cells > 1 ? FIRST_ROW : NONE;
}

static xorpack_status choose_delimiter(struct sample *sample, const struct clues *clues,
                                       const char *name, xorpack_error *error) {
    char best = ',', rival = 0;
    int best_evidence = -1;
    for (const char *delimiter = ",;\t|\001"; *delimiter; delimiter++) {
        if (*delimiter != ',' && !memchr(clues->lines.bytes, *delimiter, clues->lines.length))
            continue;
        sample_with(sample, clues, *delimiter);
        int weight = evidence(sample, clues);
        if (weight == best_evidence && delimiter_fits(sample, clues)) rival = *delimiter;
        if (weight <= best_evidence) continue;
        best = *delimiter;
        best_evidence = weight;
        rival = 0;
    }
    sample_with(sample, clues, best);
    bool wants_other_header = clues->name.length && !sample->matches;
    if (!rival || !*clues->dialect->options->column || wants_other_header) return XORPACK_OK;
    return error_set(error, BAD_INPUT,
                     "%s: both '%s' and '%s' split the rows; name the " SETTING("delimiter"), name,
                     best == '\t' ? "tab" : show_bytes(&best, 1).text,
                     rival == '\t' ? "tab" : show_bytes(&rival, 1).text);
}

/* Files named .tsv are sometimes saved with commas. A header proves that; a row does not, since one
 * column of a real one may hold commas. */
static xorpack_status doubt_extension(struct sample *sample, const struct clues *clues,
                                      const char *name, xorpack_error *error) {
    if (sample->matches || sample->width != 1) return XORPACK_OK;
    TRY(choose_delimiter(sample, clues, name, error));
    if (sample->matches) return XORPACK_OK;
    if (!clues->name.length && delimiter_fits(sample, clues))
        return error_set(
            error, BAD_INPUT,
            "%s is named like a table with tabs, but its rows split at '%s'; name the " SETTING(
                "delimiter"),
            name, show_bytes(&sample->syntax.delimiter, 1).text);
    sample_with(sample, clues, '\t');
    return XORPACK_OK;
}

/* The cells of the first row of the commonest width. */
static struct shown list_columns(const struct sample *sample) {
    const struct row *row = sample->rows;
    while (row + 1 < sample->rows + sample->count && row->cells != sample->width) row++;
    struct text text = text_trim(row->text);
    char names[sizeof(struct shown)];
    size_t length = 0;
    for (size_t i = 0; i < text.length && length + 2 < sizeof names; i++) {
        bool separates = text.bytes[i] == sample->syntax.delimiter;
        memcpy(names + length, separates ? ", " : text.bytes + i, separates ? 2 : 1);
        length += separates ? 2 : 1;
    }
    return show_bytes(names, length);
}

static struct text key_of(const struct sample *sample, const struct row *row, size_t column) {
    return text_trim(row_read(&sample->syntax, column, row->text).key.text);
}

static bool keys_below_are_words(const struct sample *sample) {
    size_t words = 0;
    for (size_t i = sample->above; i < sample->count; i++) {
        if (sample->rows[i].text.bytes == sample->header.text.bytes) continue;
        struct text key = key_of(sample, &sample->rows[i], sample->column);
        if (text_holds_any(key, " \t")) return false;
        words += key.length > 0;
    }
    return words;
}

/* Several words, or one before a colon. At the very top, one word of letters will do. */
static bool is_label(struct text cell, bool at_top) {
    size_t letters = 0;
    while (letters < cell.length && is_letter(cell.bytes[letters])) letters++;
    struct text rest = text_from(cell, letters);
    return text_holds(cell, TEXT(" ")) || text_is(rest, TEXT(":")) || (at_top && !rest.length);
}

/* Sorting or joining files can put keys above the header. A row cannot be one of them if it has no
 * key, if it is a label or a banner of another width, or if it is a lone phrase above words. */
static bool may_be_data(const struct dialect *dialect, const struct sample *sample,
                        const struct row *row) {
    struct text key = key_of(sample, row, sample->column), first = key_of(sample, row, 0);
    if (!key.length || !may_be_key(dialect->type, key)) return false;
    if (text_span(key, "#-=*_ ") == key.length && *key.bytes == '#') return false;
    bool banner = text_starts(first, TEXT("#"));
    if (!banner && sample->above > LONGEST_TITLE) return true;
    if (row->cells != sample->header.cells) return !banner && !is_label(first, row == sample->rows);
    bool phrase = text_holds_any(key, " ") && (row->filled == 1 || banner);
    return !phrase || !keys_below_are_words(sample);
}

/* A CR that ended a line would hide a row in the title or the header. */
static xorpack_status refuse_stray_return(const struct dialect *dialect, const struct row *header,
                                          struct head head, xorpack_error *error) {
    struct splitter splitter = {.dialect = dialect};
    for (const char *at = head.lines.bytes; at <= header->text.bytes; at = next_line(at)) {
        bool stray =
            at == header->text.bytes ? header->stray_return : has_inner_return(line_at(at));
        if (!stray) continue;
        splitter_stop_at_return(&splitter, line_at(at));
        return head_refuse(head, at, error, "%s", splitter.fault.problem);
    }
    return XORPACK_OK;
}

static xorpack_status use_header(struct dialect *dialect, const struct sample *sample,
                                 struct head head, xorpack_error *error) {
    const struct text header = sample->header.text;
    struct shown name = show(dialect->options->column);
    if (!sample->matches)
        return error_set(error, BAD_INPUT, "%s has no column named '%s'; its columns are: %s",
                         head.name, name.text, list_columns(sample).text);
    TRY(refuse_stray_return(dialect, &sample->header, head, error));
    uint64_t header_line = head_line_of(head, header.bytes);
    if (sample->matches > 1)
        return head_refuse(head, header.bytes, error,
                           "%zu columns are named '%s'; give one's number as " SETTING(
                               "column") ", with " SETTING_IS("skip", "%" PRIu64),
                           sample->matches, name.text, header_line);
    for (const struct row *row = sample->rows; row < sample->rows + sample->above; row++)
        if (may_be_data(dialect, sample, row))
            return head_refuse(
                head, row->text.bytes, error,
                "'%s' is above the header, but may be data, as after sorting or joining. If so, "
                "move the header to the top. If it is a title, add " SETTING_IS("skip", "%" PRIu64),
                show_briefly(row->text).text, header_line - 1);

    /* The user named the column without quotes, so that is what they are here. */
    if (sample->header.key.quoted) {
        dialect->syntax.quotes = true;
        dialect->doubts_quotes = false;
    }
    dialect->column = sample->column;
    dialect->width = sample->header.cells;
    dialect->header.offset = (size_t)(header.bytes - head.lines.bytes);
    dialect->body = dialect->header.offset + header.length;
    return header_keep(&dialect->header, &dialect->syntax, header) ? XORPACK_OK
                                                                   : error_no_memory(error);
}

static xorpack_status use_number(struct dialect *dialect, const struct sample *sample,
                                 const char *name, xorpack_error *error) {
    const char *column = dialect->options->column;
    dialect->column = *column ? strtoul(column, NULL, 10) - 1 : 0;
    dialect->width = sample->width ? sample->width : dialect->column + 1;
    if (!*column && dialect->width > 1)
        return error_set(error, BAD_INPUT,
                         "%s has several columns: %s. Choose one by name or number with " SETTING(
                             "column") ", or take whole lines with " SETTING_IS("format", "lines"),
                         name, list_columns(sample).text);
    if (dialect->column < dialect->width) return XORPACK_OK;
    return error_set(error, BAD_INPUT,
                     "%s has no column %s, but only: %s. If something else separates its cells, "
                     "name the " SETTING("delimiter"),
                     name, column, list_columns(sample).text);
}

/* Excel's way to name the delimiter: a first line such as "sep=;". Returns it, or 0. */
static char take_separator_line(struct text *lines) {
    if (!lines->length) return 0;
    struct text line = line_at(skip_bom(lines->bytes));
    if (!text_take(&line, TEXT("sep=")) || !line.length || byte_among(*line.bytes, "\"\r") ||
        text_trim(text_from(line, 1)).length)
        return 0;
    *lines = text_between(text_end(line) + 1, text_end(*lines));
    return *line.bytes;
}

xorpack_status table_find_shape(struct dialect *dialect, struct head head, bool named,
                                xorpack_error *error) {
    const struct input_options *options = dialect->options;
    struct clues clues = {dialect, head.lines, text_of(options->column),
                          named && dialect->format == FORMAT_CSV};
    if (leading_digits(clues.name) == clues.name.length) clues.name.length = 0;
    char delimiter = take_separator_line(&clues.lines);
    dialect->body = head.lines.length - clues.lines.length;
    if (options->delimiter) delimiter = options->delimiter;
    bool tabs_by_name = !delimiter && !options->format && dialect->format == FORMAT_TSV;
    if (!delimiter && dialect->format == FORMAT_TSV) delimiter = '\t';

    struct sample sample;
    if (delimiter) sample_with(&sample, &clues, delimiter);
    else TRY(choose_delimiter(&sample, &clues, head.name, error));
    if (tabs_by_name) TRY(doubt_extension(&sample, &clues, head.name, error));
    for (size_t i = 0; i < sample.count; i++)
        dialect->has_quoted_cells |= sample.rows[i].has_quoted_cell;
    bool one_cell = (sample.matches ? sample.header.cells : sample.width) == 1;
    bool unproven = one_cell && !named && !delimiter;
    if (unproven && !clues.name.length && strcmp(options->column, "1") == 0) {
        dialect->format = FORMAT_LINES;
        return XORPACK_OK;
    }
    dialect->syntax = sample.syntax;
    dialect->syntax.quotes &= !unproven;
    dialect->doubts_quotes = sample.doubts_quotes || (unproven && !options->no_quotes);
    dialect->doubts_one_cell = one_cell && !delimiter && !clues.name.length;

    if (!clues.name.length) return use_number(dialect, &sample, head.name, error);
    /* An empty part needs no header. Its width stays 0, so any row further down is refused. */
    return sample.count || sample.matches ? use_header(dialect, &sample, head, error) : XORPACK_OK;
}
