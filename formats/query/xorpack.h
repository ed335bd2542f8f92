/* libxorpack: asks a static filter whether a key might be in its set.
 *
 * "No" is always right. "Maybe" is wrong at the rate that xorpack_describe gives.
 *
 * Opening validates the file, so a query cannot fail. Queries do not allocate, lock or make system
 * calls. The library never prints, exits or starts a thread.
 */
#ifndef XORPACK_H
#define XORPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum xorpack_status {
    XORPACK_OK = 0,
    XORPACK_ERROR_ARGUMENT = 1,  /* the call itself is wrong */
    XORPACK_ERROR_NOT_FOUND = 2, /* no such file */
    XORPACK_ERROR_IO = 3,
    XORPACK_ERROR_MEMORY = 4,
    XORPACK_ERROR_FOREIGN = 5, /* not a bundle or an image */
    XORPACK_ERROR_VERSION = 6, /* written by a newer xorpack */
    XORPACK_ERROR_DAMAGED = 7,
    XORPACK_ERROR_KEY_TYPE = 8, /* not the key rule that the options expect */
    XORPACK_ERROR_LIMIT = 9,    /* over the options' memory ceiling, or too many live versions */
    XORPACK_ERROR_UNBUILDABLE = 10, /* builds only: no seed gave a table for these keys */
    XORPACK_ERROR_CANCELLED = 11    /* builds only: the progress callback said stop */
} xorpack_status;

/* How a key becomes the bytes that are hashed. The file stores it, and every query applies it. */
typedef enum xorpack_key_type {
    XORPACK_KEYS_ANY = 0,
    XORPACK_KEYS_TEXT = 1,
    XORPACK_KEYS_NOCASE = 2,
    XORPACK_KEYS_EXACT = 3,
    XORPACK_KEYS_HEX = 4,
    XORPACK_KEYS_UUID = 5,
    XORPACK_KEYS_INT = 6,
    XORPACK_KEYS_DOMAIN = 7,
    XORPACK_KEYS_IP = 8,
    XORPACK_KEYS_SERIAL = 9
} xorpack_key_type;

/* Bits for xorpack_options.live_flags. */
enum {
    XORPACK_LIVE_FREE_ON_REFRESH = 1, /* refreshes free replaced versions, so no release does */
    XORPACK_LIVE_KEEP_KEY_TYPE = 2    /* refuse a new version with another rule than the first */
};

/* Each of the next three structs starts with its size, so that later versions can add fields.
 * Set `size` to the sizeof of the struct and zero the rest. */

typedef struct xorpack_error {
    size_t size;
    xorpack_status status;
    char message[1024];
} xorpack_error;

typedef struct xorpack_options {
    size_t size;
    xorpack_key_type key_type; /* refuse a file with another rule */
    bool copy;                 /* hold an image in private memory instead of using it in place */
    bool trust_tables;         /* skip the table checksums of an image that was verified before */
    uint64_t max_memory;       /* refuse a file whose tables and index need more; 0 for no limit */
    uint64_t live_flags;       /* for xorpack_live_open */
} xorpack_options;

typedef struct xorpack_info {
    size_t size;
    uint64_t keys; /* distinct hashes that answer "maybe" by right */
    uint64_t shards, memory, seed;
    double false_positive_rate;
    uint32_t format_version, bits, layers;
    uint32_t digest_length; /* bytes in a key under the hex and uuid rules */
    xorpack_key_type key_type;
    const char *key_type_name, *layout; /* static strings */
    char content_id[33];                /* the same for a bundle and its image */
} xorpack_info;

/* Immutable: any number of threads may query it. */
typedef struct xorpack xorpack;

const char *xorpack_version(void);
const char *xorpack_status_name(xorpack_status status);

/* As `--keys` spells it, "any" for XORPACK_KEYS_ANY, and NULL past the last rule. */
const char *xorpack_key_type_name(xorpack_key_type type);

/* Opens a bundle, which is decompressed, or an image, which is mapped: replace an image by rename,
 * never by writing to it. `options` and `error` may be NULL. After a failure *out is NULL. */
xorpack_status xorpack_open(xorpack **out, const char *path, const xorpack_options *options,
                            xorpack_error *error);

/* The same from memory at any alignment. An image is used in place, so unless `copy` is set the
 * buffer must stay unchanged until xorpack_close. A bundle's buffer is free on return. */
xorpack_status xorpack_open_buffer(xorpack **out, const void *buffer, size_t size,
                                   const xorpack_options *options, xorpack_error *error);

/* No query may be running. NULL is allowed. */
void xorpack_close(xorpack *set);

/* Fills as much of *info as info->size covers. */
void xorpack_describe(const xorpack *set, xorpack_info *info);

/* A key that the file's rule rejects answers false; xorpack_key_valid tells the two apart. Under
 * the domain and ip rules, a name or address is in the set if a wildcard or range covers it. */
bool xorpack_may_contain(const xorpack *set, const void *key, size_t length);
bool xorpack_key_valid(const xorpack *set, const void *key, size_t length);

/* A number gets the answer of its decimal text, which the hex and serial rules read as hex. */
bool xorpack_may_contain_u64(const xorpack *set, uint64_t key);
bool xorpack_may_contain_i64(const xorpack *set, int64_t key);

/* A binary digest or UUID of up to 128 bytes gets the answer of its lower-case hex text. Under the
 * text, nocase and exact rules, 16 bytes are asked as a dashed UUID too, which doubles their rate.
 * Under the ip rule, 4 or 16 bytes are an address in network order. */
bool xorpack_may_contain_digest(const xorpack *set, const void *digest, size_t length);

/* Batches hide memory latency: a few hundred keys are enough. Each fills answers[0..count) and
 * returns how many are true. */
size_t xorpack_may_contain_many(const xorpack *set, const char *const *keys, const size_t *lengths,
                                size_t count, bool *answers);
size_t xorpack_may_contain_many_u64(const xorpack *set, const uint64_t *keys, size_t count,
                                    bool *answers);

/* Key i is buffer[offsets[i]..offsets[i + 1]), as in an Arrow string array: count + 1 offsets. */
size_t xorpack_may_contain_packed(const xorpack *set, const void *buffer, const uint32_t *offsets,
                                  size_t count, bool *answers);

/* Batches that also tell which keys the rule takes, in valid[0..count), unless that is NULL. */
size_t xorpack_ask_many(const xorpack *set, const char *const *keys, const size_t *lengths,
                        size_t count, bool *answers, bool *valid);
size_t xorpack_ask_packed(const xorpack *set, const void *buffer, const uint32_t *offsets,
                          size_t count, bool *answers, bool *valid);
size_t xorpack_ask_packed64(const xorpack *set, const void *buffer, const uint64_t *offsets,
                            size_t count, bool *answers, bool *valid);
size_t xorpack_ask_u64(const xorpack *set, const uint64_t *keys, size_t count, bool *answers,
                       bool *valid);
size_t xorpack_ask_i64(const xorpack *set, const int64_t *keys, size_t count, bool *answers,
                       bool *valid);

/* The digests lie end to end, `length` bytes each. */
size_t xorpack_ask_digests(const xorpack *set, const void *digests, size_t length, size_t count,
                           bool *answers, bool *valid);

/* For exact tables beside a set. Both calls return a text's length, or 0 if there is none, and
 * write it, with no NUL, if it fits `room`. The larger of this and the key's length is enough. */
#define XORPACK_CANONICAL_ROOM 256

/* The one spelling of all keys that the rule takes to be the same. It also takes "*.name" and
 * "address/length". *level, unless that is NULL, is 0 for one key, and else from 1 to 128: the
 * higher, the less the entry covers. */
size_t xorpack_canonical_key(const xorpack *set, const void *key, size_t length, char *out,
                             size_t room, unsigned *level);

/* The same spelling for the wildcard or prefix at this level that covers a name or address. */
size_t xorpack_covering_key(const xorpack *set, const void *key, size_t length, unsigned level,
                            char *out, size_t room);

/* Follows a path whose file is replaced by rename. All calls but open and close are thread-safe. */
typedef struct xorpack_live xorpack_live;

xorpack_status xorpack_live_open(xorpack_live **out, const char *path,
                                 const xorpack_options *options, xorpack_error *error);

/* Costs one stat unless the file was replaced. After a failure the old version goes on serving.
 * Returns at once if another thread is refreshing. `reloaded` may be NULL. */
xorpack_status xorpack_live_refresh(xorpack_live *live, bool *reloaded, xorpack_error *error);

/* The current version, unchanged until it is released. Neither call waits. The release that leaves
 * a replaced version without readers frees it, unless XORPACK_LIVE_FREE_ON_REFRESH is set. */
const xorpack *xorpack_live_acquire(xorpack_live *live);
void xorpack_live_release(xorpack_live *live, const xorpack *set);

/* Every acquired version must have been released. NULL is allowed. */
void xorpack_live_close(xorpack_live *live);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
