/* The part of the module API of Redis 7 and Valkey that this module uses. A module links against
 * nothing of the server's: it asks for each call by name when it is loaded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct redis_context redis_context;
typedef struct redis_string redis_string;
typedef struct redis_key redis_key;
typedef struct redis_reply redis_reply;
typedef struct redis_command redis_command;
typedef struct redis_info redis_info;
typedef int redis_handler(redis_context *context, redis_string **words, int count);

enum { REDIS_OK = 0, REDIS_ERROR = 1 };
enum { OPEN_READ = 1, OPEN_WITHOUT_MISS_EVENT = 1 << 17, OPEN_WITHOUT_STATS = 1 << 18 };
enum { KEY_TYPE_HASH = 3 };
enum { REPLY_TYPE_ERROR = 1 };
enum { CONTEXT_MAY_EVICT = 1 << 9 };
enum { KEY_READ_ONLY = 1, KEY_READ_WRITE = 2, KEY_ACCESSED = 1 << 4, KEY_UPDATED = 1 << 5 };
enum { KEY_FOUND_BY_INDEX = 2 };

/* Where a command has its key, and what it does to it. The spare fields are those of other ways to
 * find keys. */
struct redis_key_spec {
    const char *notes;
    uint64_t flags;
    int found_by;
    union {
        int index;
        void *spare[2];
    } begin;
    int spare[4];
};

struct redis_command_info {
    const struct redis_info_version {
        int version;
        size_t history_entry_size, key_spec_size, argument_size;
    } * version;
    const char *summary, *complexity, *since;
    void *history;
    const char *tips;
    int arity; /* the number of words, or less than 0 for at least that many */
    struct redis_key_spec *key_specs; /* ended by a zeroed one */
    void *arguments;
};

// clang-format off
#define REDIS_CALLS(X) \
    X(void *, Alloc, (size_t size)) \
    X(redis_reply *, Call, (redis_context *, const char *command, const char *format, ...)) \
    X(long long, CallReplyInteger, (redis_reply *)) \
    X(int, CallReplyType, (redis_reply *)) \
    X(void, CloseKey, (redis_key *)) \
    X(int, CreateCommand, (redis_context *, const char *name, redis_handler *, const char *flags, \
                           int first_key, int last_key, int key_step)) \
    X(redis_string *, CreateString, (redis_context *, const char *bytes, size_t length)) \
    X(void, Free, (void *)) \
    X(void, FreeCallReply, (redis_reply *)) \
    X(void, FreeServerInfo, (redis_context *, redis_info *)) \
    X(void, FreeString, (redis_context *, redis_string *)) \
    X(redis_command *, GetCommand, (redis_context *, const char *name)) \
    X(int, GetContextFlags, (redis_context *)) \
    X(redis_info *, GetServerInfo, (redis_context *, const char *section)) \
    X(int, HashGet, (redis_key *, int flags, ...)) \
    X(int, IsModuleNameBusy, (const char *name)) \
    X(int, KeyType, (redis_key *)) \
    X(void, Log, (redis_context *, const char *level, const char *format, ...)) \
    X(redis_key *, OpenKey, (redis_context *, redis_string *name, int mode)) \
    X(int, ReplyWithArray, (redis_context *, long count)) \
    X(int, ReplyWithBool, (redis_context *, int value)) \
    X(int, ReplyWithCString, (redis_context *, const char *text)) \
    X(int, ReplyWithCallReply, (redis_context *, redis_reply *)) \
    X(int, ReplyWithDouble, (redis_context *, double value)) \
    X(int, ReplyWithError, (redis_context *, const char *message)) \
    X(int, ReplyWithLongLong, (redis_context *, long long value)) \
    X(int, ReplyWithMap, (redis_context *, long count)) \
    X(int, ReplyWithNull, (redis_context *)) \
    X(const char *, ServerInfoGetFieldC, (redis_info *, const char *field)) \
    X(int, SetCommandInfo, (redis_command *, const struct redis_command_info *)) \
    X(void, SetModuleAttribs, (redis_context *, const char *name, int version, int api_version)) \
    X(const char *, StringPtrLen, (const redis_string *, size_t *length)) \
    X(size_t, ValueLength, (redis_key *))
// clang-format on

extern struct redis_calls {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define DECLARE(result, name, parameters) result(*name) parameters;
    REDIS_CALLS(DECLARE)
#undef DECLARE
    int (*SetCommandACLCategories)(redis_command *, const char *categories); /* NULL before 7.2 */
} redis;

/* Fills `redis`. False if the server lacks a call, as those before Redis 7 do. */
bool redis_connect(redis_context *context);

/* The message starts with its code, such as ERR. Returns REDIS_OK, as a handler must. */
__attribute__((format(printf, 2, 3))) int reply_error(redis_context *context, const char *format,
                                                      ...);
