/* A second reader, written from docs/format.md alone: simple, slow, and sharing no code with the
 * library. It shows that the page is enough. It is not meant for hostile files.
 *
 * plain_reader FILE [PATCH] < KEYS
 *
 * Prints the content id ("-" for saved hashes), then "maybe", "no" or "rejected" for each line. */
#define XXH_INLINE_ALL
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>
#include <zstd.h>

#define BUNDLE_MAGIC "\x58\x2a\x4d\x18\x08\0\0\0"
#define IMAGE_MAGIC "\x89XPK\r\n\x1a\0"
#define REQUIRE(fact) ((fact) ? (void)0 : (fprintf(stderr, "not so: %s\n", #fact), exit(2)))

enum { TEXT = 1, NOCASE, EXACT, HEX, UUID, INT };
enum { BASE, REMOVE, ADD, NEXT };
enum { PATCH = 1, PATCHED = 2 };

typedef struct {
    uint8_t *at;
    size_t size;
} bytes;

typedef struct {
    uint64_t role, bits, shard_bits, frame_bits, seed, count;
    const uint8_t *entries;
    uint8_t *table;
} layer;

static uint64_t rule, digest_length, hash_seed;
static layer layers[96];
static size_t layer_count;
static bytes saved_hashes;

/* The index of what has been read so far, in its three parts. */
static uint8_t header[64];
static bytes records, entries;

static uint64_t number(const uint8_t *at, size_t size) {
    uint64_t value = 0;
    while (size--) value = value << 8 | at[size];
    return value;
}

static uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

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

static uint64_t slots_before(const layer *l, uint64_t shard) {
    uint64_t slots = 0;
    for (const uint8_t *entry = l->entries; shard--; entry += 8)
        slots += (number(entry + 6, 2) + 2) * number(entry + 4, 2);
    return slots;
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
    uint8_t *table = l->table = calloc(slots_before(l, shards) / 8, l->bits);
    for (uint64_t frame = 0, each = shards / frames; frame < frames; frame++) {
        uint64_t slots = slots_before(l, (frame + 1) * each) - slots_before(l, frame * each);
        size_t size = slots * l->bits / 8;
        bytes stored = {*body, *seek ? number(*seek, 8) : size};
        if (*seek) {
            REQUIRE(stored.size > size / 64);
            REQUIRE(XXH3_64bits(stored.at, stored.size) == number(*seek + 8, 8));
            decompress(table, slots, l->bits, stored);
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
    append(&index, header, sizeof header);
    append(&index, records.at, records.size);
    append(&index, entries.at, entries.size);
    XXH128_canonical_t id;
    XXH128_canonicalFromHash(&id, XXH3_128bits(index.at, index.size));
    free(index.at);
    return id;
}

static void read_header(const uint8_t *index) {
    REQUIRE(index[0] == 1);
    REQUIRE((layer_count > 0) == (index[3] & PATCH));
    if (layer_count) REQUIRE(!memcmp(index + 48, content_id().digest, 16));
    memcpy(header, index, sizeof header);
    if (layer_count) header[3] ^= PATCH | PATCHED;
    rule = index[1], digest_length = index[2], hash_seed = number(index + 8, 8);
}

static void read_filter(bytes file) {
    bool image = !memcmp(file.at, IMAGE_MAGIC "xpki\1\0\0\0", 16);
    REQUIRE(image || !memcmp(file.at, BUNDLE_MAGIC "xpkz\1\0\0\0", 16));
    const uint8_t *trailer = file.at + file.size - 16;
    uint64_t tail_size = number(trailer, 8);
    REQUIRE(tail_size >= 8 + 64 + 16 && tail_size <= file.size - 16);
    const uint8_t *tail = file.at + file.size - tail_size, *index = tail + 8;
    REQUIRE(number(tail, 4) == 0x184d2a58 && number(tail + 4, 4) == tail_size - 8);
    REQUIRE(XXH3_64bits(tail, tail_size - 8) == number(trailer + 8, 8));

    read_header(index);
    size_t first = layer_count, count = number(index + 4, 4);
    REQUIRE(first + count <= 96);
    const uint8_t *record = index + 64, *at = record + 24 * count;
    append(&records, record, 24 * count);
    append(&entries, at, 0);
    for (; layer_count < first + count; record += 24) {
        layer *l = &layers[layer_count++];
        *l = (layer){.role = record[0],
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

    uint8_t *body = file.at + 16;
    const uint8_t *seek = image ? NULL : at;
    for (size_t i = first; i < layer_count; i++) read_tables(&layers[i], &body, &seek);
    REQUIRE(body == tail && (image ? at : seek) == trailer);
}

static void read_saved_hashes(bytes file) {
    REQUIRE(XXH3_64bits(file.at, 56) == number(file.at + 56, 8));
    rule = number(file.at + 16, 4), digest_length = number(file.at + 20, 4);
    hash_seed = number(file.at + 24, 8);
    saved_hashes = (bytes){file.at + 64, file.size - 64};
    REQUIRE(saved_hashes.size == 8 * number(file.at + 32, 8));
    uint64_t sum = 0, scrambled = 0;
    for (size_t at = 64; at < file.size; at += 8) {
        uint64_t hash = number(file.at + at, 8);
        REQUIRE(at == 64 || hash > number(file.at + at - 8, 8));
        sum += hash, scrambled += scramble(hash);
    }
    REQUIRE(sum == number(file.at + 40, 8) && scrambled == number(file.at + 48, 8));
}

static bool drop_prefix(bytes *key, const char *text) {
    size_t size = strlen(text);
    if (key->size < size || memcmp(key->at, text, size) != 0) return false;
    key->at += size, key->size -= size;
    return true;
}

static bool drop_suffix(bytes *key, const char *text) {
    size_t size = strlen(text);
    if (key->size < size || memcmp(key->at + key->size - size, text, size) != 0) return false;
    key->size -= size;
    return true;
}

static bytes trim(bytes key) {
    const char *blanks[] = {"\t", "\n", "\v", "\f", "\r", " ", "\xc2\xa0", "\xef\xbb\xbf"};
    for (size_t i = 0; i < 8; i++)
        if (drop_prefix(&key, blanks[i]) || drop_suffix(&key, blanks[i])) return trim(key);
    return key;
}

static bytes without_braces(bytes key) {
    bytes inner = key;
    return drop_prefix(&inner, "{") && drop_suffix(&inner, "}") ? inner : key;
}

static bool is_hex(bytes key) {
    for (size_t i = 0; i < key.size; i++)
        if (!isxdigit(key.at[i])) return false;
    return true;
}

static bool is_dashed_uuid(bytes key) {
    const char *shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (key.size != 36) return false;
    for (size_t i = 0; i < 36; i++)
        if (shape[i] == '-' ? key.at[i] != '-' : !isxdigit(key.at[i])) return false;
    return true;
}

static void lower(bytes key) {
    for (size_t i = 0; i < key.size; i++) key.at[i] = (uint8_t)tolower(key.at[i]);
}

/* In place, from lower-case digits, passing over dashes. */
static bytes decode_hex(bytes key) {
    size_t digits = 0;
    for (size_t i = 0; i < key.size; i++) {
        if (key.at[i] == '-') continue;
        int value = isdigit(key.at[i]) ? key.at[i] - '0' : key.at[i] - 'a' + 10;
        key.at[digits / 2] = (uint8_t)(digits % 2 ? key.at[digits / 2] << 4 | value : value);
        digits++;
    }
    return (bytes){key.at, digits / 2};
}

static bool hash_int(bytes key, uint64_t *hash) {
    bool negative = drop_prefix(&key, "-");
    if (!negative) drop_prefix(&key, "+");
    uint64_t x = 0;
    for (size_t i = 0; i < key.size; i++) {
        uint64_t digit = (uint64_t)key.at[i] - '0';
        if (digit > 9 || x > (UINT64_MAX - digit) / 10) return false;
        x = x * 10 + digit;
    }
    if (!key.size || (negative && x > 1ull << 63)) return false;
    x = ((negative ? -x : x) ^ scramble(hash_seed + 0x9e3779b97f4a7c15)) * 0xbf58476d1ce4e5b9;
    *hash = __builtin_bswap64(__builtin_bswap64(x) * 0x94d049bb133111eb) * 0xd6e8feb86659fd93;
    return true;
}

static bool hash_key(bytes key, uint64_t *hash) {
    if (rule != EXACT) key = trim(key);
    if (!key.size) return false;
    if (rule == INT) return hash_int(key, hash);
    bool digest_like = (key.size >= 32 && is_hex(key)) || is_dashed_uuid(without_braces(key));
    if (rule == TEXT ? digest_like : rule != EXACT) lower(key);
    if (rule == HEX) {
        drop_prefix(&key, "0x");
        if (!key.size || key.size % 2 || key.size > 256 || !is_hex(key)) return false;
        if (digest_length && key.size != 2 * digest_length) return false;
        key = decode_hex(key);
    } else if (rule == UUID) {
        drop_prefix(&key, "urn:uuid:");
        key = without_braces(key);
        if (!is_dashed_uuid(key) && !(key.size == 32 && is_hex(key))) return false;
        key = decode_hex(key);
    }
    *hash = XXH3_64bits_withSeed(key.at, key.size, hash_seed);
    return true;
}

static uint64_t high(uint64_t x) { return x >> 32; }
static uint64_t low(uint64_t x) { return x & 0xffffffff; }

static bool matches(const layer *l, uint64_t hash) {
    if (!l->count) return false;
    uint64_t shard = l->shard_bits ? hash >> (64 - l->shard_bits) : 0;
    const uint8_t *entry = l->entries + 8 * shard;
    const uint8_t *table = l->table + slots_before(l, shard) * l->bits / 8;
    uint64_t length = number(entry + 4, 2), starts = number(entry + 6, 2);
    uint64_t mixed = hash * number(entry, 8);
    uint64_t first = high(mixed) * starts, second = low(mixed) * length, segment = high(first);
    uint64_t within[] = {high(low(first) * length), high(second), high(low(second) * length)};
    uint64_t rest = hash * (scramble(l->seed + 1) | 1) >> (64 - l->bits);
    for (uint64_t i = 0; i < 3; i++)
        rest ^= packed(table, (segment + i) * length + within[i], l->bits);
    return rest == 0;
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
    if (!memcmp(file.at, IMAGE_MAGIC "xpkh\1\0\0\0", 16)) {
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
        bytes key = {(uint8_t *)line, (size_t)size};
        drop_suffix(&key, "\n");
        uint64_t hash;
        puts(!hash_key(key, &hash) ? "rejected" : answer(hash) ? "maybe" : "no");
    }
    free(line);
    free(file.at);
    free(patch.at);
    return 0;
}
