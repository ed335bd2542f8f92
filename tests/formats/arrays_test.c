/* Arrow streams against a plain model: rows of text, laid out at random as the specification
 * allows. Every buffer is exactly as long as it must be, so that a sanitizer sees any overrun. */
#include "formats/source/arrays/arrow_abi.h"
#include "formats/source/arrays/arrow_stream.h"
#include "pipeline/build/xorpack_build.h"
#include "tests/support/support.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ROWS = 3000, MAX_TEXT = 41, MAX_CHUNKS = 4, MAX_BLOCKS = 256 };

static const struct format {
    const char *name;
    unsigned width;
} formats[] = {{"u", 4}, {"U", 8}, {"z", 4}, {"vu", 16}, {"c", 1}, {"C", 1},     {"s", 2},
               {"S", 2}, {"i", 4}, {"I", 4}, {"l", 8},   {"L", 8}, {"w:20", 20}, {"g", 8}};

typedef char row_text[MAX_TEXT]; /* empty for a null */

struct producer {
    uint64_t random;
    struct ArrowSchema schema;
    struct ArrowArray chunks[MAX_CHUNKS];
    size_t chunk_count, given, released;
    bool fails_at_end;
    void *blocks[MAX_BLOCKS];
    size_t block_count;
    row_text rows[MAX_CHUNKS * MAX_ROWS];
    size_t row_count, rows_seen;
};

static void *block(struct producer *producer, size_t size) {
    ck_assert_uint_lt(producer->block_count, MAX_BLOCKS);
    void *bytes = calloc(1, size ? size : 1);
    ck_assert_ptr_nonnull(bytes);
    producer->blocks[producer->block_count++] = bytes;
    return bytes;
}

static void producer_free(struct producer *producer) {
    while (producer->block_count) free(producer->blocks[--producer->block_count]);
    free(producer);
}

/* An array with a random offset, and with nulls half of the time. */
static struct ArrowArray *new_array(struct producer *producer, size_t length, int buffers) {
    struct ArrowArray *array = block(producer, sizeof *array);
    array->length = (int64_t)length;
    array->offset = (int64_t)random_below(&producer->random, 20);
    array->n_buffers = buffers;
    array->buffers = block(producer, (size_t)buffers * sizeof(void *));
    if (random_below(&producer->random, 2)) return array;
    size_t size = divide_up(length + (size_t)array->offset, 8);
    uint8_t *bits = block(producer, size);
    for (size_t i = 0; i < size; i++) bits[i] = (uint8_t)(random_next(&producer->random) | 0x11);
    array->buffers[0] = bits;
    array->null_count = -1;
    return array;
}

static bool is_null(const struct ArrowArray *array, size_t i) {
    const uint8_t *bits = array->buffers[0];
    i += (size_t)array->offset;
    return bits && !(bits[i / 8] & 1 << i % 8);
}

static void write_number(struct format format, uint64_t random, char *cell, row_text row) {
    unsigned spare = 64 - 8 * format.width;
    if (*format.name == 'g') {
        double whole = (double)((int64_t)random >> 11);
        memcpy(cell, &whole, 8);
        snprintf(row, MAX_TEXT, "%.0f", whole);
        return;
    }
    store_le(cell, random >> spare, format.width);
    if (*format.name >= 'a') snprintf(row, MAX_TEXT, "%" PRId64, (int64_t)random >> spare);
    else snprintf(row, MAX_TEXT, "%" PRIu64, random >> spare);
}

static struct ArrowArray *new_values(struct producer *producer, struct format format, size_t length,
                                     row_text *rows) {
    bool has_offsets = strchr("uUz", *format.name), has_views = *format.name == 'v';
    struct ArrowArray *array = new_array(producer, length, has_views ? 5 : 2 + has_offsets);
    size_t cells = length + (size_t)array->offset + has_offsets, used = 7;
    size_t misalignment = random_below(&producer->random, 2);
    char *data = (char *)block(producer, cells * format.width + misalignment) + misalignment;
    char *text = block(producer, used + length * MAX_TEXT);
    array->buffers[1] = data;
    if (has_offsets || has_views) array->buffers[2 + has_views] = text;
    if (has_views) array->buffers[4] = block(producer, 2 * sizeof(int64_t));

    char *cell = data + array->offset * format.width;
    if (has_offsets) store_le(cell, used, format.width);
    for (size_t i = 0; i < length; i++, cell += format.width) {
        uint64_t random = random_next(&producer->random);
        if (has_offsets || has_views) {
            size_t size = (size_t)snprintf(rows[i], MAX_TEXT, "%.*" PRIu64, 9 + (int)(random % 7),
                                           random >> 40);
            memcpy(has_views && size <= 12 ? cell + 4 : text + used, rows[i], size);
            if (has_views) store_le(cell, size, 4);
            if (has_views && size > 12) store_le(cell + 8, used << 32 | 1, 8);
            used += size;
            if (has_offsets) store_le(cell + format.width, used, format.width);
        } else if (*format.name == 'w')
            for (size_t byte = 0; byte < format.width; byte++) {
                cell[byte] = (char)random_next(&producer->random);
                snprintf(rows[i] + 2 * byte, 3, "%02x", (uint8_t)cell[byte]);
            }
        else write_number(format, random, cell, rows[i]);
        if (is_null(array, i)) *rows[i] = 0;
    }
    return array;
}

/* A null's index is wild, as it may be. */
static struct ArrowArray *new_indices(struct producer *producer, struct format format,
                                      size_t length, row_text *rows) {
    row_text words[50];
    struct ArrowArray *array = new_array(producer, length, 2);
    array->dictionary = new_values(producer, format, COUNT_OF(words), words);
    int16_t *indices = block(producer, (length + (size_t)array->offset) * sizeof *indices);
    array->buffers[1] = indices;
    for (size_t i = 0; i < length; i++) {
        size_t index = random_below(&producer->random, COUNT_OF(words));
        indices[(size_t)array->offset + i] = (int16_t)(is_null(array, i) ? SIZE_MAX : index);
        snprintf(rows[i], MAX_TEXT, "%s", is_null(array, i) ? "" : words[index]);
    }
    return array;
}

static void release_chunk(struct ArrowArray *array) {
    ((struct producer *)array->private_data)->released++;
    array->release = NULL;
}

static void add_chunk(struct producer *producer, struct format format, bool in_dictionary,
                      bool in_table) {
    static row_text rows[MAX_ROWS + 20];
    size_t length =
        random_below(&producer->random, 4) ? random_below(&producer->random, MAX_ROWS) : 0;
    struct ArrowArray *table = in_table ? new_array(producer, length, 1) : NULL;
    size_t skipped = table ? (size_t)table->offset : 0;
    struct ArrowArray *array =
        (in_dictionary ? new_indices : new_values)(producer, format, skipped + length, rows);
    for (size_t i = 0; i < length; i++)
        if (table && is_null(table, i)) *rows[skipped + i] = 0;
    memcpy(producer->rows + producer->row_count, rows + skipped, length * sizeof *rows);
    producer->row_count += length;
    if (table) {
        table->n_children = 1;
        table->children = block(producer, sizeof array);
        *table->children = array;
        array = table;
    }
    array->release = release_chunk;
    array->private_data = producer;
    producer->chunks[producer->chunk_count++] = *array;
}

static struct ArrowSchema *wrap_schema(struct producer *producer, const char *format) {
    struct ArrowSchema *inner = block(producer, sizeof *inner);
    *inner = producer->schema;
    producer->schema = (struct ArrowSchema){.format = format};
    return inner;
}

static struct producer *producer_new(uint64_t seed, struct format format) {
    struct producer *producer = calloc(1, sizeof *producer);
    ck_assert_ptr_nonnull(producer);
    producer->random = seed;
    producer->schema.format = format.name;
    bool in_dictionary = seed & 1, in_table = seed & 2;
    if (in_dictionary) {
        struct ArrowSchema *values = wrap_schema(producer, "s");
        producer->schema.dictionary = values;
    }
    if (in_table) {
        struct ArrowSchema **children = block(producer, sizeof *children);
        *children = wrap_schema(producer, "+s");
        producer->schema.children = children;
        producer->schema.n_children = 1;
    }
    while (producer->chunk_count < MAX_CHUNKS) add_chunk(producer, format, in_dictionary, in_table);
    return producer;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    *out = ((struct producer *)stream->private_data)->schema;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    struct producer *producer = stream->private_data;
    bool ended = producer->given == producer->chunk_count;
    *out = ended ? (struct ArrowArray){0} : producer->chunks[producer->given++];
    return ended && producer->fails_at_end ? EIO : 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return "lost\nthe line";
}

static void release_stream(struct ArrowArrayStream *stream) { stream->release = NULL; }

static struct ArrowArrayStream stream_of(struct producer *producer) {
    producer->given = producer->released = producer->rows_seen = 0;
    return (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream,
                                     producer};
}

static bool compare_rows(void *context, const char *const *keys, const size_t *lengths,
                         size_t count) {
    struct producer *producer = context;
    for (size_t i = 0; i < count; i++) {
        const char *row = producer->rows[producer->rows_seen++];
        if (lengths[i] != strlen(row) || memcmp(keys[i], row, lengths[i]) != 0) return false;
    }
    return true;
}

static xorpack_status spell(struct producer *producer, xorpack_error *error) {
    struct ArrowArrayStream stream = stream_of(producer);
    xorpack_status status = xorpack_spell_arrow(&stream, compare_rows, producer, error);
    ck_assert(!stream.release);
    ck_assert_uint_eq(producer->released, producer->given);
    return status;
}

START_TEST(every_layout_gives_its_rows) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct producer *producer = producer_new(seed, formats[_i]);
        ck_assert_msg(!spell(producer, NULL), "format %s, seed %" PRIu64, formats[_i].name, seed);
        ck_assert_uint_eq(producer->rows_seen, producer->row_count);
        producer_free(producer);
    }
}
END_TEST

/* Under the int rule the numbers never become text, so they are checked through a set. */
START_TEST(every_layout_is_asked_as_its_rows) {
    if (*formats[_i].name == 'w') return;
    FILE *list = fopen("keys", "w");
    for (int key = -100; key < 100; key++) fprintf(list, "%d\n", 3 * key);
    fclose(list);
    ck_assert_int_eq(run_xorpack("build keys --keys int --bits 4 -qo set"), 0);
    xorpack *set;
    ck_assert_int_eq(xorpack_open(&set, "set", NULL, NULL), XORPACK_OK);
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct producer *producer = producer_new(seed, formats[_i]);
        struct ArrowArrayStream stream = stream_of(producer);
        bool *answers;
        size_t count, wrong = 0;
        ck_assert_int_eq(xorpack_query_arrow(set, &stream, NULL, &answers, &count, NULL), 0);
        ck_assert_uint_eq(count, producer->row_count);
        for (size_t i = 0; i < count; i++)
            wrong += answers[i] !=
                     xorpack_may_contain(set, producer->rows[i], strlen(producer->rows[i]));
        ck_assert_uint_eq(wrong, 0);
        free(answers);
        producer_free(producer);
    }
    xorpack_close(set);
}
END_TEST

static void assert_refused(struct producer *producer, xorpack_status status, const char *says) {
    xorpack_error error = {.size = sizeof error};
    ck_assert_int_eq(spell(producer, &error), status);
    ck_assert_msg(strstr(error.message, says), "%s", error.message);
    producer_free(producer);
}

START_TEST(bad_streams_are_refused_and_released) {
    struct producer *producer = producer_new(0, formats[0]);
    producer->fails_at_end = true;
    assert_refused(producer, XORPACK_ERROR_IO, "lost\\x0athe line");

    producer = producer_new(0, formats[0]);
    producer->schema.format = "tsu:UTC";
    assert_refused(producer, XORPACK_ERROR_KEY_TYPE, "'tsu:UTC'");

    producer = producer_new(1, formats[0]);
    producer->chunks[1].dictionary = NULL;
    assert_refused(producer, XORPACK_ERROR_ARGUMENT, "does not fit its schema");

    producer = producer_new(2, formats[0]);
    producer->chunks[2].length++;
    assert_refused(producer, XORPACK_ERROR_ARGUMENT, "does not fit its schema");

    producer = producer_new(0, formats[0]);
    const void *buffers[] = {NULL, (const int32_t[]){0, 0, 3, 2}, "abc"};
    producer->chunks[0].length = 3;
    producer->chunks[0].offset = 0;
    producer->chunks[0].buffers = buffers;
    strcpy(producer->rows[0], "");
    strcpy(producer->rows[1], "abc");
    assert_refused(producer, XORPACK_ERROR_ARGUMENT, "index 2: its end offset is below its start");
}
END_TEST

static xorpack_status note_held(void *context, const struct chunks *window, xorpack_error *error) {
    (void)error;
    struct producer *producer = context;
    ck_assert_uint_eq(window->first_row, producer->rows_seen);
    ck_assert_uint_le(producer->given - producer->released, 2);
    producer->rows_seen = window->end_row;
    return XORPACK_OK;
}

START_TEST(a_stream_is_held_a_window_at_a_time) {
    enum { ROWS = 5 << 17 }; /* 5 MiB */
    struct producer *producer = producer_new(0, (struct format){"L", 8});
    const void *buffers[] = {NULL, block(producer, 8 * ROWS)};
    for (size_t i = 0; i < MAX_CHUNKS; i++) {
        producer->chunks[i].length = ROWS;
        producer->chunks[i].offset = 0;
        producer->chunks[i].buffers = buffers;
    }
    struct ArrowArrayStream stream = stream_of(producer);
    ck_assert_int_eq(arrow_stream_read(&stream, XORPACK_KEYS_INT, note_held, producer, NULL), 0);
    ck_assert_uint_eq(producer->rows_seen, MAX_CHUNKS * ROWS);
    producer_free(producer);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_layout_gives_its_rows, 0, COUNT_OF(formats));
    tcase_add_loop_test(tests, every_layout_is_asked_as_its_rows, 0, COUNT_OF(formats));
    tcase_add_test(tests, bad_streams_are_refused_and_released);
    tcase_add_test(tests, a_stream_is_held_a_window_at_a_time);
}
