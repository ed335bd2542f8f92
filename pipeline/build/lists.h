/* Step 1: sources are hashed into the builder's lists. Later steps get sets derived from those. */
#pragma once

#include "formats/source/source.h"
#include "pipeline/build/state.h"

/* Marks a list as given, and makes its store if it needs one. lists_read does this by itself. */
xorpack_status lists_open(xorpack_builder *builder, enum list list, xorpack_error *error);

/* Excluded keys must come before members. */
xorpack_status lists_read(xorpack_builder *builder, enum list list, struct source *source,
                          struct source_totals *totals, xorpack_error *error);

/* Counts keys that are in the list's store already. */
void lists_count(xorpack_builder *builder, enum list list, const struct source_totals *totals);

/* Call it once all are read. It refuses lists that cannot be served together. */
xorpack_status lists_finish(xorpack_builder *builder, xorpack_error *error);

/* The flags that the lists give an index. */
unsigned lists_flags(const xorpack_builder *builder);

/* Whether any hash is known that must answer "no". */
bool lists_have_unwanted(const xorpack_builder *builder);

/* The members less those excluded. The builder keeps the store. */
xorpack_status lists_kept(xorpack_builder *builder, struct store **kept, xorpack_error *error);

/* A new store of the hashes that must answer "no": the excluded, and the universe less the members.
 */
xorpack_status lists_unwanted(xorpack_builder *builder, struct store **unwanted,
                              xorpack_error *error);
