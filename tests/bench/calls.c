/* calls FILE QUERIES: times each call of the library that suits the file. */
#include "formats/query/xorpack.h"
#include "tests/bench/keys.h"

enum { BATCH = 1024 };
#define EACH                                                                                       \
    for (size_t i = 0; i < lines.count; i++) found +=
#define BATCHES                                                                                    \
    for (size_t i = 0, some; (some = lines.count - i < BATCH ? lines.count - i : BATCH);           \
         i += some)                                                                                \
    found +=

static struct lines lines;
static bool answers[BATCH];

static size_t open_and_close(const char *path, bool trusted) {
    xorpack *set;
    if (xorpack_open(&set, path,
                     &(xorpack_options){.size = sizeof(xorpack_options), .trust_tables = trusted},
                     NULL))
        abort();
    xorpack_close(set);
    return 1;
}

static void measure_numbers(const xorpack *set) {
    uint64_t *numbers = calloc(lines.count + 1, sizeof *numbers);
    for (size_t i = 0; i < lines.count; i++) numbers[i] = strtoull(lines.keys[i], NULL, 10);
    MEASURE("may_contain_u64", lines.count, EACH xorpack_may_contain_u64(set, numbers[i]));
    MEASURE("many_u64", lines.count,
            BATCHES xorpack_may_contain_many_u64(set, numbers + i, some, answers));
    free(numbers);
}

static void measure_packed(const xorpack *set) {
    uint32_t *offsets = calloc(lines.count + 1, sizeof *offsets);
    char *packed = malloc(lines.size);
    for (size_t i = 0; i < lines.count; i++) {
        memcpy(packed + offsets[i], lines.keys[i], lines.lengths[i]);
        offsets[i + 1] = offsets[i] + (uint32_t)lines.lengths[i];
    }
    MEASURE("packed", lines.count,
            BATCHES xorpack_may_contain_packed(set, packed, offsets + i, some, answers));
    free(offsets);
    free(packed);
}

static size_t acquire_and_release(xorpack_live *live) {
    xorpack_live_release(live, xorpack_live_acquire(live));
    return 1;
}

int main(int argc, char **argv) {
    xorpack_live *live;
    xorpack_info info = {.size = sizeof info};
    if (argc != 3 || xorpack_live_open(&live, argv[1], NULL, NULL)) return 2;
    const xorpack *set = xorpack_live_acquire(live);
    lines = lines_load(argv[2]);
    xorpack_describe(set, &info);

    MEASURE("open", 1, found += open_and_close(argv[1], false));
    MEASURE("open trusted", 1, found += open_and_close(argv[1], true));
    MEASURE("live_refresh", 1, found += xorpack_live_refresh(live, NULL, NULL));
    MEASURE("live_acquire and release", lines.count, EACH acquire_and_release(live));
    MEASURE("key_valid", lines.count, EACH xorpack_key_valid(set, lines.keys[i], lines.lengths[i]));
    MEASURE("may_contain", lines.count,
            EACH xorpack_may_contain(set, lines.keys[i], lines.lengths[i]));
    MEASURE(
        "many", lines.count,
        BATCHES xorpack_may_contain_many(set, lines.keys + i, lines.lengths + i, some, answers));
    measure_packed(set);
    if (info.key_type == XORPACK_KEYS_INT) measure_numbers(set);
    /* Any bytes of that length cost what a digest does. */
    if (info.digest_length)
        MEASURE("digest", lines.count,
                EACH xorpack_may_contain_digest(set, lines.keys[i], info.digest_length));
    xorpack_live_release(live, set);
    xorpack_live_close(live);
    return 0;
}
