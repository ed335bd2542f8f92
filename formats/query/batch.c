/* The calls of xorpack.h that take many keys. Each goes through them a step at a time: it hashes
 * all of a step's keys, and then probes for all of them, so that the memory accesses overlap. */
#include "formats/bundle/allowed.h"
#include "formats/keys/as_text.h"
#include "formats/query/set.h"

/* Keys that must first be written out as text go in smaller steps, to spare the stack. */
enum { STEP = STACK_BATCH, PACKED_STEP = STEP / 2, WRITTEN_STEP = 256 };

struct texts {
    const char *const *keys;
    const size_t *lengths;
    size_t count;
};

static struct text text_at(struct texts texts, size_t i) {
    return (struct text){texts.keys[i], texts.lengths[i]};
}

static bool *from(bool *valid, size_t first) { return valid ? valid + first : NULL; }

/* One probe for each key. */
static size_t probe_exact(const xorpack *set, struct texts texts, bool *answers, bool *rejected) {
    uint64_t hashes[STEP];
    size_t rejects = KERNEL_PICK(key_hash_many)(set_rule(set), texts.keys, texts.lengths,
                                                texts.count, hashes, rejected);
    size_t found = stack_answer_many(&set->stack, hashes, texts.count, answers);
    for (size_t i = 0; rejects && i < texts.count; i++) {
        found -= rejected[i] && answers[i];
        answers[i] &= !rejected[i];
    }
    return found;
}

struct probes {
    size_t count;
    uint64_t hashes[STEP];
    uint16_t askers[STEP]; /* which key each is for */
};

/* Returns how many answers this turned to true. */
static size_t send_probes(const xorpack *set, struct probes *probes, bool *answers) {
    bool matches[STEP];
    size_t found = 0;
    if (probes->count && stack_answer_many(&set->stack, probes->hashes, probes->count, matches))
        for (size_t i = 0; i < probes->count; i++) {
            found += matches[i] & !answers[probes->askers[i]];
            answers[probes->askers[i]] |= matches[i];
        }
    probes->count = 0;
    return found;
}

/* A probe for each key, and one for each ancestor that the file may hold. */
static size_t probe_covered(const xorpack *set, struct texts texts, bool *answers, bool *rejected) {
    struct probes probes;
    size_t found = 0;
    probes.count = 0;
    memset(answers, 0, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        struct cover cover;
        rejected[i] = cover_parse_one(set_rule(set), text_at(texts, i), &cover) != KEY_OK;
        if (rejected[i]) continue;
        if (probes.count + MAX_PROBES > STEP) found += send_probes(set, &probes, answers);
        size_t count = cover_probes(set_rule(set), set->stored.index.depths, &cover,
                                    probes.hashes + probes.count);
        while (count--) probes.askers[probes.count++] = (uint16_t)i;
    }
    return found + send_probes(set, &probes, answers);
}

/* Returns how many answers this turned to false. */
static size_t apply_allowed(const xorpack *set, struct texts texts, bool *answers) {
    const struct index *index = &set->stored.index;
    size_t allowed = 0;
    for (size_t i = 0; index->allowed.length && i < texts.count; i++) {
        struct cover cover;
        if (!answers[i] || cover_parse(&index->rule, text_at(texts, i), &cover)) continue;
        answers[i] = !allowed_holds(index->rule.type, index->allowed, &cover);
        allowed += !answers[i];
    }
    return allowed;
}

static size_t ask_step(const xorpack *set, struct texts texts, bool *answers, bool *valid) {
    bool rejected[STEP];
    /* Keys are hashed out of order, which the CPU cannot foresee. */
    for (size_t i = 0; i < texts.count; i++) __builtin_prefetch(texts.keys[i]);
    size_t found =
        (set->stored.index.depths ? probe_covered : probe_exact)(set, texts, answers, rejected);
    if (found) found -= apply_allowed(set, texts, answers);
    if (!valid) return found;
    /* An empty hex set has no hash for any key, but takes those of every length. */
    memset(valid, true, texts.count);
    const bool *end = rejected + texts.count;
    for (const bool *at = rejected; (at = memchr(at, true, (size_t)(end - at))); at++) {
        struct text key = text_at(texts, (size_t)(at - rejected));
        valid[at - rejected] = xorpack_key_valid(set, key.bytes, key.length);
    }
    return found;
}

size_t xorpack_ask_many(const xorpack *set, const char *const *keys, const size_t *lengths,
                        size_t count, bool *answers, bool *valid) {
    size_t found = 0;
    for (size_t first = 0; first < count; first += STEP) {
        struct texts texts = {keys + first, lengths + first, min_u64(STEP, count - first)};
        found += ask_step(set, texts, answers + first, from(valid, first));
    }
    return found;
}

ALWAYS_INLINE size_t ask_packed(const xorpack *set, const char *buffer, const void *offsets,
                                bool wide, size_t count, bool *answers, bool *valid) {
    const uint32_t *offsets32 = wide ? NULL : offsets;
    const uint64_t *offsets64 = wide ? offsets : NULL;
    const char *keys[PACKED_STEP];
    size_t lengths[PACKED_STEP], found = 0;
    for (size_t first = 0; first < count; first += PACKED_STEP) {
        size_t some = min_u64(PACKED_STEP, count - first);
        for (size_t i = 0, at = first; i < some; i++, at++) {
            size_t start = wide ? offsets64[at] : offsets32[at];
            keys[i] = buffer + start;
            lengths[i] = (wide ? offsets64[at + 1] : offsets32[at + 1]) - start;
        }
        found +=
            ask_step(set, (struct texts){keys, lengths, some}, answers + first, from(valid, first));
    }
    return found;
}

size_t xorpack_ask_packed(const xorpack *set, const void *buffer, const uint32_t *offsets,
                          size_t count, bool *answers, bool *valid) {
    return ask_packed(set, buffer, offsets, false, count, answers, valid);
}

size_t xorpack_ask_packed64(const xorpack *set, const void *buffer, const uint64_t *offsets,
                            size_t count, bool *answers, bool *valid) {
    return ask_packed(set, buffer, offsets, true, count, answers, valid);
}

/* Numbers or digests, end to end. */
struct binaries {
    enum { AS_UNSIGNED, AS_SIGNED, AS_DIGEST, AS_DASHED_UUID } reading;
    const char *bytes;
    size_t width, count;
};

static struct text binary_as_text(const xorpack *set, struct binaries binaries, size_t i,
                                  char *room) {
    const char *bytes = binaries.bytes + i * binaries.width;
    if (binaries.reading == AS_DASHED_UUID) return uuid_as_text(bytes, room);
    if (binaries.reading == AS_DIGEST)
        return digest_as_text(set_rule(set)->type, bytes, binaries.width, room);
    return number_as_text(load_le(bytes, sizeof(uint64_t)), binaries.reading == AS_SIGNED, room);
}

static size_t ask_as_text(const xorpack *set, struct binaries binaries, bool *answers,
                          bool *valid) {
    char room[WRITTEN_STEP * DASHED_UUID_LENGTH];
    const char *keys[WRITTEN_STEP], *full = room + sizeof room - DIGEST_TEXT_ROOM;
    size_t lengths[WRITTEN_STEP], found = 0;
    for (size_t first = 0, some; first < binaries.count; first += some) {
        char *at = room;
        for (some = 0; some < WRITTEN_STEP && first + some < binaries.count && at <= full; some++) {
            struct text text = binary_as_text(set, binaries, first + some, at);
            keys[some] = text.bytes;
            lengths[some] = text.length;
            at += text.bytes + text.length - at;
        }
        found +=
            ask_step(set, (struct texts){keys, lengths, some}, answers + first, from(valid, first));
    }
    return found;
}

static size_t ask_numbers(const xorpack *set, const uint64_t *keys, bool is_signed, size_t count,
                          bool *answers, bool *valid) {
    struct binaries binaries = {is_signed ? AS_SIGNED : AS_UNSIGNED, (const char *)keys,
                                sizeof *keys, count};
    if (set_rule(set)->type != XORPACK_KEYS_INT) return ask_as_text(set, binaries, answers, valid);
    uint64_t hashes[STEP];
    bool rejected[STEP];
    size_t found = 0;
    for (size_t first = 0; first < count; first += STEP) {
        size_t some = min_u64(STEP, count - first);
        KERNEL_PICK(key_hash_numbers)(set_rule(set), keys + first, some, hashes, rejected);
        found += stack_answer_many(&set->stack, hashes, some, answers + first);
    }
    if (valid) memset(valid, true, count);
    return found;
}

size_t xorpack_ask_u64(const xorpack *set, const uint64_t *keys, size_t count, bool *answers,
                       bool *valid) {
    return ask_numbers(set, keys, false, count, answers, valid);
}

size_t xorpack_ask_i64(const xorpack *set, const int64_t *keys, size_t count, bool *answers,
                       bool *valid) {
    return ask_numbers(set, (const uint64_t *)keys, true, count, answers, valid);
}

/* For digests that the rule hashes as they are. */
static size_t ask_plain_digests(const xorpack *set, struct binaries digests, bool *answers) {
    uint64_t hashes[STEP];
    for (size_t i = 0; i < digests.count; i++)
        hashes[i] =
            hash_bytes(digests.bytes + i * digests.width, digests.width, set_rule(set)->seed);
    return stack_answer_many(&set->stack, hashes, digests.count, answers);
}

/* Returns how many answers this turned to true. */
static size_t ask_also_dashed(const xorpack *set, struct binaries digests, bool *answers) {
    bool dashed[STEP];
    size_t found = 0;
    digests.reading = AS_DASHED_UUID;
    ask_as_text(set, digests, dashed, NULL);
    for (size_t i = 0; i < digests.count; i++) {
        found += dashed[i] & !answers[i];
        answers[i] |= dashed[i];
    }
    return found;
}

size_t xorpack_ask_digests(const xorpack *set, const void *digests, size_t length, size_t count,
                           bool *answers, bool *valid) {
    const struct key_rule *rule = set_rule(set);
    size_t found = 0;
    for (size_t first = 0; first < count; first += STEP) {
        struct binaries some = {AS_DIGEST, (const char *)digests + first * length, length,
                                min_u64(STEP, count - first)};
        if (key_rule_takes_digest(rule, length)) {
            found += ask_plain_digests(set, some, answers + first);
            if (valid) memset(valid + first, true, some.count);
        } else {
            found += ask_as_text(set, some, answers + first, from(valid, first));
        }
        if (digest_may_be_dashed(rule->type, length))
            found += ask_also_dashed(set, some, answers + first);
    }
    return found;
}

size_t xorpack_may_contain_many(const xorpack *set, const char *const *keys, const size_t *lengths,
                                size_t count, bool *answers) {
    return xorpack_ask_many(set, keys, lengths, count, answers, NULL);
}

size_t xorpack_may_contain_many_u64(const xorpack *set, const uint64_t *keys, size_t count,
                                    bool *answers) {
    return xorpack_ask_u64(set, keys, count, answers, NULL);
}

size_t xorpack_may_contain_packed(const xorpack *set, const void *buffer, const uint32_t *offsets,
                                  size_t count, bool *answers) {
    return xorpack_ask_packed(set, buffer, offsets, count, answers, NULL);
}
