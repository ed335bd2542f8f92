#include "formats/source/arrays/array_source.h"

#include "formats/source/arrays/pieces.h"
#include "formats/source/hasher.h"

#include <stdlib.h>

struct array_source {
    struct source source;
    struct pieces pieces;
    struct read_options options;
    struct source_totals totals; /* under the pieces' lock */
    _Atomic bool settled;
};

struct array_cursor {
    struct array_source *source;
    struct hasher hasher;
    struct decoded decoded;
};

static xorpack_status hash_numbers(struct array_cursor *cursor, xorpack_error *error) {
    struct decoded *decoded = &cursor->decoded;
    const uint64_t *numbers = decoded->numbers;
    size_t count = decoded->count, rejected;
    if (decoded->nulls) {
        count = 0;
        for (size_t i = 0; i < decoded->count; i++) {
            decoded->own_numbers[count] = numbers[i];
            count += !decoded->is_null[i];
        }
        numbers = decoded->own_numbers;
        cursor->hasher.totals.empty += decoded->nulls;
    }
    return hasher_add_numbers(&cursor->hasher, numbers, count, false, &rejected, error);
}

static xorpack_status hash_decoded(void *context, uint64_t first_row, xorpack_error *error) {
    struct array_cursor *cursor = context;
    const struct decoded *decoded = &cursor->decoded;
    if (decoded->numbers) return hash_numbers(cursor, error);
    size_t rejected;
    struct key_array keys = {
        .count = decoded->count, .keys = decoded->keys, .lengths = decoded->lengths};
    xorpack_status status = hasher_add(&cursor->hasher, keys, &rejected, error);
    if (rejected == SIZE_MAX) return status;
    const xorpack_error complaint = *error;
    return refuse_row(first_row + rejected, complaint.message, error);
}

static xorpack_status begin(struct source *source, const struct read_options *options,
                            xorpack_error *error) {
    struct array_source *self = (struct array_source *)source;
    const struct chunks *chunks = self->pieces.chunks;
    if (options->in_order)
        return error_set(error, XORPACK_ERROR_ARGUMENT, "arrays cannot be read in order");
    if (chunks->count) TRY(cells_suit_rule(&chunks->columns->values, options->rule.type, error));
    self->options = *options;
    self->totals.rule = options->rule;
    self->settled = options->rule.type != XORPACK_KEYS_HEX || options->rule.digest_length;
    return XORPACK_OK;
}

static struct cursor *join(struct source *source, struct sink sink) {
    struct array_cursor *cursor = malloc(sizeof *cursor);
    if (!cursor) return NULL;
    cursor->source = (struct array_source *)source;
    hasher_init(&cursor->hasher, &cursor->source->options, sink);
    return (struct cursor *)cursor;
}

static bool step(struct cursor *any_cursor) {
    struct array_cursor *cursor = (struct array_cursor *)any_cursor;
    struct array_source *self = cursor->source;
    struct key_rule *rule = &cursor->hasher.totals.rule;
    /* Another cursor may have found the digest length since this one joined. */
    pthread_mutex_lock(&self->pieces.lock);
    *rule = self->totals.rule;
    pthread_mutex_unlock(&self->pieces.lock);

    bool stepped = pieces_step(&self->pieces, rule->type, &cursor->decoded, hash_decoded, cursor);
    pthread_mutex_lock(&self->pieces.lock);
    hasher_collect(&cursor->hasher, &self->totals);
    pthread_mutex_unlock(&self->pieces.lock);
    if (!stepped || rule->digest_length) self->settled = true;
    return stepped;
}

static void leave(struct cursor *cursor) { free(cursor); }

static bool settled(const struct source *source) {
    return ((const struct array_source *)source)->settled;
}

static uint64_t progress(const struct source *source) {
    return pieces_progress(&((const struct array_source *)source)->pieces);
}

static xorpack_status finish(struct source *source, struct source_totals *totals,
                             xorpack_error *error) {
    struct array_source *self = (struct array_source *)source;
    *totals = self->totals;
    return pieces_status(&self->pieces, error);
}

static void free_source(struct source *source) { free(source); }

xorpack_status source_of_chunks(struct source **source, const struct chunks *chunks,
                                xorpack_error *error) {
    static const struct source_kind kind = {begin,   join,     step,   leave,
                                            settled, progress, finish, free_source};
    struct array_source *self = calloc(1, sizeof *self);
    *source = (struct source *)self;
    if (!self) return error_no_memory(error);
    self->pieces = pieces_of(chunks);
    self->source = (struct source){.kind = &kind,
                                   .size = chunks_total(chunks),
                                   .unit = "keys",
                                   .most_threads = pieces_most_threads(chunks),
                                   .memory = sizeof *self + chunks->memory,
                                   .cursor_memory = sizeof(struct array_cursor)};
    return XORPACK_OK;
}
