#include "pipeline/build/allow_list.h"

#include "formats/bundle/allowed.h"
#include "pipeline/spill/sets.h"
#include "shard/distinct.h"

#include <stdlib.h>

/* The list, what sorting it takes, the table, and the two copies of that in writing the index. */
enum { COPIES_OF_TABLE = 6 };

struct allowing {
    xorpack_builder *builder;
    struct appender *probes;
    struct buffer matches; /* the probes that the layers match, sorted */
    struct allowed_list list;
    uint64_t reserved;
};

/* Gives no probes for a wildcard or a range. */
static size_t probes_of(const xorpack_builder *builder, struct text key, struct cover *cover,
                        uint64_t hashes[MAX_PROBES]) {
    const struct key_rule *rule = &builder->options.rule;
    cover_parse(rule, key, cover);
    if (cover_is_wide(cover)) return 0;
    return cover_probes(rule, builder->lists[LIST_MEMBERS].depths, cover, hashes);
}

static xorpack_status store_probes(void *context, uint64_t hash, struct text key,
                                   xorpack_error *error) {
    const struct allowing *allowing = context;
    struct cover cover;
    uint64_t probes[MAX_PROBES];
    (void)hash;
    return appender_add(allowing->probes, probes, probes_of(allowing->builder, key, &cover, probes),
                        error);
}

static xorpack_status collect(void *matches, const uint64_t *hashes, size_t count,
                              xorpack_error *error) {
    return buffer_append(matches, hashes, 8 * count, error);
}

static xorpack_status load_sorted(struct allowing *allowing, struct store *store,
                                  xorpack_error *error) {
    uint64_t size = 8 * store->tally.count;
    TRY(stores_reserve_beside(store->workspace, 2 * size, error)); /* qsort takes a copy */
    allowing->reserved += 2 * size;
    TRY(buffer_reserve(&allowing->matches, size, error));
    struct scan scan = {.take = collect, .context = &allowing->matches};
    xorpack_status status = store_scan(store, EVERY_HASH, &scan, error);
    buffer_free(&scan.buffer);
    qsort(allowing->matches.bytes, allowing->matches.size / 8, 8, compare_hashes);
    return status;
}

/* The probes go through a store, since the layers can only be asked in the order of hashes. */
static xorpack_status find_matches(struct allowing *allowing, const struct stored *base,
                                   xorpack_error *error) {
    xorpack_builder *builder = allowing->builder;
    struct workspace *workspace = &builder->workspace;
    struct store *probes, *matches;
    struct view view;
    TRY(view_of_files(&view, base, &builder->bundle.stored, error));
    TRY(store_create(&probes, workspace, PARTITION_BITS, EVERY_HASH, error));
    TRY(store_create_like(&matches, probes, error));
    TRY(stores_make_room(workspace, APPENDER_MEMORY, error));
    TRY(appender_open(&allowing->probes, probes, error));
    TRY(key_log_scan(&builder->exclusions.keys, &workspace->monitor, store_probes, allowing,
                     error));
    appender_close(allowing->probes);
    TRY(store_select(probes, &view, true, matches, NULL, error));
    store_free(probes);
    TRY(load_sorted(allowing, matches, error));
    store_free(matches);
    return XORPACK_OK;
}

static xorpack_status keep_if_needed(void *context, uint64_t hash, struct text key,
                                     xorpack_error *error) {
    struct allowing *allowing = context;
    struct cover cover;
    uint64_t probes[MAX_PROBES];
    size_t count = probes_of(allowing->builder, key, &cover, probes);
    bool needed = !count;
    (void)hash;
    for (size_t i = 0; !needed && i < count; i++)
        needed = bsearch(&probes[i], allowing->matches.bytes, allowing->matches.size / 8, 8,
                         compare_hashes);
    if (!needed) return XORPACK_OK;

    struct workspace *workspace = &allowing->builder->workspace;
    size_t size_before = allowing->list.size;
    TRY(allowed_add(&allowing->list, &cover, error));
    xorpack_status status = stores_reserve_beside(
        workspace, COPIES_OF_TABLE * (allowing->list.size - size_before), error);
    if (status)
        workspace->shortfall = COPIES_OF_TABLE * key_log_size(&allowing->builder->exclusions.keys);
    return status;
}

xorpack_status allow_list_write(xorpack_builder *builder, const struct stored *base,
                                xorpack_error *error) {
    const xorpack_key_type type = builder->options.rule.type;
    struct text *table = &builder->bundle.stored.index.allowed;
    if (!key_type_covers(type) || !builder->exclusions.keys.count) return XORPACK_OK;

    struct allowing allowing = {.builder = builder, .list.type = type};
    xorpack_status status = find_matches(&allowing, base, error);
    if (!status)
        status = key_log_scan(&builder->exclusions.keys, &builder->workspace.monitor,
                              keep_if_needed, &allowing, error);
    buffer_free(&allowing.matches);
    budget_release(&builder->workspace.budget, allowing.reserved);
    if (status) allowed_list_free(&allowing.list);
    TRY(status);
    TRY(allowed_finish(&allowing.list, table, error));
    builder->results.allowed = allowed_count(type, *table);
    return XORPACK_OK;
}
