/* Hashes in partitions by their first bits: in memory while there is room, and then on disk. */
#pragma once

#include "formats/io/checksum.h"
#include "pipeline/spill/range.h"
#include "pipeline/spill/spill_file.h"
#include "pipeline/spill/workspace.h"

enum {
    PARTITION_BITS = 8,
    MAX_PARTITION_BITS = 12,
    APPENDER_MEMORY = 4 << 20, /* what an appender holds even when the store share is full */
};

struct store {
    struct workspace *workspace;
    struct hash_range range; /* that its hashes lie in */
    unsigned bits;           /* a partition is the hashes that share this many first bits */
    uint64_t first_partition, partitions;
    struct tally tally; /* of all that went in, with repeats */
    struct appender *appenders;
    struct spill_file *files;
    struct spill_file *shared_file; /* if set, every appender spills there */
    pthread_mutex_t files_lock;
    struct store *next; /* in the workspace */
};

xorpack_status store_create(struct store **out, struct workspace *workspace, unsigned bits,
                            struct hash_range range, xorpack_error *error);
void store_free(struct store *store);

/* Adds a file of the caller's, whose runs the caller then fills in or has appenders write. */
xorpack_status store_add_file(struct store *store, int fd, const char *name, const char *remedy,
                              struct spill_file **out, xorpack_error *error);

/* One thread's way into a store. Open and close it while no thread of the workspace runs. A closed
 * one keeps its hashes, and is opened again in preference to a new one. */
xorpack_status appender_open(struct appender **out, struct store *store, xorpack_error *error);
xorpack_status appender_add(void *appender, const uint64_t *hashes, size_t count,
                            xorpack_error *error);
void appender_close(struct appender *appender);

/* The memory that opening so many appenders would take from the budget. */
uint64_t store_appenders_cost(const struct store *store, unsigned count);

/* Call it once nothing more will be added. A store that spilled at all gives up its memory. */
xorpack_status store_finish(struct store *store, xorpack_error *error);

/* Moves all of it to disk. */
xorpack_status store_evict(struct store *store, xorpack_error *error);

/* Evicts stores, the largest first, until `size` bytes of the budget are left or none holds any. */
xorpack_status stores_make_room(struct workspace *workspace, uint64_t size, xorpack_error *error);

/* Makes room and reserves it. */
xorpack_status stores_reserve_beside(struct workspace *workspace, uint64_t size,
                                     xorpack_error *error);

/* A partition lies in several sections, one for each appender and file, which threads may scan side
 * by side. */
struct scan {
    hash_taker *take;
    void *context;
    struct buffer buffer; /* the caller frees it */
};
unsigned store_sections(const struct store *store);
xorpack_status store_scan_section(const struct store *store, uint64_t partition, unsigned section,
                                  struct scan *scan, xorpack_error *error);

/* Every partition that meets the range. */
xorpack_status store_scan(const struct store *store, struct hash_range range, struct scan *scan,
                          xorpack_error *error);

/* The error for a tally that did not come through a step unchanged. */
xorpack_status require_none_lost(struct tally put, struct tally got, xorpack_error *error);
