/* Describes Arrow's schemas and arrays as columns. */
#pragma once

#include "formats/source/arrays/arrow_abi.h"
#include "formats/source/arrays/column.h"

struct arrow_type {
    struct column empty; /* with its cells' types and widths */
    bool is_table;       /* a struct of one column */
};

/* Fails with XORPACK_ERROR_KEY_TYPE unless the schema is that of one column of keys. */
xorpack_status arrow_type_of(const struct ArrowSchema *schema, struct arrow_type *type,
                             xorpack_error *error);

/* The column points into the array. Adds about how much memory that holds to *bytes. */
xorpack_status arrow_column_of(const struct arrow_type *type, const struct ArrowArray *array,
                               struct column *column, uint64_t *bytes, xorpack_error *error);
