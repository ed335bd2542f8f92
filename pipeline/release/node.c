#include "pipeline/release/node.h"

#include "merge/view.h"
#include "merge/writer.h"
#include "pipeline/release/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { NODE_KEEPS = 2 }; /* so that a rollback needs no download */

/* Returns the file's text, or NULL on a new node. */
static char *read_state(struct node *node) {
    struct path path = path_join(node->directory, STATE_FILE);
    if (!path_exists(path.text)) return NULL;
    size_t size;
    char *text = small_file_read(path.text, MAX_MANIFEST, &size);
    manifest_decode(&node->state, text, size, path.text);
    return text;
}

static void require_acceptable(const struct node *node, const struct manifest *offer) {
    const struct generation *offered = offer->generations, *held = node->state.generations;
    const char *name = node->name && strcmp(node->name, offer->name) != 0 ? node->name
                       : node->state.count                                ? node->state.name
                                                                          : offer->name;
    if (strcmp(name, offer->name) != 0)
        fatal(EXIT_REFUSED, "the release is of another set: '%s', where '%s' is expected",
              offer->name, name);
    if (offered->number < held->number)
        fatal(EXIT_REFUSED,
              "the release has generation %" PRIu64 ", which is older than this node's %" PRIu64
              ": a stale mirror, or a replay",
              offered->number, held->number);
    if (node->state.count && offered->number == held->number &&
        !id_equal(offered->content, held->content))
        fatal(EXIT_REFUSED, "the release has other content under this node's generation %" PRIu64,
              held->number);
    int64_t age = (int64_t)time(NULL) - (int64_t)offered->time;
    if (node->max_age && age > (int64_t)node->max_age)
        fatal(EXIT_REFUSED,
              "the release was signed %" PRId64 " s ago, and --max-age is %" PRIu64
              " s: the publisher has stopped, or a mirror is frozen",
              age, node->max_age);
}

/* The image itself is asked, not the state, so that one that is lost or damaged is made again. */
static bool image_is_right(const char *path, const struct generation *wanted, unsigned threads) {
    int fd = open_if_present(path);
    if (fd < 0) return false;
    struct stored image;
    struct generation found = {0};
    xorpack_error error;
    xorpack_status status = stored_open_fd(&image, fd, path, &error);
    if (!status) generation_describe(&found, &image.index);
    bool same = id_equal(found.content, wanted->content) && image.index.kind == FILE_IMAGE;
    if (same) status = file_check_all(&image, threads, &error);
    if (status == XORPACK_ERROR_IO || status == XORPACK_ERROR_MEMORY) fatal_error(&error);
    stored_close(&image);
    return same && !status;
}

static void unpack(const struct node *node, const struct generation *generation, const char *path) {
    struct stored bundle, patch;
    bool patched = *generation->patch.name;
    MUST(stored_open(&bundle, path_join(node->directory, generation->bundle.name).text, &error));
    if (patched)
        MUST(stored_open(&patch, path_join(node->directory, generation->patch.name).text, &error));
    image_write(&bundle, patched ? &patch : NULL, path, node->threads);
    if (patched) stored_close(&patch);
    stored_close(&bundle);
}

static bool is_kept(const void *state, const char *name) { return manifest_has_file(state, name); }

bool node_sync(struct node *node, struct mirror *mirror) {
    if (path_exists(path_join(node->directory, SIGNATURE_FILE).text))
        fatal(EXIT_REFUSED, "%s is a release directory; give the node one of its own",
              show(node->directory).text);
    directory_make(node->directory);
    int lock = directory_lock(node->directory);
    char *old_state = read_state(node);

    struct manifest *offer = allocate(1, sizeof *offer);
    struct signature signature = mirror_read_signature(mirror, &node->ring);
    signature_require_signer(&signature, path_join(mirror->place, SIGNATURE_FILE).text);
    mirror_read_manifest(mirror, &signature, offer);
    require_acceptable(node, offer);
    memcpy(node->state.name, offer->name, sizeof offer->name);
    manifest_advance(&node->state, offer->generations[0], NODE_KEEPS);
    free(offer);

    /* Pruning comes first, so that a full disk has room for the download. */
    const struct generation *wanted = node->state.generations;
    struct path image = path_join(node->directory, IMAGE_FILE);
    directory_prune(node->directory, is_kept, &node->state);
    bool stale = !image_is_right(image.text, wanted, node->threads);
    if (stale) mirror_download(mirror, &wanted->bundle, node->directory);
    if (stale && *wanted->patch.name) mirror_download(mirror, &wanted->patch, node->directory);

    /* The state goes before the image, so that no crash opens the node to a replay. */
    char *state = manifest_encode(&node->state);
    if (!old_state || strcmp(state, old_state) != 0)
        output_whole(path_join(node->directory, STATE_FILE).text, 0666, state, strlen(state));
    if (stale) unpack(node, wanted, image.text);
    free(state);
    free(old_state);
    close(lock);
    return stale;
}
