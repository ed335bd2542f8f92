#include "pipeline/cli/fatal.h"

#include "formats/io/staged.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void (*failure_hook)(void *context, const char *message);
static void *hook_context;
static const char *message_place;
static const struct setting_style *message_style;
static volatile sig_atomic_t ending_signal;
static bool exit_is_ours;

/* staged_remove_all uses only atomics and unlink, which the linter cannot see from this file. */
/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c) */

/* While two outputs are being renamed, the signal is put off, so that they are not parted. */
static void on_signal(int number) {
    if (number != SIGALRM || !ending_signal) ending_signal = number;
    if (!staged_remove_all()) {
        alarm(1);
        return;
    }
    signal(ending_signal, SIG_DFL);
    raise(ending_signal);
}

/* LLVM's OpenMP aborts when it gets no thread or memory. */
static void on_abort(int number) {
    static const char message[] = "xorpack: a library aborted the run; try fewer --threads\n";
    (void)number;
    staged_remove_all();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_SYSTEM);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

/* GNU OpenMP calls exit(1) when it gets no thread or memory, and our 1 means "not found". */
static void on_exit_call(void) {
    if (!exit_is_ours) fatal(EXIT_SYSTEM, "a library stopped the run; try fewer --threads");
}

void fatal_install(void) {
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    signal(SIGPIPE, on_signal);
    signal(SIGALRM, on_signal);
    signal(SIGABRT, on_abort);
    if (signal(SIGHUP, on_signal) == SIG_IGN) signal(SIGHUP, SIG_IGN); /* under nohup */
    signal(SIGXFSZ, SIG_IGN);
    atexit(on_exit_call);
}

void command_exit(int code) {
    if (fflush(stdout) || ferror(stdout)) fatal(EXIT_SYSTEM, "cannot write to stdout: %m");
    exit_is_ours = true;
    exit(code);
}

void fatal_set_place(const char *place, const struct setting_style *style) {
    message_place = place;
    message_style = style;
}

void fatal_set_hook(void (*hook)(void *context, const char *message), void *context) {
    failure_hook = hook;
    hook_context = context;
}

__attribute__((format(printf, 2, 0))) static void
print_message(xorpack_error *spelled, const char *format, va_list arguments) {
    vsnprintf(spelled->message, sizeof spelled->message, format, arguments);
    if (message_style) settings_spell(spelled, message_style);
    settings_spell(spelled, &(struct setting_style){"--", " ", "", NULL});
    fflush(stdout);
    fprintf(stderr, "%sxorpack: %s%s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            message_place ? message_place : "", message_place ? ": " : "", spelled->message);
}

void complain(const char *format, ...) {
    xorpack_error spelled;
    va_list arguments;
    va_start(arguments, format);
    print_message(&spelled, format, arguments);
    va_end(arguments);
}

void fatal(enum exit_code code, const char *format, ...) {
    xorpack_error spelled;
    va_list arguments;
    va_start(arguments, format);
    print_message(&spelled, format, arguments);
    va_end(arguments);
    staged_remove_all();
    void (*hook)(void *context, const char *message) = failure_hook;
    failure_hook = NULL;
    if (hook) hook(hook_context, spelled.message);
    _exit((int)code);
}

void fatal_error(const xorpack_error *error) {
    bool system = error->status == XORPACK_ERROR_IO || error->status == XORPACK_ERROR_MEMORY;
    fatal(system                                       ? EXIT_SYSTEM
          : error->status == XORPACK_ERROR_UNBUILDABLE ? EXIT_UNBUILDABLE
                                                       : EXIT_REFUSED,
          "%s", error->message);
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

char *format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}
