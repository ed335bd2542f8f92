/* Shares the files out among the threads. A thread prefers a file of its own, so that files are
 * decompressed side by side, and helps with another's once none is left. */
#include "formats/source/chunker.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

struct open_file {
    struct chunker chunker;
    size_t number;
    uint64_t tickets;
    unsigned users;
    struct saved_sums saved;
    LIST_ENTRY(open_file) others;
};

struct reader {
    const struct input_list *list;
    struct reader_options options;
    _Atomic uint64_t progress;
    struct turn flush_turn;
    pthread_mutex_t lock; /* for all that follows, and each open_file but its chunker */
    LIST_HEAD(, open_file) open;
    size_t next_file;
    uint64_t next_sequence;
    struct reader_totals totals;
    xorpack_error error;
    uint64_t error_place; /* file number, then ticket */
};

struct reader_thread {
    struct reader *reader;
    struct open_file *file;
    struct hasher hasher;
    _Alignas(64) char buffer[CHUNK_BUFFER_SIZE], scratch[CHUNK_BUFFER_SIZE];
};

struct reader *reader_create(const struct input_list *list, const struct reader_options *options) {
    struct reader *reader = malloc(sizeof *reader);
    if (reader)
        *reader = (struct reader){.list = list,
                                  .options = *options,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .totals.rule = options->rule,
                                  .error_place = UINT64_MAX};
    return reader;
}

struct reader_thread *reader_join(struct reader *reader, struct sink sink) {
    struct reader_thread *thread = aligned_alloc(64, sizeof *thread);
    if (!thread) return NULL;
    thread->reader = reader;
    thread->file = NULL;
    thread->hasher.sink = sink;
    thread->hasher.scratch = thread->scratch;
    pthread_mutex_lock(&reader->lock);
    thread->hasher.totals = (struct reader_totals){.rule = reader->totals.rule};
    pthread_mutex_unlock(&reader->lock);
    return thread;
}

static uint64_t place_of(size_t file, uint64_t ticket) { return (uint64_t)file << 36 | ticket; }

static void record_error(struct reader *reader, uint64_t place, const xorpack_error *error) {
    if (place < reader->error_place) reader->error = *error, reader->error_place = place;
}

static void leave_file(struct reader_thread *thread) {
    struct open_file *file = thread->file;
    thread->file = NULL;
    if (!file || --file->users) return;
    const struct dialect *dialect = &file->chunker.dialect;
    if (dialect->format == FORMAT_HASHES &&
        memcmp(&file->saved, &dialect->saved.sums, sizeof file->saved) != 0) {
        xorpack_error error;
        error_fill(&error, XORPACK_ERROR_DAMAGED, "%s: these saved hashes are damaged or cut short",
                   file->chunker.name.text);
        record_error(thread->reader, place_of(file->number, file->tickets), &error);
    }
    LIST_REMOVE(file, others);
    chunker_close(&file->chunker);
    free(file);
}

static struct open_file *choose_file(struct reader *reader) {
    struct open_file *file, *shared = NULL;
    LIST_FOREACH(file, &reader->open, others)
    if (!file->chunker.finished && (!shared || file->users < shared->users)) shared = file;
    if (reader->next_file == reader->list->count || (shared && reader->options.in_order))
        return shared;
    file = calloc(1, sizeof *file);
    if (!file) {
        xorpack_error error;
        (void)error_no_memory(&error);
        record_error(reader, place_of(reader->next_file, 0), &error);
        return NULL;
    }
    file->number = reader->next_file++;
    chunker_init(&file->chunker, &reader->list->files[file->number]);
    LIST_INSERT_HEAD(&reader->open, file, others);
    return file;
}

static bool claim_chunk(struct reader_thread *thread, uint64_t *ticket, uint64_t *sequence) {
    struct reader *reader = thread->reader;
    pthread_mutex_lock(&reader->lock);
    if (thread->file && (thread->file->chunker.finished || reader->error.status))
        leave_file(thread);
    if (!thread->file && !reader->error.status && (thread->file = choose_file(reader)))
        thread->file->users++;
    if (thread->file) *ticket = thread->file->tickets++, *sequence = reader->next_sequence++;
    pthread_mutex_unlock(&reader->lock);
    return thread->file;
}

/* Saved hashes are of use only under the rule and seed that made them. */
static xorpack_status match_saved_rule(const struct chunk *chunk, struct key_rule *rule,
                                       xorpack_error *error) {
    const struct key_rule *saved = &chunk->dialect->saved.rule;
    if (saved->type != rule->type || saved->seed != rule->seed)
        return error_set(error, BAD_INPUT,
                         "%s was saved with --keys %s --seed %" PRIu64
                         ", not --keys %s --seed %" PRIu64,
                         chunk->name, key_type_names[saved->type], saved->seed,
                         key_type_names[rule->type], rule->seed);
    if (!rule->digest_length) rule->digest_length = saved->digest_length;
    if (!saved->digest_length || saved->digest_length == rule->digest_length) return XORPACK_OK;
    return error_set(error, BAD_INPUT, "%s holds keys of %u hex digits where the set's have %u",
                     chunk->name, 2 * saved->digest_length, 2 * rule->digest_length);
}

bool reader_step(struct reader_thread *thread) {
    struct reader *reader = thread->reader;
    struct hasher *hasher = &thread->hasher;
    struct chunk chunk;
    xorpack_error error;
    uint64_t ticket = 0, sequence = 0;
    if (!claim_chunk(thread, &ticket, &sequence)) return false;
    uint64_t place = place_of(thread->file->number, ticket);

    xorpack_status status = chunker_read(&thread->file->chunker, ticket, &reader->options,
                                         thread->buffer, &chunk, &reader->progress, &error);
    if (chunk.records.length && chunk.dialect->format == FORMAT_HASHES)
        status = match_saved_rule(&chunk, &hasher->totals.rule, &error);
    if (!status && chunk.records.length) status = chunk_hash(&chunk, hasher, &error);

    if (reader->options.in_order) turn_wait(&reader->flush_turn, sequence, 100000);
    pthread_mutex_lock(&reader->lock);
    if (status) record_error(reader, place, &error);
    bool past_error = place > reader->error_place;
    saved_sums_merge(&thread->file->saved, chunk.saved);
    if (!reader->totals.keys.count) {
        reader->totals.rule = hasher->totals.rule;
        reader->totals.first_key = hasher->totals.first_key;
    }
    tally_add(&reader->totals.keys, hasher->totals.keys);
    reader->totals.empty += hasher->totals.empty;
    pthread_mutex_unlock(&reader->lock);
    hasher->totals.keys = (struct tally){0};
    hasher->totals.empty = 0;
    if (reader->options.in_order) {
        if (!past_error) hasher->sink.flush(hasher->sink.context);
        turn_pass(&reader->flush_turn);
    }
    return true;
}

bool reader_settled(const struct reader *reader) { return reader->totals.keys.count; }

uint64_t reader_progress(const struct reader *reader) { return reader->progress; }

void reader_leave(struct reader_thread *thread) {
    pthread_mutex_lock(&thread->reader->lock);
    leave_file(thread);
    pthread_mutex_unlock(&thread->reader->lock);
    free(thread);
}

xorpack_status reader_finish(struct reader *reader, struct reader_totals *totals,
                             xorpack_error *error) {
    xorpack_status status = error_set(error, reader->error.status, "%s", reader->error.message);
    *totals = reader->totals;
    free(reader);
    return status;
}
