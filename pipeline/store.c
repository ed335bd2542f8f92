/* A bucket in memory is a chain of aligned blocks, so that adding a hash needs one pointer and no
 * count. A block's first word points to the block before it. */
#include "pipeline/store.h"

#include "formats/io/system.h"
#include "shard/shard.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 8192,
    BLOCK_HASHES = BLOCK_BYTES / 8 - 1,
    SLAB_BYTES = 2 << 20,
    SLAB_BLOCKS = SLAB_BYTES / BLOCK_BYTES,
    BLOCKS_A_READ = 16,
};

struct block {
    struct block *previous;
    uint64_t hashes[BLOCK_HASHES];
};

struct shelf {
    struct store *store;
    struct shelf *next;
    struct spill_file *file;
    struct tally tally;
    struct block **slabs;
    size_t slab_count, blocks_used;
    uint64_t *ends[]; /* for each bucket, where its next hash goes; NULL while it is empty */
};

static struct store *store_covering(struct machine *machine, unsigned bits, uint64_t first,
                                    uint64_t buckets) {
    struct store *store = allocate(1, sizeof *store);
    *store = (struct store){.machine = machine,
                            .bits = bits,
                            .first_bucket = first,
                            .buckets = buckets,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    return store;
}

struct store *store_create(struct machine *machine, unsigned bits) {
    return store_covering(machine, bits, 0, power_of_two(bits));
}

struct store *store_create_within(const struct store *parent, uint64_t bucket, unsigned bits) {
    return store_covering(parent->machine, bits, bucket << (bits - parent->bits),
                          power_of_two(bits - parent->bits));
}

struct spill_file *store_add_file(struct store *store, int fd, char *name, char *remedy) {
    struct spill_file *file = allocate(1, sizeof *file);
    pthread_mutex_lock(&store->lock);
    *file = (struct spill_file){.fd = fd, .name = name, .remedy = remedy, .next = store->files};
    store->files = file;
    pthread_mutex_unlock(&store->lock);
    return file;
}

struct shelf *shelf_create(struct store *store) {
    struct shelf *shelf = allocate(1, sizeof *shelf + store->buckets * sizeof *shelf->ends + 64);
    pthread_mutex_lock(&store->lock);
    *shelf = (struct shelf){.store = store, .next = store->shelves, .file = store->only_file};
    store->shelves = shelf;
    pthread_mutex_unlock(&store->lock);
    return shelf;
}

static struct block *block_ending_at(uint64_t *end) {
    return end ? (struct block *)((char *)(end - 1) - (uintptr_t)(end - 1) % BLOCK_BYTES) : NULL;
}

/* A file for each thread, because a file system lets one write into a file at a time. It has no
 * name, so nothing is left however the process ends. */
static struct spill_file *temporary_file(struct store *store) {
    char *path = format("%s/.xorpack-spill-XXXXXX", store->machine->tmp);
    fatal_remember(path);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0 || unlink(path)) fatal_errno("create a spill file in", store->machine->tmp);
    fatal_forget(path);
    free(path);
    return store_add_file(store, fd, format("a spill file in %s", store->machine->tmp), NULL);
}

/* Writes every bucket, oldest block first, so that only a piece's last block is short. */
static void shelf_spill(struct shelf *shelf) {
    struct store *store = shelf->store;
    struct iovec *vector = allocate(shelf->blocks_used, sizeof *vector),
                 *next = vector + shelf->blocks_used;
    struct piece *pieces = allocate(store->buckets, sizeof *pieces);
    uint64_t size = 0;
    for (uint64_t bucket = store->buckets; bucket--;) {
        uint64_t *end = shelf->ends[bucket];
        for (struct block *block = block_ending_at(end); block;
             block = block->previous, end = NULL) {
            size_t count = end ? (size_t)(end - block->hashes) : BLOCK_HASHES;
            *--next = (struct iovec){block->hashes, 8 * count};
            pieces[bucket].count += count;
            pieces[bucket].checksum += checksum(block->hashes, 8 * count);
        }
        size += 8 * pieces[bucket].count;
        shelf->ends[bucket] = NULL;
    }
    if (!shelf->file) shelf->file = temporary_file(store);
    uint64_t offset = atomic_fetch_add(&shelf->file->size, size);
    write_vector(shelf->file->fd, shelf->file->name, offset, vector, shelf->blocks_used);
    for (uint64_t bucket = 0; bucket < store->buckets; offset += 8 * pieces[bucket++].count)
        pieces[bucket].offset = offset;
    pthread_mutex_lock(&store->lock);
    buffer_append(&shelf->file->pieces, pieces, store->buckets * sizeof *pieces);
    pthread_mutex_unlock(&store->lock);
    shelf->blocks_used = 0;
    free(vector);
    free(pieces);
}

uint64_t shelf_least_memory(unsigned bucket_bits) {
    return (uint64_t)2 * BLOCK_BYTES << bucket_bits;
}

static bool shelf_grow(struct shelf *shelf) {
    struct machine *machine = shelf->store->machine;
    bool has_least =
        shelf->slab_count * SLAB_BYTES >= shelf_least_memory(log2_up(shelf->store->buckets));
    uint64_t held = atomic_fetch_add(&machine->held, SLAB_BYTES) + SLAB_BYTES;
    if (held > machine_store_limit(machine) && has_least) {
        machine->held -= SLAB_BYTES;
        return false;
    }
    shelf->slabs =
        must_have(reallocarray(shelf->slabs, shelf->slab_count + 1, sizeof(struct block *)));
    shelf->slabs[shelf->slab_count++] = must_have(pages_allocate(SLAB_BYTES));
    return true;
}

static uint64_t *shelf_start_block(struct shelf *shelf, uint64_t bucket) {
    if (shelf->blocks_used == shelf->slab_count * SLAB_BLOCKS && !shelf_grow(shelf))
        shelf_spill(shelf);
    struct block *block =
        &shelf->slabs[shelf->blocks_used / SLAB_BLOCKS][shelf->blocks_used % SLAB_BLOCKS];
    shelf->blocks_used++;
    block->previous = block_ending_at(shelf->ends[bucket]);
    return block->hashes;
}

void shelf_add(struct shelf *shelf, const uint64_t *hashes, size_t count) {
    const unsigned shift = 64 - shelf->store->bits;
    const uint64_t mask = shelf->store->buckets - 1;
    tally_add(&shelf->tally, tally_of(hashes, count));
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i], bucket = hash >> shift & mask, *end = shelf->ends[bucket];
        if (UNLIKELY((uintptr_t)end % BLOCK_BYTES == 0)) end = shelf_start_block(shelf, bucket);
        *end = hash;
        shelf->ends[bucket] = end + 1;
        __builtin_prefetch((char *)end + 64, 1);
    }
}

static void shelf_free_memory(struct shelf *shelf) {
    shelf->store->machine->held -= shelf->slab_count * SLAB_BYTES;
    while (shelf->slab_count) pages_free(shelf->slabs[--shelf->slab_count], SLAB_BYTES);
}

void store_evict(struct store *store) {
    int busy = 0;
    for (struct shelf *shelf = store->shelves; shelf; shelf = shelf->next)
        busy += shelf->blocks_used > 0;
#pragma omp parallel num_threads((int)min_u64((uint64_t)busy + !busy, store->machine->threads))
#pragma omp single
    for (struct shelf *shelf = store->shelves; shelf; shelf = shelf->next)
#pragma omp task
    {
        if (shelf->blocks_used) shelf_spill(shelf);
        shelf_free_memory(shelf);
    }
}

void store_settle(struct store *store) {
    for (struct shelf *shelf = store->shelves; shelf; shelf = shelf->next) {
        tally_add(&store->tally, shelf->tally);
        shelf->tally = (struct tally){0};
    }
    if (store->files || store->machine->held > machine_store_limit(store->machine))
        store_evict(store);
}

void store_free(struct store *store) {
    if (!store) return;
    for (struct shelf *shelf = store->shelves, *next; shelf; shelf = next) {
        next = shelf->next;
        shelf_free_memory(shelf);
        free(shelf->slabs);
        free(shelf);
    }
    for (struct spill_file *file = store->files, *next; file; file = next) {
        next = file->next;
        close(file->fd);
        buffer_free(&file->pieces);
        free(file->name);
        free(file->remedy);
        free(file);
    }
    free(store);
}

/* The CPU cannot guess where the next block is, so it is fetched a slice at a time while this one
 * is taken. */
static void scan_chain(uint64_t *end, const struct scan *scan) {
    enum { SLICE = 128, LINE = 8 };
    for (const struct block *block = block_ending_at(end); block;
         block = block->previous, end = NULL) {
        size_t count = end ? (size_t)(end - block->hashes) : BLOCK_HASHES;
        for (size_t first = 0; first < count; first += SLICE) {
            for (size_t i = first; block->previous && i < first + SLICE; i += LINE)
                __builtin_prefetch(block->previous->hashes + i);
            scan->take(scan->context, block->hashes + first, min_u64(SLICE, count - first));
        }
    }
}

/* Damage shows only at the end of a piece, so a taker must bear any hash until then. */
static bool scan_piece(const struct spill_file *file, struct piece piece, struct scan *scan) {
    const size_t most = (size_t)BLOCKS_A_READ * BLOCK_HASHES;
    for (uint64_t done = 0; done < piece.count; done += most) {
        size_t count = min_u64(most, piece.count - done);
        uint64_t *hashes = buffer_room(&scan->buffer, 8 * most);
        read_exactly(file->fd, file->name, piece.offset + 8 * done, hashes, 8 * count);
        for (size_t first = 0; first < count; first += BLOCK_HASHES)
            piece.checksum -= checksum(hashes + first, 8 * min_u64(BLOCK_HASHES, count - first));
        if (scan->take) scan->take(scan->context, hashes, count);
    }
    return !piece.checksum;
}

bool spill_file_is_whole(const struct spill_file *file) {
    const struct piece *pieces = (const void *)file->pieces.bytes;
    struct scan scan = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < file->pieces.size / sizeof *pieces; i++)
        whole = scan_piece(file, pieces[i], &scan);
    buffer_free(&scan.buffer);
    return whole;
}

void store_scan(const struct store *store, uint64_t bucket, struct scan *scan) {
    uint64_t share = 0, parts = max_u64(scan->parts, 1);
    bucket -= store->first_bucket;
    for (const struct shelf *shelf = store->shelves; shelf; shelf = shelf->next)
        if (share++ % parts == scan->part) scan_chain(shelf->ends[bucket], scan);
    for (const struct spill_file *file = store->files; file; file = file->next) {
        const struct piece *pieces = (const void *)file->pieces.bytes;
        for (size_t i = bucket; i < file->pieces.size / sizeof *pieces; i += store->buckets)
            if (share++ % parts == scan->part && !scan_piece(file, pieces[i], scan))
                fatal(file->remedy ? EXIT_REFUSED : EXIT_SYSTEM, "%s is damaged; %s",
                      show(file->name).text,
                      file->remedy ? file->remedy : "check that disk and the machine's memory");
    }
}
