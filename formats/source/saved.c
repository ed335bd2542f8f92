#include "formats/source/saved.h"

#include "formats/io/signature.h"

enum {
    RULE_AT = 16,
    DIGEST_LENGTH_AT = 20,
    SEED_AT = 24,
    COUNT_AT = 32,
    SUM_AT = 40,
    SCRAMBLED_AT = 48,
    CHECKSUM_AT = 56
};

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
    prelude_encode(bytes, FILE_HASHES);
    store_le(bytes + RULE_AT, header->rule.type, 4);
    store_le(bytes + DIGEST_LENGTH_AT, header->rule.digest_length, 4);
    store_le(bytes + SEED_AT, header->rule.seed, 8);
    store_le(bytes + COUNT_AT, header->sums.tally.count, 8);
    store_le(bytes + SUM_AT, header->sums.tally.sum, 8);
    store_le(bytes + SCRAMBLED_AT, header->sums.scrambled, 8);
    store_le(bytes + CHECKSUM_AT, checksum(bytes, CHECKSUM_AT), 8);
}

xorpack_status saved_header_decode(struct saved_header *header, struct text head, const char *name,
                                   xorpack_error *error) {
    const char *bytes = head.bytes;
    if (head.length >= PRELUDE_SIZE && load_le(bytes + SIGNATURE_SIZE, 4) > FORMAT_VERSION)
        return error_set(error, XORPACK_ERROR_VERSION,
                         "%s was saved by a newer xorpack: upgrade this one", name);
    if (head.length < SAVED_HEADER_SIZE ||
        checksum(bytes, CHECKSUM_AT) != load_le(bytes + CHECKSUM_AT, 8) ||
        load_le(bytes + RULE_AT, 4) - 1 >= KEY_TYPES - 1 ||
        load_le(bytes + DIGEST_LENGTH_AT, 4) > MAX_DIGEST)
        return error_set(error, XORPACK_ERROR_DAMAGED,
                         "%s: the header of these saved hashes is damaged", name);
    header->rule = (struct key_rule){(xorpack_key_type)load_le(bytes + RULE_AT, 4),
                                     (unsigned)load_le(bytes + DIGEST_LENGTH_AT, 4),
                                     load_le(bytes + SEED_AT, 8)};
    header->sums.tally = (struct tally){load_le(bytes + COUNT_AT, 8), load_le(bytes + SUM_AT, 8)};
    header->sums.scrambled = load_le(bytes + SCRAMBLED_AT, 8);
    return XORPACK_OK;
}
