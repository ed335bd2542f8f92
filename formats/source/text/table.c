/* Finds a table's delimiter, header and column from its first rows. */
#include "formats/source/text/cell.h"
#include "formats/source/text/split.h"

#include <ctype.h>
#include <stdlib.h>

enum { SAMPLED_ROWS = 100, TITLE_REACH = 5, LONGEST_TITLE = 20 };

struct row {
    struct text text; /* with its newline */
    size_t cells, filled;
    size_t matches, column; /* cells that bear the wanted name, and the best of them */
    bool exact, comment, after_gap;
};

struct sample {
    struct row rows[SAMPLED_ROWS];
    size_t count;
    char delimiter;
};

static void match_name(struct row *row, struct text cell, const char *name) {
    if (!header_name_is(cell, text_of(name))) return;
    bool exact = !memcmp(cell.bytes, name, cell.length);
    if (exact > row->exact) row->matches = 0, row->exact = true;
    if (exact == row->exact && !row->matches++) row->column = row->cells;
}

static struct row read_row(const struct dialect *dialect, const char *first, const char *at,
                           const char *end, const char *name) {
    struct row row = {0};
    struct cells cells = cells_of_row(dialect, at, end);
    for (enum cell_end ending = CELL_MORE; ending == CELL_MORE; row.cells++) {
        struct cell cell;
        ending = cell_next(&cells, &cell);
        if (ending > CELL_LAST)
            return (struct row){.text = text_between(first, find_newline(first) + 1)};
        row.filled += text_trim(cell.text).length > 0;
        if (name) match_name(&row, text_trim(cell.text), name);
    }
    row.text = text_between(first, cells.at);
    return row;
}

/* A comment is no data, but the header may stand behind its mark. */
static struct row read_row_or_comment(const struct dialect *dialect, const char *first,
                                      const char *end, const char *name) {
    const char *at = skip_bom(first), *mark = skip_blanks(at, dialect->delimiter);
    bool comment = row_is_comment(dialect, first);
    if (comment) end = find_newline(first) + 1;
    struct row row = read_row(dialect, first, at, end, name);
    if (name && (comment || *mark == '#') && !(row.matches && !row.column)) {
        mark +=
            *mark == '#' || !dialect->comment.length ? strspn(mark, "#") : dialect->comment.length;
        struct row behind = read_row(dialect, first, mark < end ? mark : at, end, name);
        if (behind.matches) row = behind;
    }
    row.comment = comment;
    return row;
}

/* With a word right after the mark it may be a hashtag or a colour, and is judged like any row. */
static bool is_banner(const char *row) {
    return row[0] == '#' && isascii(row[1]) && !isalnum(row[1]);
}

static void sample_rows(struct sample *sample, struct dialect dialect, char delimiter,
                        struct text head, const char *name) {
    sample->delimiter = dialect.delimiter = delimiter;
    sample->count = 0;
    const char *end = head.bytes + head.length;
    bool gap = false;
    for (const char *at = head.bytes; at < end && sample->count < SAMPLED_ROWS;) {
        struct row row = read_row_or_comment(&dialect, at, end, name);
        at += row.text.length;
        row.after_gap = gap;
        gap = !row.filled && row.cells;
        bool banner = row.comment || (name && is_banner(skip_bom(row.text.bytes)));
        if (row.matches || (row.filled && !banner)) sample->rows[sample->count++] = row;
    }
}

/* The first row that bears the name, unless it may be a title and a fuller one follows closely. */
static const struct row *find_header(const struct sample *sample) {
    const struct row *first = sample->rows, *end = first + sample->count;
    while (first < end && !first->matches) first++;
    if (first == end) return NULL;
    if (first->column || first->filled > 1) return first;
    for (const struct row *row = first + 1; row < end && row <= first + TITLE_REACH; row++) {
        if (row->filled > 1) return row->matches ? row : first;
    }
    return first;
}

/* The first row of the commonest width, and how many have that width. One cell counts if none has
 * more. */
static const struct row *typical_row(const struct sample *sample, size_t *votes) {
    const struct row *typical = sample->rows;
    *votes = 0;
    for (const struct row *row = sample->rows; row < sample->rows + sample->count; row++) {
        size_t same = 0;
        for (size_t i = 0; row->cells > 1 && i < sample->count; i++)
            same += sample->rows[i].cells == row->cells;
        if (same > *votes) *votes = same, typical = row;
    }
    return typical;
}

/* How well a delimiter explains the sample: 0 for not at all. */
static size_t fitness(const struct sample *sample, bool named) {
    const struct row *header = find_header(sample);
    size_t votes;
    if (header) return SAMPLED_ROWS + header->cells;
    typical_row(sample, &votes);
    return named || votes * 2 >= sample->count ? votes : 0;
}

static xorpack_status choose_delimiter(struct sample *sample, const struct dialect *dialect,
                                       struct text head, const char *column, const char *name,
                                       xorpack_error *error) {
    char best = ',', rival = 0;
    size_t best_fitness = 0;
    for (const char *delimiter = USUAL_DELIMITERS "|"; *delimiter; delimiter++) {
        if (*delimiter == '|' && best_fitness && !column)
            break; /* a last resort: it is common in text */
        sample_rows(sample, *dialect, *delimiter, head, column);
        size_t fit = fitness(sample, column);
        if (fit && fit == best_fitness) rival = *delimiter;
        if (fit > best_fitness) best = *delimiter, best_fitness = fit, rival = 0;
    }
    if (rival && !column && dialect->field)
        return error_set(error, BAD_INPUT,
                         "%s: both '%s' and '%s' split every row; choose one with --delimiter",
                         name, show_bytes(&best, 1).text, show_bytes(&rival, 1).text);
    sample_rows(sample, *dialect, best, head, column);
    return XORPACK_OK;
}

static struct shown list_columns(const struct sample *sample) {
    size_t votes;
    struct text text = text_trim(typical_row(sample, &votes)->text);
    char names[sizeof(struct shown)];
    size_t length = 0;
    for (size_t i = 0; i < text.length && length + 2 < sizeof names; i++)
        if (text.bytes[i] == sample->delimiter) names[length++] = ',', names[length++] = ' ';
        else names[length++] = text.bytes[i];
    return show_bytes(names, length);
}

/* Rows above the header are skipped, but sorting or joining files can put keys there. A title is
 * narrower than its table, or in a single column is a few lines of words, or has a gap under it. */
static bool has_data_above(const struct sample *sample, const struct row *header) {
    size_t above = (size_t)(header - sample->rows), like_data = 0;
    if (header->after_gap && above <= LONGEST_TITLE) return false;
    for (const struct row *row = sample->rows; row < header; row++) {
        struct text text = text_trim(row->text);
        like_data += header->filled > 1
                         ? row->cells == header->cells && 2 * row->filled > header->filled
                         : above > TITLE_REACH || (row->cells == header->cells &&
                                                   !memchr(text.bytes, ' ', text.length));
    }
    return 2 * like_data > above;
}

static xorpack_status use_header(struct dialect *dialect, const struct sample *sample,
                                 const char *head, const char *name, xorpack_error *error) {
    const struct row *header = find_header(sample);
    if (!header)
        return error_set(error, BAD_INPUT, "%s has no column named '%s'; its columns are: %s", name,
                         show(dialect->field).text, list_columns(sample).text);
    if (header->matches > 1)
        return error_set(
            error, BAD_INPUT,
            "%s has %zu columns named '%s'; rename one, or drop the header and give %s a number",
            name, header->matches, show(dialect->field).text, dialect->column_option);
    if (has_data_above(sample, header))
        return refuse_at_row(name, head, 1, header->text.bytes,
                             "the rows above this header look like data, as after sorting or "
                             "joining; move it to the top, or remove them if they are a title",
                             error);
    dialect->column = header->column;
    dialect->width = dialect->delimiter == ' ' ? 0 : header->cells;
    dialect->skipped_bytes = (size_t)(header->text.bytes + header->text.length - head);
    if (header->filled < 2) return XORPACK_OK; /* a row just like it could be a key */
    struct text text = text_between(skip_bom(header->text.bytes), head + dialect->skipped_bytes);
    return header_keep(dialect, text) ? XORPACK_OK : error_no_memory(error);
}

xorpack_status table_detect(struct dialect *dialect, struct text head, const char *name,
                            const struct input_options *options, xorpack_error *error) {
    const char *column = options->column, *first = head.bytes, *mark = skip_bom(first);
    bool numbered = column && !column[strspn(column, "0123456789")];
    const char *wanted = numbered ? NULL : column;
    char delimiter = (char)(options->delimiter              ? options->delimiter
                            : dialect->format == FORMAT_TSV ? '\t'
                                                            : 0);
    if (head.length >= 6 && !strncmp(mark, "sep=", 4) && mark[4] != '\n' && mark[4] != '"' &&
        *skip_blanks(mark + 5, 0) == '\n') {
        if (!delimiter) delimiter = mark[4]; /* Excel's way to name it */
        head = text_between(find_newline(mark) + 1, first + head.length);
        dialect->skipped_bytes = (size_t)(head.bytes - first);
    }
    dialect->quotes = !options->no_quotes && delimiter != ' ';

    struct sample sample;
    if (delimiter) sample_rows(&sample, *dialect, delimiter, head, wanted);
    else TRY(choose_delimiter(&sample, dialect, head, wanted, name, error));
    dialect->delimiter = sample.delimiter;
    size_t votes;
    const struct row *typical = typical_row(&sample, &votes);
    dialect->doubts_lone_cells = votes && !options->delimiter;

    if (numbered) return dialect->column = strtoul(column, NULL, 10) - 1, XORPACK_OK;
    if (wanted && sample.count) return use_header(dialect, &sample, first, name, error);
    if (wanted)
        return dialect->column = SIZE_MAX, XORPACK_OK; /* an empty part: any row is an error */
    dialect->width = 1;
    if (!sample.count || typical->filled < 2) return XORPACK_OK;
    return error_set(error, BAD_INPUT,
                     "%s has several columns: %s. Choose one with %s NAME or %s N, or take whole "
                     "lines with %s lines",
                     name, list_columns(&sample).text, dialect->column_option,
                     dialect->column_option, options->side_list ? "--list-format" : "--format");
}
