/* Covering, under the domain and ip rules: a wildcard or a range stands for all that is under it.
 *
 * A filter stores it as hashes of a kind of their own, and the file marks their depths. A query
 * asks for its key, and then for the key's ancestor at each marked depth.
 */
#pragma once

#include "formats/keys/address.h"
#include "formats/keys/name.h"

enum { MAX_PROBES = 1 + MOST_WILDCARD_LABELS };

/* A name, a name and all under it, an address, or a range. It points to nothing outside itself. */
struct cover {
    struct address_range range; /* under ip */
    xorpack_key_type type;
    bool wildcard;
    uint8_t name_length;
    char name[LONGEST_NAME]; /* in lower case, without "*." or a final dot */
};

/* Reads "x", "*.x", "a", "a/n" or "a-b". Wide entries are KEY_OK here. */
enum key_verdict cover_parse(const struct key_rule *rule, struct text text, struct cover *cover);

static inline bool cover_is_wide(const struct cover *cover) {
    return cover->type == XORPACK_KEYS_IP ? cover->range.first != cover->range.last
                                          : cover->wildcard;
}

/* For a query, which is one name or address. */
static inline enum key_verdict cover_parse_one(const struct key_rule *rule, struct text text,
                                               struct cover *cover) {
    enum key_verdict verdict = cover_parse(rule, text, cover);
    return !verdict && cover_is_wide(cover) ? KEY_WIDE : verdict;
}

static inline struct text cover_name(const struct cover *cover) {
    return (struct text){cover->name, cover->name_length};
}

/* Goes through the hashes that a filter stores for one entry. A name, a wildcard or an address has
 * one. A range has up to about 2^17, and no two alike.
 *
 *     struct cover_walk walk = cover_walk_start(rule, &cover);
 *     for (uint64_t hash; cover_walk_next(&walk, &hash);) store(hash);
 *     depths |= walk.depths;
 */
struct cover_walk {
    uint64_t depths;           /* of the hashes so far */
    const struct cover *cover; /* it must last as long as the walk */
    uint64_t seed;
    ip_address next;
    uint32_t ipv4_blocks_left; /* of an IPv6 prefix that holds all of IPv4 */
    bool done;
};

struct cover_walk cover_walk_start(const struct key_rule *rule, const struct cover *cover);
bool cover_walk_next(struct cover_walk *walk, uint64_t *hash);

/* The hashes that a query for one name or address asks, its own first. Returns how many. */
size_t cover_probes(const struct key_rule *rule, uint64_t depths, const struct cover *cover,
                    uint64_t hashes[MAX_PROBES]);

/* The most probes that any query makes: 1 under a rule that does not cover. */
unsigned cover_probe_count(xorpack_key_type type, uint64_t depths);

/* Whether the rule gives each of these bits a meaning. */
bool cover_depths_valid(xorpack_key_type type, uint64_t depths);
