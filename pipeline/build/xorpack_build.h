/* libxorpack-build: builds a bundle from keys in memory.
 *
 *     xorpack_builder *builder;
 *     if (!xorpack_builder_create(&builder, "ids.xpkz", NULL, &error) &&
 *         !xorpack_builder_add_u64(builder, XORPACK_MEMBERS, ids, count, &error))
 *         xorpack_builder_finish(builder, NULL, &error);
 *     xorpack_builder_free(builder);
 *
 * The bundle has the bytes that `xorpack build` gives for the same keys. It appears whole or not at
 * all. The library never prints, exits or touches signals. A builder serves one thread at a time,
 * any number of builders may run at once, and a process may fork between calls.
 */
#ifndef XORPACK_BUILD_H
#define XORPACK_BUILD_H

#include <xorpack.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct xorpack_progress {
    const char *step, *unit; /* such as "building" and "keys"; static strings */
    uint64_t done, total;    /* `total` is 0 if it is not known */
} xorpack_progress;

/* Called on the caller's own thread, as each step begins and then ten times a second. Returning
 * false cancels the build. */
typedef bool xorpack_progress_callback(void *context, const xorpack_progress *progress);

/* With a universe and the ribbon layout: the width that gives the smallest file. */
#define XORPACK_BITS_AUTO UINT32_MAX

/* Set `size` to the sizeof of the struct. A field that is zero gets its default. */
typedef struct xorpack_build_options {
    size_t size;
    /* These decide the bundle's bytes: */
    xorpack_key_type key_type;  /* XORPACK_KEYS_TEXT */
    const char *layout;         /* "xor", or "fuse" or "ribbon" */
    uint32_t bits;              /* 8, or 16 for domains and addresses */
    double false_positive_rate; /* instead of `bits`: the fewest that meet it */
    uint64_t seed;              /* keep it secret if keys may be hostile */
    double slots_per_key;       /* what the layout needs */
    uint32_t max_attempts;      /* 40 seeds for each shard */
    /* These do not: */
    uint32_t threads;                /* as many as the machine or cgroup allows */
    uint64_t memory;                 /* half of what they allow; at least 32 MiB */
    const char *temporary_directory; /* where hashes spill: beside the bundle */
    const char *save_hashes;         /* a file for the members' hashes, to patch against later */
    bool force;                      /* replace a foreign file, or a set with an empty one */
    bool allow_empty;                /* accept an excluded list or a universe with no keys */
    xorpack_progress_callback *progress;
    void *progress_context;
} xorpack_build_options;

typedef enum xorpack_list {
    XORPACK_MEMBERS = 0,
    XORPACK_EXCLUDED = 1, /* these answer "no" even if they are members; add them before those */
    XORPACK_UNIVERSE = 2  /* all keys that will be asked: answers are exact on them */
} xorpack_list;

/* Set `size` to the sizeof of the struct. */
typedef struct xorpack_build_summary {
    size_t size;
    uint64_t keys;                 /* distinct members that were not excluded */
    uint64_t keys_read;            /* members with their repeats */
    uint64_t duplicates, excluded; /* the repeats; the members that were excluded */
    uint64_t empty;                /* nulls and blank keys, which are skipped */
    uint64_t shards, retries, bytes;
    double false_positive_rate; /* for keys that are on no list */
    uint32_t bits;
    const char *key_type_name, *layout; /* static strings */
    char content_id[33];
} xorpack_build_summary;

/* One attempt at a shard that could not be built. */
typedef struct xorpack_failed_attempt {
    uint64_t layer, shard, keys;
    uint64_t seed, slots, unsolved;
} xorpack_failed_attempt;

typedef struct xorpack_builder xorpack_builder;

/* Checks at once that `path` can be written. The options' strings are copied. `options` and `error`
 * may be NULL. After a failure *out is NULL. */
xorpack_status xorpack_builder_create(xorpack_builder **out, const char *path,
                                      const xorpack_build_options *options, xorpack_error *error);

/* Each add hashes its keys before it returns, so the caller may reuse the memory. After any error
 * the builder has let go of its memory and files, and every later call gives the same error. */

/* Key i is buffer[offsets[i]..offsets[i + 1]): count + 1 offsets. */
xorpack_status xorpack_builder_add_packed(xorpack_builder *builder, xorpack_list list,
                                          const void *buffer, const uint32_t *offsets, size_t count,
                                          xorpack_error *error);
xorpack_status xorpack_builder_add_packed64(xorpack_builder *builder, xorpack_list list,
                                            const void *buffer, const uint64_t *offsets,
                                            size_t count, xorpack_error *error);

/* A number is the same key as its decimal text. The serial rule, whose text is hex, takes none. */
xorpack_status xorpack_builder_add_u64(xorpack_builder *builder, xorpack_list list,
                                       const uint64_t *keys, size_t count, xorpack_error *error);
xorpack_status xorpack_builder_add_i64(xorpack_builder *builder, xorpack_list list,
                                       const int64_t *keys, size_t count, xorpack_error *error);

/* Reads one column to its end, and releases the stream whatever the status. */
struct ArrowArrayStream;
xorpack_status xorpack_builder_add_arrow(xorpack_builder *builder, xorpack_list list,
                                         struct ArrowArrayStream *stream, xorpack_error *error);

/* Builds the bundle, checks every key against it, and puts it in place. `summary` may be NULL. */
xorpack_status xorpack_builder_finish(xorpack_builder *builder, xorpack_build_summary *summary,
                                      xorpack_error *error);

/* After XORPACK_ERROR_UNBUILDABLE: every attempt at every failed shard, in order. Returns how many
 * there are. They last until the builder is freed. */
size_t xorpack_builder_failures(const xorpack_builder *builder,
                                const xorpack_failed_attempt **attempts);

/* Unless it was finished, nothing is written. NULL is allowed. */
void xorpack_builder_free(xorpack_builder *builder);

/* Queries that take keys as builds do. Unlike libxorpack's, they convert Unicode names, and fail
 * with XORPACK_ERROR_ARGUMENT at a key that the rule rejects. A null or a blank key answers false.
 */

xorpack_status xorpack_query_key(const xorpack *set, const void *key, size_t length, bool *answer,
                                 xorpack_error *error);

/* Set `size` to the sizeof of the struct. A field that is zero gets its default. */
typedef struct xorpack_query_options {
    size_t size;
    uint32_t threads; /* as many as the machine or cgroup allows */
    bool lenient;     /* a key that the rule rejects answers false */
    xorpack_progress_callback *progress;
    void *progress_context;
} xorpack_query_options;

/* Sets *answers to one for each of the stream's *count rows: the caller frees them with free(), and
 * after a failure they are NULL. Releases the stream whatever the status. `options` may be NULL. */
xorpack_status xorpack_query_arrow(const xorpack *set, struct ArrowArrayStream *stream,
                                   const xorpack_query_options *options, bool **answers,
                                   size_t *count, xorpack_error *error);

/* Gets rows in order, on the caller's thread. Returning false cancels. */
typedef bool xorpack_text_callback(void *context, const char *const *keys, const size_t *lengths,
                                   size_t count);

/* Gives each row as the text that a key file would hold for it: nothing for a null, and hex for
 * fixed-size binary. Releases the stream whatever the status. */
xorpack_status xorpack_spell_arrow(struct ArrowArrayStream *stream, xorpack_text_callback *take,
                                   void *context, xorpack_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
