#include "pipeline/spill/key_table.h"

#include "shard/distinct.h"

#include <stdlib.h>

struct entry {
    uint64_t hash; /* first, for compare_hashes */
    size_t offset, length;
};

static struct entry *entries_of(const struct key_table *table) {
    return (void *)table->entries.bytes;
}

static size_t entry_count(const struct key_table *table) {
    return table->entries.size / sizeof(struct entry);
}

static struct text key_of(const struct key_table *table, const struct entry *entry) {
    if (!entry->length) return (struct text){0};
    return (struct text){(const char *)table->bytes.bytes + entry->offset, entry->length};
}

static bool may_be_same(const struct key_table *table, struct text a, struct text b) {
    return !a.length || !b.length || key_equal(table->rule, a, b);
}

xorpack_status key_table_add(struct key_table *table, uint64_t hash, struct text key,
                             xorpack_error *error) {
    struct entry entry = {hash, table->bytes.size, key.length};
    TRY(buffer_append(&table->bytes, key.bytes, key.length, error));
    return buffer_append(&table->entries, &entry, sizeof entry, error);
}

uint64_t key_table_memory(const struct key_table *table) {
    return 3 * (table->entries.capacity + table->bytes.capacity);
}

/* Keeps at most two different keys for each hash. That is enough to show a rival, and no number of
 * repeats or forgeries can make a search long. */
void key_table_sort(struct key_table *table) {
    struct entry *entries = entries_of(table);
    size_t count = entry_count(table), kept = 0;
    if (count) qsort(entries, count, sizeof *entries, compare_hashes);
    for (size_t i = 0; i < count; i++) {
        struct entry *last =
            kept && entries[kept - 1].hash == entries[i].hash ? &entries[kept - 1] : NULL;
        bool has_two = kept > 1 && entries[kept - 2].hash == entries[i].hash;
        if (last && !last->length) *last = entries[i];
        else if (!last ||
                 (!has_two && !may_be_same(table, key_of(table, last), key_of(table, &entries[i]))))
            entries[kept++] = entries[i];
    }
    table->entries.size = kept * sizeof *entries;
}

enum key_match key_table_find(const struct key_table *table, uint64_t hash, struct text key,
                              struct text *rival) {
    const struct entry *first = entries_of(table), *entry = NULL;
    size_t count = entry_count(table);
    if (count) entry = bsearch(&hash, first, count, sizeof *first, compare_hashes);
    if (!entry) return KEY_ABSENT;
    if (entry > first && entry[-1].hash == hash) entry--;
    for (; entry < first + count && entry->hash == hash; entry++) {
        *rival = key_of(table, entry);
        if (!may_be_same(table, key, *rival)) return KEY_RIVALLED;
    }
    return KEY_PRESENT;
}

void key_table_free(struct key_table *table) {
    buffer_free(&table->entries);
    buffer_free(&table->bytes);
}
