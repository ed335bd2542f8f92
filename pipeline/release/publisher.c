#include "pipeline/release/publisher.h"

#include "pipeline/release/files.h"
#include "pipeline/release/mirror.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void publisher_open(struct publisher *publisher) {
    const char *directory = publisher->directory;
    if (path_exists(path_join(directory, STATE_FILE).text))
        fatal(EXIT_REFUSED, "%s is a node's directory, not a release", show(directory).text);
    publisher->lock = directory_lock(directory);
    publisher->ring.keys[publisher->ring.count++] = secret_key_public(&publisher->key);
    if (!path_exists(path_join(directory, SIGNATURE_FILE).text)) return;
    struct mirror mirror = {.place = directory};
    publisher->signature = mirror_read_signature(&mirror, &publisher->ring);
    mirror_read_manifest(&mirror, &publisher->signature, &publisher->manifest);
}

struct in_use {
    const struct manifest *manifest;
    struct blob file, replaced_file;
    struct generation replaced;
};

/* What was live until now stays for one more run, since a node may be in the middle of it. */
static bool is_in_use(const void *context, const char *name) {
    const struct in_use *use = context;
    return manifest_has_file(use->manifest, name) || generation_has_file(&use->replaced, name) ||
           !strcmp(name, use->file.name) || !strcmp(name, use->replaced_file.name);
}

bool publisher_commit(struct publisher *publisher, struct generation generation, size_t keep) {
    struct manifest *manifest = &publisher->manifest;
    struct in_use use = {.manifest = manifest,
                         .replaced_file = publisher->signature.manifest,
                         .replaced = manifest->generations[0]};
    bool changed = !id_equal(generation.content, use.replaced.content);

    /* The clock keeps the numbers rising even if the directory is lost. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    generation.time = (uint64_t)now.tv_sec;
    uint64_t milliseconds = 1000 * generation.time + (uint64_t)now.tv_nsec / 1000000;
    generation.number =
        changed ? max_u64(use.replaced.number + 1, milliseconds) : use.replaced.number;
    manifest_reinstate(manifest, &generation);
    manifest_advance(manifest, generation, keep);

    char *text = manifest_encode(manifest);
    size_t size = strlen(text);
    char *signature = signature_make(&publisher->key, text, size);
    sodium_memzero(&publisher->key, sizeof publisher->key);
    use.file = blob_of_bytes(text, size, BLOB_MANIFEST);
    if (!blob_intact(publisher->directory, &use.file))
        output_whole(path_join(publisher->directory, use.file.name).text, 0666, text, size);
    output_whole(path_join(publisher->directory, SIGNATURE_FILE).text, 0666, signature,
                 strlen(signature));

    directory_prune(publisher->directory, is_in_use, &use);
    close(publisher->lock);
    free(signature);
    free(text);
    return changed;
}
