/* Failures as values: only pipeline/cli/ prints or exits. */
#pragma once

#include "formats/query/xorpack.h"

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Returns from the caller unless the status is XORPACK_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        xorpack_status tried = (call);                                                             \
        if (tried) return tried;                                                                   \
    } while (0)

/* These fill *error, unless it is NULL, and return its status. */
#define error_set(error, status, ...)                                                              \
    (error_fill(error, status, __VA_ARGS__), (xorpack_status)(status))
#define error_no_memory(error) error_set(error, XORPACK_ERROR_MEMORY, "out of memory")
#define error_from_errno(error, action, path) error_nonzero(error_fill_errno(error, action, path))

PRINTF_LIKE(3)
void error_fill(xorpack_error *error, xorpack_status status, const char *format, ...);
xorpack_status error_fill_errno(xorpack_error *error, const char *action, const char *path);

/* Lets the compiler and the analyser see that a failure is never XORPACK_OK. */
static inline xorpack_status error_nonzero(xorpack_status status) {
    return status ? status : XORPACK_ERROR_IO;
}

/* Users' bytes made safe for a terminal and for JSON: printable ASCII, \xNN for the rest, and "..."
 * where they were cut. */
struct shown {
    char text[400];
};
struct shown show_bytes(const void *bytes, size_t length);
struct shown show(const char *text);

/* A message names a setting, not a flag, since it may reach the user of the command, of a set file
 * or of a library. The marks are control bytes, which `show` lets no user's text hold. */
#define SETTING(name) "\001" name "\003"
#define SETTING_IS(name, value) "\001" name "\002" value "\003"
