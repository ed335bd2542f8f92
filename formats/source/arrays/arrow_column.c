#include "formats/source/arrays/arrow_column.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
    const char *format;
    enum cell_type type;
    unsigned width;
} plain_formats[] = {
    {"u", CELL_TEXT, 4},     {"U", CELL_TEXT, 8},     {"vu", CELL_VIEW, 16},
    {"z", CELL_TEXT, 4},     {"Z", CELL_TEXT, 8},     {"vz", CELL_VIEW, 16},
    {"c", CELL_SIGNED, 1},   {"s", CELL_SIGNED, 2},   {"i", CELL_SIGNED, 4},
    {"l", CELL_SIGNED, 8},   {"C", CELL_UNSIGNED, 1}, {"S", CELL_UNSIGNED, 2},
    {"I", CELL_UNSIGNED, 4}, {"L", CELL_UNSIGNED, 8}, {"f", CELL_FLOAT, 4},
    {"g", CELL_FLOAT, 8},    {"n", CELL_NULL, 0},
};

/* Metadata is a count of pairs, and then each name and value after its length. */
static struct text next_metadata_text(const char **at) {
    struct text text = {*at + 4, load_le(*at, 4)};
    *at = text.bytes + text.length;
    return text;
}

static bool says(struct text text, const char *string) {
    return text.length == strlen(string) && !memcmp(text.bytes, string, text.length);
}

static bool is_uuid_extension(const char *metadata) {
    if (!metadata) return false;
    const char *at = metadata + 4;
    for (uint64_t pairs = load_le(metadata, 4); pairs; pairs--) {
        struct text name = next_metadata_text(&at);
        struct text value = next_metadata_text(&at);
        if (says(name, "ARROW:extension:name")) return says(value, "arrow.uuid");
    }
    return false;
}

/* The format is "w:BYTES". */
static bool read_fixed_binary(const struct ArrowSchema *schema, struct cells *cells) {
    if (strncmp(schema->format, "w:", 2) != 0) return false;
    unsigned long width = strtoul(schema->format + 2, NULL, 10);
    bool is_uuid = width == UUID_BYTES && is_uuid_extension(schema->metadata);
    *cells = (struct cells){.type = is_uuid ? CELL_UUID : CELL_DIGEST, .width = (unsigned)width};
    return width && width <= MAX_DIGEST;
}

/* Warehouses export their ids as decimals with no fraction. The format is "d:PRECISION,SCALE",
 * and then ",BITS" unless they are 128. */
static bool read_whole_decimal(const char *format, struct cells *cells) {
    const char *scale = strchr(format, ',');
    if (strncmp(format, "d:", 2) != 0 || !scale) return false;
    unsigned width = !strcmp(scale, ",0") || !strcmp(scale, ",0,128") ? 16
                     : !strcmp(scale, ",0,64")                        ? 8
                     : !strcmp(scale, ",0,32")                        ? 4
                                                                      : 0;
    *cells = (struct cells){.type = CELL_SIGNED, .width = width};
    return width;
}

static xorpack_status read_format(const struct ArrowSchema *schema, struct cells *cells,
                                  xorpack_error *error) {
    for (size_t i = 0; i < COUNT_OF(plain_formats); i++)
        if (!strcmp(schema->format, plain_formats[i].format)) {
            *cells = (struct cells){.type = plain_formats[i].type, .width = plain_formats[i].width};
            return XORPACK_OK;
        }
    if (read_fixed_binary(schema, cells) || read_whole_decimal(schema->format, cells))
        return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_KEY_TYPE,
                     "a column of the Arrow format '%s' holds no keys: cast it to strings, "
                     "binary or whole numbers",
                     show(schema->format).text);
}

xorpack_status arrow_type_of(const struct ArrowSchema *schema, struct arrow_type *type,
                             xorpack_error *error) {
    *type = (struct arrow_type){.is_table = !strcmp(schema->format, "+s")};
    if (type->is_table && schema->n_children != 1)
        return error_set(error, XORPACK_ERROR_KEY_TYPE,
                         "the table has %" PRId64 " columns: select the one that holds the keys",
                         schema->n_children);
    if (type->is_table) schema = schema->children[0];
    struct column *column = &type->empty;
    if (!schema->dictionary) return read_format(schema, &column->values, error);

    column->has_dictionary = true;
    TRY(read_format(schema, &column->indices, error));
    bool whole = column->indices.type == CELL_SIGNED || column->indices.type == CELL_UNSIGNED;
    if (!whole || schema->dictionary->dictionary)
        return error_set(error, XORPACK_ERROR_KEY_TYPE,
                         "a dictionary needs integer indices and plain values");
    return read_format(schema->dictionary, &column->values, error);
}

/* A null count of -1 means that nobody has counted. */
static struct validity validity_of(const struct ArrowArray *array, uint64_t first) {
    return (struct validity){array->null_count ? array->buffers[0] : NULL, first};
}

static uint64_t text_bytes(const struct ArrowArray *array, const struct cells *cells) {
    if (cells->type == CELL_TEXT)
        return load_le(cells->data + cells->count * cells->width, cells->width) -
               load_le(cells->data, cells->width);
    /* The buffers of views are the validity, the views, the text, and the sizes of the text. */
    uint64_t bytes = 0;
    const char *sizes = array->buffers[array->n_buffers - 1];
    for (int64_t i = 0; cells->type == CELL_VIEW && i < array->n_buffers - 3; i++)
        bytes += load_le(sizes + 8 * i, 8);
    return bytes;
}

/* Takes `count` of the array's cells, after `skipped`. False if the array does not fit the type. */
static bool point_at(const struct ArrowArray *array, int64_t skipped, int64_t count,
                     struct cells *cells, uint64_t *bytes) {
    if (array->offset < 0 || skipped < 0 || count < 0 || count > array->length - skipped)
        return false;
    cells->count = (uint64_t)count;
    if (!count || cells->type == CELL_NULL) return true;
    bool has_text = cells->type == CELL_TEXT || cells->type == CELL_VIEW;
    if (array->n_buffers < 2 + has_text || !array->buffers[1]) return false;

    uint64_t first = (uint64_t)array->offset + (uint64_t)skipped;
    cells->validity = validity_of(array, first);
    cells->data = (const char *)array->buffers[1] + first * cells->width;
    if (cells->type == CELL_TEXT) cells->text = array->buffers[2] ? array->buffers[2] : "";
    if (cells->type == CELL_VIEW) cells->view_buffers = array->buffers + 2;
    *bytes += cells->count * cells->width + text_bytes(array, cells);
    return true;
}

static bool describe(const struct arrow_type *type, const struct ArrowArray *array,
                     struct column *column, uint64_t *bytes) {
    int64_t rows = array->length, skipped = 0;
    *column = type->empty;
    column->rows = (uint64_t)rows;
    if (type->is_table) {
        if (array->n_children != 1 || array->n_buffers < 1) return false;
        skipped = array->offset; /* on top of the child's own */
        column->in_table = validity_of(array, (uint64_t)skipped);
        array = array->children[0];
    }
    if (!column->has_dictionary) return point_at(array, skipped, rows, &column->values, bytes);
    return array->dictionary && point_at(array, skipped, rows, &column->indices, bytes) &&
           point_at(array->dictionary, 0, array->dictionary->length, &column->values, bytes);
}

xorpack_status arrow_column_of(const struct arrow_type *type, const struct ArrowArray *array,
                               struct column *column, uint64_t *bytes, xorpack_error *error) {
    if (describe(type, array, column, bytes)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT, "an Arrow array does not fit its schema");
}
