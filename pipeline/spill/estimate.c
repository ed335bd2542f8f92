/* Counts the distinct hashes under the shortest all-zero prefix that has at most SAMPLE of them. */
#include "pipeline/spill/estimate.h"

#include "shard/distinct.h"
#include "shard/shard.h"

#include <stdlib.h>

enum { SAMPLE = 8192, ROOM = 2 * SAMPLE, MOST_ZERO_BITS = 48 /* so that the product fits */ };

struct sample {
    unsigned zero_bits;
    size_t count;
    uint64_t hashes[ROOM];
    uint64_t scratch[];
};

static uint64_t highest_hash(const struct sample *sample) {
    return UINT64_MAX >> sample->zero_bits;
}

static void thin_out(struct sample *sample) {
    sample->count = distinct_keep(sample->hashes, sample->count, sample->scratch);
    while (sample->count > SAMPLE) {
        size_t kept = 0;
        sample->zero_bits++;
        for (size_t i = 0; i < sample->count; i++) {
            sample->hashes[kept] = sample->hashes[i];
            kept += sample->hashes[i] <= highest_hash(sample);
        }
        sample->count = kept;
    }
}

static xorpack_status take(void *context, const uint64_t *hashes, size_t count,
                           xorpack_error *error) {
    struct sample *sample = context;
    (void)error;
    for (size_t i = 0; i < count; i++) {
        sample->hashes[sample->count] = hashes[i];
        sample->count += hashes[i] <= highest_hash(sample);
        if (sample->count == ROOM) thin_out(sample);
    }
    return XORPACK_OK;
}

xorpack_status store_estimate(const struct store *store, uint64_t *estimate, xorpack_error *error) {
    struct sample *sample = calloc(1, sizeof *sample + distinct_scratch_size(ROOM));
    if (!sample) return error_no_memory(error);
    struct scan scan = {.take = take, .context = sample};
    xorpack_status status = XORPACK_OK;
    for (uint64_t partition = 0;
         !status && partition <= hash_prefix(highest_hash(sample), store->bits); partition++)
        status = store_scan(store, range_of_prefixes(partition, partition + 1, store->bits), &scan,
                            error);
    thin_out(sample);
    *estimate = (uint64_t)sample->count << min_u64(sample->zero_bits, MOST_ZERO_BITS);
    buffer_free(&scan.buffer);
    free(sample);
    return status;
}
