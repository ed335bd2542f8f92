/* The hand-over of chunks, files and zstd windows between threads. It also runs under TSan. */
#include "tests/source/read_keys.h"
#include "tests/support/support.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zstd.h>

enum {
    FILES = 12,
    LINES = 3000,
    SMALL_CHUNK = 700,
    WINDOW_LOG = 20,
    ROOM_FOR_ONE_WINDOW = 2 << 20
};

/* A stream of unknown size, so that its header asks for the whole window. */
static size_t compress_with_window(char *packed, size_t room, const char *plain, size_t size) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, WINDOW_LOG);
    ZSTD_inBuffer in = {plain, size, 0};
    ZSTD_outBuffer out = {packed, room, 0};
    ZSTD_compressStream2(context, &out, &in, ZSTD_e_continue);
    ck_assert_uint_eq(ZSTD_compressStream2(context, &out, &in, ZSTD_e_end), 0);
    ZSTD_freeCCtx(context);
    return out.pos;
}

/* The numbers from 0 in order, with every other file compressed. `bad` has a bit for each file
 * whose last line is no number. */
static void write_parts(unsigned bad) {
    static char plain[LINES * 8], packed[sizeof plain];
    mkdir("in", 0777);
    for (int file = 0; file < FILES; file++) {
        char path[32];
        size_t size = 0;
        for (int line = 0; line < LINES; line++)
            size += (size_t)sprintf(plain + size, "%d\n", file * LINES + line);
        if (bad >> file & 1) plain[size - 2] = 'x';
        snprintf(path, sizeof path, "in/%02d", file);
        if (file % 2)
            write_file(path, packed, compress_with_window(packed, sizeof packed, plain, size));
        else write_file(path, plain, size);
    }
}

static struct keys_read read_parts(struct read_options options, const struct sink *sinks) {
    options.rule.type = XORPACK_KEYS_INT;
    if (!options.window_memory) options.window_memory = ROOM_FOR_ONE_WINDOW;
    struct source *source = share_of("in", &(struct input_options){0}, SMALL_CHUNK, 0, 1);
    return read_source(source, options, MOST_THREADS, sinks);
}

START_TEST(threads_take_turns_at_one_window) {
    write_parts(0);
    struct keys_read read = read_parts((struct read_options){0}, NULL);
    struct tally due = {0};
    for (uint64_t number = 0; number < FILES * LINES; number++)
        tally_add(&due, (struct tally){1, number_hash_seeded(0, number)});
    ck_assert_msg(!read.error.status, "%s", read.error.message);
    ck_assert(tally_equal(read.totals.hashes, due));
    ck_assert_str_eq(read.totals.first_key.text, "0");
}

START_TEST(a_window_that_cannot_fit_says_what_would) {
    write_parts(0);
    struct keys_read read =
        read_parts((struct read_options){.window_memory = 1 << WINDOW_LOG}, NULL);
    ck_assert_int_eq(read.error.status, XORPACK_ERROR_MEMORY);
    read = read_parts((struct read_options){.window_memory = read.totals.window_wanted}, NULL);
    ck_assert_uint_eq(read.totals.keys, FILES * LINES);
}

START_TEST(the_error_is_the_earliest_in_the_input) {
    write_parts(0xff8);
    for (int round = 0; round < 10; round++) {
        struct keys_read read = read_parts((struct read_options){0}, NULL);
        ck_assert_msg(strstr(read.error.message, "in/03:3000: "), "%s", read.error.message);
    }
}

struct printer {
    long first, count;
    long *printed; /* shared, and guarded by nothing but the order of the flushes */
};

static xorpack_status keep_lines(void *context, const struct batch *batch, xorpack_error *error) {
    struct printer *printer = context;
    (void)error;
    if (!printer->count) printer->first = strtol(batch->rows[0], NULL, 10);
    printer->count += (long)batch->count;
    return XORPACK_OK;
}

static xorpack_status print_lines(void *context, xorpack_error *error) {
    struct printer *printer = context;
    if (printer->count && printer->first != *printer->printed)
        return error_set(error, XORPACK_ERROR_IO, "line %ld is out of order", printer->first);
    *printer->printed += printer->count;
    printer->count = 0;
    return XORPACK_OK;
}

START_TEST(flushes_come_in_the_order_of_the_input) {
    long printed = 0;
    struct printer printers[MOST_THREADS];
    struct sink sinks[MOST_THREADS];
    for (int i = 0; i < MOST_THREADS; i++) {
        printers[i] = (struct printer){.printed = &printed};
        sinks[i] = (struct sink){keep_lines, print_lines, &printers[i]};
    }
    write_parts(0);
    struct keys_read read = read_parts((struct read_options){.in_order = true}, sinks);
    ck_assert_msg(!read.error.status, "%s", read.error.message);
    ck_assert_int_eq(printed, FILES * LINES);
}

static xorpack_status fail_at_zero(void *context, const struct batch *batch, xorpack_error *error) {
    (void)batch;
    bool fails = atomic_fetch_sub((_Atomic int *)context, 1) == 0;
    return fails ? error_set(error, XORPACK_ERROR_IO, "the disk is full") : XORPACK_OK;
}

START_TEST(a_failed_sink_leaves_no_thread_waiting) {
    write_parts(0);
    for (int batches = 0; batches < 250; batches += 11) {
        _Atomic int left = batches;
        struct sink sinks[MOST_THREADS];
        for (int i = 0; i < MOST_THREADS; i++) sinks[i] = (struct sink){fail_at_zero, NULL, &left};
        struct keys_read read = read_parts((struct read_options){.in_order = batches % 2}, sinks);
        ck_assert_str_eq(read.error.message, "the disk is full");
    }
}

START_TEST(a_cursor_that_leaves_early_gives_up_its_window) {
    write_parts(0);
    struct source *source = share_of("in", &(struct input_options){0}, SMALL_CHUNK, 0, 1);
    struct read_options options = {.rule.type = XORPACK_KEYS_INT,
                                   .window_memory = ROOM_FOR_ONE_WINDOW};
    struct reading_thread threads[4];
    ck_assert(!source->kind->begin(source, &options, NULL));
    for (int i = 0; i < 4; i++) {
        struct cursor *cursor = source->kind->join(source, (struct sink){.take = ignore_batch});
        threads[i] = (struct reading_thread){.source = source, .cursor = cursor};
    }
    /* Each opens a file of its own: the second takes the window, and the fourth will want it. */
    for (int i = 0; i < 3; i++) ck_assert(source->kind->step(threads[i].cursor));
    ck_assert(!pthread_create(&threads[3].id, NULL, read_to_the_end, &threads[3]));
    for (int i = 0; i < 3; i++) source->kind->leave(threads[i].cursor);
    pthread_join(threads[3].id, NULL);
    struct source_totals totals;
    ck_assert_int_eq(source->kind->finish(source, &totals, NULL), XORPACK_ERROR_CANCELLED);
    source_free(source);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, threads_take_turns_at_one_window);
    tcase_add_test(tests, a_window_that_cannot_fit_says_what_would);
    tcase_add_test(tests, the_error_is_the_earliest_in_the_input);
    tcase_add_test(tests, flushes_come_in_the_order_of_the_input);
    tcase_add_test(tests, a_failed_sink_leaves_no_thread_waiting);
    tcase_add_test(tests, a_cursor_that_leaves_early_gives_up_its_window);
}
