/* Hashes in buckets by their first bits: in memory while the machine has room, and then on disk. */
#pragma once

#include "formats/io/checksum.h"
#include "merge/buffer.h"
#include "merge/output.h"
#include "pipeline/machine.h"

#include <pthread.h>

enum { BUCKET_BITS = 8, MAX_BUCKET_BITS = 12 };

/* One bucket's share of one spill. */
struct piece {
    uint64_t offset, count, checksum;
};

/* A file of spills. Each spill has a piece for every bucket. */
struct spill_file {
    int fd;
    char *name;
    char *remedy; /* what to tell the user if it is damaged; NULL for our own temporary files */
    _Atomic uint64_t size;
    struct buffer pieces;
    struct spill_file *next;
};

struct store {
    struct machine *machine;
    unsigned bits;                  /* a bucket is the hashes that share this many first bits */
    uint64_t first_bucket, buckets; /* those that it covers */
    struct tally tally;             /* of all that went in, with duplicates */
    struct spill_file *files;
    struct spill_file *only_file; /* if set, all threads spill there */
    struct shelf *shelves;
    pthread_mutex_t lock;
};

struct store *store_create(struct machine *machine, unsigned bits);

/* A store for one bucket of another, split more finely. */
struct store *store_create_within(const struct store *parent, uint64_t bucket, unsigned bits);
void store_free(struct store *store);

/* Takes over the descriptor and both strings. */
struct spill_file *store_add_file(struct store *store, int fd, char *name, char *remedy);
bool spill_file_is_whole(const struct spill_file *file);

/* One thread's part of a store. It lasts as long as the store. */
struct shelf *shelf_create(struct store *store);
void shelf_add(struct shelf *shelf, const uint64_t *hashes, size_t count);

/* What a shelf takes even when the machine has no room. */
uint64_t shelf_least_memory(unsigned bucket_bits);

/* Call it when threads have stopped adding. A store that spilled at all then frees its memory. */
void store_settle(struct store *store);

/* Moves everything to disk. */
void store_evict(struct store *store);

/* Hands over one bucket's hashes in blocks, or the `part`-th of `parts` shares of them. */
struct scan {
    void (*take)(void *context, const uint64_t *hashes, size_t count);
    void *context;
    unsigned part, parts; /* both 0 for all */
    struct buffer buffer; /* the caller frees it */
};
void store_scan(const struct store *store, uint64_t bucket, struct scan *scan);
