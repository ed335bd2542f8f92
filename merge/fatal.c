#include "merge/fatal.h"

#include "formats/io/setting_names.h"
#include "formats/io/staged.h"
#include "shard/bytes.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic(const char *) unfinished[16];
static void (*failure_hook)(void *context, const char *message);
static void *hook_context;
static bool disarmed;

static void swap_path(const char *from, const char *to) {
    for (size_t i = 0; i < COUNT_OF(unfinished); i++)
        if (atomic_compare_exchange_strong(&unfinished[i], &(const char *){from}, to)) return;
}

void fatal_remember(const char *path) { swap_path(NULL, path); }
void fatal_forget(const char *path) { swap_path(path, NULL); }

static void remove_unfinished(void) {
    staged_remove_all();
    for (size_t i = 0; i < COUNT_OF(unfinished); i++) {
        const char *path = unfinished[i];
        if (path) unlink(path);
    }
}

static void on_signal(int number) {
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

/* LLVM's OpenMP aborts when it gets no thread or memory. */
static void on_abort(int number) {
    static const char message[] = "xorpack: a library aborted the run; try fewer --threads\n";
    (void)number;
    remove_unfinished();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_SYSTEM);
}

/* GNU OpenMP calls exit(1) when it gets no thread or memory, and our 1 means "not found". */
static void on_exit_call(void) {
    if (!disarmed) fatal(EXIT_SYSTEM, "a library stopped the run; try fewer --threads");
}

void fatal_install(void) {
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    signal(SIGPIPE, on_signal);
    signal(SIGABRT, on_abort);
    if (signal(SIGHUP, on_signal) == SIG_IGN) signal(SIGHUP, SIG_IGN); /* under nohup */
    signal(SIGXFSZ, SIG_IGN);
    atexit(on_exit_call);
}

void fatal_disarm(void) { disarmed = true; }

void fatal_set_hook(void (*hook)(void *context, const char *message), void *context) {
    failure_hook = hook;
    hook_context = context;
}

void fatal(enum exit_code code, const char *format, ...) {
    static _Atomic int first_code;
    static _Thread_local bool failing; /* the hook may fail too */
    if (!failing && !atomic_compare_exchange_strong(&first_code, &(int){0}, (int)code))
        for (;;) pause(); /* another thread is ending the process */

    xorpack_error error;
    char *message = error.message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof error.message, format, arguments);
    va_end(arguments);
    settings_spell(&error, &(struct setting_style){"--", " ", "", NULL});
    fflush(stdout);
    fprintf(stderr, "%sxorpack: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", message);
    remove_unfinished();
    if (!failing && failure_hook) {
        failing = true;
        failure_hook(hook_context, message);
        remove_unfinished();
    }
    _exit(first_code);
}

void fatal_error(const xorpack_error *error) {
    bool system = error->status == XORPACK_ERROR_IO || error->status == XORPACK_ERROR_MEMORY;
    fatal(system ? EXIT_SYSTEM : EXIT_REFUSED, "%s", error->message);
}

void fatal_errno(const char *action, const char *path) {
    xorpack_error error;
    error_fill_errno(&error, action, path);
    fatal_error(&error);
}

void *must_have(void *allocated) {
    if (!allocated) fatal(EXIT_SYSTEM, "out of memory");
    return allocated;
}

void *allocate(size_t count, size_t size) { return must_have(calloc(count ? count : 1, size)); }

char *format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}
