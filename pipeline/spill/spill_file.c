#include "pipeline/spill/spill_file.h"

#include "formats/io/checksum.h"
#include "shard/bytes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

xorpack_status spill_file_create(struct spill_file **out, int fd, const char *name,
                                 const char *remedy, size_t partitions, size_t block_hashes,
                                 xorpack_error *error) {
    struct spill_file *file = calloc(1, sizeof *file + partitions * sizeof *file->latest);
    if (!file) return error_no_memory(error);
    *file = (struct spill_file){.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0),
                                .partitions = partitions,
                                .block_hashes = block_hashes,
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    xorpack_status status = file->fd < 0 ? error_from_errno(error, "open", name) : XORPACK_OK;
    file->name = strdup(name);
    file->remedy = remedy ? strdup(remedy) : NULL;
    if (!status && (!file->name || (remedy && !file->remedy))) status = error_no_memory(error);
    if (status) spill_file_free(file);
    else *out = file;
    return status;
}

void spill_file_free(struct spill_file *file) {
    if (file->fd >= 0) close(file->fd);
    free(file->name);
    free(file->remedy);
    free(file);
}

/* Gives each run its place, and leaves in `runs` the links that they start with. */
static uint64_t link_runs(struct spill_file *file, struct run *runs, struct iovec *vector) {
    pthread_mutex_lock(&file->lock);
    uint64_t start = file->size;
    for (size_t partition = 0; partition < file->partitions; partition++) {
        struct run run = runs[partition], *link = &runs[partition];
        if (!run.count) continue;
        *link = file->latest[partition];
        run.offset = file->size;
        run.checksum += checksum(link, sizeof *link);
        file->latest[partition] = run;
        file->size += sizeof *link + 8 * run.count;
        *vector = (struct iovec){link, sizeof *link};
        vector += 1 + divide_up(run.count, file->block_hashes);
    }
    pthread_mutex_unlock(&file->lock);
    return start;
}

xorpack_status spill_file_write(struct spill_file *file, struct run *runs, struct iovec *vector,
                                size_t vector_size, xorpack_error *error) {
    uint64_t offset = link_runs(file, runs, vector);
    return file_write_vector(file->fd, file->name, offset, vector, vector_size, error);
}

static xorpack_status damaged(const struct spill_file *file, xorpack_error *error) {
    return error_set(error, file->remedy ? XORPACK_ERROR_DAMAGED : XORPACK_ERROR_IO,
                     "%s is damaged; %s", show(file->name).text,
                     file->remedy ? file->remedy : "check that disk and the machine's memory");
}

/* Replaces *run with the run before it. */
static xorpack_status read_run(const struct spill_file *file, struct run *run, hash_taker *take,
                               void *context, struct run *link, xorpack_error *error) {
    const size_t most =
        (SPILL_READ_SIZE - sizeof *link) / 8 / file->block_hashes * file->block_hashes;
    uint64_t *hashes = (uint64_t *)(link + 1), sum = 0;
    for (uint64_t done = 0; done < run->count; done += most) {
        size_t count = min_u64(most, run->count - done);
        size_t link_size = done ? 0 : sizeof *link; /* it comes with the first read */
        TRY(file_read_at(file->fd, file->name, run->offset + sizeof *link + 8 * done - link_size,
                         (char *)hashes - link_size, link_size + 8 * count, error));
        for (size_t first = 0; first < count; first += file->block_hashes)
            sum += checksum(hashes + first, 8 * min_u64(file->block_hashes, count - first));
        if (take) TRY(take(context, hashes, count, error));
    }
    if (sum + checksum(link, sizeof *link) != run->checksum) return damaged(file, error);
    *run = *link;
    return XORPACK_OK;
}

xorpack_status spill_file_read(const struct spill_file *file, size_t partition, hash_taker *take,
                               void *context, struct buffer *buffer, xorpack_error *error) {
    TRY(buffer_reserve(buffer, SPILL_READ_SIZE, error));
    for (struct run run = file->latest[partition]; run.count;)
        TRY(read_run(file, &run, take, context, buffer_end(buffer), error));
    return XORPACK_OK;
}
