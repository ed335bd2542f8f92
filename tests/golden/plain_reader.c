/* A second reader, written from docs/format.md alone: simple, slow, and sharing no code with the
 * library. It shows that the page is enough. It is not meant for hostile files.
 *
 * plain_reader FILE [PATCH] < KEYS
 *
 * Prints the content id ("-" for saved hashes), then "maybe", "no" or "rejected" for each line. */
#include "tests/golden/plain.h"

#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#define BUNDLE_MAGIC "\x58\x2a\x4d\x18\x08\0\0\0"
#define IMAGE_MAGIC "\x89XPK\r\n\x1a\0"
#define REQUIRE(fact) ((fact) ? (void)0 : (fprintf(stderr, "not so: %s\n", #fact), exit(2)))

enum { XOR, FUSE, RIBBON };
enum { BASE, REMOVE, ADD, NEXT };
enum { PATCH = 1, PATCHED = 2 };

typedef struct {
    uint64_t role, layout, bits, shard_bits, frame_bits, seed, count;
    const uint8_t *entries;
    uint8_t *table;
} layer;

static key_header keys;
static layer layers[96];
static size_t layer_count;
static bytes saved_hashes;

/* The index of what has been read so far. Its last part is the allow table, in `keys`. */
static uint8_t header[80];
static size_t header_size;
static bytes records, entries;

static void append(bytes *to, const uint8_t *from, size_t size) {
    REQUIRE(to->at = realloc(to->at, to->size + size + 1));
    memcpy(to->at + to->size, from, size);
    to->size += size;
}

static uint64_t packed(const uint8_t *table, uint64_t slot, uint64_t bits) {
    uint64_t value = 0;
    for (uint64_t i = 0, k = slot * bits; i < bits; i++, k++)
        value |= (uint64_t)(table[k / 8] >> k % 8 & 1) << i;
    return value;
}

static void pack(uint8_t *table, uint64_t slot, uint64_t bits, uint64_t value) {
    for (uint64_t i = 0, k = slot * bits; i < bits; i++, k++)
        table[k / 8] |= (uint8_t)((value >> i & 1) << k % 8);
}

static uint64_t ribbon_buckets(const layer *l) { return l->bits < 4 ? 15 : 31; }

/* Bytes of the tables of the shards before this one. */
static uint64_t size_before(const layer *l, uint64_t shard) {
    uint64_t size = 0;
    for (const uint8_t *entry = l->entries; shard--; entry += 8)
        size += l->layout == RIBBON
                    ? 2 * (ribbon_buckets(l) + 1) + (number(entry + 4, 4) + 64) * l->bits / 8
                    : (number(entry + 6, 2) + 2) * number(entry + 4, 2) * l->bits / 8;
    return size;
}

static void decompress_ribbon(uint8_t *table, size_t size, bytes stored) {
    uint8_t *plain = malloc(12 + size);
    REQUIRE(ZSTD_decompress(plain, 12 + size, stored.at, stored.size) == 12 + size);
    REQUIRE(!memcmp(plain, IMAGE_MAGIC "xpkf", 12));
    memcpy(table, plain + 12, size);
    free(plain);
}

static void decompress(uint8_t *table, uint64_t slots, uint64_t bits, bytes stored) {
    size_t room = 12 + slots / 8 + slots * bits / 8 + slots / 4096 + 1;
    uint8_t *plain = malloc(room);
    size_t size = ZSTD_decompress(plain, room, stored.at, stored.size);
    REQUIRE(!ZSTD_isError(size) && !memcmp(plain, IMAGE_MAGIC "xpkf", 12));
    const uint8_t *bitmap = plain + 12, *values = bitmap + slots / 8;
    for (uint64_t block = 0; block < slots; block += 4096) {
        uint64_t taken = 0;
        for (uint64_t slot = block; slot < block + 4096 && slot < slots; slot++)
            if (packed(bitmap, slot, 1)) pack(table, slot, bits, packed(values, taken++, bits));
        values += (taken * bits + 7) / 8;
    }
    REQUIRE(values == plain + size);
    free(plain);
}

/* Moves `body` past the layer's frames, and `seek` (NULL in an image) past their entries. */
static void read_tables(layer *l, uint8_t **body, const uint8_t **seek) {
    uint64_t shards = 1ull << l->shard_bits, frames = 1ull << l->frame_bits;
    l->table = calloc(size_before(l, shards) + 1, 1);
    uint8_t *table = l->table;
    for (uint64_t frame = 0, each = shards / frames; frame < frames; frame++) {
        size_t size = size_before(l, (frame + 1) * each) - size_before(l, frame * each);
        bytes stored = {*body, *seek ? number(*seek, 8) : size};
        if (*seek) {
            REQUIRE(stored.size > size / 64);
            REQUIRE(XXH3_64bits(stored.at, stored.size) == number(*seek + 8, 8));
            if (l->layout == RIBBON) decompress_ribbon(table, size, stored);
            else decompress(table, size * 8 / l->bits, l->bits, stored);
            *seek += 16;
        } else {
            memcpy(table, stored.at, size);
        }
        REQUIRE(XXH3_64bits(table, size) == number(l->entries + 8 * (shards + frame), 8));
        *body += stored.size;
        table += size;
    }
}

static XXH128_canonical_t content_id(void) {
    bytes index = {0};
    append(&index, header, header_size);
    append(&index, records.at, records.size);
    append(&index, entries.at, entries.size);
    append(&index, keys.allowed.at, keys.allowed.size);
    XXH128_canonical_t id;
    XXH128_canonicalFromHash(&id, XXH3_128bits(index.at, index.size));
    free(index.at);
    return id;
}

/* The header of a version 1 patch for a version 2 base gains 16 bytes of zeros. */
static void read_header(const uint8_t *index, size_t size) {
    REQUIRE(index[0] == 1);
    REQUIRE((layer_count > 0) == (index[3] & PATCH));
    if (layer_count) REQUIRE(!memcmp(index + 48, content_id().digest, 16));
    memcpy(header, index, size);
    if (size > header_size) header_size = size;
    if (layer_count) header[3] ^= PATCH | PATCHED;
    keys = (key_header){index[1],
                        index[2],
                        number(index + 8, 8),
                        number(header + 64, 8),
                        {NULL, number(header + 72, 8)}};
}

static void skip_padding(uint8_t **body, const uint8_t *file) {
    for (; (*body - file) % 64; ++*body) REQUIRE(!**body);
}

static void read_filter(bytes file) {
    bool image = !memcmp(file.at, IMAGE_MAGIC "xpki", 12);
    REQUIRE(image || !memcmp(file.at, BUNDLE_MAGIC "xpkz", 12));
    uint64_t version = number(file.at + 12, 4);
    REQUIRE(version == 1 || version == 2);
    const uint8_t *trailer = file.at + file.size - 16;
    uint64_t tail_size = number(trailer, 8);
    REQUIRE(tail_size >= 8 + 64 + 16 && tail_size <= file.size - 16);
    const uint8_t *tail = file.at + file.size - tail_size, *index = tail + 8;
    REQUIRE(number(tail, 4) == 0x184d2a58 && number(tail + 4, 4) == tail_size - 8);
    REQUIRE(XXH3_64bits(tail, tail_size - 8) == number(trailer + 8, 8));

    size_t own_header_size = version == 1 ? 64 : 80;
    read_header(index, own_header_size);
    size_t first = layer_count, count = number(index + 4, 4);
    REQUIRE(first + count <= 96);
    const uint8_t *record = index + own_header_size, *at = record + 24 * count;
    append(&records, record, 24 * count);
    append(&entries, at, 0);
    for (; layer_count < first + count; record += 24) {
        layer *l = &layers[layer_count++];
        *l = (layer){.role = record[0],
                     .layout = record[1],
                     .bits = record[2],
                     .shard_bits = record[3],
                     .frame_bits = number(record + 4, 2),
                     .seed = number(record + 6, 2),
                     .count = number(record + 8, 8),
                     .entries = at};
        size_t size = (8ull << l->shard_bits) + (8ull << l->frame_bits);
        append(&entries, at, size);
        at += size;
    }
    header[4] = (uint8_t)layer_count;
    keys.allowed.at = (uint8_t *)at;
    at += keys.allowed.size;

    uint8_t *body = file.at + 16;
    const uint8_t *seek = image ? NULL : at;
    for (size_t i = first; image && i < layer_count; i++)
        if (layers[i].layout == RIBBON) skip_padding(&body, file.at);
    for (size_t i = first; i < layer_count; i++) {
        if (image && layers[i].layout == RIBBON) skip_padding(&body, file.at);
        read_tables(&layers[i], &body, &seek);
    }
    REQUIRE(body == tail && (image ? at : seek) == trailer);
}

static void read_saved_hashes(bytes file) {
    uint64_t version = number(file.at + 12, 4), start = version == 1 ? 64 : 72;
    REQUIRE(version == 1 || version == 2);
    REQUIRE(XXH3_64bits(file.at, start - 8) == number(file.at + start - 8, 8));
    keys = (key_header){.rule = number(file.at + 16, 4),
                        .digest_length = number(file.at + 20, 4),
                        .seed = number(file.at + 24, 8),
                        .depths = version == 1 ? 0 : number(file.at + 56, 8)};
    saved_hashes = (bytes){file.at + start, file.size - start};
    REQUIRE(saved_hashes.size == 8 * number(file.at + 32, 8));
    uint64_t sum = 0, scrambled = 0;
    for (size_t at = start; at < file.size; at += 8) {
        uint64_t hash = number(file.at + at, 8);
        REQUIRE(at == start || hash > number(file.at + at - 8, 8));
        sum += hash;
        scrambled += scramble(hash);
    }
    REQUIRE(sum == number(file.at + 40, 8) && scrambled == number(file.at + 48, 8));
}

static uint64_t high(uint64_t x) { return x >> 32; }
static uint64_t low(uint64_t x) { return x & 0xffffffff; }

static uint64_t value_by_three_slots(const layer *l, const uint8_t *entry, const uint8_t *table,
                                     uint64_t hash) {
    uint64_t length = number(entry + 4, 2), starts = number(entry + 6, 2);
    uint64_t mixed = hash * number(entry, 8);
    uint64_t first = high(mixed) * starts, second = low(mixed) * length, segment = high(first);
    uint64_t within[] = {high(low(first) * length), high(second), high(low(second) * length)};
    uint64_t value = 0;
    for (uint64_t i = 0; i < 3; i++)
        value ^= packed(table, (segment + i) * length + within[i], l->bits);
    return value;
}

static uint64_t ribbon_slot(const uint8_t *bands, uint64_t slots, uint64_t bits, uint64_t slot) {
    uint64_t value = 0;
    for (uint64_t bit = 0; bit < bits; bit++) {
        uint64_t band = bit / 8, width = bits - 8 * band < 8 ? bits - 8 * band : 8;
        value |= (uint64_t)(bands[band * slots + slot / 8 * width + bit % 8] >> slot % 8 & 1)
                 << bit;
    }
    return value;
}

static uint64_t value_by_ribbon(const layer *l, const uint8_t *entry, const uint8_t *table,
                                uint64_t hash, uint64_t product) {
    uint64_t seed = number(entry, 4), last_start = number(entry + 4, 4);
    uint64_t bucket = high(low(hash) * ribbon_buckets(l)), first = number(table + 2 * bucket, 2);
    uint64_t length = low(number(table + 2 * bucket + 2, 2) - first);
    uint64_t start = low(first + high(low(product * seed * length) * length));
    start = (start < last_start ? start : last_start) / 8 * 8;
    uint64_t coefficients = hash * seed | 1, value = 0;
    for (uint64_t i = 0; i < 64; i++)
        if (coefficients >> i & 1)
            value ^= ribbon_slot(table + 2 * (ribbon_buckets(l) + 1), last_start + 64, l->bits,
                                 start + i);
    return value;
}

static bool matches(const layer *l, uint64_t hash) {
    if (!l->count) return false;
    uint64_t shard = l->shard_bits ? hash >> (64 - l->shard_bits) : 0;
    const uint8_t *entry = l->entries + 8 * shard, *table = l->table + size_before(l, shard);
    uint64_t product = hash * (scramble(l->seed + 1) | 1);
    uint64_t value = l->layout == RIBBON ? value_by_ribbon(l, entry, table, hash, product)
                                         : value_by_three_slots(l, entry, table, hash);
    return value == product >> (64 - l->bits);
}

static bool answer(uint64_t hash) {
    for (size_t at = 0; at < saved_hashes.size; at += 8)
        if (number(saved_hashes.at + at, 8) == hash) return true;
    bool maybe = false, applies = false;
    for (const layer *l = layers; l < layers + layer_count; l++) {
        if (l->role != NEXT) applies = maybe == (l->role == REMOVE);
        applies = applies && matches(l, hash);
        if (applies) maybe = !maybe;
    }
    return maybe;
}

static bytes read_whole(const char *path) {
    FILE *stream = fopen(path, "rb");
    REQUIRE(stream);
    bytes file = {0};
    uint8_t block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, stream));) append(&file, block, size);
    fclose(stream);
    REQUIRE(file.size >= 64);
    return file;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2 || argc == 3);
    bytes file = read_whole(argv[1]), patch = argc == 3 ? read_whole(argv[2]) : (bytes){0};
    if (!memcmp(file.at, IMAGE_MAGIC "xpkh", 12)) {
        read_saved_hashes(file);
        puts("-");
    } else {
        read_filter(file);
        if (patch.at) read_filter(patch);
        XXH128_canonical_t id = content_id();
        for (size_t i = 0; i < 16; i++) printf("%02x", id.digest[i]);
        puts("");
    }
    char *line = NULL;
    size_t room = 0;
    for (ssize_t size; (size = getline(&line, &room, stdin)) > 0;) {
        bytes key = {(uint8_t *)line, (size_t)size - (line[size - 1] == '\n')};
        puts(answer_key(&keys, key, answer));
    }
    free(line);
    free(file.at);
    free(patch.at);
    return 0;
}
