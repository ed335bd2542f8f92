/* Where the bytes of a fetched file go, up to a limit. */
#pragma once

#include "formats/io/error.h"

struct receiver {
    uint64_t size, limit; /* how many it has, and the most that it may get */
    /* Both are called before `size` changes. */
    xorpack_status (*append)(struct receiver *receiver, const void *bytes, size_t size,
                             xorpack_error *error);
    xorpack_status (*clear)(struct receiver *receiver, xorpack_error *error);
    uint64_t received; /* with those that were cleared, and without those it started with */
    bool overran;
};

/* Bytes past the limit set `overran` and give XORPACK_ERROR_LIMIT, with no message. */
xorpack_status receiver_take(void *receiver, const void *bytes, size_t size, xorpack_error *error);
xorpack_status receiver_clear(struct receiver *receiver, xorpack_error *error);

/* Says how what it got differs from the file that was signed. */
xorpack_status receiver_refuse(const struct receiver *receiver, const char *name,
                               xorpack_error *error);
