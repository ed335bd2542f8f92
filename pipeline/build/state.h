/* What a builder holds: its options, its working state and its results. */
#pragma once

#include "formats/io/setting_names.h"
#include "merge/writer.h"
#include "pipeline/build/exclusions.h"
#include "pipeline/build/options.h"
#include "pipeline/build/saved_hashes.h"

/* The first three are those of xorpack_list. */
enum list {
    LIST_MEMBERS,
    LIST_EXCLUDED,
    LIST_UNIVERSE,
    LIST_OLD, /* the members that a patch starts from */
    LISTS,
};

struct key_list {
    bool given;
    bool piped;           /* some of it came through a pipe */
    struct store *hashes; /* NULL if not given, and for excluded keys under a covering rule */
    uint64_t keys, empty; /* keys with their repeats; blanks and nulls */
    uint64_t depths;
};

struct build_results {
    struct shown first_key;
    uint64_t duplicates, excluded, allowed, retries;
    struct buffer failures; /* of xorpack_failed_attempt */
    xorpack_info written;
    uint64_t size;
    uint64_t added, removed, base_size; /* of a patch */
};

struct xorpack_builder {
    struct build_options options;

    struct workspace workspace; /* owns every store */
    struct key_list lists[LISTS];
    struct exclusions exclusions;
    struct store *kept; /* the members less those excluded, once that was needed */
    struct writer bundle;
    struct saved_writer saved;

    struct build_results results;
    const struct setting_style *style; /* for messages; NULL leaves that to the caller */
    xorpack_error failure;             /* once set, every call returns it */
};
