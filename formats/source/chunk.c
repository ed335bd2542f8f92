#include "formats/source/chunk.h"

#include "formats/source/text/returns.h"

#include <inttypes.h>

static void deliver(struct hasher *hasher) {
    tally_add(&hasher->totals.keys, tally_of(hasher->hashed.hashes, hasher->hashed.count));
    hasher->sink.take(hasher->sink.context, &hasher->hashed);
}

static xorpack_status hash_records(struct chunk *chunk, struct hasher *hasher,
                                   xorpack_error *error) {
    struct hashed_batch *hashed = &hasher->hashed;
    uint64_t numbers[BATCH_KEYS];
    bool rejected[BATCH_KEYS], saved = chunk->dialect->format == FORMAT_HASHES;
    hashed->text = NULL;
    hashed->numbers = saved ? NULL : numbers;
    for (size_t at = 0; at < chunk->records.length; at += sizeof numbers) {
        hashed->count = min_u64(BATCH_KEYS, (chunk->records.length - at) / 8);
        memcpy(saved ? hashed->hashes : numbers, chunk->records.bytes + at, 8 * hashed->count);
        if (saved) saved_sums_add(&chunk->saved, hashed->hashes, hashed->count);
        else if (KERNEL_PICK(key_hash_numbers)(&hasher->totals.rule, numbers, hashed->count,
                                               hashed->hashes, rejected))
            return error_set(error, BAD_INPUT, "%s holds numbers, which are not %s keys",
                             chunk->name, key_type_names[hasher->totals.rule.type]);
        if (!saved && !hasher->totals.keys.count)
            snprintf(hasher->totals.first_key.text, sizeof hasher->totals.first_key.text,
                     "%" PRIu64, numbers[0]);
        deliver(hasher);
    }
    hashed->numbers = NULL;
    return XORPACK_OK;
}

static xorpack_status refuse_at(const struct chunk *chunk, const char *row, const char *problem,
                                xorpack_error *error) {
    return refuse_at_row(chunk->name, chunk->records.bytes, chunk->first_line, row, problem, error);
}

/* Drops blanks and # lines. Any other rejected key cuts the batch short, and is an error. */
static xorpack_status drop_rejected(const struct chunk *chunk, struct hasher *hasher,
                                    const bool *rejected, xorpack_error *error) {
    struct key_batch *keys = &hasher->keys;
    struct key_rule *rule = &hasher->totals.rule;
    size_t count = keys->count;
    keys->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct text key = {keys->keys[i], keys->lengths[i]};
        uint64_t hash = hasher->hashed.hashes[i];
        struct key_form form;
        if (rejected[i] && !rule->digest_length &&
            key_understand(rule, key, &form) == KEY_WRONG_LENGTH)
            rule->digest_length = (unsigned)form.text.length;
        enum key_verdict verdict = rejected[i] ? key_hash(rule, key, &hash) : KEY_OK;
        if (verdict == KEY_OK) {
            hasher->hashed.hashes[keys->count] = hash;
            batch_add(keys, key, keys->rows[i], keys->row_ends[i]);
        } else if (verdict == KEY_BLANK) hasher->totals.empty++;
        else if (!text_starts(text_trim(text_between(keys->rows[i], keys->row_ends[i])), TEXT("#")))
            return refuse_at(chunk, keys->rows[i], key_complaint(rule, key).text, error);
    }
    return XORPACK_OK;
}

xorpack_status chunk_hash(struct chunk *chunk, struct hasher *hasher, xorpack_error *error) {
    enum format format = chunk->dialect->format;
    if (dialect_is_binary(chunk->dialect)) return hash_records(chunk, hasher, error);
    if (chunk->any_return)
        TRY(returns_refuse_stray(chunk->dialect, chunk->records, chunk->name, chunk->first_line,
                                 error));

    struct key_batch *keys = &hasher->keys;
    struct splitter splitter = {chunk->dialect, chunk->records.bytes,
                                chunk->records.bytes + chunk->records.length, hasher->scratch, ""};
    hasher->hashed.text = keys;
    while (splitter.at < splitter.end) {
        if (format == FORMAT_LINES) KERNEL_PICK(split_lines)(&splitter, keys);
        else if (format == FORMAT_JSONL) KERNEL_PICK(split_json)(&splitter, keys);
        else KERNEL_PICK(split_table)(&splitter, keys);

        bool rejected[BATCH_KEYS];
        xorpack_status status = XORPACK_OK;
        if (KERNEL_PICK(key_hash_many)(&hasher->totals.rule, keys->keys, keys->lengths, keys->count,
                                       hasher->hashed.hashes, rejected))
            status = drop_rejected(chunk, hasher, rejected, error);
        if (keys->count && !hasher->totals.keys.count)
            hasher->totals.first_key = key_as_understood(
                &hasher->totals.rule, (struct text){keys->keys[0], keys->lengths[0]});
        hasher->hashed.count = keys->count;
        deliver(hasher);
        TRY(status);
        if (*splitter.problem) return refuse_at(chunk, splitter.at, splitter.problem, error);
    }
    return XORPACK_OK;
}
