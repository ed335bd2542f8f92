/* Writes a file of saved hashes. They are sorted, so that the same set gives the same file. */
#pragma once

#include "formats/source/saved.h"
#include "pipeline/spill/walk.h"

struct saved_writer {
    struct staged_file file;
    struct saved_header header;
    bool filled; /* it has all of its hashes */
};

/* Closing its file is the caller's, whatever the status. */
xorpack_status saved_writer_open(struct saved_writer *saved, const char *path, mode_t mode,
                                 const struct key_rule *rule, uint64_t depths,
                                 xorpack_error *error);

/* Drops the hashes that it has. */
xorpack_status saved_writer_rewind(struct saved_writer *saved, xorpack_error *error);

/* Gives it a store's hashes unless it is filled, and writes the header. The caller commits. */
xorpack_status saved_writer_finish(struct saved_writer *saved, struct store *store,
                                   xorpack_error *error);

/* For a walk that has the groups in hand anyway: appends one, whose hashes are distinct, in order.
 */
xorpack_status saved_append_group(struct group group, unsigned group_bits, struct buffer *scratch,
                                  struct buffer *output, struct saved_sums *sums,
                                  xorpack_error *error);
