#include "formats/keys/cover.h"

#include "formats/keys/hash.h"

/* A range is stored as prefixes whose lengths go in steps of four bits: few lengths mean few
 * probes, and no prefix becomes more than eight. None is shorter than /16, since a chance match
 * covers all that is under it. Each family has depth bits of its own, so that neither pays for the
 * other's probes. */
enum { STEP = 4, SHORTEST = 16, IPV4_DEPTHS = 4, IPV6_DEPTHS = 28 };

struct family {
    unsigned shortest; /* in the 128-bit space */
    unsigned first_depth, depth_count;
};
static const struct family ipv4 = {ADDRESS_BITS - IPV4_BITS + SHORTEST, 0, IPV4_DEPTHS};
static const struct family ipv6 = {SHORTEST, IPV4_DEPTHS, IPV6_DEPTHS};

static const struct family *family_of(ip_address address) {
    return address_is_ipv4(address) ? &ipv4 : &ipv6;
}

static uint64_t family_depths(const struct family *family, uint64_t depths) {
    return depths >> family->first_depth & (power_of_two(family->depth_count) - 1);
}

/* From the hash of a name or first address to that of the wildcard or prefix. */
static uint64_t widened(uint64_t hash, unsigned labels_or_bits) {
    return scramble(hash + labels_or_bits);
}

__attribute__((flatten)) static uint64_t prefix_hash(ip_address address, unsigned length,
                                                     uint64_t seed) {
    uint64_t hash = hash_address(address & ~host_mask(length), seed);
    return length == ADDRESS_BITS ? hash : widened(hash, length);
}

enum key_verdict cover_parse(const struct key_rule *rule, struct text text, struct cover *cover) {
    text = text_trim(text);
    if (!text.length) return KEY_BLANK;
    struct text name = {0};
    enum key_verdict verdict = rule->type == XORPACK_KEYS_IP
                                   ? address_range_parse(text, &cover->range)
                                   : name_parse(text, &name);
    if (verdict != KEY_OK && verdict != KEY_WIDE) return verdict;
    cover->type = rule->type;
    cover->wildcard = name.length && verdict == KEY_WIDE;
    cover->name_length = (uint8_t)name.length;
    lower_into(cover->name, name);
    return KEY_OK;
}

struct cover_walk cover_walk_start(const struct key_rule *rule, const struct cover *cover) {
    return (struct cover_walk){.cover = cover,
                               .seed = rule->seed,
                               .next = cover->type == XORPACK_KEYS_IP ? cover->range.first : 0};
}

static uint64_t walk_name(struct cover_walk *walk) {
    struct text name = cover_name(walk->cover);
    uint64_t hash = hash_bytes(name.bytes, name.length, walk->seed);
    walk->done = true;
    if (!walk->cover->wildcard) return hash;
    unsigned labels = name_labels(name);
    walk->depths |= power_of_two(labels - 1);
    return widened(hash, labels);
}

static uint64_t take_prefix(struct cover_walk *walk, ip_address first, unsigned length) {
    const struct family *family = family_of(first);
    if (length < ADDRESS_BITS)
        walk->depths |= power_of_two(family->first_depth + (length - family->shortest) / STEP);
    return prefix_hash(first, length, walk->seed);
}

/* Takes the largest prefix that starts at the next address and ends within the range. */
static uint64_t walk_range(struct cover_walk *walk) {
    const ip_address first = walk->next, last = walk->cover->range.last;
    unsigned length = ADDRESS_BITS;
    while (length > family_of(first)->shortest && !(first & host_mask(length - STEP)) &&
           (first | host_mask(length - STEP)) <= last)
        length -= STEP;
    ip_address end = first | host_mask(length);
    if (first < FIRST_IPV4 && end > FIRST_IPV4) walk->ipv4_blocks_left = 1 << SHORTEST;
    walk->done = end == last;
    walk->next = end + 1;
    return take_prefix(walk, first, length);
}

bool cover_walk_next(struct cover_walk *walk, uint64_t *hash) {
    if (walk->ipv4_blocks_left) {
        uint32_t block = --walk->ipv4_blocks_left << (IPV4_BITS - SHORTEST);
        *hash = take_prefix(walk, FIRST_IPV4 | block, ipv4.shortest);
        return true;
    }
    if (walk->done) return false;
    *hash = walk->cover->type == XORPACK_KEYS_IP ? walk_range(walk) : walk_name(walk);
    return true;
}

static size_t name_probes(struct text name, uint64_t depths, uint64_t seed, uint64_t *hashes) {
    const char *end = name.bytes + name.length, *dot = end;
    size_t count = 0;
    hashes[count++] = hash_bytes(name.bytes, name.length, seed);
    for (unsigned labels = 1; depths && dot; labels++, depths >>= 1) {
        dot = memrchr(name.bytes, '.', (size_t)(dot - name.bytes));
        if (!(depths & 1)) continue;
        uint64_t hash = dot ? hash_bytes(dot + 1, (size_t)(end - dot - 1), seed) : hashes[0];
        hashes[count++] = widened(hash, labels);
    }
    return count;
}

static size_t address_probes(ip_address address, uint64_t depths, uint64_t seed, uint64_t *hashes) {
    const struct family *family = family_of(address);
    size_t count = 0;
    hashes[count++] = prefix_hash(address, ADDRESS_BITS, seed);
    for (uint64_t left = family_depths(family, depths); left; left &= left - 1) {
        unsigned length = family->shortest + STEP * (unsigned)__builtin_ctzll(left);
        hashes[count++] = prefix_hash(address, length, seed);
    }
    return count;
}

size_t cover_probes(const struct key_rule *rule, uint64_t depths, const struct cover *cover,
                    uint64_t hashes[MAX_PROBES]) {
    return cover->type == XORPACK_KEYS_IP
               ? address_probes(cover->range.first, depths, rule->seed, hashes)
               : name_probes(cover_name(cover), depths, rule->seed, hashes);
}

static unsigned count_bits(uint64_t bits) { return (unsigned)__builtin_popcountll(bits); }

unsigned cover_probe_count(xorpack_key_type type, uint64_t depths) {
    if (type != XORPACK_KEYS_IP) return 1 + count_bits(depths);
    return 1 + (unsigned)max_u64(count_bits(family_depths(&ipv4, depths)),
                                 count_bits(family_depths(&ipv6, depths)));
}

bool cover_depths_valid(xorpack_key_type type, uint64_t depths) {
    if (type == XORPACK_KEYS_IP) return depths < power_of_two(IPV4_DEPTHS + IPV6_DEPTHS);
    return type == XORPACK_KEYS_DOMAIN || !depths;
}
