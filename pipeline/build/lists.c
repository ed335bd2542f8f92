#include "pipeline/build/lists.h"

#include "pipeline/spill/read.h"
#include "pipeline/spill/sets.h"

static xorpack_status take_hashes(void *context, const struct batch *batch, xorpack_error *error) {
    const struct intake *intake = context;
    return intake->appender
               ? appender_add(intake->appender, batch->hashes, batch->hash_count, error)
               : XORPACK_OK;
}

static xorpack_status take_members(void *context, const struct batch *batch, xorpack_error *error) {
    xorpack_builder *builder = ((struct intake *)context)->context;
    TRY(exclusions_take_members(&builder->exclusions, &builder->workspace, batch, error));
    return take_hashes(context, batch, error);
}

static xorpack_status take_excluded(void *context, const struct batch *batch,
                                    xorpack_error *error) {
    xorpack_builder *builder = ((struct intake *)context)->context;
    TRY(exclusions_take_excluded(&builder->exclusions, &builder->options.rule, &builder->workspace,
                                 batch, error));
    return take_hashes(context, batch, error);
}

xorpack_status lists_open(xorpack_builder *builder, enum list list, xorpack_error *error) {
    const struct build_options *options = &builder->options;
    bool covers = key_type_covers(options->rule.type);
    if (list == LIST_UNIVERSE && covers)
        return error_set(
            error, XORPACK_ERROR_ARGUMENT,
            SETTING("universe") " cannot be exact under " SETTING_IS(
                "keys",
                "%s") ", where a key also "
                      "matches through its ancestors; give those keys to " SETTING("exclude"),
            key_type_names[options->rule.type]);
    builder->lists[list].given = true;
    if (builder->lists[list].hashes || (list == LIST_EXCLUDED && covers)) return XORPACK_OK;
    return store_create(&builder->lists[list].hashes, &builder->workspace, options->partition_bits,
                        EVERY_HASH, error);
}

void lists_count(xorpack_builder *builder, enum list number, const struct source_totals *totals) {
    struct key_list *list = &builder->lists[number];
    if (number == LIST_MEMBERS && !list->keys) builder->results.first_key = totals->first_key;
    list->keys += totals->keys;
    list->empty += totals->empty;
    list->depths |= totals->depths;
}

xorpack_status lists_read(xorpack_builder *builder, enum list number, struct source *source,
                          struct source_totals *totals, xorpack_error *error) {
    struct key_list *list = &builder->lists[number];
    struct key_rule *rule = &builder->options.rule;
    if (number == LIST_EXCLUDED && builder->lists[LIST_MEMBERS].keys)
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         "add the excluded keys before the members, which are compared with them");
    TRY(lists_open(builder, number, error));
    if (number == LIST_MEMBERS)
        TRY(exclusions_expect_members(&builder->exclusions, rule,
                                      builder->lists[LIST_EXCLUDED].hashes, error));

    /* A snapshot lists the excluded keys, and should do so in the same order each time. */
    if (number == LIST_EXCLUDED && builder->exclusions.wanted_in_full) source->most_threads = 1;
    struct consumer consumer = {.take = number == LIST_MEMBERS    ? take_members
                                        : number == LIST_EXCLUDED ? take_excluded
                                                                  : take_hashes,
                                .context = builder,
                                .store = list->hashes};
    struct tally expected = list->hashes ? list->hashes->tally : (struct tally){0};
    TRY(source_read(source, rule, &builder->workspace, &consumer, totals, error));
    rule->digest_length = totals->rule.digest_length;
    list->piped |= source->piped;
    lists_count(builder, number, totals);
    tally_add(&expected, totals->hashes);
    return list->hashes ? require_none_lost(expected, list->hashes->tally, error) : XORPACK_OK;
}

xorpack_status lists_finish(xorpack_builder *builder, xorpack_error *error) {
    const struct build_options *options = &builder->options;
    for (enum list list = LIST_EXCLUDED; list <= LIST_UNIVERSE; list++)
        if (builder->lists[list].given && !builder->lists[list].keys && !options->allow_empty)
            return error_set(error, XORPACK_ERROR_ARGUMENT,
                             "%s has no keys, as after a failed download; check it, or accept that "
                             "with " SETTING("allow-empty"),
                             list == LIST_EXCLUDED ? "the excluded list" : "the universe");
    if (options->smallest && !builder->lists[LIST_UNIVERSE].given)
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         SETTING_IS("bits", "auto") " needs " SETTING("universe"));
    TRY(lists_open(builder, LIST_MEMBERS, error));
    for (enum list list = 0; list < LISTS; list++)
        if (builder->lists[list].hashes) TRY(store_finish(builder->lists[list].hashes, error));
    return exclusions_check(&builder->exclusions, &options->rule, &builder->workspace, error);
}

unsigned lists_flags(const xorpack_builder *builder) {
    return (builder->lists[LIST_EXCLUDED].given ? INDEX_EXCLUDE : 0u) |
           (builder->lists[LIST_UNIVERSE].given ? INDEX_UNIVERSE : 0u);
}

bool lists_have_unwanted(const xorpack_builder *builder) {
    return builder->lists[LIST_EXCLUDED].hashes || builder->lists[LIST_UNIVERSE].hashes;
}

xorpack_status lists_kept(xorpack_builder *builder, struct store **kept, xorpack_error *error) {
    struct store *members = builder->lists[LIST_MEMBERS].hashes;
    struct store *excluded = builder->lists[LIST_EXCLUDED].hashes;
    if (excluded && !builder->kept) {
        TRY(store_create_like(&builder->kept, members, error));
        TRY(store_subtract(members, excluded, EVERY_HASH, builder->kept, NULL, error));
    }
    *kept = excluded ? builder->kept : members;
    return XORPACK_OK;
}

xorpack_status lists_unwanted(xorpack_builder *builder, struct store **unwanted,
                              xorpack_error *error) {
    struct store *members = builder->lists[LIST_MEMBERS].hashes;
    struct store *excluded = builder->lists[LIST_EXCLUDED].hashes;
    struct store *universe = builder->lists[LIST_UNIVERSE].hashes;
    TRY(store_create_like(unwanted, members, error));
    if (excluded) TRY(store_subtract(excluded, NULL, EVERY_HASH, *unwanted, NULL, error));
    if (universe) TRY(store_subtract(universe, members, EVERY_HASH, *unwanted, NULL, error));
    return XORPACK_OK;
}
