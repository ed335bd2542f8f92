#include "pipeline/release/files.h"
#include "pipeline/release/publish.h"

#include <inttypes.h>
#include <stdio.h>

static size_t find_target(const struct manifest *manifest, uint64_t number) {
    char kept[MAX_KEPT * 32] = "", *end = kept;
    for (size_t i = 1; i < manifest->count; i++) {
        const struct generation *generation = &manifest->generations[i];
        bool withdrawn = manifest_has_withdrawn(manifest, generation);
        if (number ? generation->number == number : !withdrawn) return i;
        end += snprintf(end, 32, "%s%" PRIu64 "%s", i > 1 ? ", " : "", generation->number,
                        withdrawn ? " (withdrawn)" : "");
    }
    fatal(EXIT_REFUSED, "there is no %s to roll back to: %" PRIu64 " is live; earlier ones: %s",
          number ? "such generation" : "generation", manifest->generations[0].number,
          *kept ? kept : "none");
}

static void require_intact(const char *directory, const struct blob *blob) {
    if (*blob->name && !blob_intact(directory, blob))
        fatal(EXIT_REFUSED, "cannot roll back: %s/%s is missing or damaged", show(directory).text,
              blob->name);
}

uint64_t rollback_run(struct publisher *publisher, uint64_t number, bool allow_withdrawn) {
    struct manifest *manifest = &publisher->manifest;
    struct path signature = path_join(publisher->directory, SIGNATURE_FILE);
    if (path_exists(signature.text)) publisher_open(publisher);
    if (!manifest->count)
        fatal(EXIT_REFUSED, "%s holds no release", show(publisher->directory).text);
    signature_require_signer(&publisher->signature, signature.text);

    size_t position = find_target(manifest, number);
    struct generation target = manifest->generations[position];
    bool undoing = manifest_has_withdrawn(manifest, &target);
    if (!allow_withdrawn) gate_withdrawn(&target, manifest);
    require_intact(publisher->directory, &target.bundle);
    require_intact(publisher->directory, &target.patch);

    /* Those that are passed over go too, or a second rollback would move forward to them. */
    for (size_t i = 0; !undoing && i < position; i++) {
        manifest_withdraw(manifest, manifest->generations[i].content);
        manifest_withdraw(manifest, manifest->generations[i].set);
    }
    publisher_commit(publisher, target, manifest->count);
    return target.number;
}
