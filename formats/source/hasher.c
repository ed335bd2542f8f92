#include "formats/source/hasher.h"

#include "formats/keys/cover.h"
#include "formats/source/netmask.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_SPELLING = sizeof "*." + sizeof(struct ascii_name) };

void hasher_init(struct hasher *hasher, const struct read_options *options, struct sink sink) {
    hasher->sink = sink;
    hasher->questions = options->questions;
    hasher->totals = (struct source_totals){.rule = options->rule};
    hasher->reinterpret = NULL;
    hasher->context = NULL;
    hasher->count = hasher->hash_count = hasher->spelled_size = 0;
}

static xorpack_status deliver(struct hasher *hasher, struct batch batch, xorpack_error *error) {
    struct source_totals *totals = &hasher->totals;
    if (!batch.count && !batch.hash_count) return XORPACK_OK;
    totals->keys += batch.count;
    tally_add(&totals->hashes, tally_of(batch.hashes, batch.hash_count));
    return hasher->sink.take(hasher->sink.context, &batch, error);
}

static xorpack_status deliver_keys(struct hasher *hasher, struct batch batch,
                                   xorpack_error *error) {
    struct source_totals *totals = &hasher->totals;
    if (!totals->keys && batch.count)
        totals->first_key =
            key_as_understood(&totals->rule, (struct text){batch.keys[0], batch.lengths[0]});
    return deliver(hasher, batch, error);
}

static xorpack_status deliver_gathered(struct hasher *hasher, xorpack_error *error) {
    bool has_rows = hasher->count && hasher->rows[0];
    struct batch batch = {.count = hasher->count,
                          .hash_count = hasher->hash_count,
                          .hashes = hasher->hashes,
                          .keys = hasher->keys,
                          .lengths = hasher->lengths,
                          .rows = has_rows ? hasher->rows : NULL,
                          .row_ends = has_rows ? hasher->row_ends : NULL};
    hasher->count = hasher->hash_count = hasher->spelled_size = 0;
    return deliver_keys(hasher, batch, error);
}

static xorpack_status make_room(struct hasher *hasher, xorpack_error *error) {
    bool full = hasher->count == BATCH_KEYS || hasher->hash_count == BATCH_KEYS ||
                hasher->spelled_size + LONGEST_SPELLING > sizeof hasher->spelled;
    return UNLIKELY(full) ? deliver_gathered(hasher, error) : XORPACK_OK;
}

static void gather_key(struct hasher *hasher, struct entry entry) {
    size_t i = hasher->count++;
    hasher->keys[i] = entry.key.bytes;
    hasher->lengths[i] = entry.key.length;
    hasher->rows[i] = entry.row;
    hasher->row_ends[i] = entry.row_end;
}

/* The name as formats/keys/ takes it: in ASCII, and with "*." if it stands for all under it too. */
static struct text spell_name(struct hasher *hasher, struct entry entry) {
    struct text name = text_trim(entry.key);
    bool starred = name.length > 2 && !memcmp(name.bytes, "*.", 2);
    size_t mark = starred ? 2 : name.length > 1 && name.bytes[0] == '.';
    name.bytes += mark;
    name.length -= mark;

    struct ascii_name room;
    struct text ascii = key_to_ascii(&hasher->totals.rule, name, &room);
    bool wide = mark || entry.with_subdomains;
    if (ascii.length > sizeof room || (ascii.bytes == name.bytes && wide == starred))
        return entry.key;
    char *first = hasher->spelled + hasher->spelled_size;
    char *end = mempcpy(mempcpy(first, "*.", wide ? 2 : 0), ascii.bytes, ascii.length);
    hasher->spelled_size += (size_t)(end - first);
    return (struct text){first, (size_t)(end - first)};
}

/* The network as formats/keys/ takes it: with a length in the place of a netmask. */
static struct text spell_network(struct hasher *hasher, struct text key) {
    struct text address;
    unsigned length = masked_network(key, &address);
    if (!length) return key;
    char *first = hasher->spelled + hasher->spelled_size;
    int size =
        snprintf(first, LONGEST_SPELLING, "%.*s/%u", (int)address.length, address.bytes, length);
    hasher->spelled_size += (size_t)size;
    return (struct text){first, (size_t)size};
}

static xorpack_status put_cover(struct hasher *hasher, struct entry entry,
                                enum key_verdict *verdict, xorpack_error *error) {
    const struct key_rule *rule = &hasher->totals.rule;
    struct cover cover;
    if (rule->type == XORPACK_KEYS_DOMAIN) entry.key = spell_name(hasher, entry);
    *verdict = hasher->questions ? cover_parse_one(rule, entry.key, &cover)
                                 : cover_parse(rule, entry.key, &cover);
    if (*verdict == KEY_MALFORMED && rule->type == XORPACK_KEYS_IP && !hasher->questions) {
        entry.key = spell_network(hasher, entry.key);
        *verdict = cover_parse(rule, entry.key, &cover);
    }
    if (*verdict) return XORPACK_OK;

    gather_key(hasher, entry);
    struct cover_walk walk = cover_walk_start(rule, &cover);
    for (uint64_t hash; cover_walk_next(&walk, &hash);) {
        if (hasher->hash_count == BATCH_KEYS) TRY(deliver_gathered(hasher, error));
        hasher->hashes[hasher->hash_count++] = hash;
    }
    hasher->totals.depths |= walk.depths;
    return XORPACK_OK;
}

static enum key_verdict put_single(struct hasher *hasher, struct entry entry) {
    struct key_rule *rule = &hasher->totals.rule;
    struct key_form form;
    if (rule->type == XORPACK_KEYS_HEX && !rule->digest_length &&
        key_understand(rule, entry.key, &form) == KEY_WRONG_LENGTH)
        rule->digest_length = (unsigned)form.text.length;
    enum key_verdict verdict = key_hash(rule, entry.key, &hasher->hashes[hasher->hash_count]);
    if (verdict) return verdict;
    hasher->hash_count++;
    gather_key(hasher, entry);
    return KEY_OK;
}

xorpack_status hasher_put(struct hasher *hasher, struct entry entry, enum key_verdict *verdict,
                          xorpack_error *error) {
    TRY(make_room(hasher, error));
    *verdict = entry.with_subdomains ? KEY_WIDE : put_single(hasher, entry);
    bool may_cover = *verdict && key_type_covers(hasher->totals.rule.type);
    return may_cover ? put_cover(hasher, entry, verdict, error) : XORPACK_OK;
}

static xorpack_status complain(const struct hasher *hasher, struct text key, xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_ARGUMENT, "%s",
                     key_complaint(&hasher->totals.rule, key).text);
}

/* For a batch of which the fast path left some keys over. It keeps their order. */
static xorpack_status gather_mixed(struct hasher *hasher, struct batch batch, const bool *left_over,
                                   size_t *rejected, xorpack_error *error) {
    for (size_t i = 0; i < batch.count; i++) {
        struct entry entry = {.key = {batch.keys[i], batch.lengths[i]},
                              .row = batch.rows ? batch.rows[i] : NULL,
                              .row_end = batch.rows ? batch.row_ends[i] : NULL};
        enum key_verdict verdict = KEY_OK;
        if (!left_over[i]) {
            TRY(make_room(hasher, error));
            hasher->hashes[hasher->hash_count++] = batch.hashes[i];
            gather_key(hasher, entry);
        } else if (hasher->reinterpret) TRY(hasher->reinterpret(hasher->context, entry, error));
        else TRY(hasher_put(hasher, entry, &verdict, error));

        hasher->totals.empty += verdict == KEY_BLANK;
        if (verdict == KEY_OK || verdict == KEY_BLANK) continue;
        *rejected = i;
        return complain(hasher, entry.key, error);
    }
    return XORPACK_OK;
}

xorpack_status hasher_add(struct hasher *hasher, struct key_array array, size_t *rejected,
                          xorpack_error *error) {
    *rejected = SIZE_MAX;
    for (size_t first = 0; first < array.count; first += BATCH_KEYS) {
        uint64_t hashes[BATCH_KEYS];
        bool left_over[BATCH_KEYS];
        size_t count = min_u64(BATCH_KEYS, array.count - first);
        struct batch batch = {.count = count,
                              .hash_count = count,
                              .hashes = hashes,
                              .keys = array.keys + first,
                              .lengths = array.lengths + first,
                              .rows = array.rows ? array.rows + first : NULL,
                              .row_ends = array.rows ? array.row_ends + first : NULL};
        if (!KERNEL_PICK(key_hash_many)(&hasher->totals.rule, batch.keys, batch.lengths, count,
                                        hashes, left_over)) {
            TRY(deliver_keys(hasher, batch, error));
            continue;
        }
        /* The keys before a bad one are delivered too, so that a query answers them. */
        xorpack_status status = gather_mixed(hasher, batch, left_over, rejected, error);
        if (*rejected != SIZE_MAX) *rejected += first;
        xorpack_error later;
        xorpack_status delivered = deliver_gathered(hasher, status ? &later : error);
        TRY(status ? status : delivered);
    }
    return XORPACK_OK;
}

/* Under any rule but int, a number is its decimal text. */
static xorpack_status add_decimals(struct hasher *hasher, const uint64_t *numbers, size_t count,
                                   bool is_signed, size_t *rejected, xorpack_error *error) {
    for (size_t i = 0; i < count; i++) {
        TRY(make_room(hasher, error));
        char *digits = hasher->spelled + hasher->spelled_size;
        int length = is_signed ? snprintf(digits, LONGEST_SPELLING, "%" PRId64, (int64_t)numbers[i])
                               : snprintf(digits, LONGEST_SPELLING, "%" PRIu64, numbers[i]);
        struct entry entry = {.key = {digits, (size_t)length}};
        hasher->spelled_size += entry.key.length;
        if (!put_single(hasher, entry)) continue;
        *rejected = i;
        return complain(hasher, entry.key, error);
    }
    return deliver_gathered(hasher, error);
}

xorpack_status hasher_add_numbers(struct hasher *hasher, const uint64_t *numbers, size_t count,
                                  bool is_signed, size_t *rejected, xorpack_error *error) {
    struct source_totals *totals = &hasher->totals;
    *rejected = SIZE_MAX;
    if (totals->rule.type != XORPACK_KEYS_INT)
        return add_decimals(hasher, numbers, count, is_signed, rejected, error);
    if (count && !totals->keys)
        snprintf(totals->first_key.text, sizeof totals->first_key.text, "%" PRIu64, numbers[0]);
    for (size_t first = 0; first < count; first += BATCH_KEYS) {
        bool none_rejected[BATCH_KEYS];
        size_t some = min_u64(BATCH_KEYS, count - first);
        KERNEL_PICK(key_hash_numbers)
        (&totals->rule, numbers + first, some, hasher->hashes, none_rejected);
        struct batch batch = {some, some, hasher->hashes, .numbers = numbers + first};
        TRY(deliver(hasher, batch, error));
    }
    return XORPACK_OK;
}

xorpack_status hasher_add_hashes(struct hasher *hasher, const uint64_t *hashes, size_t count,
                                 xorpack_error *error) {
    for (size_t first = 0; first < count; first += BATCH_KEYS) {
        size_t some = min_u64(BATCH_KEYS, count - first);
        TRY(deliver(hasher, (struct batch){some, some, .hashes = hashes + first}, error));
    }
    return XORPACK_OK;
}

void hasher_collect(struct hasher *hasher, struct source_totals *totals) {
    struct source_totals *own = &hasher->totals;
    if (!totals->keys && own->keys) totals->first_key = own->first_key;
    if (!totals->rule.digest_length) totals->rule = own->rule;
    tally_add(&totals->hashes, own->hashes);
    totals->keys += own->keys;
    totals->empty += own->empty;
    totals->depths |= own->depths;
    own->hashes = (struct tally){0};
    own->keys = own->empty = 0;
}
