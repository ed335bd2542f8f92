#include "formats/source/saved.h"

#include "formats/io/signature.h"
#include "formats/keys/cover.h"

enum {
    RULE_AT = 16,
    DIGEST_LENGTH_AT = 20,
    SEED_AT = 24,
    COUNT_AT = 32,
    SUM_AT = 40,
    SCRAMBLED_AT = 48,
    DEPTHS_AT = 56, /* in version 2 */
    CHECKSUM_SIZE = 8
};

enum { NEWEST_VERSION = 2 };

/* A rule that version 1 knows is saved as version 1, so that older programs go on reading it. */
static unsigned version_for(const struct key_rule *rule) {
    return rule->type <= XORPACK_KEYS_INT ? 1 : 2;
}

static size_t checksum_offset(uint64_t version) { return version == 1 ? DEPTHS_AT : DEPTHS_AT + 8; }

size_t saved_header_size(const struct key_rule *rule) {
    return checksum_offset(version_for(rule)) + CHECKSUM_SIZE;
}

void saved_sums_add(struct saved_sums *sums, const uint64_t *hashes, size_t count) {
    uint64_t scrambled = 0;
    for (size_t i = 0; i < count; i++) scrambled += scramble(hashes[i]);
    saved_sums_merge(sums, (struct saved_sums){tally_of(hashes, count), scrambled});
}

void saved_sums_merge(struct saved_sums *sums, struct saved_sums more) {
    tally_add(&sums->tally, more.tally);
    sums->scrambled += more.scrambled;
}

void saved_header_encode(const struct saved_header *header, uint8_t bytes[SAVED_HEADER_SIZE]) {
    unsigned version = version_for(&header->rule);
    size_t summed = checksum_offset(version);
    prelude_encode(bytes, FILE_HASHES, version);
    store_le(bytes + RULE_AT, header->rule.type, 4);
    store_le(bytes + DIGEST_LENGTH_AT, header->rule.digest_length, 4);
    store_le(bytes + SEED_AT, header->rule.seed, 8);
    store_le(bytes + COUNT_AT, header->sums.tally.count, 8);
    store_le(bytes + SUM_AT, header->sums.tally.sum, 8);
    store_le(bytes + SCRAMBLED_AT, header->sums.scrambled, 8);
    if (version > 1) store_le(bytes + DEPTHS_AT, header->depths, 8);
    store_le(bytes + summed, checksum(bytes, summed), CHECKSUM_SIZE);
}

static struct saved_header read_fields(const char *bytes, uint64_t version) {
    return (struct saved_header){
        .rule = {(xorpack_key_type)load_le(bytes + RULE_AT, 4),
                 (unsigned)load_le(bytes + DIGEST_LENGTH_AT, 4), load_le(bytes + SEED_AT, 8)},
        .sums = {{load_le(bytes + COUNT_AT, 8), load_le(bytes + SUM_AT, 8)},
                 load_le(bytes + SCRAMBLED_AT, 8)},
        .depths = version > 1 ? load_le(bytes + DEPTHS_AT, 8) : 0};
}

xorpack_status saved_header_decode(struct saved_header *header, struct text head, const char *name,
                                   xorpack_error *error) {
    uint64_t version = head.length >= PRELUDE_SIZE ? load_le(head.bytes + SIGNATURE_SIZE, 4) : 0;
    size_t summed = checksum_offset(version);
    bool intact = head.length >= summed + CHECKSUM_SIZE &&
                  checksum(head.bytes, summed) == load_le(head.bytes + summed, CHECKSUM_SIZE);
    if (intact) *header = read_fields(head.bytes, version);
    const struct key_rule *rule = &header->rule;
    if (version > NEWEST_VERSION || (intact && version > 1 && (unsigned)rule->type >= KEY_TYPES))
        return error_set(error, XORPACK_ERROR_VERSION,
                         "%s was saved by a newer xorpack: upgrade this one", name);
    if (!intact || !rule->type || version_for(rule) != version ||
        rule->digest_length > MAX_DIGEST || !cover_depths_valid(rule->type, header->depths))
        return error_set(error, XORPACK_ERROR_DAMAGED,
                         "%s: the header of these saved hashes is damaged", name);
    return XORPACK_OK;
}
