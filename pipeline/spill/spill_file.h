/* Hashes on disk. Each spill adds a run for every partition, and a run starts with a link to the
 * partition's run before it. So a file takes the same memory however large it grows. */
#pragma once

#include "formats/io/buffer.h"
#include "formats/io/files.h"

#include <pthread.h>

/* The checksum is the sum of those of the link and of each block of hashes. */
struct run {
    uint64_t offset, count, checksum;
};

struct spill_file {
    int fd;
    char *name;
    char *remedy; /* for a damaged file that the user can make again; else NULL */
    size_t partitions, block_hashes;
    pthread_mutex_t lock;
    uint64_t size;
    struct spill_file *next;
    struct run latest[]; /* for each partition; a count of 0 for none */
};

/* Keeps a duplicate of the descriptor, and copies of the strings. */
xorpack_status spill_file_create(struct spill_file **out, int fd, const char *name,
                                 const char *remedy, size_t partitions, size_t block_hashes,
                                 xorpack_error *error);
void spill_file_free(struct spill_file *file);

/* `vector` has, for each partition that is not empty, a spare entry and then its blocks, all full
 * but the last. `runs` has each partition's count and its blocks' checksum. Both are changed. Any
 * number of threads may write. */
xorpack_status spill_file_write(struct spill_file *file, struct run *runs, struct iovec *vector,
                                size_t vector_size, xorpack_error *error);

/* Damage shows only at the end of a run, so a taker must bear any hash until then. */
typedef xorpack_status hash_taker(void *context, const uint64_t *hashes, size_t count,
                                  xorpack_error *error);

enum { SPILL_READ_SIZE = 120 << 10 };

/* Hands over one partition, through a buffer of SPILL_READ_SIZE. With no taker it is only checked.
 */
xorpack_status spill_file_read(const struct spill_file *file, size_t partition, hash_taker *take,
                               void *context, struct buffer *buffer, xorpack_error *error);
