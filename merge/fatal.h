/* How the command fails. Outputs appear only by rename, so any thread may stop it at any point:
 * unfinished files are removed, and what was there before is intact. */
#pragma once

#include "formats/io/error.h"

enum exit_code {
    EXIT_DONE = 0,
    EXIT_NOT_FOUND = 1,
    EXIT_REFUSED = 2, /* bad usage, bad input, a damaged or untrusted file */
    EXIT_UNBUILDABLE = 3,
    EXIT_SYSTEM = 4,
};

PRINTF_LIKE(2) _Noreturn void fatal(enum exit_code code, const char *format, ...);
_Noreturn void fatal_error(const xorpack_error *error);
_Noreturn void fatal_errno(const char *action, const char *path);

/* For a call whose last argument is `&error`. */
#define MUST(call)                                                                                 \
    do {                                                                                           \
        xorpack_error error;                                                                       \
        if (call) fatal_error(&error);                                                             \
    } while (0)

/* Also catches the signals that end a process, and exits by libraries. */
void fatal_install(void);

/* Tells that the next exit is our own. */
void fatal_disarm(void);

/* Called once, with the message, before the process ends. NULL for none. */
void fatal_set_hook(void (*hook)(void *context, const char *message), void *context);

/* The path is removed if the process fails. It must stay valid until it is forgotten. */
void fatal_remember(const char *path);
void fatal_forget(const char *path);

/* These stop the process when memory runs out. */
__attribute__((returns_nonnull)) void *must_have(void *allocated);
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size); /* zeroed */
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *format(const char *format, ...);
