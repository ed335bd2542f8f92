/* Peeling for both layouts.
 *
 * Segments are dealt in turn to three parts, so every edge has one slot in each part. A slot's cell
 * is the sum of its edges' words, so a cell of degree 1 is its edge:
 *
 *     bits 0-7: 1    8-31: payload    32-47: slot 1 - slot 0    48-63: slot 2 - slot 1
 *
 * where the slots are numbered by part. A round peels all the waiting slots of one part. They
 * belong to different edges, so no step waits for another and no loop has a branch.
 *
 * Segments open from left to right, each as soon as its edges are counted. A large shard is thus
 * peeled in a window that stays in cache.
 */
#include "shard/xor/peel.h"

#include "shard/packing.h"
#include "shard/xor/edges.h"

enum {
    BLOCK = 256,
    PAYLOAD_BITS = 24,  /* the fingerprint if it fits, or else the number of its hash */
    CLOSED = 2,         /* added to a cell until its segment opens, so that it never reads as 1 */
    DEGREE_ALARM = 128, /* a degree passes this before it can overflow */
};

_Static_assert((int)CARVE_SLACK >= (int)LANES, "the vector steps run past the ends of arrays");

/* Returns the hashes in order of their start. They borrow the array of peeled edges, one place
 * ahead: an edge is peeled only after its hash was read, so it overwrites none that is still due.
 * Hashes that the assignment reads again go back to the caller's array. */
static const uint64_t *sort_by_start(struct peeler *peeler, struct shard shard, uint64_t *hashes,
                                     size_t count, bool read_again) {
    uint32_t *next = peeler->group_ends;
    if (shard.starts == 1) {
        next[0] = (uint32_t)count;
        return hashes;
    }
    uint64_t *sorted = peeler->words + 1;
    memset(next, 0, (shard.starts + 1u) * sizeof *next);
    for (size_t i = 0; i < count; i++) next[shard_edge(&shard, hashes[i]).start + 1]++;
    for (size_t start = 1; start < shard.starts; start++) next[start] += next[start - 1];
    for (size_t i = 0; i < count; i++) {
        uint64_t *to = &sorted[next[shard_edge(&shard, hashes[i]).start]++];
        *to = hashes[i];
        __builtin_prefetch(to + LANES, 1);
    }
    return read_again ? memcpy(hashes, sorted, count * sizeof *hashes) : sorted;
}

/* Adds edges whose first slot is in part `turn`. Returns false if a degree grew too high. */
ALWAYS_INLINE bool count_edges(uint64_t *restrict cells, struct shard shard, unsigned turn,
                               struct fingerprinter fingerprinter, const uint64_t *hashes,
                               size_t first, size_t end) {
    static const uint64_t lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const wide_u64 word = (wide_u64){0} + shard_word(&shard);
    uint64_t seen = 0;
    for (; first < end; first += BLOCK) {
        uint64_t words[BLOCK], slots[3][BLOCK];
        size_t count = min_u64(BLOCK, end - first);
        for (size_t i = 0; i < count; i += WIDE_LANES) {
            struct edges edges =
                edges_of(word, fingerprinter, simd_load(hashes + first + i, count - i));
            wide_u64 a = edges.slot[(3 - turn) % 3], b = edges.slot[(4 - turn) % 3],
                     c = edges.slot[(5 - turn) % 3];
            wide_u64 payload = fingerprinter.bits <= PAYLOAD_BITS
                                   ? edges.fingerprint
                                   : simd_load(lane_numbers, WIDE_LANES) + first + i;
            simd_store(&words[i], 1 | payload << 8 | ((b - a) & 0xffff) << 32 | (c - b) << 48);
            simd_store(&slots[0][i], a);
            simd_store(&slots[1][i], b);
            simd_store(&slots[2][i], c);
        }
        for (size_t i = 0; i < count; i++) {
            seen |= cells[slots[0][i]] += words[i];
            seen |= cells[slots[1][i]] += words[i];
            seen |= cells[slots[2][i]] += words[i];
        }
    }
    return !(seen & DEGREE_ALARM);
}

static void close_segment(uint64_t *cells, size_t segment, size_t length) {
    for (size_t i = 0; i < length; i++) cells[segment * length + i] = CLOSED;
}

static void open_segment(struct peeler *peeler, size_t segment, size_t length) {
    uint32_t **queue_end = &peeler->queue_end[segment % 3];
    for (size_t first = segment * length, end = first + length; first < end; first += BLOCK) {
        uint64_t *restrict cells = peeler->cells + first;
        uint32_t slots[BLOCK];
        uint8_t degrees[BLOCK];
        size_t count = min_u64(BLOCK, end - first);
        for (uint32_t i = 0; i < count; i++) {
            degrees[i] = (uint8_t)(cells[i] -= CLOSED);
            slots[i] = (uint32_t)first + i;
        }
        *queue_end = simd_select(*queue_end, slots, degrees, 1, count);
    }
}

/* An edge's slots in the next part and in the one after that. */
struct others {
    uint32_t next, last;
};

ALWAYS_INLINE struct others others_of(unsigned part, uint32_t slot, uint64_t word) {
    int32_t steps = (int32_t)(word >> 32);
    uint32_t first_step = (uint32_t)(int16_t)steps, second_step = (uint32_t)(steps >> 16);
    if (part == 0) return (struct others){slot + first_step, slot + first_step + second_step};
    if (part == 1) return (struct others){slot + second_step, slot - first_step};
    return (struct others){slot - second_step - first_step, slot - second_step};
}

ALWAYS_INLINE void peel_round(struct peeler *peeler, unsigned part) {
    uint64_t *restrict cells = peeler->cells, *restrict words = peeler->words;
    uint32_t *restrict owners = peeler->owners;
    size_t first = peeler->peeled, end = first;

    /* A waiting slot's edge may have been peeled from another part since: its cell is then zero. */
    for (const uint32_t *slot = peeler->queue[part]; slot < peeler->queue_end[part]; slot++) {
        words[end] = cells[*slot];
        owners[end] = *slot;
        end += words[end] & 1;
    }
    peeler->queue_end[part] = peeler->queue[part];
    peeler->round_starts[peeler->rounds] = (uint32_t)first * 4 + part;
    peeler->rounds += end > first;
    peeler->peeled = end;

    for (; first < end; first += BLOCK) {
        uint32_t next[BLOCK], last[BLOCK];
        uint8_t next_degrees[BLOCK], last_degrees[BLOCK];
        size_t count = min_u64(BLOCK, end - first);
        for (size_t i = 0; i < round_up(count, LANES); i++) {
            struct others others = others_of(part, owners[first + i], words[first + i]);
            next[i] = others.next;
            last[i] = others.last;
        }
        for (size_t i = 0; i < count; i++) {
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): it rounds up
            next_degrees[i] = (uint8_t)(cells[next[i]] -= words[first + i]);
            last_degrees[i] = (uint8_t)(cells[last[i]] -= words[first + i]);
        }
        uint32_t **next_end = &peeler->queue_end[(part + 1) % 3];
        uint32_t **last_end = &peeler->queue_end[(part + 2) % 3];
        *next_end = simd_select(*next_end, next, next_degrees, 1, count);
        *last_end = simd_select(*last_end, last, last_degrees, 1, count);
    }
}

static void peel_open_segments(struct peeler *peeler) {
    for (size_t before = SIZE_MAX; before != peeler->peeled;) {
        before = peeler->peeled;
        peel_round(peeler, 0);
        peel_round(peeler, 1);
        peel_round(peeler, 2);
    }
}

ALWAYS_INLINE void assign_round(const struct peeler *peeler, unsigned part, size_t first,
                                size_t end, uint32_t *restrict values,
                                struct fingerprinter fingerprinter, const uint64_t *hashes) {
    for (size_t i = first; i < end; i++) {
        struct others others = others_of(part, peeler->owners[i], peeler->words[i]);
        uint32_t value = (uint32_t)peeler->words[i] >> 8;
        if (fingerprinter.bits > PAYLOAD_BITS)
            value = (uint32_t)fingerprint_of(fingerprinter, hashes[value]);
        values[peeler->owners[i]] = value ^ values[others.next] ^ values[others.last];
    }
}

/* Last peeled, first assigned: an edge's other two slots are final by the time it is reached. */
static void assign(const struct peeler *peeler, uint32_t *values,
                   struct fingerprinter fingerprinter, const uint64_t *hashes) {
    for (size_t round = peeler->rounds, end = peeler->peeled; round--;) {
        size_t first = peeler->round_starts[round] / 4, part = peeler->round_starts[round] % 4;
        if (part == 0) assign_round(peeler, 0, first, end, values, fingerprinter, hashes);
        if (part == 1) assign_round(peeler, 1, first, end, values, fingerprinter, hashes);
        if (part == 2) assign_round(peeler, 2, first, end, values, fingerprinter, hashes);
        end = first;
    }
}

size_t KERNEL(peel_shard)(const struct peeler *laid_out, const struct shard *shard,
                          struct fingerprinter fingerprinter, uint64_t *unsorted, size_t count,
                          uint8_t *table) {
    struct peeler peeler = *laid_out;
    size_t length = shard->segment_length, slots = xor_slots(shard);
    const uint64_t *hashes =
        sort_by_start(&peeler, *shard, unsorted, count, fingerprinter.bits > PAYLOAD_BITS);

    uint64_t *cells = peeler.cells;
    close_segment(cells, 0, 2 * length);
    for (size_t start = 0, first = 0; start < shard->starts; first = peeler.group_ends[start++]) {
        size_t end = peeler.group_ends[start];
        close_segment(cells, start + 2, length);
        bool counted =
            start % 3 == 0   ? count_edges(cells, *shard, 0, fingerprinter, hashes, first, end)
            : start % 3 == 1 ? count_edges(cells, *shard, 1, fingerprinter, hashes, first, end)
                             : count_edges(cells, *shard, 2, fingerprinter, hashes, first, end);
        if (!counted) return count - peeler.peeled;
        open_segment(&peeler, start, length);
        peel_open_segments(&peeler);
    }
    open_segment(&peeler, shard->starts, length);
    open_segment(&peeler, shard->starts + 1u, length);
    peel_open_segments(&peeler);
    if (peeler.peeled < count) return count - peeler.peeled;

    uint32_t *values = memset(cells, 0, slots * sizeof *values); /* the cells are done with */
    assign(&peeler, values, fingerprinter, hashes);
    KERNEL(pack)(values, slots, fingerprinter.bits, table);
    return 0;
}
