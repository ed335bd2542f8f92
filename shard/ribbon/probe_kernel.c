/* Probes as a pipeline that issues its prefetches at an even pace. Each turn prefetches one key's
 * bounds, locates an earlier key and prefetches its first band, and reads that of one earlier yet.
 * A key that passes and has more bands waits in a queue while those are fetched. A table in
 * cache needs no prefetch, but gains as much from not waiting for each key's chain of multiplies.
 */
#include "shard/ribbon/probe.h"

enum { BOUNDS_LEAD = 8, LAG = 32, QUEUE = 16 };

struct queue {
    struct ribbon_probe probes[QUEUE];
    bool *answers[QUEUE];
    size_t entered;
};

ALWAYS_INLINE void prefetch_band(const struct ribbon_probe *probe, unsigned bits, unsigned first) {
    const uint8_t *band = ribbon_band_of(probe, bits, first);
    __builtin_prefetch(band);
    __builtin_prefetch(band + 7 * (size_t)ribbon_band_bits(bits, first) + 7);
}

static void queue_answer(const struct queue *queue, size_t at, unsigned bits) {
    *queue->answers[at] = ribbon_bands_match(&queue->probes[at], bits, BAND_BITS);
}

__attribute__((noinline)) static void
queue_enter(struct queue *queue, const struct ribbon_probe *probe, unsigned bits, bool *answer) {
    for (unsigned first = BAND_BITS; first < bits; first += BAND_BITS)
        prefetch_band(probe, bits, first);
    size_t at = queue->entered % QUEUE;
    if (queue->entered >= QUEUE) queue_answer(queue, at, bits);
    queue->probes[at] = *probe;
    queue->answers[at] = answer;
    queue->entered++;
}

ALWAYS_INLINE void probe_all(const struct filter *filter, unsigned bits, bool cached,
                             const uint64_t *hashes, size_t count, bool *restrict matches) {
    struct ribbon_probe ring[LAG];
    struct queue queue;
    queue.entered = 0;
    for (size_t i = 0; i < count + LAG; i++) {
        struct ribbon_probe *probe = &ring[i % LAG];
        if (i >= LAG) {
            bool *answer = &matches[i - LAG];
            *answer = ribbon_first_band_matches(probe, bits);
            if (bits > BAND_BITS && *answer) queue_enter(&queue, probe, bits, answer);
        }
        if (i >= count) continue;
        if (!cached && i + BOUNDS_LEAD < count)
            __builtin_prefetch(ribbon_bounds_of(filter, bits, hashes[i + BOUNDS_LEAD]));
        *probe = ribbon_locate(filter, bits, hashes[i]);
        if (!cached) prefetch_band(probe, bits, 0);
    }
#pragma GCC unroll 1
    for (size_t at = 0; at < min_u64(queue.entered, QUEUE); at++) queue_answer(&queue, at, bits);
}

size_t KERNEL(ribbon_probe_many)(const struct filter *filter, const uint64_t *hashes, size_t count,
                                 bool *matches) {
    const struct filter copy = *filter; /* which the compiler knows that no answer overwrites */
    unsigned bits = filter->fingerprinter.bits;
    if (bits != 8) probe_all(&copy, bits, copy.cached, hashes, count, matches);
    else if (copy.cached) probe_all(&copy, 8, true, hashes, count, matches);
    else probe_all(&copy, 8, false, hashes, count, matches);
    return count_true(matches, count);
}
