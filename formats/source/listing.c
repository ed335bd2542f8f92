#include "formats/source/listing.h"

#include "formats/io/checksum.h"
#include "formats/io/files.h"
#include "formats/source/text/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* An entry is five numbers of seven bits a byte, and then the new middle of the path. The numbers
 * are the lengths of the shared start, the middle and the shared end, the size and the inode tag.
 */
enum { ENTRY_NUMBERS = 5, LONGEST_NUMBER = 10 };

bool path_is_stdin(const char *path) { return !strcmp(path, "-"); }

/* Enough of the inode that few files need a second look. */
static uint64_t inode_tag(const struct stat *status) { return scramble(status->st_ino) >> 50; }

static bool reserve(uint8_t **bytes, size_t *capacity, size_t needed) {
    if (needed <= *capacity) return true;
    uint8_t *larger = realloc(*bytes, 2 * needed);
    if (!larger) return false;
    *bytes = larger;
    *capacity = 2 * needed;
    return true;
}

static void put_number(struct listing *listing, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        listing->entries[listing->size++] = (uint8_t)(number | 0x80);
    listing->entries[listing->size++] = (uint8_t)number;
}

static uint64_t take_number(const struct listing *listing, size_t *at) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = listing->entries[(*at)++];
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
}

bool listing_next(const struct listing *listing, struct listed_file *file) {
    size_t *at = &file->next_entry;
    if (*at == listing->size) return false;
    size_t start = take_number(listing, at);
    size_t middle = take_number(listing, at);
    size_t end = take_number(listing, at);
    file->size = take_number(listing, at);
    file->inode_tag = take_number(listing, at);
    memmove(file->path + start + middle, file->path + file->length - end, end + 1);
    memcpy(file->path + start, listing->entries + *at, middle);
    file->length = start + middle + end;
    *at += middle;
    return true;
}

static void add_to_totals(struct listing *listing, const char *path, const struct stat *status) {
    uint64_t facts[] = {listing->fingerprint, checksum(path, strlen(path)),
                        (uint64_t)status->st_size, (uint64_t)status->st_mtim.tv_sec,
                        (uint64_t)status->st_mtim.tv_nsec};
    listing->fingerprint = checksum(facts, sizeof facts);
    listing->count++;
    listing->total_size += listing->last.size;
    listing->has_stdin |= path_is_stdin(path);
    listing->has_pipe |= S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode);
    if (!*listing->first_irregular.text && (path_is_stdin(path) || !S_ISREG(status->st_mode)))
        listing->first_irregular = show(path_is_stdin(path) ? "stdin" : path);
}

static xorpack_status append(struct listing *listing, const char *path, const struct stat *status,
                             xorpack_error *error) {
    const struct listed_file *last = &listing->last;
    size_t length = strlen(path), most = min_u64(length, last->length), start = 0, end = 0;
    while (start < most && path[start] == last->path[start]) start++;
    while (start + end < most && path[length - end - 1] == last->path[last->length - end - 1])
        end++;
    size_t middle = length - start - end;
    if (!reserve(&listing->entries, &listing->capacity,
                 listing->size + ENTRY_NUMBERS * LONGEST_NUMBER + middle))
        return error_no_memory(error);

    uint64_t size = S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0;
    const uint64_t numbers[ENTRY_NUMBERS] = {start, middle, end, size, inode_tag(status)};
    for (size_t i = 0; i < ENTRY_NUMBERS; i++) put_number(listing, numbers[i]);
    memcpy(listing->entries + listing->size, path + start, middle);
    listing->size += middle;
    listing_next(listing, &listing->last);
    add_to_totals(listing, path, status);
    return XORPACK_OK;
}

/* The names in one directory, each with its NUL. */
struct names {
    uint8_t *bytes;
    size_t size, capacity, count;
    const char **sorted;
};

/* Not scandir, which allocates each name, nor fts, which takes a failed readdir for the end. */
static xorpack_status read_names(DIR *directory, const char *path, struct names *names,
                                 xorpack_error *error) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) return errno ? error_from_errno(error, "read", path) : XORPACK_OK;
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
        size_t size = strlen(entry->d_name) + 1;
        if (!reserve(&names->bytes, &names->capacity, names->size + size))
            return error_no_memory(error);
        memcpy(names->bytes + names->size, entry->d_name, size);
        names->size += size;
        names->count++;
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static xorpack_status list_names(const char *path, struct names *names, xorpack_error *error) {
    DIR *directory = opendir(path);
    if (!directory) return error_from_errno(error, "read", path);
    xorpack_status status = read_names(directory, path, names, error);
    closedir(directory);
    if (status || !names->count) return status;

    names->sorted = reallocarray(NULL, names->count, sizeof *names->sorted);
    if (!names->sorted) return error_no_memory(error);
    const char *name = (const char *)names->bytes;
    for (size_t i = 0; i < names->count; i++, name += strlen(name) + 1) names->sorted[i] = name;
    qsort(names->sorted, names->count, sizeof *names->sorted, compare_names);
    return XORPACK_OK;
}

static xorpack_status add_directory(struct listing *listing, const char *path,
                                    xorpack_error *error);

/* An entry that cannot be read is an error and never a skip, since its keys would be missing. The
 * system's limit on links ends any loop. */
static xorpack_status add_entry(struct listing *listing, const char *directory, const char *name,
                                xorpack_error *error) {
    struct stat status;
    struct path path =
        path_format("%s%s%s", directory, strchr(directory, 0)[-1] == '/' ? "" : "/", name);
    /* Warehouses keep their markers and unfinished parts under such names. */
    if (*name == '_' || *name == '.') {
        if (!listing->passed_over++) listing->first_passed_over = show(path.text);
        return XORPACK_OK;
    }
    if (stat(path.text, &status)) return error_from_errno(error, "open", path.text);
    if (S_ISDIR(status.st_mode)) return add_directory(listing, path.text, error);
    if (S_ISREG(status.st_mode)) return append(listing, path.text, &status, error);
    return error_set(error, BAD_INPUT, "%s is not a regular file; move it out of the directory",
                     show(path.text).text);
}

static xorpack_status add_directory(struct listing *listing, const char *path,
                                    xorpack_error *error) {
    struct names names = {0};
    xorpack_status status = list_names(path, &names, error);
    for (size_t i = 0; !status && i < names.count; i++)
        status = add_entry(listing, path, names.sorted[i], error);
    free(names.sorted);
    free(names.bytes);
    return status;
}

static int stat_input(const char *path, struct stat *status) {
    return path_is_stdin(path) ? fstat(STDIN_FILENO, status) : stat(path, status);
}

xorpack_status listing_add(struct listing *listing, const char *path, xorpack_error *error) {
    struct stat status;
    if (stat_input(path, &status)) return error_from_errno(error, "open", path);
    return S_ISDIR(status.st_mode) && !path_is_stdin(path) ? add_directory(listing, path, error)
                                                           : append(listing, path, &status, error);
}

bool listing_holds(const struct listing *listing, const struct stat *wanted) {
    struct listed_file file = {0};
    struct stat status;
    while (listing_next(listing, &file))
        if (file.inode_tag == inode_tag(wanted) && !stat_input(file.path, &status) &&
            same_inode(&status, wanted))
            return true;
    return false;
}

void listing_free(struct listing *listing) { free(listing->entries); }
