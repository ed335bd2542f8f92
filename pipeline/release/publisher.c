#include "pipeline/release/publisher.h"

#include "pipeline/release/manifest_json.h"
#include "pipeline/release/mirror.h"

#include <stdlib.h>
#include <time.h>

static xorpack_status read_keys(struct publisher *publisher, const struct signing_options *options,
                                xorpack_error *error) {
    struct keyring *ring = &publisher->ring;
    TRY(crypto_start(error));
    TRY(secret_key_read(&publisher->key, options->secret_key, error));
    TRY(keyring_read(ring, options->public_keys, options->public_key_count, error));
    ring->keys[ring->count++] = secret_key_public(&publisher->key);
    return XORPACK_OK;
}

xorpack_status publisher_open(struct publisher *publisher, const struct signing_options *options,
                              xorpack_error *error) {
    const char *path = options->directory;
    *publisher = (struct publisher){.directory = {.path = path, .notify = options->notify}};
    TRY(read_keys(publisher, options, error));

    bool is_node, has_release;
    TRY(directory_has(path, STATE_FILE, &is_node, error));
    if (is_node)
        return error_set(error, XORPACK_ERROR_ARGUMENT, "%s is a node's directory, not a release",
                         show(path).text);
    TRY(directory_create(path, error));
    TRY(directory_lock(&publisher->directory, SIGNATURE_FILE, error));
    TRY(directory_has(path, SIGNATURE_FILE, &has_release, error));
    if (!has_release) return XORPACK_OK;
    return mirror_read_release(&(struct mirror){.place = path}, &publisher->ring,
                               &publisher->signature, &publisher->manifest, error);
}

void publisher_close(struct publisher *publisher) {
    directory_unlock(&publisher->directory);
    sodium_memzero(&publisher->key, sizeof publisher->key);
}

/* A manifest with its files, and one more generation with its manifest. */
struct in_use {
    const struct manifest *manifest;
    struct generation other;
    struct blob manifest_file, other_manifest_file;
};

static bool is_in_use(const void *context, const char *name) {
    const struct in_use *use = context;
    return manifest_has_file(use->manifest, name) || generation_has_file(&use->other, name) ||
           !strcmp(name, use->manifest_file.name) || !strcmp(name, use->other_manifest_file.name);
}

void publisher_make_room(const struct publisher *publisher, const struct generation *candidate) {
    struct in_use use = {.manifest = &publisher->manifest,
                         .manifest_file = publisher->signature.manifest,
                         .other = *candidate};
    directory_prune(&publisher->directory, is_in_use, &use);
}

/* The clock keeps the numbers rising even if the directory is lost. */
static uint64_t next_number(uint64_t live, struct timespec now) {
    uint64_t milliseconds = 1000 * (uint64_t)now.tv_sec + (uint64_t)now.tv_nsec / 1000000;
    return live + 1 < MAX_NUMBER ? max_u64(live + 1, milliseconds) : milliseconds;
}

static xorpack_status write_signed(const struct publisher *publisher, struct blob *file,
                                   xorpack_error *error) {
    const struct directory *directory = &publisher->directory;
    char *text = manifest_encode(&publisher->manifest);
    if (!text) return error_no_memory(error);
    struct signature_file signature = signature_make(&publisher->key, text, strlen(text));
    *file = blob_of_bytes(text, strlen(text), BLOB_MANIFEST);
    xorpack_status status = directory_write(directory, file->name, text, error);
    free(text);
    TRY(status);
    return directory_write(directory, SIGNATURE_FILE, signature.text, error);
}

xorpack_status publisher_commit(struct publisher *publisher, struct generation generation,
                                size_t keep, struct published *result, xorpack_error *error) {
    struct manifest *manifest = &publisher->manifest;
    const struct generation replaced = manifest->generations[0];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    result->changed = !id_equal(generation.content, replaced.content);
    generation.number = result->changed ? next_number(replaced.number, now) : replaced.number;
    generation.time = (uint64_t)now.tv_sec;
    manifest_reinstate(manifest, &generation);
    manifest_advance(manifest, generation, keep);

    /* What was live until now stays for one more run, since a node may be in the middle of it. */
    struct in_use use = {.manifest = manifest,
                         .other = replaced,
                         .other_manifest_file = publisher->signature.manifest};
    TRY(write_signed(publisher, &use.manifest_file, error));
    directory_prune(&publisher->directory, is_in_use, &use);
    snprintf(result->name, sizeof result->name, "%s", manifest->name);
    result->generation = generation;
    return XORPACK_OK;
}
