/* Keys in full, in memory, found by their hashes: to tell two keys with one hash apart. */
#pragma once

#include "formats/io/buffer.h"
#include "formats/keys/rule.h"

/* It starts zeroed, but for its rule. */
struct key_table {
    const struct key_rule *rule;
    struct buffer entries, bytes;
};

/* An empty key stands for one of which only the hash is known. It is taken for any with that hash.
 */
xorpack_status key_table_add(struct key_table *table, uint64_t hash, struct text key,
                             xorpack_error *error);

/* A bound for its memory so far, with what growing and sorting take. */
uint64_t key_table_memory(const struct key_table *table);

/* Call it after the last add, and before the first find. */
void key_table_sort(struct key_table *table);

enum key_match {
    KEY_ABSENT,
    KEY_PRESENT,
    KEY_RIVALLED, /* the table has another key with this hash, which is put in *rival */
};
enum key_match key_table_find(const struct key_table *table, uint64_t hash, struct text key,
                              struct text *rival);

/* It can be filled again afterwards. */
void key_table_free(struct key_table *table);
