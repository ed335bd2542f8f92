/* The file is blocks, each its size and then records: a hash, a length and a key. */
#include "pipeline/spill/key_log.h"

#include "formats/io/checksum.h"
#include "formats/io/files.h"

#include <unistd.h>

enum { RECORD_HEAD = 16, BLOCK_SIZE = KEY_LOG_MEMORY - 4096, BLOCKS_BETWEEN_REPORTS = 64 };
#define FILE_NAME "a spill file of keys"

static xorpack_status write_block(struct key_log *log, const char *directory,
                                  xorpack_error *error) {
    if (!log->has_file) TRY(file_create_unnamed(directory, &log->fd, error));
    log->has_file = true;
    uint64_t size = log->recent.size;
    struct iovec block[] = {{&size, sizeof size}, {log->recent.bytes, size}};
    TRY(file_write_vector(log->fd, FILE_NAME, log->written, block, COUNT_OF(block), error));
    log->written += sizeof size + size;
    log->checksum += checksum(log->recent.bytes, size);
    log->recent.size = 0;
    return XORPACK_OK;
}

static xorpack_status add_record(struct key_log *log, const char *directory, uint64_t hash,
                                 struct text key, xorpack_error *error) {
    const uint64_t head[] = {hash, key.length};
    size_t size = RECORD_HEAD + key.length;
    if (log->recent.size && log->recent.size + size > BLOCK_SIZE)
        TRY(write_block(log, directory, error));
    if (!log->recent.size) TRY(buffer_reserve(&log->recent, max_u64(size, BLOCK_SIZE), error));
    memcpy(mempcpy(buffer_end(&log->recent), head, RECORD_HEAD), key.bytes, key.length);
    log->recent.size += size;
    log->count++;
    return XORPACK_OK;
}

xorpack_status key_log_add(struct key_log *log, const char *directory, uint64_t hash,
                           struct text key, xorpack_error *error) {
    pthread_mutex_lock(&log->lock);
    xorpack_status status = add_record(log, directory, hash, key, error);
    pthread_mutex_unlock(&log->lock);
    return status;
}

void key_log_free(struct key_log *log) {
    if (log->has_file) close(log->fd);
    buffer_free(&log->recent);
    *log = (struct key_log){0};
}

static xorpack_status damaged(xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_IO,
                     FILE_NAME " is damaged; check that disk and the machine's memory");
}

static xorpack_status scan_records(const uint8_t *at, size_t size, key_taker *take, void *context,
                                   xorpack_error *error) {
    while (size) {
        if (size < RECORD_HEAD || load_le(at + 8, 8) > size - RECORD_HEAD) return damaged(error);
        struct text key = {(const char *)at + RECORD_HEAD, load_le(at + 8, 8)};
        TRY(take(context, load_le(at, 8), key, error));
        at += RECORD_HEAD + key.length;
        size -= RECORD_HEAD + key.length;
    }
    return XORPACK_OK;
}

static xorpack_status scan_file(const struct key_log *log, struct monitor *monitor, key_taker *take,
                                void *context, struct buffer *block, xorpack_error *error) {
    uint64_t sum = 0;
    for (uint64_t offset = 0, blocks = 0, size; offset < log->written; offset += size) {
        TRY(file_read_at(log->fd, FILE_NAME, offset, &size, sizeof size, error));
        offset += sizeof size;
        if (size > log->written - offset) return damaged(error);
        TRY(buffer_reserve(block, size, error));
        TRY(file_read_at(log->fd, FILE_NAME, offset, block->bytes, size, error));
        sum += checksum(block->bytes, size);
        TRY(scan_records(block->bytes, size, take, context, error));
        if (++blocks % BLOCKS_BETWEEN_REPORTS == 0) TRY(monitor_poll(monitor, error));
    }
    return sum == log->checksum ? XORPACK_OK : damaged(error);
}

xorpack_status key_log_scan(const struct key_log *log, struct monitor *monitor, key_taker *take,
                            void *context, xorpack_error *error) {
    struct buffer block = {0};
    xorpack_status status = scan_file(log, monitor, take, context, &block, error);
    buffer_free(&block);
    return status ? status
                  : scan_records(log->recent.bytes, log->recent.size, take, context, error);
}
