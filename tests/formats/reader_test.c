/* Random keys are written out in each format by plain code, which keeps the tally that the reader
 * must arrive at, whatever its chunks. */
#include "formats/keys/hash.h"
#include "tests/support/read_keys.h"
#include "tests/support/support.h"

struct sample {
    uint64_t state;
    FILE *out;
    struct tally keys;
    uint64_t lines;
};

static uint64_t below(struct sample *sample, uint64_t limit) {
    return random_below(&sample->state, limit);
}

static void put(struct sample *sample, const char *text) {
    fputs(text, sample->out);
    for (; *text; text++) sample->lines += *text == '\n';
}

/* Letters at both ends, so that the text rule leaves it as it is. */
static void random_cell(struct sample *sample, const char *alphabet, char cell[400]) {
    size_t length = 2 + below(sample, below(sample, 10) ? 12 : 300);
    for (size_t i = 0; i < length; i++) cell[i] = alphabet[below(sample, strlen(alphabet))];
    cell[0] = cell[length - 1] = (char)('g' + below(sample, 20));
    cell[length] = 0;
}

static void count_key(struct sample *sample, const char *key) {
    tally_add(&sample->keys, (struct tally){1, XXH3_64bits(key, strlen(key))});
}

static void put_line(struct sample *sample) {
    char key[400];
    random_cell(sample, "ab ,\"#\t", key);
    count_key(sample, key);
    put(sample, below(sample, 8) ? "" : below(sample, 2) ? " \xef\xbb\xbf" : "// a comment\n");
    put(sample, key);
}

static void put_row(struct sample *sample) {
    if (!below(sample, 10)) put(sample, "// a comment,\"with a quote\n");
    for (int column = 0; column < 3; column++) {
        char cell[400];
        bool quoted = !below(sample, 3);
        random_cell(sample, quoted ? "ab ,\"\"\n\n\r/" : "abc \"", cell);
        if (column == 1) count_key(sample, cell);
        put(sample, column ? "," : "");
        put(sample, !quoted ? "" : below(sample, 4) ? "\"" : " \"");
        for (const char *c = cell; *c; c++)
            put(sample, quoted && *c == '"' ? "\"\"" : (char[]){*c, 0});
        put(sample, quoted ? "\"" : "");
    }
}

static void put_object(struct sample *sample) {
    static const char *const others[] = {"", "\"n\":-1.5e3,", "\"o\": {\"key\": [\"}\", 2]} , ",
                                         "\"keys\":null,", "\"KEY\":\"\\\\\","};
    char key[400], escaped[8];
    random_cell(sample, "ab \"\\/\n{}", key);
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

static const struct {
    enum format format;
    const char *column, *header, *bad_row;
    void (*put_record)(struct sample *sample);
} formats[] = {
    {FORMAT_LINES, NULL, "", NULL, put_line},
    {FORMAT_CSV, "key", "A title\n\nid,Key,note\n", "\nlonely\n", put_row},
    {FORMAT_JSONL, "key", "", "\n{\"other\":1}\n", put_object},
};

static void compress_file(const char *path, bool gzip) {
    size_t size;
    uint8_t *plain = read_file(path, &size), *packed = malloc(ZSTD_compressBound(size));
    if (gzip) {
        gzFile file = gzopen(path, "wb1");
        gzwrite(file, plain, (unsigned)size);
        gzclose(file);
    } else
        write_file(path, packed, ZSTD_compress(packed, ZSTD_compressBound(size), plain, size, 1));
    free(plain);
    free(packed);
}

static void check_one_file(uint64_t seed, int format) {
    struct sample sample = {.state = scramble(seed), .out = fopen("keys", "wb")};
    const char *ending = below(&sample, 2) ? "\n" : "\r\n";
    put(&sample, formats[format].header);
    for (uint64_t rows = below(&sample, 5) ? below(&sample, 200) : 3000; rows--;) {
        formats[format].put_record(&sample);
        if (rows || below(&sample, 2)) put(&sample, ending);
        if (rows && !below(&sample, 20)) put(&sample, ending);
    }
    bool bad = formats[format].bad_row && !below(&sample, 4);
    if (bad) put(&sample, formats[format].bad_row), fputs(formats[format].bad_row, sample.out);
    fclose(sample.out);
    if (!below(&sample, 3)) compress_file("keys", below(&sample, 2));

    char place[32];
    snprintf(place, sizeof place, "keys:%llu: ", (unsigned long long)sample.lines);
    for (int round = 0; round < 3; round++) {
        struct reader_options options = {
            .input = {.format = formats[format].format,
                      .column = formats[format].column,
                      .comment = "//"},
            .rule.type = XORPACK_KEYS_TEXT,
            .chunk_size = round ? 8 + below(&sample, round == 1 ? 200 : 20000) : 0,
        };
        cpu_path = below(&sample, cpu_paths());
        struct keys_read read = read_keys("keys", options, round == 2);
        if (bad)
            ck_assert_msg(strstr(read.error.message, place), "seed %d: '%s' is not at %s",
                          (int)seed, read.error.message, place);
        else
            ck_assert_msg(!read.error.status && tally_equal(read.totals.keys, sample.keys),
                          "seed %d: %s", (int)seed, read.error.message);
    }
}

START_TEST(any_chunks_give_the_keys_that_were_written_or_the_first_bad_line) {
    for (uint64_t seed = 0; seed < 150; seed++) check_one_file(seed, _i);
}

/* Text after the CR makes the first quotes plain text, so that a later one opens a cell. */
START_TEST(a_stray_cr_after_a_quote_moves_no_cut) {
    FILE *out = fopen("keys", "wb");
    for (int i = 0; i < 40; i++) fputs("k\t\"\t\"\rx\n\"\n", out);
    fclose(out);
    struct reader_options options = {.input = {.format = FORMAT_TSV, .column = "1"},
                                     .rule.type = XORPACK_KEYS_TEXT};
    struct keys_read whole = read_keys("keys", options, false);
    ck_assert_msg(!whole.error.status, "%s", whole.error.message);
    for (options.chunk_size = 64; options.chunk_size < 200; options.chunk_size++) {
        struct keys_read chunked = read_keys("keys", options, false);
        ck_assert(!chunked.error.status && tally_equal(chunked.totals.keys, whole.totals.keys));
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_stray_cr_after_a_quote_moves_no_cut);
    tcase_add_loop_test(tests, any_chunks_give_the_keys_that_were_written_or_the_first_bad_line, 0,
                        COUNT_OF(formats));
}
