/* One attempt to fetch one file from a web server. */
#pragma once

#include "pipeline/release/receiver.h"

struct http;

/* A transfer is given up after `timeout` seconds with next to no data. Unless `ca_file` is NULL,
 * only its authorities are trusted. Close *out whatever the status. */
xorpack_status http_open(struct http **out, const char *url, unsigned timeout, const char *ca_file,
                         xorpack_error *error);
void http_close(struct http *http);

/* The URL without password or query, which may be secrets. */
const char *http_place(const struct http *http);

struct fetch_result {
    enum {
        FETCH_ENDED,   /* at the end of the server's file, or because the receiver overran */
        FETCH_UNSURE,  /* without an error, but the server did not say how long the file is */
        FETCH_BROKEN,  /* and another attempt may do better */
        FETCH_HOPELESS /* until someone repairs something */
    } outcome;
    const char *cause;    /* valid until the next attempt */
    uint64_t retry_after; /* the seconds that the server asked us to wait */
};

/* Continues from the receiver's size if the server lets it, and clears the receiver if not. It
 * fails only for a fault on this machine: what the network did is in the result. */
xorpack_status http_get(struct http *http, const char *file, struct receiver *receiver,
                        struct fetch_result *result, xorpack_error *error);
