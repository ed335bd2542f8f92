/* A damaged, cut, foreign or newer file is a status with a reason. Offsets are docs/format.md's. */
#include "formats/bundle/stored.h"
#include "tests/support/forge.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the start of the tail. The sample has three layers, whose base has 4 shards in 2 frames. */
enum { HASH = 8, RULE, DIGEST_LENGTH, FLAGS, LAYER_COUNT, LISTED = 24, MEMBERS = 40, BASE_ID = 56 };
enum { BASE = 72, SECOND = BASE + 24, THIRD = SECOND + 24, ENTRIES = THIRD + 24 };
enum { TABLE_CHECKSUMS = ENTRIES + 4 * 8, SEEK_TABLE = TABLE_CHECKSUMS + 2 * 8 + 2 * 16 };
/* From the start of a layer's record, and of a shard's entry. */
enum { ROLE, LAYOUT, BITS, SHARD_BITS, FRAME_BITS, COUNT = 8, SUM = 16 };
enum { SEED = 0, LENGTH = 4, STARTS = 6, LAST_START = 4 };
/* The sample of version 2 has a longer header, and an allow table after the same three layers. */
enum { DEPTHS = BASE, ALLOWED_SIZE = BASE + 8, V2 = 16, ALLOWED = V2 + SEEK_TABLE };

static struct forged file;

static void start_from(enum file_kind kind) {
    struct index shape = {
        .kind = kind,
        .rule.type = XORPACK_KEYS_TEXT,
        .layer_count = 3,
        .layers = {{ROLE_BASE, LAYOUT_FUSE, .bits = 8, .shard_bits = 2, .frame_bits = 1},
                   {ROLE_REMOVE, .bits = 13},
                   {ROLE_NEXT, .bits = 5}}};
    free(file.bytes);
    file = forge_file(shape, 1);
}

/* Ribbons before and after an xor layer, so that an image has padding in both places. */
static void start_from_version_2(enum file_kind kind) {
    static const char allowed[] = "\1\0\0\0\16\0\0\0moc.a.";
    struct index shape = {
        .kind = kind,
        .rule.type = XORPACK_KEYS_DOMAIN,
        .depths = 2,
        .allowed = {memcpy(malloc(sizeof allowed), allowed, sizeof allowed), sizeof allowed - 1},
        .layer_count = 3,
        .layers = {{ROLE_BASE, LAYOUT_RIBBON, .bits = 9, .shard_bits = 2, .frame_bits = 1},
                   {ROLE_ADD, .bits = 13},
                   {ROLE_REMOVE, LAYOUT_RIBBON, .bits = 1}}};
    free(file.bytes);
    file = forge_file(shape, 1);
}

static void start_from_bundle(void) { start_from(FILE_BUNDLE); }
static uint64_t tail_size(void) { return load_le(file.bytes + file.size - TRAILER_SIZE, 8); }
static uint8_t *tail(void) { return file.bytes + file.size - tail_size(); }
static uint64_t get(size_t offset) { return load_le(tail() + offset, 8); }
static void set(size_t offset, size_t size, uint64_t value) {
    store_le(tail() + offset, value, size);
}

/* From a block of exactly that size, so that a sanitizer sees any over-read. */
static xorpack_error try_open(size_t size, bool copy) {
    xorpack_error error = {.size = sizeof error};
    xorpack_options options = {sizeof options, .copy = copy};
    void *exact = memcpy(malloc(size + !size), file.bytes, size);
    xorpack *opened;
    xorpack_status status = xorpack_open_buffer(&opened, exact, size, &options, &error);
    if (status != error.status || !status != !!opened || !status != !error.message[0])
        ck_abort_msg("status %d disagrees with the handle or with '%s'", status, error.message);
    xorpack_close(opened);
    free(exact);
    return error;
}

static void assert_error(xorpack_error error, xorpack_status status, const char *reason) {
    ck_assert_msg(error.status == status && strstr(error.message, reason),
                  "wanted '%s', got status %d: %s", reason, error.status, error.message);
}

static void opens_with(xorpack_status status, const char *reason) {
    assert_error(try_open(file.size, false), status, reason);
}

static void refused_after_repair(const char *reason) {
    forge_checksums(file.bytes, file.size);
    opens_with(XORPACK_ERROR_DAMAGED, reason);
}

/* Replaces `removed` bytes at an offset with `added` others. */
static void splice(size_t offset, size_t removed, const void *bytes, size_t added) {
    file.bytes = realloc(file.bytes, file.size + added);
    memmove(file.bytes + offset + added, file.bytes + offset + removed,
            file.size - offset - removed);
    memcpy(file.bytes + offset, bytes, added);
    file.size += added - removed;
}

static void shorten_tail_to(size_t size) {
    splice((size_t)(tail() - file.bytes) + size - TRAILER_SIZE, tail_size() - size, "", 0);
    store_le(file.bytes + file.size - TRAILER_SIZE, size, 8);
    set(4, 4, size - TAIL_OPENING_SIZE);
}

static uint8_t content[1024];

static size_t seek_table(void) {
    return file.bytes[SIGNATURE_SIZE] == 1 ? SEEK_TABLE : ALLOWED + get(ALLOWED_SIZE);
}

static size_t unzstd_first_frame(void) {
    size_t size =
        ZSTD_decompress(content, sizeof content, file.bytes + PRELUDE_SIZE, get(seek_table()));
    ck_assert(!ZSTD_isError(size));
    return size;
}

static void replace_first_frame(size_t content_size) {
    uint8_t stored[2 * sizeof content];
    size_t size = ZSTD_compress(stored, sizeof stored, content, content_size, 1);
    splice(PRELUDE_SIZE, get(seek_table()), stored, size);
    set(seek_table(), 8, size);
}

/* Bundle and image: forged in each version, then as the command writes each. */
static void start_from_sample(int number) {
    (number < 2 ? start_from : start_from_version_2)(number % 2 ? FILE_IMAGE : FILE_BUNDLE);
    if (number >= 4) {
        write_file("keys", "a\nb\nc\n", 6);
        ck_assert_int_eq(
            run_xorpack("build keys -q -o bundle --layout %s", number < 6 ? "xor" : "ribbon"), 0);
        ck_assert_int_eq(run_xorpack("unpack bundle -q -o image"), 0);
        free(file.bytes);
        file.bytes = read_file(number % 2 ? "image" : "bundle", &file.size);
    }
    opens_with(XORPACK_OK, "");
}

START_TEST(every_truncation) {
    start_from_sample(_i);
    for (size_t size = 0; size < file.size; size++)
        ck_assert_msg(try_open(size, false).status, "%zu bytes were accepted", size);
}

START_TEST(every_single_bit_flip) {
    start_from_sample(_i);
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.bytes[bit / 8] ^= 1 << bit % 8;
        if (!try_open(file.size, false).status || !try_open(file.size, true).status)
            ck_abort_msg("bit %zu was not noticed", bit);
        file.bytes[bit / 8] ^= 1 << bit % 8;
    }
}

/* One invariant: the steps break it alone, and the reason shows which check refused. */
#define INVARIANTS(X)                                                                              \
    X(unknown_hash, "unknown hash function", set(HASH, 1, 2))                                      \
    X(key_rule_zero, "unknown key rule", set(RULE, 1, 0))                                          \
    X(key_rule_of_version_2, "unknown key rule", set(RULE, 1, 7))                                  \
    X(digest_length_for_text, "does not suit the key rule", set(DIGEST_LENGTH, 1, 16))             \
    X(digest_too_long, "does not suit the key rule", set(RULE, 1, XORPACK_KEYS_HEX),               \
      set(DIGEST_LENGTH, 1, 129))                                                                  \
    X(hex_without_length, "without a digest length", set(RULE, 1, XORPACK_KEYS_HEX))               \
    X(unknown_flag, "unknown flags", set(FLAGS, 1, 16))                                            \
    X(both_patch_and_patched, "unknown flags", set(FLAGS, 1, 3), set(BASE_ID, 1, 1))               \
    X(image_as_patch, "cannot be a patch", start_from(FILE_IMAGE), set(FLAGS, 1, INDEX_PATCH))     \
    X(base_id_without_patch, "base id", set(BASE_ID + 15, 1, 1))                                   \
    X(patched_without_base_id, "base id", set(FLAGS, 1, INDEX_PATCHED))                            \
    X(members_lost_without_exclude, "less those excluded", set(LISTED, 8, 6))                      \
    X(members_changed_without_exclude, "less those excluded", set(LISTED + 8, 8, 1))               \
    X(more_members_than_listed, "less those excluded", set(FLAGS, 1, INDEX_EXCLUDE),               \
      set(LISTED, 8, 4))                                                                           \
    X(no_layers, "number of layers", set(LAYER_COUNT, 4, 0))                                       \
    X(too_many_layers, "number of layers", set(LAYER_COUNT, 4, 97))                                \
    X(more_layers_than_records, "too short for its layers", set(LAYER_COUNT, 4, 96))               \
    X(tail_shorter_than_a_header, "index is too short", shorten_tail_to(87))                       \
    X(unknown_role, "role does not suit", set(SECOND + ROLE, 1, 4))                                \
    X(first_layer_not_base, "role does not suit", set(BASE + ROLE, 1, ROLE_ADD))                   \
    X(second_base, "role does not suit", set(SECOND + ROLE, 1, ROLE_BASE))                         \
    X(base_in_a_patch, "role does not suit", set(FLAGS, 1, INDEX_PATCH), set(BASE_ID, 1, 1))       \
    X(next_after_base, "continues no cascade", set(SECOND + ROLE, 1, ROLE_NEXT))                   \
    X(patch_opening_with_next, "continues no cascade", set(FLAGS, 1, INDEX_PATCH),                 \
      set(BASE_ID, 1, 1), set(BASE + ROLE, 1, ROLE_NEXT))                                          \
    X(layout_of_version_2, "unknown layout", set(BASE + LAYOUT, 1, 2))                             \
    X(fingerprint_too_narrow, "fingerprint width", set(BASE + BITS, 1, 3))                         \
    X(fingerprint_too_wide, "fingerprint width", set(THIRD + BITS, 1, 33))                         \
    X(too_many_shards, "too many shards", set(BASE + SHARD_BITS, 1, 29))                           \
    X(more_frames_than_shards, "frames do not suit", set(BASE + FRAME_BITS, 2, 3))                 \
    X(too_many_shards_in_a_frame, "frames do not suit", set(BASE + SHARD_BITS, 1, 5))              \
    X(empty_correction, "empty correction", set(SECOND + COUNT, 8, 0))                             \
    X(empty_base_with_a_sum, "empty layer with a sum", set(BASE + COUNT, 8, 0))                    \
    X(base_without_the_members, "does not hold the members", set(BASE + SUM, 8, 1))                \
    X(shards_without_entries, "wrong size", set(BASE + SHARD_BITS, 1, 28),                         \
      set(BASE + FRAME_BITS, 2, 28))                                                               \
    X(entries_without_a_layer, "wrong size", set(LAYER_COUNT, 4, 2))                               \
    X(even_shard_seed, "seed is even", set(ENTRIES + SEED, 4, 2))                                  \
    X(empty_segment, "segment length", set(ENTRIES + LENGTH, 2, 0))                                \
    X(segment_of_broken_bytes, "segment length", set(ENTRIES + 8 + LENGTH, 2, 12))                 \
    X(two_segments, "fewer than three", set(ENTRIES + STARTS, 2, 0))                               \
    X(huge_table_in_a_small_file, "too large for the file", set(ENTRIES + LENGTH, 4, 0xfffffff8))  \
    X(more_keys_than_slots, "more keys than slots", set(SECOND + COUNT, 8, 49))                    \
    X(frame_size_that_wraps, "runs past the index", set(SEEK_TABLE + 16, 8, UINT64_MAX))           \
    X(image_table_over_the_index, "runs past the index", start_from(FILE_IMAGE),                   \
      set(THIRD + BITS, 1, 6))                                                                     \
    X(frame_too_small, "too small for its table", set(SEEK_TABLE, 8, 0))                           \
    X(gap_in_a_bundle, "belong to no frame", splice(PRELUDE_SIZE, 0, "", 1))                       \
    X(gap_in_an_image, "belong to no frame", start_from(FILE_IMAGE), set(THIRD + BITS, 1, 4))      \
    X(version_zero, "version is 0", file.bytes[SIGNATURE_SIZE] = 0)                                \
    X(only_a_prelude, "it is cut short", file.size = PRELUDE_SIZE)                                 \
    X(appended_to, "does not end in an index", splice(file.size, 0, "\n", 1))                      \
    X(tail_without_its_magic, "does not end in an index", set(0, 4, 0))                            \
    X(tail_sizes_that_differ, "does not end in an index", set(4, 4, 93))                           \
    X(tail_larger_than_the_file, "does not end in an index", file.bytes[file.size - 9] = 1)        \
    X(tail_of_no_size, "does not end in an index", store_le(file.bytes + file.size - 16, 0, 8))    \
    X(frame_that_is_not_zstd, "does not decode", file.bytes[PRELUDE_SIZE] ^= 1)                    \
    X(frame_without_signature, "does not decode", size_t size = unzstd_first_frame();              \
      content[11] = 'i', replace_first_frame(size))                                                \
    X(frame_cut_in_its_bitmap, "does not decode", unzstd_first_frame(),                            \
      replace_first_frame(SIGNATURE_SIZE + 1))                                                     \
    X(frame_short_of_values, "does not decode", replace_first_frame(unzstd_first_frame() - 1))     \
    X(frame_with_values_left_over, "does not decode", size_t size = unzstd_first_frame();          \
      content[SIGNATURE_SIZE] = 0, replace_first_frame(size))                                      \
    X(frame_larger_than_its_table, "does not decode", unzstd_first_frame(),                        \
      replace_first_frame(sizeof content))

#define DEFINE_TEST(name, reason, ...)                                                             \
    START_TEST(name) {                                                                             \
        __VA_ARGS__;                                                                               \
        refused_after_repair(reason);                                                              \
    }
INVARIANTS(DEFINE_TEST)

/* The same for what version 2 adds. */
#define INVARIANTS_OF_VERSION_2(X)                                                                 \
    X(key_rule_zero_is_not_newer, "unknown key rule", set(RULE, 1, 0))                             \
    X(nothing_of_version_2, "later than its contents need", set(RULE, 1, XORPACK_KEYS_TEXT),       \
      set(DEPTHS, 8, 0), set(V2 + BASE + LAYOUT, 1, LAYOUT_XOR),                                   \
      set(V2 + THIRD + LAYOUT, 2, 8 << 8))                                                         \
    X(tail_shorter_than_the_longer_header, "index is too short", shorten_tail_to(103))             \
    X(depths_without_covering, "depths do not suit", set(RULE, 1, XORPACK_KEYS_SERIAL))            \
    X(depths_past_the_prefixes, "depths do not suit", set(RULE, 1, XORPACK_KEYS_IP),               \
      set(DEPTHS + 4, 1, 1))                                                                       \
    X(allow_table_without_covering, "allow table", set(RULE, 1, XORPACK_KEYS_TEXT),                \
      set(DEPTHS, 8, 0))                                                                           \
    X(allow_table_of_another_rule, "allow table", set(RULE, 1, XORPACK_KEYS_IP))                   \
    X(allow_entry_past_its_table, "allow table", set(ALLOWED + 4, 4, 15))                          \
    X(allow_table_over_the_seek_table, "wrong size", set(ALLOWED_SIZE, 8, 15))                     \
    X(allow_table_size_that_wraps, "wrong size", set(ALLOWED_SIZE, 8, 14 - 16 - 8),                \
      set(V2 + THIRD + SHARD_BITS, 1, 2))                                                          \
    X(ribbon_of_no_bits, "fingerprint width", set(V2 + THIRD + BITS, 1, 0))                        \
    X(xor_of_one_bit, "fingerprint width", set(V2 + SECOND + BITS, 1, 1))                          \
    X(even_ribbon_seed, "seed is even", set(V2 + ENTRIES + SEED, 4, 2))                            \
    X(last_start_inside_a_group, "last start", set(V2 + ENTRIES + LAST_START, 4, 4))               \
    X(last_start_past_the_bounds, "last start", set(V2 + ENTRIES + LAST_START, 4, 65536))          \
    X(more_keys_than_ribbon_slots, "more keys than slots", set(V2 + THIRD + COUNT, 8, 97))         \
    X(ribbon_frame_cut_short, "does not decode", replace_first_frame(unzstd_first_frame() - 1))    \
    X(ribbon_frame_too_long, "does not decode", replace_first_frame(unzstd_first_frame() + 1))     \
    X(image_without_its_padding, "runs past the index", start_from_version_2(FILE_IMAGE),          \
      splice(PRELUDE_SIZE, 48, "", 0))                                                             \
    X(padding_that_is_not_zero, "padding", start_from_version_2(FILE_IMAGE), file.bytes[63] = 1)

#define DEFINE_TEST_OF_VERSION_2(name, reason, ...)                                                \
    DEFINE_TEST(name, reason, start_from_version_2(FILE_BUNDLE), __VA_ARGS__)
INVARIANTS_OF_VERSION_2(DEFINE_TEST_OF_VERSION_2)

START_TEST(what_version_2_does_not_know_is_newer) {
    static const struct {
        size_t offset;
        uint8_t value;
    } unknown[] = {{HASH, 2}, {RULE, 10}, {FLAGS, 16}, {V2 + THIRD + LAYOUT, 3}};
    start_from_version_2(FILE_BUNDLE);
    set(unknown[_i].offset, 1, unknown[_i].value);
    opens_with(XORPACK_ERROR_DAMAGED, "fails its checksum");
    forge_checksums(file.bytes, file.size);
    opens_with(XORPACK_ERROR_VERSION, "upgrade it");
}

START_TEST(ribbons_start_on_64_bytes_of_an_image) {
    struct stored stored;
    start_from_version_2(FILE_IMAGE);
    ck_assert_int_eq(stored_open_buffer(&stored, file.bytes, file.size, NULL), XORPACK_OK);
    const struct frame * xor = stored.index.layers[1].frames,
                         *ribbon = stored.index.layers[2].frames;
    ck_assert_uint_eq(stored.index.layers[0].frames->stored_offset, 64);
    ck_assert_uint_gt(ribbon->stored_offset, xor->stored_offset + xor->stored_size);
    ck_assert_uint_eq(ribbon->stored_offset % 64, 0);
    stored_close(&stored);
}

/* Without this, the tests above could be passing on damage that the helpers do. */
START_TEST(repair_hides_a_change_that_breaks_no_invariant) {
    size_t size = unzstd_first_frame();
    content[size - 1] ^= 1;
    replace_first_frame(size);
    opens_with(XORPACK_ERROR_DAMAGED, "the index fails its checksum");
    forge_checksums(file.bytes, file.size);
    opens_with(XORPACK_OK, "");
}

START_TEST(stored_bytes_that_changed) {
    file.bytes[PRELUDE_SIZE + get(SEEK_TABLE)] ^= 1;
    opens_with(XORPACK_ERROR_DAMAGED, "frame 1 of layer 0 fails its checksum");
}

START_TEST(table_that_is_not_the_indexed_one) {
    start_from_sample(_i);
    set(TABLE_CHECKSUMS + 8, 8, 0);
    set(tail_size() - 8, 8, checksum(tail(), tail_size() - 8));
    opens_with(XORPACK_ERROR_DAMAGED, "frame 1 of layer 0 fails its table checksum");
}

START_TEST(file_that_shrinks_after_its_index_is_read) {
    struct stored stored;
    struct frame_reader reader = {0};
    xorpack_error error;
    write_file("shrinks", file.bytes, file.size);
    ck_assert_int_eq(stored_open(&stored, "shrinks", &error), XORPACK_OK);
    ck_assert_int_eq(truncate("shrinks", PRELUDE_SIZE + 1), 0);
    stored_read_frame(&stored, &reader, stored.index.layers, 0, content, &error);
    assert_error(error, XORPACK_ERROR_DAMAGED, "shrank");
    frame_reader_free(&reader);
    stored_close(&stored);
}

START_TEST(newer_version) {
    start_from_sample(_i);
    file.bytes[SIGNATURE_SIZE] = 3;
    opens_with(XORPACK_ERROR_VERSION, "format version 3");
}

START_TEST(foreign_file) {
    memset(file.bytes, 'a', PRELUDE_SIZE);
    opens_with(XORPACK_ERROR_FOREIGN, "not an xorpack bundle");
    assert_error(try_open(0, false), XORPACK_ERROR_FOREIGN, "not an xorpack bundle");
}

START_TEST(output_of_zstd_d) {
    size_t size = ZSTD_decompress(content, sizeof content, file.bytes, file.size);
    ck_assert(!ZSTD_isError(size));
    splice(0, file.size, content, size);
    opens_with(XORPACK_ERROR_FOREIGN, "zstd -d");
}

START_TEST(saved_hashes_in_place_of_a_filter) {
    prelude_encode(file.bytes, FILE_HASHES, 1);
    opens_with(XORPACK_ERROR_FOREIGN, "saved hashes");
}

START_TEST(patch_without_its_base) {
    set(FLAGS, 1, INDEX_PATCH);
    set(BASE_ID, 1, 1);
    set(BASE + ROLE, 1, ROLE_ADD);
    forge_checksums(file.bytes, file.size);
    opens_with(XORPACK_ERROR_FOREIGN, "is a patch");
}

START_TEST(fifo_or_directory_does_not_stall) {
    xorpack *opened;
    xorpack_error error = {.size = sizeof error};
    ck_assert_int_eq(_i ? mkfifo("fifo", 0600) : mkdir("directory", 0700), 0);
    xorpack_open(&opened, _i ? "fifo" : "directory", NULL, &error);
    assert_error(error, XORPACK_ERROR_FOREIGN, "not a regular file");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, start_from_bundle, NULL);
    tcase_add_loop_test(tests, every_truncation, 0, 8);
    tcase_add_loop_test(tests, every_single_bit_flip, 0, 8);
#define ADD_TEST(name, ...) tcase_add_test(tests, name);
    INVARIANTS(ADD_TEST)
    INVARIANTS_OF_VERSION_2(ADD_TEST)
    tcase_add_loop_test(tests, what_version_2_does_not_know_is_newer, 0, 4);
    tcase_add_test(tests, ribbons_start_on_64_bytes_of_an_image);
    tcase_add_test(tests, repair_hides_a_change_that_breaks_no_invariant);
    tcase_add_test(tests, stored_bytes_that_changed);
    tcase_add_loop_test(tests, table_that_is_not_the_indexed_one, 0, 2);
    tcase_add_test(tests, file_that_shrinks_after_its_index_is_read);
    tcase_add_loop_test(tests, newer_version, 0, 2);
    tcase_add_test(tests, foreign_file);
    tcase_add_test(tests, output_of_zstd_d);
    tcase_add_test(tests, saved_hashes_in_place_of_a_filter);
    tcase_add_test(tests, patch_without_its_base);
    tcase_add_loop_test(tests, fifo_or_directory_does_not_stall, 0, 2);
}
