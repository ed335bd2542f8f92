/* Random keys are written out in each format by plain code, which keeps the tally that the reader
 * must arrive at, whatever its chunks, threads and shares. */
#include "formats/keys/hash.h"
#include "tests/source/read_keys.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <zstd.h>

enum { LONGEST_CELL = 400 };

struct sample {
    uint64_t state;
    FILE *out;
    struct tally keys;
    uint64_t lines, comments;
};

static uint64_t below(struct sample *sample, uint64_t limit) {
    return random_below(&sample->state, limit);
}

static void put(struct sample *sample, const char *text) {
    fputs(text, sample->out);
    for (; *text; text++) sample->lines += *text == '\n';
}

/* Letters at both ends, so that the text rule leaves it as it is. */
static void random_cell(struct sample *sample, const char *alphabet, char cell[LONGEST_CELL]) {
    size_t length = 2 + below(sample, below(sample, 10) ? 12 : 300);
    for (size_t i = 0; i < length; i++) cell[i] = alphabet[below(sample, strlen(alphabet))];
    cell[0] = cell[length - 1] = (char)('g' + below(sample, 20));
    cell[length] = 0;
}

static void count_key(struct sample *sample, const char *key) {
    tally_add(&sample->keys, (struct tally){1, XXH3_64bits(key, strlen(key))});
}

static void maybe_comment(struct sample *sample) {
    if (below(sample, 10)) return;
    put(sample, "// a comment,\"with a quote\n");
    sample->comments++;
}

static void put_line(struct sample *sample) {
    char key[LONGEST_CELL];
    random_cell(sample, "ab ,\"#\t\\", key);
    count_key(sample, key);
    maybe_comment(sample);
    put(sample, below(sample, 16) ? "" : " \xef\xbb\xbf");
    put(sample, key);
    put(sample, below(sample, 16) ? "" : " // why");
}

static void put_word(struct sample *sample) {
    char key[LONGEST_CELL];
    random_cell(sample, "abcdefgh!'\"#", key);
    count_key(sample, key);
    put(sample, key);
    put(sample, below(sample, 16) ? "" : " \t");
}

static void put_quoted_row(struct sample *sample) {
    maybe_comment(sample);
    for (int column = 0; column < 3; column++) {
        char cell[LONGEST_CELL];
        bool quoted = !below(sample, 3);
        random_cell(sample, quoted ? "ab ,\"\"\n\n\r/" : below(sample, 4) ? "abc" : "abc \"", cell);
        if (column == 1) count_key(sample, cell);
        put(sample, column ? "," : "");
        put(sample, !quoted ? "" : below(sample, 4) ? "\"" : " \"");
        for (const char *c = cell; *c; c++)
            put(sample, quoted && *c == '"' ? "\"\"" : (char[]){*c, 0});
        put(sample, quoted ? "\"" : "");
    }
}

/* As MySQL writes it: a backslash before the byte itself. */
static void put_escaped_row(struct sample *sample) {
    for (int column = 0; column < 3; column++) {
        char cell[LONGEST_CELL];
        random_cell(sample, below(sample, 3) ? "abn" : "abn\\\t\n\"", cell);
        if (column == 2) count_key(sample, cell);
        put(sample, column ? "\t" : "");
        for (const char *c = cell; *c; c++)
            put(sample, strchr("\\\t\n", *c) ? (char[]){'\\', *c, 0} : (char[]){*c, 0});
    }
}

static void put_spaced_row(struct sample *sample) {
    static const char *const gaps[] = {" ", " ", " ", "\t", "  ", " \t "};
    static const char *const ends[] = {"", "", "", " ", "\t// why"};
    char key[LONGEST_CELL];
    random_cell(sample, "ab\",", key);
    count_key(sample, key);
    maybe_comment(sample);
    put(sample, below(sample, 8) ? "first" : " first");
    put(sample, gaps[below(sample, COUNT_OF(gaps))]);
    put(sample, key);
    put(sample, ends[below(sample, COUNT_OF(ends))]);
}

static void put_object(struct sample *sample) {
    static const char *const others[] = {"", "\"n\":-1.5e3,", "\"o\": {\"key\": [\"}\", 2]} , ",
                                         "\"keys\":null,", "\"KEY\":\"\\\\\","};
    char key[LONGEST_CELL], escaped[8];
    random_cell(sample, "ab \"\\/\n{}],", key);
    count_key(sample, key);
    put(sample, "{");
    put(sample, others[below(sample, COUNT_OF(others))]);
    put(sample, below(sample, 9) ? "\"key\":\"" : "\"k\\u0065y\" : \"");
    for (const char *c = key; *c; c++) {
        if (*c == '\n' || !below(sample, 20)) snprintf(escaped, sizeof escaped, "\\u%04X", *c);
        else snprintf(escaped, sizeof escaped, strchr("\"\\/", *c) ? "\\%c" : "%c", *c);
        put(sample, escaped);
    }
    put(sample, below(sample, 2) ? "\"}" : "\", \"z\": true }");
}

static void put_element(struct sample *sample) {
    put(sample, sample->keys.count ? "," : "");
    put_object(sample);
}

static const struct layout_of_file {
    struct input_options options;
    const char *opening, *closing, *bad_row;
    void (*put_record)(struct sample *sample);
} layouts[] = {
    {{.format = FORMAT_LINES, .comment = "//"}, "", "", NULL, put_line},
    {{.format = FORMAT_AUTO}, "", "", "two words", put_word},
    {{.format = FORMAT_CSV, .column = "key", .comment = "//"},
     "A title\n\nid,Key,note\n",
     "",
     "lonely",
     put_quoted_row},
    {{.format = FORMAT_TSV, .escape = ESCAPE_BACKSLASH, .column = "key"},
     "a\tb\tkey\n",
     "",
     "a\tb\tc\td",
     put_escaped_row},
    {{.column = "2", .comment = "//", .delimiter = ' '}, "", "", NULL, put_spaced_row},
    {{.format = FORMAT_JSON, .column = "key"}, "", "", "{\"other\":1}", put_object},
    {{.format = FORMAT_JSON, .column = "key"}, " [", "]", NULL, put_element},
};

static void compress_file(const char *path) {
    size_t size;
    uint8_t *plain = read_file(path, &size), *packed = malloc(ZSTD_compressBound(size));
    write_file(path, packed, ZSTD_compress(packed, ZSTD_compressBound(size), plain, size, 1));
    free(plain);
    free(packed);
}

/* Returns the line of the bad row, or 0 if there is none. */
static uint64_t write_sample(struct sample *sample, const struct layout_of_file *layout) {
    const char *ending = below(sample, 2) ? "\n" : "\r\n";
    uint64_t bad_line = 0;
    sample->out = fopen("keys", "wb");
    put(sample, layout->opening);
    for (uint64_t rows = below(sample, 5) ? below(sample, 200) : 3000; rows--;) {
        layout->put_record(sample);
        if (rows || below(sample, 2)) put(sample, ending);
        if (rows && !below(sample, 20)) put(sample, ending);
    }
    put(sample, layout->closing);
    if (layout->bad_row && !below(sample, 4)) {
        put(sample, "\n");
        bad_line = sample->lines + 1;
        fprintf(sample->out, "%s\n%s\n", layout->bad_row, layout->bad_row);
    }
    fclose(sample->out);
    if (!below(sample, 4)) compress_file("keys");
    return bad_line;
}

static size_t random_chunk_size(struct sample *sample) {
    return below(sample, 4) ? 8 + below(sample, below(sample, 2) ? 200 : 20000) : 0;
}

static void check_whole(struct sample *sample, const struct input_options *options,
                        uint64_t bad_line) {
    char place[32];
    snprintf(place, sizeof place, "keys:%llu: ", (unsigned long long)bad_line);
    struct source *source = share_of("keys", options, random_chunk_size(sample), 0, 1);
    struct keys_read read =
        read_source(source, reading_as(XORPACK_KEYS_TEXT), 1 + below(sample, 2), NULL);
    if (bad_line) {
        ck_assert_msg(strstr(read.error.message, place), "'%s' is not at %s", read.error.message,
                      place);
        return;
    }
    ck_assert_msg(!read.error.status, "%s", read.error.message);
    ck_assert(tally_equal(read.totals.hashes, sample->keys));
}

static void check_shares(struct sample *sample, struct input_options options, uint64_t bad_rows) {
    struct source_totals sum = {0};
    unsigned tasks = 1 + below(sample, 7);
    options.max_bad = bad_rows;
    for (unsigned task = 0; task < tasks; task++) {
        struct source *source = share_of("keys", &options, random_chunk_size(sample), task, tasks);
        struct keys_read read = read_source(source, reading_as(XORPACK_KEYS_TEXT), 1, NULL);
        ck_assert_msg(!read.error.status, "%s", read.error.message);
        tally_add(&sum.hashes, read.totals.hashes);
        sum.skipped += read.totals.skipped;
        sum.bad += read.totals.bad;
    }
    ck_assert(tally_equal(sum.hashes, sample->keys));
    ck_assert_uint_eq(sum.bad, bad_rows);
    uint64_t above_records = options.format == FORMAT_CSV ? 3 : options.format == FORMAT_TSV;
    ck_assert_uint_eq(sum.skipped, sample->comments + above_records);
}

START_TEST(any_chunks_give_the_keys_that_were_written_or_the_first_bad_line) {
    for (uint64_t seed = 0; seed < 80; seed++) {
        struct sample sample = {.state = scramble(seed)};
        uint64_t bad_line = write_sample(&sample, &layouts[_i]);
        for (int round = 0; round < 2; round++) {
            cpu_path = below(&sample, cpu_paths());
            check_whole(&sample, &layouts[_i].options, bad_line);
        }
        check_shares(&sample, layouts[_i].options, bad_line ? 2 : 0);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_chunks_give_the_keys_that_were_written_or_the_first_bad_line, 0,
                        COUNT_OF(layouts));
}
