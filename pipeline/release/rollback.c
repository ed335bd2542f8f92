#include "pipeline/release/rollback.h"

#include "pipeline/release/gates.h"

#include <inttypes.h>
#include <stdio.h>

static xorpack_status find_target(const struct manifest *manifest, uint64_t number,
                                  size_t *position, xorpack_error *error) {
    char kept[MAX_KEPT * 32] = "", *end = kept;
    for (*position = 1; *position < manifest->count; ++*position) {
        const struct generation *generation = &manifest->generations[*position];
        bool withdrawn = manifest_has_withdrawn(manifest, generation);
        if (number ? generation->number == number : !withdrawn) return XORPACK_OK;
        end += snprintf(end, 32, "%s%" PRIu64 "%s", *kept ? ", " : "", generation->number,
                        withdrawn ? " (withdrawn)" : "");
    }
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "there is no %s to roll back to: %" PRIu64 " is live; earlier ones: %.900s",
                     number ? "such generation" : "generation", manifest->generations[0].number,
                     *kept ? kept : "none");
}

static xorpack_status require_intact(const char *directory, const struct blob *blob,
                                     xorpack_error *error) {
    bool intact = true;
    if (*blob->name) TRY(blob_check(directory, blob, &intact, error));
    if (intact) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_DAMAGED, "cannot roll back: %s/%s is missing or damaged",
                     show(directory).text, blob->name);
}

static xorpack_status rollback_locked(struct publisher *publisher,
                                      const struct rollback_options *options,
                                      struct rollback_result *result, xorpack_error *error) {
    struct manifest *manifest = &publisher->manifest;
    size_t position;
    TRY(find_target(manifest, options->generation, &position, error));
    const struct generation target = manifest->generations[position];
    if (!options->allow_withdrawn) TRY(gate_withdrawn(&target, manifest, error));
    if (!options->allow_override_change) TRY(gate_overrides(&target, manifest, error));
    TRY(require_intact(publisher->directory.path, &target.bundle, error));
    TRY(require_intact(publisher->directory.path, &target.patch, error));

    /* Those that are passed over go too, or a second rollback would move forward to them. */
    bool undoing = manifest_has_withdrawn(manifest, &target);
    for (size_t i = 0; !undoing && i < position; i++) {
        manifest_withdraw(manifest, manifest->generations[i].content);
        manifest_withdraw(manifest, manifest->generations[i].set);
    }
    result->generation = target.number;
    return publisher_commit(publisher, target, manifest->count, &result->published, error);
}

xorpack_status rollback(const struct rollback_options *options, struct rollback_result *result,
                        xorpack_error *error) {
    const char *directory = options->signing.directory;
    bool has_release;
    TRY(directory_has(directory, SIGNATURE_FILE, &has_release, error));
    if (!has_release)
        return error_set(error, XORPACK_ERROR_NOT_FOUND, "%s holds no release",
                         show(directory).text);
    struct publisher publisher;
    xorpack_status status = publisher_open(&publisher, &options->signing, error);
    if (!status) status = rollback_locked(&publisher, options, result, error);
    publisher_close(&publisher);
    return status;
}
