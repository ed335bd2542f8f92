/* The mutable tier: exact changes over a set's file.
 *
 * They are an ordinary hash at the key that has the set's name, written by HSET and HDEL. So
 * persistence, replicas, cluster slots, ACLs and WATCH treat them as they treat any other key. Each
 * field is a key in its canonical spelling, with 1 for added or 0 for deleted. No key is empty, so
 * the empty field is free to describe the rest: the key rule's name, a colon, and then a byte for
 * each level at which there may be wildcards or prefixes, the narrowest first.
 */
#pragma once

#include "pipeline/bindings/redis/server.h"

#include <xorpack.h>

enum { MOST_LEVELS = 128 };

enum change { CHANGE_NONE, CHANGE_ADDED, CHANGE_DELETED };

/* One command's view of them. */
struct changes {
    redis_context *context;
    redis_string *name;
    const xorpack *set;
    redis_key *hash; /* NULL while there are none */
    size_t level_count;
    uint8_t levels[MOST_LEVELS];
};

/* False, after replying with the error, if the key holds anything but changes under the set's rule.
 */
bool changes_open(struct changes *changes, redis_context *context, redis_string *name,
                  const xorpack *set);
void changes_close(struct changes *changes);

size_t changes_count(const struct changes *changes);

/* The key's own change, or else that of the narrowest wildcard or prefix that covers it. */
enum change changes_find(const struct changes *changes, const char *key, size_t length);

/* Gives all of the keys this change, or none if the rule rejects one. Replies, as HSET and HDEL do,
 * with how many changes there are more or fewer than before. */
void changes_write(struct changes *changes, redis_string **keys, size_t count, enum change change);
