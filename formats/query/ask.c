/* The queries of xorpack.h. */
#include "formats/query/set.h"

bool set_ask_any_hash(const xorpack *set, uint64_t hash) { return stack_answer(&set->stack, hash); }

bool set_ask_any_text(const xorpack *set, const void *key, size_t length) {
    uint64_t hash;
    return !key_hash(set_rule(set), (struct text){key, length}, &hash) && set->ask_hash(set, hash);
}

bool set_ask_any_number(const xorpack *set, uint64_t number) {
    uint64_t hash;
    return !key_hash_number(set_rule(set), number, &hash) && set->ask_hash(set, hash);
}

bool xorpack_may_contain(const xorpack *set, const void *key, size_t length) {
    return set->ask_text(set, key, length);
}

bool xorpack_may_contain_u64(const xorpack *set, uint64_t key) { return set->ask_number(set, key); }

bool xorpack_may_contain_digest(const xorpack *set, const void *digest, size_t length) {
    uint64_t hash;
    return !key_hash_digest(set_rule(set), digest, length, &hash) && set->ask_hash(set, hash);
}

bool xorpack_key_valid(const xorpack *set, const void *key, size_t length) {
    struct key_form form;
    return key_acceptable(set_rule(set),
                          key_understand(set_rule(set), (struct text){key, length}, &form));
}

struct batch {
    uint64_t hashes[STACK_BATCH];
    bool rejected[STACK_BATCH];
    size_t count, rejects;
};

static size_t answer_batch(const xorpack *set, const struct batch *batch, bool *answers) {
    size_t found = stack_answer_many(&set->stack, batch->hashes, batch->count, answers);
    for (size_t i = 0; batch->rejects && i < batch->count; i++)
        if (batch->rejected[i] && answers[i]) answers[i] = false, found--;
    return found;
}

size_t xorpack_may_contain_many(const xorpack *set, const char *const *keys, const size_t *lengths,
                                size_t count, bool *answers) {
    struct batch batch;
    size_t found = 0;
    for (size_t first = 0; first < count; first += STACK_BATCH) {
        batch.count = min_u64(STACK_BATCH, count - first);
        /* Keys are hashed out of order, which the CPU cannot foresee. */
        for (size_t i = first; i < first + batch.count; i++) __builtin_prefetch(keys[i]);
        batch.rejects = KERNEL_PICK(key_hash_many)(set_rule(set), keys + first, lengths + first,
                                                   batch.count, batch.hashes, batch.rejected);
        found += answer_batch(set, &batch, answers + first);
    }
    return found;
}

size_t xorpack_may_contain_many_u64(const xorpack *set, const uint64_t *keys, size_t count,
                                    bool *answers) {
    struct batch batch;
    size_t found = 0;
    for (size_t first = 0; first < count; first += STACK_BATCH) {
        batch.count = min_u64(STACK_BATCH, count - first);
        batch.rejects = KERNEL_PICK(key_hash_numbers)(set_rule(set), keys + first, batch.count,
                                                      batch.hashes, batch.rejected);
        found += answer_batch(set, &batch, answers + first);
    }
    return found;
}

size_t xorpack_may_contain_packed(const xorpack *set, const void *buffer, const uint32_t *offsets,
                                  size_t count, bool *answers) {
    enum { STEP = STACK_BATCH / 2 };
    const char *keys[STEP];
    size_t lengths[STEP], found = 0;
    for (size_t first = 0; first < count; first += STEP) {
        size_t some = min_u64(STEP, count - first);
        for (size_t i = 0; i < some; i++) {
            keys[i] = (const char *)buffer + offsets[first + i];
            lengths[i] = offsets[first + i + 1] - offsets[first + i];
        }
        found += xorpack_may_contain_many(set, keys, lengths, some, answers + first);
    }
    return found;
}
