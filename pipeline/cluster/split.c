#include "formats/io/system.h"
#include "formats/source/chunker.h"
#include "pipeline/build.h"
#include "pipeline/cluster/plan.h"

#include <stdlib.h>

/* Where the first record at or after `offset` starts, or the file's size if it cannot be cut there.
 * A table cannot, since only reading from its start tells whether a newline is inside quotes. */
static uint64_t cut_after(const struct chunker *chunker, uint64_t offset, char *buffer) {
    enum format format = chunker->dialect.format;
    if (chunker->positioned && format == FORMAT_U64LE)
        return min_u64(round_up(offset, 8), chunker->end);
    if (!chunker->positioned || chunker->dialect.bare_cr ||
        (format != FORMAT_LINES && format != FORMAT_JSONL))
        return chunker->end;
    ssize_t got = read_fully(chunker->fd, buffer, MAX_LINE + 1, offset - 1);
    if (got < 0) fatal_errno("read", chunker->file->path);
    const char *newline = memchr(buffer, '\n', (size_t)got);
    return newline ? offset + (uint64_t)(newline - buffer) : chunker->end;
}

void split_files(const struct keys *keys, const struct key_rule *rule, unsigned tasks,
                 void (*take)(void *context, const struct input_file *share, unsigned task),
                 void *context) {
    const struct input_file *end = keys->files.files + keys->files.count;
    const struct reader_options options = {.input = keys->options, .rule = *rule, .window_log = 31};
    char *buffer = allocate(CHUNK_BUFFER_SIZE, 1);
    uint64_t total = 0, before = 0;
    unsigned task = 0;
    for (const struct input_file *file = keys->files.files; file < end; file++)
        total += (uint64_t)file->status.st_size;

    for (const struct input_file *file = keys->files.files; file < end;
         before += (uint64_t)file++->status.st_size) {
        struct input_file share = *file;
        struct chunker chunker;
        uint64_t size = (uint64_t)file->status.st_size;
        chunker_init(&chunker, file);
        do {
            share.begin = share.end;
            while (task + 1 < tasks && share_start(total, task + 1, tasks) <= before + share.begin)
                task++;
            share.end = min_u64(share_start(total, task + 1, tasks) - before, size);
            if (share.end < size && chunker.fd < 0)
                MUST(chunker_open(&chunker, &options, buffer, &error));
            if (share.end < size) share.end = cut_after(&chunker, share.end, buffer);
            take(context, !share.begin && share.end >= size ? file : &share, task);
        } while (share.end < size);
        chunker_close(&chunker);
    }
    free(buffer);
}
