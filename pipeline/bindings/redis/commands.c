#include "pipeline/bindings/redis/commands.h"

#include "pipeline/bindings/redis/changes.h"
#include "pipeline/bindings/redis/sets.h"

#include <string.h>

/* Every command is a word, a set's name, and keys. The server has checked their number. */
struct request {
    redis_context *context;
    struct served_set *served;
    const xorpack *set;
    struct changes changes;
    redis_string **keys;
    size_t key_count;
};

static int serve(redis_context *context, redis_string **words, int count,
                 void (*act)(struct request *request)) {
    size_t length;
    const char *name = redis.StringPtrLen(words[1], &length);
    struct request request = {.context = context,
                              .served = sets_find(name, length),
                              .keys = words + 2,
                              .key_count = (size_t)count - 2};
    if (!request.served)
        return reply_error(context,
                           "ERR no xorpack set has this name; the loadmodule line names them");
    request.set = xorpack_live_acquire(served_live(request.served));
    if (changes_open(&request.changes, context, words[1], request.set)) act(&request);
    changes_close(&request.changes);
    xorpack_live_release(served_live(request.served), request.set);
    return REDIS_OK;
}

static xorpack_info describe(const struct request *request) {
    xorpack_info info = {.size = sizeof info};
    xorpack_describe(request->set, &info);
    return info;
}

/* RedisBloom's clients expect booleans under RESP3. */
enum answer_type { AS_INTEGERS, AS_BOOLEANS };

static void answer_keys(const struct request *request, enum answer_type type) {
    enum { STEP = 256 };
    const char *keys[STEP];
    size_t lengths[STEP];
    bool answers[STEP], valid[STEP];
    for (size_t first = 0; first < request->key_count; first += STEP) {
        size_t count = request->key_count - first < STEP ? request->key_count - first : STEP;
        for (size_t i = 0; i < count; i++)
            keys[i] = redis.StringPtrLen(request->keys[first + i], &lengths[i]);
        xorpack_ask_many(request->set, keys, lengths, count, answers, valid);
        for (size_t i = 0; request->changes.hash && i < count; i++) {
            enum change change = changes_find(&request->changes, keys[i], lengths[i]);
            if (change) answers[i] = change == CHANGE_ADDED;
        }
        for (size_t i = 0; i < count; i++) {
            if (!valid[i])
                reply_error(request->context, "ERR the %s rule rejects this key",
                            describe(request).key_type_name);
            else if (type == AS_BOOLEANS) redis.ReplyWithBool(request->context, answers[i]);
            else redis.ReplyWithLongLong(request->context, answers[i]);
        }
    }
}

static void exists(struct request *request) { answer_keys(request, AS_INTEGERS); }
static void bloom_exists(struct request *request) { answer_keys(request, AS_BOOLEANS); }

static void exists_many(struct request *request) {
    redis.ReplyWithArray(request->context, (long)request->key_count);
    exists(request);
}

static void bloom_exists_many(struct request *request) {
    redis.ReplyWithArray(request->context, (long)request->key_count);
    bloom_exists(request);
}

static void reply_text_field(redis_context *context, const char *name, const char *text) {
    redis.ReplyWithCString(context, name);
    if (text) redis.ReplyWithCString(context, text);
    else redis.ReplyWithNull(context);
}

static void reply_number_field(redis_context *context, const char *name, uint64_t number) {
    redis.ReplyWithCString(context, name);
    redis.ReplyWithLongLong(context, (long long)number);
}

/* It leaves out the seed, which may be a secret. */
static void inform(struct request *request) {
    redis_context *context = request->context;
    xorpack_info info = describe(request);
    struct served_state state = served_state(request->served);
    redis.ReplyWithMap(context, 10);
    reply_number_field(context, "keys", info.keys);
    reply_text_field(context, "rule", info.key_type_name);
    reply_text_field(context, "layout", info.layout);
    reply_number_field(context, "bits", info.bits);
    redis.ReplyWithCString(context, "false_positive_rate");
    redis.ReplyWithDouble(context, info.false_positive_rate);
    reply_number_field(context, "memory", info.memory);
    reply_text_field(context, "content_id", info.content_id);
    reply_number_field(context, "changes", changes_count(&request->changes));
    reply_number_field(context, "reloads", state.reloads);
    reply_text_field(context, "error", state.refusal.status ? state.refusal.message : NULL);
}

/* The volatile policies spare keys that do not expire. */
static bool may_evict_any_key(redis_context *context) {
    if (!(redis.GetContextFlags(context) & CONTEXT_MAY_EVICT)) return false;
    redis_info *memory = redis.GetServerInfo(context, "memory");
    const char *policy = redis.ServerInfoGetFieldC(memory, "maxmemory_policy");
    bool any = !policy || strncmp(policy, "volatile", strlen("volatile")) != 0;
    redis.FreeServerInfo(context, memory);
    return any;
}

static void change_keys(struct request *request, enum change change) {
    if (change && may_evict_any_key(request->context))
        reply_error(request->context,
                    "ERR this server could evict the change; set maxmemory-policy to "
                    "noeviction or a volatile policy");
    else changes_write(&request->changes, request->keys, request->key_count, change);
}

static void add(struct request *request) { change_keys(request, CHANGE_ADDED); }
static void take_out(struct request *request) { change_keys(request, CHANGE_DELETED); }
static void reset(struct request *request) { change_keys(request, CHANGE_NONE); }

/* The server gives a handler nothing of ours, so each action needs a function of its own. */
#define HANDLER(action)                                                                            \
    static int handle_##action(redis_context *context, redis_string **words, int count) {          \
        return serve(context, words, count, action);                                               \
    }
HANDLER(exists)
HANDLER(exists_many)
HANDLER(bloom_exists)
HANDLER(bloom_exists_many)
HANDLER(inform)
HANDLER(add)
HANDLER(take_out)
HANDLER(reset)

struct access {
    const char *flags, *categories;
    uint64_t key_flags;
};
static const struct access reads = {"readonly fast", "read fast", KEY_READ_ONLY | KEY_ACCESSED};
static const struct access grows = {"write deny-oom", "write slow", KEY_READ_WRITE | KEY_UPDATED};
static const struct access shrinks = {"write", "write slow", KEY_READ_WRITE | KEY_UPDATED};

struct command {
    const char *name;
    redis_handler *handler;
    int arity;
    const struct access *access;
    const char *summary;
};

static const struct command own_commands[] = {
    {"xp.exists", handle_exists, 3, &reads, "Whether a key may be in a set."},
    {"xp.mexists", handle_exists_many, -3, &reads, "Whether each key may be in a set."},
    {"xp.info", handle_inform, 2, &reads, "Describes a set, and its file's last reload."},
    {"xp.add", handle_add, -3, &grows, "Makes keys answer 1, whatever the file says."},
    {"xp.del", handle_take_out, -3, &grows, "Makes keys answer 0, whatever the file says."},
    {"xp.reset", handle_reset, -3, &shrinks, "Returns keys to the file's answer."},
    {0},
};

static const struct command bloom_commands[] = {
    {"bf.exists", handle_bloom_exists, 3, &reads, "XP.EXISTS, for RedisBloom's clients."},
    {"bf.mexists", handle_bloom_exists_many, -3, &reads, "XP.MEXISTS, for RedisBloom's clients."},
    {0},
};

/* The set's name is the command's key. Without a key spec the server would demand the right to
 * write it even of a query. */
static bool create(redis_context *context, const struct command *command) {
    static const struct redis_info_version version = {
        .version = 1, .key_spec_size = sizeof(struct redis_key_spec)};
    struct redis_key_spec specs[2] = {
        {.flags = command->access->key_flags, .found_by = KEY_FOUND_BY_INDEX, .begin.index = 1}};
    struct redis_command_info info = {.version = &version,
                                      .summary = command->summary,
                                      .arity = command->arity,
                                      .key_specs = specs};
    if (redis.CreateCommand(context, command->name, command->handler, command->access->flags, 1, 1,
                            1))
        return false;
    redis_command *created = redis.GetCommand(context, command->name);
    if (redis.SetCommandInfo(created, &info)) return false;
    return !redis.SetCommandACLCategories ||
           !redis.SetCommandACLCategories(created, command->access->categories);
}

static bool create_all(redis_context *context, const struct command *commands) {
    for (const struct command *command = commands; command->name; command++)
        if (!create(context, command)) {
            redis.Log(context, "warning", "cannot add %s: does the server have it already?",
                      command->name);
            return false;
        }
    return true;
}

bool commands_register(redis_context *context, bool bloom) {
    return create_all(context, own_commands) && (!bloom || create_all(context, bloom_commands));
}
