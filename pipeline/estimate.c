/* Counts the distinct hashes under the shortest all-zero prefix that has at most SAMPLE of them. */
#include "pipeline/sieve.h"

#include "shard/distinct.h"

#include <stdlib.h>

enum { SAMPLE = 8192, ROOM = 2 * SAMPLE };

struct sample {
    unsigned zero_bits;
    size_t count;
    uint64_t hashes[ROOM];
    struct buffer scratch;
};

static void thin_out(struct sample *sample) {
    sample->count =
        distinct_keep(sample->hashes, sample->count,
                      buffer_room(&sample->scratch, distinct_scratch_size(sample->count)));
    while (sample->count > SAMPLE) {
        uint64_t highest = UINT64_MAX >> ++sample->zero_bits;
        size_t kept = 0;
        for (size_t i = 0; i < sample->count; i++) {
            sample->hashes[kept] = sample->hashes[i];
            kept += sample->hashes[i] <= highest;
        }
        sample->count = kept;
    }
}

static void take(void *context, const uint64_t *hashes, size_t count) {
    struct sample *sample = context;
    for (size_t i = 0; i < count; i++) {
        sample->hashes[sample->count] = hashes[i];
        sample->count += hashes[i] <= UINT64_MAX >> sample->zero_bits;
        if (sample->count == ROOM) thin_out(sample);
    }
}

uint64_t store_estimate(const struct store *store) {
    struct sample *sample = allocate(1, sizeof *sample);
    struct scan scan = {.take = take, .context = sample};
    for (uint64_t bucket = 0; bucket <= hash_prefix(UINT64_MAX >> sample->zero_bits, store->bits);
         bucket++)
        store_scan(store, bucket, &scan);
    thin_out(sample);
    uint64_t estimate = (uint64_t)sample->count << min_u64(sample->zero_bits, 48);
    buffer_free(&scan.buffer);
    buffer_free(&sample->scratch);
    free(sample);
    return estimate;
}
