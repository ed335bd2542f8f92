/* How the command ends. Outputs appear only by rename, so it may stop at any point: unfinished
 * files are removed, and what was there before is intact. */
#pragma once

#include "formats/io/setting_names.h"

enum exit_code {
    EXIT_DONE = 0,
    EXIT_NOT_FOUND = 1,
    EXIT_REFUSED = 2, /* bad usage, bad input, a damaged or untrusted file */
    EXIT_UNBUILDABLE = 3,
    EXIT_SYSTEM = 4,
};

/* Settings in the message are spelled as flags. */
PRINTF_LIKE(2) _Noreturn void fatal(enum exit_code code, const char *format, ...);
_Noreturn void fatal_error(const xorpack_error *error);
_Noreturn void fatal_errno(const char *action, const char *path);

static inline void must(xorpack_status status, const xorpack_error *error) {
    if (status) fatal_error(error);
}

/* Prints a message as `fatal` would, and goes on. */
PRINTF_LIKE(1) void complain(const char *format, ...);

/* Until it is called with NULL, messages start with this place and spell settings in this style. */
void fatal_set_place(const char *place, const struct setting_style *style);

/* Called once, with the message, before the process ends. NULL for none. */
void fatal_set_hook(void (*hook)(void *context, const char *message), void *context);

/* Also catches the signals that end a process, and exits by libraries. */
void fatal_install(void);

/* Checks that stdout took everything, and exits. */
_Noreturn void command_exit(int code);

/* These stop the process when memory runs out. */
__attribute__((returns_nonnull)) void *must_have(void *allocated);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *format(const char *format, ...);
