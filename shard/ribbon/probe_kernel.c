/* Probes as a pipeline that issues its prefetches at an even pace. Each turn prefetches one key's
 * bounds, locates an earlier key and prefetches its first band, and reads that of one earlier yet.
 * A key that passes and has more bands waits in a queue while those are fetched. */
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

__attribute__((noinline)) static void queue_answer(const struct queue *queue, size_t at,
                                                   unsigned bits) {
    *queue->answers[at] = ribbon_bands_match(&queue->probes[at], bits, BAND_BITS);
}

static void queue_enter(struct queue *queue, const struct ribbon_probe *probe, unsigned bits,
                        bool *answer) {
    for (unsigned first = BAND_BITS; first < bits; first += BAND_BITS)
        prefetch_band(probe, bits, first);
    size_t at = queue->entered % QUEUE;
    if (queue->entered >= QUEUE) queue_answer(queue, at, bits);
    queue->probes[at] = *probe;
    queue->answers[at] = answer;
    queue->entered++;
}

ALWAYS_INLINE void probe_far(const struct filter *filter, unsigned bits, const uint64_t *hashes,
                             size_t count, bool *restrict matches) {
    struct ribbon_probe ring[LAG];
    struct queue queue;
    queue.entered = 0;
    for (size_t i = 0; i < count + LAG; i++) {
        struct ribbon_probe *probe = &ring[i % LAG];
        if (i >= LAG) {
            bool *answer = &matches[i - LAG];
            *answer = ribbon_band_matches(probe, bits, 0);
            if (bits > BAND_BITS && *answer) queue_enter(&queue, probe, bits, answer);
        }
        if (i >= count) continue;
        if (i + BOUNDS_LEAD < count)
            __builtin_prefetch(ribbon_bounds_of(filter, bits, hashes[i + BOUNDS_LEAD]));
        *probe = ribbon_locate(filter, bits, hashes[i]);
        prefetch_band(probe, bits, 0);
    }
    for (size_t at = 0; at < min_u64(queue.entered, QUEUE); at++) queue_answer(&queue, at, bits);
}

ALWAYS_INLINE void probe_all(struct filter filter, unsigned bits, const uint64_t *hashes,
                             size_t count, bool *restrict matches) {
    if (!filter.cached) {
        probe_far(&filter, bits, hashes, count, matches);
        return;
    }
    for (size_t i = 0; i < count; i++) matches[i] = ribbon_matches(&filter, bits, hashes[i]);
}

size_t KERNEL(ribbon_probe_many)(const struct filter *filter, const uint64_t *hashes, size_t count,
                                 bool *matches) {
    unsigned bits = filter->fingerprinter.bits;
    if (bits == 8) probe_all(*filter, 8, hashes, count, matches);
    else probe_all(*filter, bits, hashes, count, matches);
    return count_true(matches, count);
}
