#include "formats/bundle/allowed.h"

#include <stdlib.h>

/* A name's record is the name backwards, a dot, and "$" unless it is a wildcard: *.a.com is
 * "moc.a." and x.a.com is "moc.a.x.$". So one entry holds another if its record begins the other's.
 * A range's record is its first and last address. Both kinds sort by their bytes. */
enum { RANGE_SIZE = 2 * ADDRESS_BYTES, LONGEST_RECORD = LONGEST_NAME + 2, NUMBER_SIZE = 4 };

static void copy_backwards(char *to, const char *from, size_t length) {
    for (size_t i = 0; i < length; i++) to[i] = from[length - 1 - i];
}

static struct text record_of(const struct cover *cover, char room[LONGEST_RECORD]) {
    if (cover->type == XORPACK_KEYS_IP) {
        address_store(room, cover->range.first);
        address_store(room + ADDRESS_BYTES, cover->range.last);
        return (struct text){room, RANGE_SIZE};
    }
    copy_backwards(room, cover->name, cover->name_length);
    room[cover->name_length] = '.';
    room[cover->name_length + 1] = '$';
    return (struct text){room, cover->name_length + (cover->wildcard ? 1u : 2u)};
}

static struct address_range range_in(struct text record) {
    return (struct address_range){address_load(record.bytes),
                                  address_load(record.bytes + ADDRESS_BYTES)};
}

static int compare_records(struct text a, struct text b) {
    int order = memcmp(a.bytes, b.bytes, min_u64(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static bool begins(struct text start, struct text whole) {
    return start.length <= whole.length && !memcmp(start.bytes, whole.bytes, start.length);
}

/* Whether a record that does not sort before `earlier` belongs in one entry with it. */
static bool joins(xorpack_key_type type, struct text earlier, struct text later) {
    if (type == XORPACK_KEYS_DOMAIN) return begins(earlier, later);
    ip_address last = range_in(earlier).last, first = range_in(later).first;
    return first <= last || first - 1 == last;
}

size_t allowed_count(xorpack_key_type type, struct text table) {
    if (type == XORPACK_KEYS_IP) return table.length / RANGE_SIZE;
    return table.length ? load_le(table.bytes, NUMBER_SIZE) : 0;
}

/* A table of names starts with its count, and then where each record ends. */
static size_t name_boundary(struct text table, size_t number) {
    if (!number) return NUMBER_SIZE * (1 + load_le(table.bytes, NUMBER_SIZE));
    return load_le(table.bytes + NUMBER_SIZE * number, NUMBER_SIZE);
}

static struct text record_at(xorpack_key_type type, struct text table, size_t number) {
    if (type == XORPACK_KEYS_IP)
        return (struct text){table.bytes + number * RANGE_SIZE, RANGE_SIZE};
    size_t start = name_boundary(table, number);
    return (struct text){table.bytes + start, name_boundary(table, number + 1) - start};
}

/* Fails on a name too short or too long for a cover, but does not judge its letters. */
static bool record_read(xorpack_key_type type, struct text record, struct cover *cover) {
    *cover = (struct cover){.type = type};
    if (type == XORPACK_KEYS_IP) {
        cover->range = range_in(record);
        return cover->range.first <= cover->range.last;
    }
    if (record.length < 2) return false;
    cover->wildcard = record.bytes[record.length - 1] == '.';
    size_t length = record.length - (cover->wildcard ? 1 : 2);
    if (!length || length > LONGEST_NAME) return false;
    cover->name_length = (uint8_t)length;
    copy_backwards(cover->name, record.bytes, length);
    return cover->wildcard || !memcmp(record.bytes + length, ".$", 2);
}

void allowed_entry(xorpack_key_type type, struct text table, size_t number, struct cover *cover) {
    record_read(type, record_at(type, table, number), cover);
}

bool allowed_holds(xorpack_key_type type, struct text table, const struct cover *cover) {
    if (!table.length) return false;
    char room[LONGEST_RECORD];
    struct text wanted = record_of(cover, room);
    /* So that a range sorts after every entry that starts where it does. */
    if (type == XORPACK_KEYS_IP) memset(room + ADDRESS_BYTES, 0xff, ADDRESS_BYTES);
    size_t low = 0, high = allowed_count(type, table);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_records(record_at(type, table, middle), wanted) <= 0) low = middle + 1;
        else high = middle;
    }
    if (!low) return false;
    struct text before = record_at(type, table, low - 1);
    return type == XORPACK_KEYS_IP ? cover->range.last <= range_in(before).last
                                   : begins(before, wanted);
}

static bool boundaries_valid(xorpack_key_type type, struct text table) {
    if (type == XORPACK_KEYS_IP) return table.length % RANGE_SIZE == 0;
    if (type != XORPACK_KEYS_DOMAIN || table.length < NUMBER_SIZE) return false;
    size_t count = allowed_count(type, table);
    if (!count || count >= table.length / NUMBER_SIZE) return false;
    for (size_t i = 0; i < count; i++)
        if (name_boundary(table, i) >= name_boundary(table, i + 1)) return false;
    return name_boundary(table, count) == table.length;
}

bool allowed_valid(xorpack_key_type type, struct text table) {
    if (!table.length) return true;
    if (!boundaries_valid(type, table)) return false;
    struct text before = {0};
    for (size_t i = 0; i < allowed_count(type, table); i++) {
        struct cover cover;
        struct text record = record_at(type, table, i);
        if (!record_read(type, record, &cover)) return false;
        if (i && (compare_records(before, record) >= 0 || joins(type, before, record)))
            return false;
        before = record;
    }
    return true;
}

/* In a list, each record follows a byte that holds its length. */
static struct text listed_record(const char *listed) {
    return (struct text){listed + 1, (uint8_t)listed[0]};
}

xorpack_status allowed_add(struct allowed_list *list, const struct cover *cover,
                           xorpack_error *error) {
    if (list->capacity - list->size <= LONGEST_RECORD) {
        size_t capacity = max_u64(2 * list->capacity, 4096);
        char *bytes = realloc(list->bytes, capacity);
        if (!bytes) return error_no_memory(error);
        list->bytes = bytes;
        list->capacity = capacity;
    }
    char *listed = list->bytes + list->size;
    size_t length = record_of(cover, listed + 1).length;
    listed[0] = (char)length;
    list->type = cover->type;
    list->size += 1 + length;
    list->count++;
    return XORPACK_OK;
}

static int compare_listed(const void *a, const void *b) {
    return compare_records(listed_record(*(char *const *)a), listed_record(*(char *const *)b));
}

/* Leaves the records that no other holds, in order, and returns how many they are. */
static size_t sort_and_join(const struct allowed_list *list, char **listed) {
    for (size_t i = 0, at = 0; i < list->count; i++) {
        listed[i] = list->bytes + at;
        at += 1 + listed_record(listed[i]).length;
    }
    qsort(listed, list->count, sizeof *listed, compare_listed);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        struct text earlier = listed_record(listed[kept - 1]), later = listed_record(listed[i]);
        if (!joins(list->type, earlier, later)) listed[kept++] = listed[i];
        else if (list->type == XORPACK_KEYS_IP && range_in(later).last > range_in(earlier).last)
            address_store(listed[kept - 1] + 1 + ADDRESS_BYTES, range_in(later).last);
    }
    return kept;
}

static xorpack_status write_table(xorpack_key_type type, char *const *listed, size_t count,
                                  struct text *table, xorpack_error *error) {
    size_t at = type == XORPACK_KEYS_DOMAIN ? NUMBER_SIZE * (1 + count) : 0, size = at;
    for (size_t i = 0; i < count; i++) size += listed_record(listed[i]).length;
    if (size > INT32_MAX)
        return error_set(error, XORPACK_ERROR_LIMIT, "the allow-list takes more than 2 GiB");
    char *bytes = malloc(max_u64(size, 1));
    if (!bytes) return error_no_memory(error);
    if (type == XORPACK_KEYS_DOMAIN) store_le(bytes, count, NUMBER_SIZE);
    for (size_t i = 0; i < count; i++) {
        struct text record = listed_record(listed[i]);
        memcpy(bytes + at, record.bytes, record.length);
        at += record.length;
        if (type == XORPACK_KEYS_DOMAIN) store_le(bytes + NUMBER_SIZE * (1 + i), at, NUMBER_SIZE);
    }
    *table = (struct text){bytes, size};
    return XORPACK_OK;
}

xorpack_status allowed_finish(struct allowed_list *list, struct text *table, xorpack_error *error) {
    *table = (struct text){0};
    if (!list->count) return XORPACK_OK;
    char **listed = malloc(list->count * sizeof *listed);
    xorpack_status status =
        listed ? write_table(list->type, listed, sort_and_join(list, listed), table, error)
               : error_no_memory(error);
    free(listed);
    allowed_list_free(list);
    return status;
}

void allowed_list_free(struct allowed_list *list) {
    free(list->bytes);
    *list = (struct allowed_list){0};
}
