#include "pipeline/ask/verify.h"

#include "formats/bundle/allowed.h"
#include "formats/query/set.h"
#include "pipeline/spill/key_table.h"

#include <stdlib.h>

/* The excluded keys are held in full: a member is excused by the same key, never by its hash. */
struct verifier {
    const struct key_rule *rule;
    pthread_mutex_t lock;
    struct key_table keys;
    struct allowed_list entries; /* under a covering rule these are gathered instead... */
    struct text allowed;         /* ...and become this table */
    xorpack_error *forgery;
};

static xorpack_status hold_key(struct verifier *verifier, const struct batch *batch, size_t i,
                               xorpack_error *error) {
    char digits[NUMBER_TEXT_SIZE];
    struct text key = batch_key(batch, i, digits);
    struct cover cover;
    if (!key_type_covers(verifier->rule->type))
        return key_table_add(&verifier->keys, batch->hashes[i], key, error);
    return cover_parse(verifier->rule, key, &cover)
               ? XORPACK_OK
               : allowed_add(&verifier->entries, &cover, error);
}

static xorpack_status hold_batch(void *context, const struct batch *batch, xorpack_error *error) {
    struct verifier *verifier = context;
    xorpack_status status = XORPACK_OK;
    pthread_mutex_lock(&verifier->lock);
    for (size_t i = 0; !status && i < batch->count; i++)
        status = hold_key(verifier, batch, i, error);
    pthread_mutex_unlock(&verifier->lock);
    return status;
}

static bool is_excluded(void *context, const struct batch *batch, size_t i) {
    struct verifier *verifier = context;
    char digits[NUMBER_TEXT_SIZE];
    struct text key = batch_key(batch, i, digits), rival;
    struct cover cover;
    if (key_type_covers(verifier->rule->type))
        return !cover_parse(verifier->rule, key, &cover) &&
               allowed_holds(verifier->rule->type, verifier->allowed, &cover);
    enum key_match match = key_table_find(&verifier->keys, batch->hashes[i], key, &rival);
    if (match == KEY_RIVALLED) {
        pthread_mutex_lock(&verifier->lock);
        error_shared_hash(key, rival, verifier->forgery);
        pthread_mutex_unlock(&verifier->lock);
    }
    return match == KEY_PRESENT;
}

static xorpack_status ask_list(struct asking *asking, struct feeds *feeds, enum list list,
                               struct workspace *workspace, xorpack_error *error) {
    for (size_t i = 0; i < feeds->count; i++) {
        if (feeds->items[i]->list != list) continue;
        feeds->failed = feeds->items[i];
        TRY(ask_source(asking, feeds->items[i]->source, workspace, error));
    }
    feeds->failed = NULL;
    return XORPACK_OK;
}

xorpack_status verify_feeds(const xorpack *set, struct feeds *feeds, struct workspace *workspace,
                            struct verification *verification, xorpack_error *error) {
    const struct key_rule *rule = set_rule(set);
    struct verifier verifier = {.rule = rule,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .keys.rule = rule,
                                .entries.type = rule->type,
                                .forgery = &verification->forgery};
    *verification = (struct verification){
        .matching = {.set = set,
                     .answer = true,
                     .is_list = true,
                     .observe = hold_batch,
                     .context = &verifier},
        .missing = {.set = set,
                    .answer = false,
                    .is_list = true,
                    .excuses = is_excluded,
                    .context = &verifier},
    };
    xorpack_status status =
        ask_list(&verification->matching, feeds, LIST_EXCLUDED, workspace, error);
    key_table_sort(&verifier.keys);
    if (status) allowed_list_free(&verifier.entries);
    else status = allowed_finish(&verifier.entries, &verifier.allowed, error);
    if (!status) status = ask_list(&verification->missing, feeds, LIST_MEMBERS, workspace, error);
    key_table_free(&verifier.keys);
    free((char *)verifier.allowed.bytes);
    return status;
}
