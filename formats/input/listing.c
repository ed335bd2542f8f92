#include "formats/input/input.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

const char *const format_names[NAMED_FORMATS] = {"auto", "lines", "csv", "tsv", "jsonl", "u64le"};

static xorpack_status append(struct input_list *list, const char *path, const struct stat *status,
                             xorpack_error *error) {
    if (!(list->count & (list->count - 1))) { /* the capacity is the next power of two */
        void *files = reallocarray(list->files, max_u64(2 * list->count, 1), sizeof *list->files);
        if (!files) return error_no_memory(error);
        list->files = files;
    }
    char *copy = strdup(path);
    if (!copy) return error_no_memory(error);
    list->files[list->count++] = (struct input_file){.path = copy, .status = *status};
    return XORPACK_OK;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* An entry that cannot be read is an error, never a skip: its keys would be missing. */
static xorpack_status walk(struct input_list *list, FTS *tree, const char *root,
                           xorpack_error *error) {
    for (FTSENT *entry; (errno = 0, entry = fts_read(tree));) {
        if (entry->fts_level &&
            (entry->fts_name[0] == '.' || !strcmp(entry->fts_name, "_SUCCESS"))) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F) {
            TRY(append(list, entry->fts_path, entry->fts_statp, error));
        } else if (entry->fts_info == FTS_DEFAULT) {
            return error_set(error, BAD_INPUT,
                             "%s is not a regular file; move it out of the directory",
                             show(entry->fts_path).text);
        } else if (entry->fts_errno || entry->fts_info == FTS_SLNONE) {
            errno = entry->fts_errno ? entry->fts_errno : ENOENT;
            return error_from_errno(error, "read", entry->fts_path);
        }
    }
    return errno ? error_from_errno(error, "read", root) : XORPACK_OK;
}

xorpack_status input_list_add(struct input_list *list, const char *path, xorpack_error *error) {
    struct stat status;
    if (!strcmp(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status))
        return error_from_errno(error, "open", path);
    if (!S_ISDIR(status.st_mode) || !strcmp(path, "-")) return append(list, path, &status, error);
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, by_name);
    if (!tree) return error_from_errno(error, "read", path);
    xorpack_status walked = walk(list, tree, path, error);
    fts_close(tree);
    return walked;
}

void input_list_free(struct input_list *list) {
    while (list->count) free(list->files[--list->count].path);
    free(list->files);
    list->files = NULL;
}

/* Takes the extension off the name if it is there. */
static bool strip(struct text *name, const char *extension) {
    size_t length = strlen(extension);
    if (name->length < length ||
        strncasecmp(name->bytes + name->length - length, extension, length) != 0)
        return false;
    name->length -= length;
    return true;
}

static enum packing strip_packing(struct text *name) {
    if (strip(name, ".gz") || strip(name, ".gzip")) return PACKING_GZIP;
    return strip(name, ".zst") || strip(name, ".zstd") ? PACKING_ZSTD : PACKING_NONE;
}

enum packing packing_of_name(const char *path) {
    return strip_packing(&(struct text){path, strlen(path)});
}

enum format format_of_name(const char *path) {
    struct text name = {path, strlen(path)};
    strip_packing(&name);
    if (strip(&name, ".csv")) return FORMAT_CSV;
    if (strip(&name, ".tsv") || strip(&name, ".tab")) return FORMAT_TSV;
    if (strip(&name, ".jsonl") || strip(&name, ".ndjson") || strip(&name, ".json"))
        return FORMAT_JSONL;
    return strip(&name, ".u64") || strip(&name, ".u64le") ? FORMAT_U64LE : FORMAT_AUTO;
}
