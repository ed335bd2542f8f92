/* peers MEMBERS QUERIES: libbloom, and one plain xor filter over the whole set. Both are timed on
 * one thread, from keys that are already in memory, at a rate of 1/256. */
#include "tests/bench/keys.h"

#include <bloom.h>
#include <stdbool.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static struct lines members, queries;

static struct {
    uint64_t seed, third;
    uint8_t *table;
} plain;

static uint64_t plain_hash(const struct lines *lines, size_t i) {
    return XXH3_64bits_withSeed(lines->keys[i], lines->lengths[i], plain.seed);
}

static size_t plain_slot(uint64_t hash, int which) {
    uint32_t fraction = (uint32_t)(which ? hash << 21 * which | hash >> (64 - 21 * which) : hash);
    return which * plain.third + (fraction * plain.third >> 32);
}

/* Zero for a member. */
static uint8_t plain_residue(uint64_t hash) {
    return (uint8_t)(hash ^ hash >> 32) ^ plain.table[plain_slot(hash, 0)] ^
           plain.table[plain_slot(hash, 1)] ^ plain.table[plain_slot(hash, 2)];
}

static bool plain_attempt(void) {
    size_t slots = 3 * plain.third, waiting = 0, peeled = 0;
    struct cell {
        uint64_t hashes, degree;
    } *cells = calloc(slots, sizeof *cells);
    uint32_t *queue = calloc(slots, sizeof *queue);
    for (size_t i = 0; i < members.count; i++) {
        uint64_t hash = plain_hash(&members, i);
        for (int which = 0; which < 3; which++)
            cells[plain_slot(hash, which)].hashes ^= hash, cells[plain_slot(hash, which)].degree++;
    }
    for (size_t slot = 0; slot < slots; slot++)
        if (cells[slot].degree == 1) queue[waiting++] = (uint32_t)slot;
    for (size_t next = 0; next < waiting; next++) {
        uint32_t own = queue[next];
        if (!cells[own].degree) continue;
        queue[peeled++] = own;
        for (int which = 0; which < 3; which++) {
            size_t slot = plain_slot(cells[own].hashes, which);
            if (slot != own) cells[slot].hashes ^= cells[own].hashes;
            if (--cells[slot].degree == 1) queue[waiting++] = (uint32_t)slot;
        }
    }
    for (size_t i = peeled == members.count ? peeled : 0; i--;)
        plain.table[queue[i]] = plain_residue(cells[queue[i]].hashes);
    free(cells);
    free(queue);
    return peeled == members.count;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    members = lines_load(argv[1]);
    queries = lines_load(argv[2]);

    double began = nanoseconds();
    plain.third = members.count * 41 / 100 + 16;
    plain.table = calloc(3, plain.third);
    while (!plain_attempt()) plain.seed++;
    printf("plain xor filter, build\t%.2f\n", (nanoseconds() - began) / (double)members.count);
    for (size_t i = 0; i < members.count; i += 97)
        if (plain_residue(plain_hash(&members, i))) abort();
    MEASURE("plain xor filter, query", queries.count,
            for (size_t i = 0; i < queries.count; i++) found +=
            !plain_residue(plain_hash(&queries, i)));

    struct bloom bloom;
    began = nanoseconds();
    if (bloom_init(&bloom, (int)members.count, 1.0 / 256)) return 1;
    for (size_t i = 0; i < members.count; i++)
        bloom_add(&bloom, members.keys[i], (int)members.lengths[i]);
    printf("libbloom, build\t%.2f\n", (nanoseconds() - began) / (double)members.count);
    MEASURE("libbloom, query", queries.count,
            for (size_t i = 0; i < queries.count; i++) found +=
            bloom_check(&bloom, queries.keys[i], (int)queries.lengths[i]));
    bloom_free(&bloom);
    return 0;
}
