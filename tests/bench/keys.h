/* A key file in memory, and a stopwatch. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct lines {
    char *bytes;
    size_t size, count, *lengths;
    const char **keys;
};

static inline struct lines lines_load(const char *path) {
    struct lines lines = {0};
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) perror(path), exit(2);
    lines.size = (size_t)ftell(file);
    lines.bytes = malloc(lines.size);
    rewind(file);
    if (fread(lines.bytes, lines.size, 1, file) != 1) perror(path), exit(2);
    fclose(file);
    for (size_t i = 0; i < lines.size; i++) lines.count += lines.bytes[i] == '\n';
    lines.keys = calloc(lines.count + 1, sizeof *lines.keys);
    lines.lengths = calloc(lines.count + 1, sizeof *lines.lengths);
    const char *at = lines.bytes;
    for (size_t i = 0; i < lines.count; at += lines.lengths[i++] + 1) {
        lines.keys[i] = at;
        lines.lengths[i] = (size_t)((const char *)rawmemchr(at, '\n') - at);
    }
    return lines;
}

static inline double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Prints the name and the best of three rounds, in ns for each of `count` items. Small inputs are
 * repeated within a round. */
#define MEASURE(name, count, work)                                                                 \
    do {                                                                                           \
        double best = 1e30;                                                                        \
        size_t repeats = (count) > 1 ? 1 + 1000000 / (count) : 1;                                  \
        volatile size_t hits = 0;                                                                  \
        for (int round = 0; round < 3; round++) {                                                  \
            size_t found = 0;                                                                      \
            double began = nanoseconds();                                                          \
            for (size_t repeat = 0; repeat < repeats; repeat++) {                                  \
                work;                                                                              \
            }                                                                                      \
            double each = (nanoseconds() - began) / (double)((count)*repeats);                     \
            best = each < best ? each : best;                                                      \
            hits = hits + found;                                                                   \
        }                                                                                          \
        printf("%s\t%.2f\n", name, best);                                                          \
    } while (0)
