/* Opens any bytes, with their checksums repaired, and asks by every call. All must agree. */
#include "formats/bundle/allowed.h"
#include "tests/support/forge.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(fact) ((fact) ? (void)0 : (fprintf(stderr, "not so: %s\n", #fact), abort()))

enum { KEYS = 72 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static void ask_numbers(const xorpack *set, uint64_t seed) {
    uint64_t numbers[KEYS];
    bool answers[KEYS];
    for (size_t i = 0; i < KEYS; i++) numbers[i] = scramble(seed + i) >> i % 64;
    size_t found = xorpack_may_contain_many_u64(set, numbers, KEYS, answers);
    for (size_t i = 0; i < KEYS; found -= answers[i++]) {
        char text[21];
        size_t length = (size_t)sprintf(text, "%" PRIu64, numbers[i]);
        EXPECT(xorpack_may_contain_u64(set, numbers[i]) == answers[i]);
        EXPECT(xorpack_may_contain(set, text, length) == answers[i]);
    }
    EXPECT(!found);
}

/* From so few that entries and keys often meet. A wildcard or range if `wide`. */
static size_t write_covered(char *text, xorpack_key_type type, uint64_t seed, bool wide) {
    unsigned a = seed % 3, b = seed / 4 % 3;
    if (type == XORPACK_KEYS_DOMAIN)
        return (size_t)sprintf(text, "%s%s%c.%c", wide ? "*." : "", seed & 16 ? "x." : "", 'a' + a,
                               'a' + b);
    if (seed & 16) return (size_t)sprintf(text, "10.0.%u.%u%s", a, b, wide ? "/24" : "");
    return (size_t)sprintf(text, "2001:%u::%u%s", a, b, wide ? "/48" : "");
}

/* Keys are pieces of the file, every other one in hex so that the digest rules accept some. */
static void ask_texts(const xorpack *set, const uint8_t *data, size_t size, uint64_t seed) {
    xorpack_info info = {.size = sizeof info};
    xorpack_describe(set, &info);
    EXPECT(info.memory <= 70 * size);
    static char buffer[KEYS * 2 * MAX_DIGEST + 1];
    const char *keys[KEYS];
    size_t lengths[KEYS];
    uint32_t offsets[KEYS + 1] = {0};
    for (size_t i = 0; i < KEYS; i++) {
        size_t length = min_u64(i % 4 == 1 ? info.digest_length : i, size - 1);
        const uint8_t *piece = data + scramble(seed + i) % (size - length);
        char *key = buffer + offsets[i];
        if (i % 2) {
            hex_encode(key, piece, length);
            EXPECT(xorpack_may_contain_digest(set, piece, length) ==
                   xorpack_may_contain(set, key, 2 * length));
        } else if (i % 4 && key_type_covers(info.key_type)) {
            length = write_covered(key, info.key_type, scramble(seed + i), false);
        } else {
            memcpy(key, piece, length);
        }
        keys[i] = key;
        lengths[i] = length << i % 2;
        offsets[i + 1] = offsets[i] + (uint32_t)lengths[i];
    }
    bool answers[KEYS], packed[KEYS];
    size_t found = xorpack_may_contain_many(set, keys, lengths, KEYS, answers);
    EXPECT(xorpack_may_contain_packed(set, buffer, offsets, KEYS, packed) == found);
    for (size_t i = 0; i < KEYS; i++) {
        EXPECT(xorpack_may_contain(set, keys[i], lengths[i]) == answers[i]);
        EXPECT(packed[i] == answers[i]);
        EXPECT(xorpack_key_valid(set, keys[i], lengths[i]) || !answers[i]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static unsigned paths;
    if (!paths) paths = cpu_path + 1;
    uint64_t choice = checksum(data, size);
    cpu_path = (enum cpu_path)((choice >> 32) % paths);

    size_t shift = choice % 8;
    uint8_t *block = malloc(shift + size), *file = memcpy(block + shift, data, size);
    forge_checksums(file, size);
    xorpack_options options = {sizeof options, .copy = choice & 8, .trust_tables = choice & 16};
    xorpack_error error = {.size = sizeof error};
    xorpack *set;
    xorpack_status status = xorpack_open_buffer(&set, file, size, &options, &error);
    EXPECT(status == error.status && !status == !!set && !status == !error.message[0]);
    if (set) ask_numbers(set, choice);
    if (set) ask_texts(set, file, size, choice);
    xorpack_close(set);
    free(block);
    return 0;
}

static void add_covering(struct index *index, uint64_t seed) {
    struct allowed_list list = {.type = index->rule.type};
    for (uint64_t i = 0; i < seed % 5; i++) {
        char text[40];
        struct cover cover;
        size_t length = write_covered(text, list.type, scramble(seed + i), i % 2);
        EXPECT(!cover_parse(&index->rule, (struct text){text, length}, &cover));
        EXPECT(!allowed_add(&list, &cover, NULL));
    }
    EXPECT(!allowed_finish(&list, &index->allowed, NULL));
    index->depths = seed & 8 ? seed >> 32 : 0;
}

/* Changing a file's shape means changing many sizes at once, which blind mutation never does. */
static struct forged any_shape(uint64_t seed) {
    struct index index = {.kind = seed & 1 ? FILE_IMAGE : FILE_BUNDLE};
    index.rule.type = (xorpack_key_type)(1 + seed / 2 % (KEY_TYPES - 1));
    if (key_type_covers(index.rule.type)) add_covering(&index, scramble(seed));
    if (index.rule.type == XORPACK_KEYS_HEX) index.rule.digest_length = 1 + seed / 16 % MAX_DIGEST;
    index.layer_count = 1 + (seed >> 20) % 5;
    for (unsigned i = 0; i < index.layer_count; i++) {
        seed = scramble(seed + 1);
        unsigned frame_bits = seed % 3;
        enum layout layout = (enum layout)((seed >> 48) % LAYOUTS);
        unsigned least_bits = table_least_bits(layout);
        index.layers[i] = (struct layer){
            .role = i ? (enum role)(1 + (seed >> 8) % (i > 1 ? 3 : 2)) : ROLE_BASE,
            .layout = layout,
            .bits = seed >> 17 & 1 ? 8 : least_bits + (seed >> 24) % (MAX_BITS - least_bits + 1),
            .shard_bits = frame_bits + (seed >> 40) % (i ? 2 : 4),
            .frame_bits = frame_bits,
        };
    }
    return forge_file(index, seed);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    uint64_t choice = scramble(seed);
    if (choice % 32 == 0) {
        struct forged file = any_shape(scramble(choice));
        size = min_u64(file.size, room);
        memcpy(data, file.bytes, size);
        free(file.bytes);
        return size;
    }
    /* Half of the effort goes to the tail, where it stays in place. */
    uint64_t tail_size = size < TRAILER_SIZE ? 0 : load_le(data + size - TRAILER_SIZE, 8);
    if (choice % 2 || tail_size <= TRAILER_SIZE || tail_size > size)
        return LLVMFuzzerMutate(data, size, room);
    LLVMFuzzerMutate(data + size - tail_size, tail_size - TRAILER_SIZE, tail_size - TRAILER_SIZE);
    return size;
}
