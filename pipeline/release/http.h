/* One attempt to fetch one file from a web server. */
#pragma once

#include "pipeline/release/blob.h"

/* Where a file's bytes go. */
struct receiver {
    uint64_t size, limit; /* how many it has, and the most that it may get */
    /* Called before `size` grows. */
    void (*append)(struct receiver *receiver, const void *bytes, size_t size);
    void (*clear)(struct receiver *receiver);
    uint64_t received; /* with those that were cleared, and without those it started with */
    bool overran;
};

/* A taker. It refuses bytes past the limit. */
bool receiver_take(void *receiver, const void *bytes, size_t size);
void receiver_clear(struct receiver *receiver);

struct http;

/* A transfer is given up after `timeout` seconds with next to no data. `ca_file` may be NULL. */
struct http *http_open(const char *url, unsigned timeout, const char *ca_file);
void http_close(struct http *http);

/* The URL without password or query, which may be secrets. */
const char *http_place(const struct http *http);

enum outcome {
    FETCH_ENDED,   /* at the end of the server's file, or because the receiver overran */
    FETCH_UNSURE,  /* without an error, but the server did not say how long the file is */
    FETCH_BROKEN,  /* and another attempt may do better */
    FETCH_HOPELESS /* until someone repairs something */
};

/* Continues from the receiver's size if the server lets it, and clears the receiver if not. */
enum outcome http_get(struct http *http, const char *file, struct receiver *receiver);
const char *http_failure(const struct http *http);
