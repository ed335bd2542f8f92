/* Keys in full, with their hashes, in the order that they came: on disk unless they are few. */
#pragma once

#include "formats/keys/rule.h"
#include "pipeline/spill/workspace.h"

#include <pthread.h>

/* What a log takes while it is written, and again while it is read. A longer key takes its length.
 */
enum { KEY_LOG_MEMORY = 128 << 10 };

/* It starts zeroed. */
struct key_log {
    pthread_mutex_t lock;
    struct buffer recent; /* not yet written */
    int fd;
    bool has_file;
    uint64_t written, checksum;
    uint64_t count;
};

/* Any number of threads may add. */
xorpack_status key_log_add(struct key_log *log, const char *directory, uint64_t hash,
                           struct text key, xorpack_error *error);
void key_log_free(struct key_log *log);

static inline uint64_t key_log_size(const struct key_log *log) {
    return log->written + log->recent.size;
}

typedef xorpack_status key_taker(void *context, uint64_t hash, struct text key,
                                 xorpack_error *error);
xorpack_status key_log_scan(const struct key_log *log, struct monitor *monitor, key_taker *take,
                            void *context, xorpack_error *error);
