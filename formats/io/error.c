#include "formats/io/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_fill(xorpack_error *error, xorpack_status status, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

xorpack_status error_fill_errno(xorpack_error *error, const char *action, const char *path) {
    int cause = errno;
    bool misnamed = cause == EISDIR || cause == ENOTDIR || cause == EACCES || cause == ELOOP ||
                    cause == ENAMETOOLONG;
    xorpack_status status = cause == ENOENT   ? XORPACK_ERROR_NOT_FOUND
                            : cause == ENOMEM ? XORPACK_ERROR_MEMORY
                            : misnamed        ? XORPACK_ERROR_ARGUMENT
                                              : XORPACK_ERROR_IO;
    errno = cause;
    error_fill(error, status, "cannot %s %s: %m", action, show(path).text);
    return status;
}

struct shown show_bytes(const void *bytes, size_t length) {
    struct shown shown = {0};
    char *out = shown.text, *limit = out + sizeof shown.text - sizeof "\\xNN...";
    const unsigned char *byte = bytes;
    for (; length && out < limit; length--, byte++)
        if (*byte >= ' ' && *byte <= '~' && *byte != '\\') *out++ = (char)*byte;
        else out += snprintf(out, sizeof "\\xNN", "\\x%02x", *byte);
    snprintf(out, sizeof "...", "%s", length ? "..." : "");
    return shown;
}

struct shown show(const char *text) {
    return show_bytes(text, strlen(text));
}
