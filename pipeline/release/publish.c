#include "pipeline/release/publish.h"

#include "merge/view.h"
#include "merge/writer.h"
#include "pipeline/release/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct blob open_for_release(struct stored *file, const char *path, enum blob_kind kind) {
    MUST(stored_open(file, path, &error));
    if (file->index.kind != FILE_BUNDLE)
        fatal(EXIT_REFUSED, "%s is an image; publish the bundle that it was unpacked from",
              file->name.text);
    if (kind == BLOB_BUNDLE) MUST(stored_require_filter(file, &error));
    return blob_of_file(file->fd, path, kind);
}

static void settle_name(struct publisher *publisher, const char *name) {
    struct manifest *live = &publisher->manifest;
    if (!live->count) snprintf(live->name, sizeof live->name, "%s", name ? name : "default");
    else if (name && strcmp(name, live->name) != 0)
        fatal(EXIT_REFUSED, "%s holds the set '%s', not '%s'; give each set its own directory",
              show(publisher->directory).text, live->name, name);
}

/* `path` is the filter as nodes will serve it. All of it is read, so that no damage is signed. */
static void pass_gates(const struct publisher *publisher, const struct publication *publication,
                       const struct stored *filter, const char *path,
                       struct generation *candidate) {
    generation_describe(candidate, &filter->index);
    gates_check_figures(&publication->gates, candidate, &publisher->manifest);
    MUST(file_check_all(filter, publication->machine.threads, &error));
    gates_check_lists(&publication->gates, path, &publication->machine);
}

static void pass_gates_patched(const struct publisher *publisher,
                               const struct publication *publication, const struct stored *bundle,
                               const struct stored *patch, struct generation *candidate) {
    /* Named like a blob, so that pruning finds one that a SIGKILL left. */
    char *path = format("%s/.%.*s.xpk", publisher->directory, DIGEST_DIGITS, candidate->patch.name);
    struct stored image;
    fatal_remember(path);
    image_write(bundle, patch, path, publication->machine.threads);
    MUST(stored_open(&image, path, &error));
    pass_gates(publisher, publication, &image, path, candidate);
    stored_close(&image);
    if (unlink(path)) fatal_errno("remove", path);
    fatal_forget(path);
    free(path);
}

/* Whoever can write to the directory must not get a file signed by way of a later rollback. */
static void drop_unverified_history(struct publisher *publisher) {
    if (!publisher->manifest.count || publisher->signature.signer) return;
    fprintf(stderr,
            "xorpack: warning: the live release is signed by another key, %s, that no "
            "--public-key holds, so its generations are not kept for a rollback\n",
            key_id_show(publisher->signature.of_manifest.id).text);
    publisher->manifest.count = 0;
}

bool publish_run(struct publisher *publisher, const struct publication *publication) {
    struct stored bundle, patch;
    struct generation candidate = {0};
    candidate.bundle = open_for_release(&bundle, publication->bundle, BLOB_BUNDLE);
    if (publication->patch)
        candidate.patch = open_for_release(&patch, publication->patch, BLOB_PATCH);

    directory_make(publisher->directory);
    publisher_open(publisher);
    settle_name(publisher, publication->name);
    if (publication->patch) {
        pass_gates_patched(publisher, publication, &bundle, &patch, &candidate);
        blob_store(publisher->directory, &candidate.patch, patch.fd, publication->patch);
        stored_close(&patch);
    } else {
        pass_gates(publisher, publication, &bundle, publication->bundle, &candidate);
    }
    blob_store(publisher->directory, &candidate.bundle, bundle.fd, publication->bundle);
    stored_close(&bundle);
    drop_unverified_history(publisher);
    return publisher_commit(publisher, candidate, publication->keep);
}
