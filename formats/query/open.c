#include "formats/io/system.h"
#include "formats/query/set.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const char *xorpack_version(void) { return XORPACK_VERSION; }

const char *xorpack_status_name(xorpack_status status) {
    static const char *const names[] = {
        "ok",           "bad argument", "file not found", "input/output error",  "out of memory",
        "foreign file", "newer format", "damaged file",   "unexpected key rule", "over a limit",
        "unbuildable",  "cancelled"};
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown status";
}

const char *xorpack_key_type_name(xorpack_key_type type) {
    return (unsigned)type < KEY_TYPES ? key_type_names[type] : NULL;
}

xorpack_status options_read(xorpack_options *out, const xorpack_options *given,
                            xorpack_error *error) {
    *out = (xorpack_options){.size = sizeof *out};
    if (!given) return XORPACK_OK;
    if (given->size < offsetof(xorpack_options, live_flags)) /* its size in 1.0 */
        return error_set(error, XORPACK_ERROR_ARGUMENT, "set options.size to sizeof options");
    for (size_t i = sizeof *given; i < given->size; i++)
        if (((const char *)given)[i])
            return error_set(error, XORPACK_ERROR_ARGUMENT, "the options need a newer libxorpack");
    if ((unsigned)given->key_type >= KEY_TYPES)
        return error_set(error, XORPACK_ERROR_ARGUMENT, "options.key_type is not a key rule");
    memcpy(out, given, min_u64(given->size, sizeof *out));
    out->size = sizeof *out;
    if (out->live_flags >= 2 * XORPACK_LIVE_KEEP_KEY_TYPE)
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         "options.live_flags need a newer libxorpack");
    return XORPACK_OK;
}

static xorpack_status meet_options(const struct stored *stored, const xorpack_options *options,
                                   xorpack_error *error) {
    const struct index *index = &stored->index;
    if (options->key_type && options->key_type != index->rule.type)
        return error_set(error, XORPACK_ERROR_KEY_TYPE,
                         "%s has %s keys, where %s keys are expected", stored->name.text,
                         key_type_names[index->rule.type], key_type_names[options->key_type]);
    if (options->max_memory && index_memory(index) > options->max_memory)
        return error_set(error, XORPACK_ERROR_LIMIT,
                         "%s needs %" PRIu64 " bytes, over the ceiling of %" PRIu64,
                         stored->name.text, index_memory(index), options->max_memory);
    return XORPACK_OK;
}

/* An image's index follows its tables, and so serves as their PACKING_SLACK. */
static xorpack_status find_tables(xorpack *set, bool in_place, const uint8_t **tables,
                                  xorpack_error *error) {
    const struct stored *stored = &set->stored;
    if (!in_place) {
        *tables = set->pages = pages_allocate(stored->index.table_size + PACKING_SLACK);
        return set->pages ? XORPACK_OK : error_no_memory(error);
    }
    if (!stored->buffer) {
        void *mapping = mmap(NULL, stored->size, PROT_READ, MAP_SHARED, stored->fd, 0);
        if (mapping == MAP_FAILED) return error_from_errno(error, "map", stored->name.text);
        madvise(set->mapping = mapping, stored->size, MADV_HUGEPAGE);
    }
    *tables = (stored->buffer ? stored->buffer : (const uint8_t *)set->mapping) +
              index_body_offset(&stored->index);
    return XORPACK_OK;
}

static xorpack_status load_layer(xorpack *set, unsigned number, const uint8_t *tables, bool trusted,
                                 struct frame_reader *reader, xorpack_error *error) {
    const struct layer *layer = &set->stored.index.layers[number];
    for (uint64_t frame = 0; frame < layer_frames(layer); frame++) {
        uint64_t offset = layer->frames[frame].table_offset;
        if (set->pages)
            TRY(stored_read_frame(&set->stored, reader, layer, frame,
                                  (uint8_t *)set->pages + offset, error));
        else if (!trusted)
            TRY(stored_check_table(&set->stored, layer, frame, tables + offset, error));
    }
    set->filters[number] = layer_filter(layer, tables);
    return XORPACK_OK;
}

static xorpack_status load(xorpack *set, const xorpack_options *given, xorpack_error *error) {
    const struct index *index = &set->stored.index;
    const uint8_t *tables;
    xorpack_options options;
    TRY(options_read(&options, given, error));
    TRY(stored_require_filter(&set->stored, error));
    TRY(meet_options(&set->stored, &options, error));
    TRY(find_tables(set, index->kind == FILE_IMAGE && !options.copy, &tables, error));

    struct frame_reader reader = {0};
    xorpack_status status = XORPACK_OK;
    for (unsigned i = 0; !status && i < index->layer_count; i++)
        status = load_layer(set, i, tables, options.trust_tables, &reader, error);
    frame_reader_free(&reader);
    set->stack = (struct stack){index->layers, set->filters, index->layer_count};
    set->number_hasher = number_hasher_for(index->rule.seed);
    set->plain_limits = plain_limits_for(index->rule.type);
    if (!status) SCALAR_PICK(set_choose_askers)(set);
    return status;
}

static xorpack_status finish_open(xorpack **out, xorpack *set, xorpack_status status,
                                  const xorpack_options *options, xorpack_error *error) {
    if (!status) status = load(set, options, error);
    if (status) {
        xorpack_close(set);
        return status;
    }
    if (set->stored.fd >= 0) close(set->stored.fd);
    set->stored.fd = -1;
    *out = set;
    return error_set(error, XORPACK_OK, "%s", "");
}

xorpack_status set_open_fd(xorpack **out, int fd, const char *path, const xorpack_options *options,
                           xorpack_error *error) {
    if (fd < 0) return error_from_errno(error, "open", path);
    xorpack *set = calloc(1, sizeof *set);
    if (!set) {
        close(fd);
        return error_no_memory(error);
    }
    return finish_open(out, set, stored_open_fd(&set->stored, fd, path, error), options, error);
}

xorpack_status xorpack_open(xorpack **out, const char *path, const xorpack_options *options,
                            xorpack_error *error) {
    if (out) *out = NULL;
    if (!out || !path) return error_set(error, XORPACK_ERROR_ARGUMENT, "out or path is NULL");
    return set_open_fd(out, open_to_read(path, O_NONBLOCK), path, options, error);
}

xorpack_status xorpack_open_buffer(xorpack **out, const void *buffer, size_t size,
                                   const xorpack_options *options, xorpack_error *error) {
    if (out) *out = NULL;
    if (!out || (!buffer && size))
        return error_set(error, XORPACK_ERROR_ARGUMENT, "out or buffer is NULL");
    xorpack *set = calloc(1, sizeof *set);
    if (!set) return error_no_memory(error);
    return finish_open(out, set, stored_open_buffer(&set->stored, buffer, size, error), options,
                       error);
}

/* Unmapping a gigabyte holds the process's address space for many milliseconds, and any thread that
 * maps memory meanwhile waits. So the pages go first, a slice at a time. */
static void drop_pages(void *start, size_t size) {
    enum { SLICE = 8 << 20 };
    for (size_t at = 0; start && at + SLICE <= size; at += SLICE)
        madvise((char *)start + at, SLICE, MADV_DONTNEED);
}

void xorpack_close(xorpack *set) {
    if (!set) return;
    drop_pages(set->mapping, set->stored.size);
    drop_pages(set->pages, set->stored.index.table_size);
    for (unsigned i = 0; i < MOST_OPENERS; i++)
        for (struct opener *opener = set->openers[i]; opener < set->openers[i] + 2; opener++)
            if (opener->owns_screen) screen_free(&opener->screen);
    if (set->mapping) munmap(set->mapping, set->stored.size);
    pages_free(set->pages, set->stored.index.table_size + PACKING_SLACK);
    stored_close(&set->stored);
    free(set);
}

void xorpack_describe(const xorpack *set, xorpack_info *info) {
    xorpack_info whole;
    index_describe(&set->stored.index, &whole);
    whole.size = info->size;
    memcpy(info, &whole, min_u64(info->size, sizeof whole));
}
