#include "formats/source/input.h"

#include <dirent.h>
#include <stdio.h>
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

static int is_data(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "_SUCCESS") != 0;
}

/* Not fts, which takes a failed readdir for the end. An entry that cannot be read is an error and
 * never a skip, since its keys would be missing. The system's limit on links ends any loop. */
static xorpack_status add_path(struct input_list *list, const char *path, bool named,
                               xorpack_error *error) {
    struct stat status;
    struct dirent **entries;
    bool piped = named && !strcmp(path, "-");
    if (piped ? fstat(STDIN_FILENO, &status) : stat(path, &status))
        return error_from_errno(error, "open", path);
    if (piped || S_ISREG(status.st_mode) || (named && !S_ISDIR(status.st_mode)))
        return append(list, path, &status, error);
    if (!S_ISDIR(status.st_mode))
        return error_set(error, BAD_INPUT, "%s is not a regular file; move it out of the directory",
                         show(path).text);

    int count = scandir(path, &entries, is_data, alphasort);
    if (count < 0) return error_from_errno(error, "read", path);
    xorpack_status result = XORPACK_OK;
    for (int i = 0; i < count; free(entries[i++])) {
        char *child;
        if (result) continue;
        if (asprintf(&child, "%s%s%s", path, strchr(path, 0)[-1] == '/' ? "" : "/",
                     entries[i]->d_name) < 0) {
            result = error_no_memory(error);
            continue;
        }
        result = add_path(list, child, false, error);
        free(child);
    }
    free(entries);
    return result;
}

xorpack_status input_list_add(struct input_list *list, const char *path, xorpack_error *error) {
    return add_path(list, path, true, error);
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
    struct text name = text_of(path);
    return strip_packing(&name);
}

enum format format_of_name(const char *path) {
    struct text name = text_of(path);
    strip_packing(&name);
    if (strip(&name, ".csv")) return FORMAT_CSV;
    if (strip(&name, ".tsv") || strip(&name, ".tab")) return FORMAT_TSV;
    if (strip(&name, ".jsonl") || strip(&name, ".ndjson") || strip(&name, ".json"))
        return FORMAT_JSONL;
    return strip(&name, ".u64") || strip(&name, ".u64le") ? FORMAT_U64LE : FORMAT_AUTO;
}
