#include "formats/source/arrays/column.h"

#include "formats/keys/as_text.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

enum { VIEW_BYTES = 16, LONGEST_INLINE_VIEW = 12 };

/* A batch of one column on its way to being decoded. */
struct reading {
    const struct cells *values;
    xorpack_key_type type;
    struct decoded *out;
    char complaint[128]; /* about the row at which the batch was cut short */
};

xorpack_status refuse_row(uint64_t row, const char *complaint, xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_ARGUMENT, "the key at index %" PRIu64 ": %s", row,
                     complaint);
}

static bool is_number(enum cell_type type) { return type >= CELL_UNSIGNED; }

xorpack_status cells_suit_rule(const struct cells *cells, xorpack_key_type type,
                               xorpack_error *error) {
    bool is_address = type == XORPACK_KEYS_IP && (cells->width == 4 || cells->width == 16);
    bool takes_digests = type == XORPACK_KEYS_HEX || type == XORPACK_KEYS_UUID ||
                         type == XORPACK_KEYS_SERIAL || is_address;
    if (cells->type == CELL_DIGEST && !takes_digests)
        return error_set(error, XORPACK_ERROR_KEY_TYPE,
                         "fixed-size binary may be text or digests: cast text to binary, and give "
                         "digests " SETTING_IS("keys", "hex") " or " SETTING_IS("keys", "uuid"));
    if (is_number(cells->type) && type == XORPACK_KEYS_SERIAL)
        return error_set(error, XORPACK_ERROR_KEY_TYPE,
                         "a number may be a serial's value or its hex digits: give serials as hex "
                         "text");
    return XORPACK_OK;
}

static bool is_valid(struct validity validity, uint64_t place) {
    uint64_t bit = validity.first + place;
    return !validity.bits || validity.bits[bit / 8] >> bit % 8 & 1;
}

ALWAYS_INLINE int128 integer_at(const struct cells *cells, uint64_t place) {
    const char *cell = cells->data + place * cells->width;
    bool is_signed = cells->type == CELL_SIGNED;
    switch (cells->width) {
    case 1: return is_signed ? (int128)(int8_t)load_le(cell, 1) : load_le(cell, 1);
    case 2: return is_signed ? (int128)(int16_t)load_le(cell, 2) : load_le(cell, 2);
    case 4: return is_signed ? (int128)(int32_t)load_le(cell, 4) : load_le(cell, 4);
    case 8: return is_signed ? (int128)(int64_t)load_le(cell, 8) : load_le(cell, 8);
    default: return (int128)((uint128)load_le(cell + 8, 8) << 64 | load_le(cell, 8));
    }
}

/* Follows the dictionary, and marks the rows that are null at any level. */
static void find_places(const struct column *column, uint64_t first, struct reading *reading) {
    struct decoded *out = reading->out;
    const struct cells *values = &column->values;
    for (size_t i = 0; i < out->count; i++) {
        uint64_t place = first + i;
        bool valid = values->type != CELL_NULL && is_valid(column->in_table, place) &&
                     is_valid(column->indices.validity, place);
        if (valid && column->has_dictionary) place = (uint64_t)integer_at(&column->indices, place);
        if (valid && place >= values->count) {
            strcpy(reading->complaint, "it points outside its dictionary");
            out->count = i;
            return;
        }
        out->is_null[i] = !valid || !is_valid(values->validity, place);
        out->nulls += out->is_null[i];
        out->places[i] = place;
    }
}

/* A length that would be negative has its top bit set. */
ALWAYS_INLINE struct text text_at(const struct cells *cells, unsigned width, uint64_t place) {
    uint64_t start = load_le(cells->data + place * width, width);
    uint64_t end = load_le(cells->data + (place + 1) * width, width);
    return (struct text){cells->text + start, end - start};
}

ALWAYS_INLINE struct text view_at(const struct cells *cells, uint64_t place) {
    const char *view = cells->data + place * VIEW_BYTES;
    size_t length = load_le(view, 4);
    if (length <= LONGEST_INLINE_VIEW) return (struct text){view + 4, length};
    const char *buffer = cells->view_buffers[load_le(view + 8, 4)];
    return (struct text){buffer + load_le(view + 12, 4), length};
}

/* With `dense`, the rows are the cells from `first` on, and none is null. */
ALWAYS_INLINE void point_at_text(struct reading *reading, unsigned width, bool dense,
                                 uint64_t first) {
    const struct cells values = *reading->values;
    struct decoded *out = reading->out;
    for (size_t i = 0, count = out->count; i < count; i++) {
        uint64_t place = dense ? first + i : out->places[i];
        struct text key = !dense && out->is_null[i] ? (struct text){"", 0}
                          : width == VIEW_BYTES     ? view_at(&values, place)
                                                    : text_at(&values, width, place);
        if (UNLIKELY(key.length > INT64_MAX)) {
            strcpy(reading->complaint, "its end offset is below its start");
            out->count = i;
            return;
        }
        out->keys[i] = key.bytes;
        out->lengths[i] = key.length;
    }
}

ALWAYS_INLINE void read_text(struct reading *reading, bool dense, uint64_t first) {
    if (reading->values->width == 4) point_at_text(reading, 4, dense, first);
    else if (reading->values->width == 8) point_at_text(reading, 8, dense, first);
    else point_at_text(reading, VIEW_BYTES, dense, first);
}

static struct text spell_digest(const struct reading *reading, size_t i, char *room) {
    const struct cells *values = reading->values;
    const char *cell = values->data + reading->out->places[i] * values->width;
    if (values->type == CELL_UUID) return uuid_as_text(cell, room);
    return digest_as_text(reading->type, cell, values->width, room);
}

static void spell_digests(struct reading *reading) {
    struct decoded *out = reading->out;
    size_t used = 0, i = 0;
    for (; i < out->count && used + DIGEST_TEXT_ROOM <= sizeof out->own_text; i++) {
        struct text key =
            out->is_null[i] ? (struct text){"", 0} : spell_digest(reading, i, out->own_text + used);
        out->keys[i] = key.bytes;
        out->lengths[i] = key.length;
        used += key.length;
    }
    out->count = i;
}

/* Past its mantissa a float skips whole numbers, so it may not be the one that was meant. */
static bool whole_float_at(struct reading *reading, size_t i, int128 *number) {
    const struct cells *values = reading->values;
    const char *cell = values->data + reading->out->places[i] * values->width;
    bool is_single = values->width == sizeof(float);
    double value;
    if (is_single) {
        float single;
        memcpy(&single, cell, sizeof single);
        value = single;
    } else memcpy(&value, cell, sizeof value);

    unsigned bits = is_single ? FLT_MANT_DIG : DBL_MANT_DIG;
    double limit = (double)power_of_two(bits);
    if (value > -limit && value < limit && value == (double)(int64_t)value) {
        *number = (int64_t)value;
        return true;
    }
    snprintf(reading->complaint, sizeof reading->complaint,
             "the float %.16g is not a whole number below 2^%u", value, bits);
    reading->out->count = i;
    return false;
}

/* False, with the batch cut short, if the row holds a float that is no key. */
ALWAYS_INLINE bool number_of_row(struct reading *reading, size_t i, int128 *number) {
    *number = 0;
    if (reading->out->is_null[i]) return true;
    if (reading->values->type == CELL_FLOAT) return whole_float_at(reading, i, number);
    *number = integer_at(reading->values, reading->out->places[i]);
    return true;
}

static bool fits_64_bits(int128 number) { return number >= INT64_MIN && number <= UINT64_MAX; }

/* False if one of them is too large. The int rule takes a negative one by its two's complement. */
static bool read_numbers(struct reading *reading) {
    struct decoded *out = reading->out;
    int128 number;
    for (size_t i = 0; i < out->count && number_of_row(reading, i, &number); i++) {
        if (!fits_64_bits(number)) return false;
        out->own_numbers[i] = (uint64_t)number;
    }
    out->numbers = out->own_numbers;
    return true;
}

static struct text spell_number(int128 number, char room[LONGEST_NUMBER]) {
    if (fits_64_bits(number)) return number_as_text((uint64_t)number, number < 0, room);
    char *end = room + LONGEST_NUMBER, *start = end;
    for (uint128 rest = number < 0 ? -(uint128)number : (uint128)number; rest; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (number < 0) *--start = '-';
    return (struct text){start, (size_t)(end - start)};
}

static void spell_numbers(struct reading *reading) {
    struct decoded *out = reading->out;
    int128 number;
    for (size_t i = 0; i < out->count && number_of_row(reading, i, &number); i++) {
        struct text key = spell_number(number, out->own_text + i * LONGEST_NUMBER);
        out->keys[i] = key.bytes;
        out->lengths[i] = out->is_null[i] ? 0 : key.length;
    }
}

static bool are_aligned_64_bit_integers(const struct cells *cells) {
    return (cells->type == CELL_UNSIGNED || cells->type == CELL_SIGNED) && cells->width == 8 &&
           (uintptr_t)cells->data % 8 == 0;
}

static void read_rows(const struct column *column, uint64_t first, struct reading *reading) {
    bool wants_numbers = reading->type == XORPACK_KEYS_INT;
    const struct cells *values = &column->values;
    struct decoded *out = reading->out;
    bool is_text = values->type == CELL_TEXT || values->type == CELL_VIEW;
    bool dense = !column->has_dictionary && !column->in_table.bits && !values->validity.bits;
    if (dense && is_text) {
        read_text(reading, true, first);
        return;
    }
    if (dense && wants_numbers && are_aligned_64_bit_integers(values)) {
        out->numbers = (const uint64_t *)(const void *)values->data + first;
        return;
    }

    find_places(column, first, reading);
    if (is_text || values->type == CELL_NULL) read_text(reading, false, first);
    else if (!is_number(values->type)) spell_digests(reading);
    else if (!wants_numbers || !read_numbers(reading)) spell_numbers(reading);
}

static const struct column *column_holding(const struct chunks *chunks, uint64_t row) {
    size_t low = 0, high = chunks->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (chunks->columns[middle].first_row <= row) low = middle;
        else high = middle;
    }
    return &chunks->columns[low];
}

xorpack_status chunks_decode(const struct chunks *chunks, xorpack_key_type type, uint64_t row,
                             uint64_t end_row, struct decoded *decoded, xorpack_error *error) {
    const struct column *column = column_holding(chunks, row);
    decoded->count = min_u64(BATCH_KEYS, min_u64(end_row, column->first_row + column->rows) - row);
    decoded->numbers = NULL;
    decoded->nulls = 0;

    struct reading reading;
    reading.values = &column->values;
    reading.out = decoded;
    reading.type = type;
    read_rows(column, row - column->first_row, &reading);
    return decoded->count ? XORPACK_OK : refuse_row(row, reading.complaint, error);
}
