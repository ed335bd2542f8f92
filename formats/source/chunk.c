#include "formats/source/chunk.h"

#include "formats/source/text/returns.h"

#include <inttypes.h>

struct shown key_complaint(const struct key_rule *rule, struct text key) {
    struct key_form form;
    struct shown complaint;
    enum key_verdict verdict = key_understand(rule, key, &form);
    char *out = complaint.text + snprintf(complaint.text, sizeof complaint.text, "'%.140s' ",
                                          show_bytes(key.bytes, key.length).text);
    size_t room = sizeof complaint.text - (size_t)(out - complaint.text);
    const char *what = rule->type == XORPACK_KEYS_HEX ? "an even number of hex digits, 256 at most"
                       : rule->type == XORPACK_KEYS_UUID ? "a UUID"
                                                         : "a whole number in decimal digits";
    if (verdict == KEY_BLANK) snprintf(out, room, "is blank, so it is no key");
    else if (verdict == KEY_OUT_OF_RANGE)
        snprintf(out, room, "does not fit 64 bits; mend it, or build with --keys text");
    else if (verdict == KEY_WRONG_LENGTH)
        snprintf(
            out, room,
            "has %zu hex digits where the set's keys have %u; mend it, or build with --keys nocase",
            2 * form.text.length, 2 * rule->digest_length);
    else
        snprintf(out, room,
                 "is not %s, as --keys %s needs; mend it, or use --column NAME or --comment", what,
                 key_type_names[rule->type]);
    return complaint;
}

static struct shown key_as_understood(const struct key_rule *rule, struct text key) {
    struct key_form form;
    struct shown shown = {0};
    key_understand(rule, key, &form);
    if (rule->type == XORPACK_KEYS_INT)
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, form.number);
    else if (!key_type_is_text(rule->type)) hex_encode(shown.text, form.digest, form.text.length);
    else shown = show_bytes(form.text.bytes, form.text.length);
    for (char *letter = shown.text; form.fold && *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z') *letter |= 0x20;
    return shown;
}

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
