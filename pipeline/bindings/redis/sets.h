/* The named sets, each with a thread that follows its file. Opening and freeing take long, so they
 * happen there and never on the server's event loop. */
#pragma once

#include <xorpack.h>

struct served_set;

/* Opens the file and starts to follow it. The name and path are copied. */
xorpack_status sets_add(const char *name, size_t name_length, const char *path, bool copy,
                        xorpack_error *error);
void sets_close_all(void);

/* NULL if no set has this name. */
struct served_set *sets_find(const char *name, size_t length);

xorpack_live *served_live(const struct served_set *set);

struct served_state {
    uint64_t reloads;
    xorpack_error refusal; /* of the file that is at the path now; XORPACK_OK if it is serving */
};
struct served_state served_state(struct served_set *set);
