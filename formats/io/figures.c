#include "formats/io/figures.h"

#include <inttypes.h>
#include <stdio.h>

struct figure figure_count(uint64_t count) {
    struct figure figure = {0};
    char digits[24], *out = figure.text;
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0) *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

struct figure figure_bytes(uint64_t bytes) {
    struct figure figure;
    const char *unit = "KMGTPE";
    double scaled = (double)bytes / 1024;
    for (; scaled >= 1024; unit++) scaled /= 1024;
    if (bytes < 1024) snprintf(figure.text, sizeof figure.text, "%" PRIu64 " bytes", bytes);
    else snprintf(figure.text, sizeof figure.text, "%.*f %ciB", scaled < 10 ? 2 : 1, scaled, *unit);
    return figure;
}

struct figure figure_rate(double rate) {
    struct figure figure = {"none"};
    if (rate > 0)
        snprintf(figure.text, sizeof figure.text, "1 in %.26s",
                 figure_count((uint64_t)(1 / rate + 0.5)).text);
    return figure;
}
