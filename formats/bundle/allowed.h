/* The allow table of the domain and ip rules: entries that answer "no" whatever the filter says.
 *
 * They are held in full, since a hash can be forged, and a cascade cannot take one name out from
 * under a wildcard. Entries are sorted and none overlaps another, so one search finds the only one
 * that can hold a key. docs/format.md has the bytes.
 */
#pragma once

#include "formats/io/error.h"
#include "formats/keys/cover.h"

/* Entries on their way into a table, in any order and with any overlaps. Start it zeroed. */
struct allowed_list {
    xorpack_key_type type;
    char *bytes;
    size_t size, capacity, count;
};

xorpack_status allowed_add(struct allowed_list *list, const struct cover *cover,
                           xorpack_error *error);

/* Gives a table that the caller frees, empty for an empty list. Lists that allow the same keys give
 * the same bytes. Frees the list either way. */
xorpack_status allowed_finish(struct allowed_list *list, struct text *table, xorpack_error *error);
void allowed_list_free(struct allowed_list *list);

/* The calls after this one need a valid table. An empty one is valid under any rule. */
bool allowed_valid(xorpack_key_type type, struct text table);

/* Whether all of the entry is allowed. */
bool allowed_holds(xorpack_key_type type, struct text table, const struct cover *cover);

/* Neighbouring addresses count as one range. */
size_t allowed_count(xorpack_key_type type, struct text table);
void allowed_entry(xorpack_key_type type, struct text table, size_t number, struct cover *cover);
