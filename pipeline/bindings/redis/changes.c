#include "pipeline/bindings/redis/changes.h"

#include <string.h>

enum { LONGEST_RULE_NAME = 16 };

static const char *rule_name(const xorpack *set) {
    xorpack_info info = {.size = sizeof info};
    xorpack_describe(set, &info);
    return info.key_type_name;
}

/* Takes over the field. The caller frees the value, which is NULL if there is none. */
static redis_string *value_of(const struct changes *changes, redis_string *field) {
    redis_string *value = NULL;
    redis.HashGet(changes->hash, 0, field, &value, NULL);
    redis.FreeString(changes->context, field);
    return value;
}

static enum change change_of(const struct changes *changes, redis_string *field) {
    redis_string *value = value_of(changes, field);
    if (!value) return CHANGE_NONE;
    bool added = *redis.StringPtrLen(value, NULL) != '0';
    redis.FreeString(changes->context, value);
    return added ? CHANGE_ADDED : CHANGE_DELETED;
}

/* False if the hash has no description, or one of another rule. */
static bool read_description(struct changes *changes) {
    redis_string *value = value_of(changes, redis.CreateString(changes->context, "", 0));
    if (!value) return false;
    const char *rule = rule_name(changes->set);
    size_t length, start = strlen(rule) + 1;
    const char *text = redis.StringPtrLen(value, &length);
    bool ours = length >= start && length - start <= MOST_LEVELS &&
                !memcmp(text, rule, start - 1) && text[start - 1] == ':';
    if (ours) {
        changes->level_count = length - start;
        memcpy(changes->levels, text + start, changes->level_count);
    }
    redis.FreeString(changes->context, value);
    return ours;
}

bool changes_open(struct changes *changes, redis_context *context, redis_string *name,
                  const xorpack *set) {
    changes->context = context;
    changes->name = name;
    changes->set = set;
    changes->level_count = 0;
    changes->hash =
        redis.OpenKey(context, name, OPEN_READ | OPEN_WITHOUT_MISS_EVENT | OPEN_WITHOUT_STATS);
    if (!changes->hash) return true;
    if (redis.KeyType(changes->hash) == KEY_TYPE_HASH && read_description(changes)) return true;
    changes_close(changes);
    reply_error(context,
                "WRONGTYPE the key with this set's name holds something other than changes "
                "under the %s rule; RENAME it",
                rule_name(set));
    return false;
}

void changes_close(struct changes *changes) {
    if (changes->hash) redis.CloseKey(changes->hash);
    changes->hash = NULL;
}

size_t changes_count(const struct changes *changes) {
    return changes->hash ? redis.ValueLength(changes->hash) - 1 : 0;
}

/* NULL if the rule rejects the key. */
static redis_string *field_for(const struct changes *changes, const char *key, size_t length,
                               unsigned *level) {
    char usual[XORPACK_CANONICAL_ROOM];
    size_t room = length > sizeof usual ? length : sizeof usual;
    char *text = room > sizeof usual ? redis.Alloc(room) : usual;
    size_t size = xorpack_canonical_key(changes->set, key, length, text, room, level);
    redis_string *field = size ? redis.CreateString(changes->context, text, size) : NULL;
    if (text != usual) redis.Free(text);
    return field;
}

enum change changes_find(const struct changes *changes, const char *key, size_t length) {
    redis_string *own = changes->hash ? field_for(changes, key, length, NULL) : NULL;
    if (!own) return CHANGE_NONE;
    enum change change = change_of(changes, own);
    for (size_t i = 0; !change && i < changes->level_count; i++) {
        char text[XORPACK_CANONICAL_ROOM];
        size_t size =
            xorpack_covering_key(changes->set, key, length, changes->levels[i], text, sizeof text);
        if (size) change = change_of(changes, redis.CreateString(changes->context, text, size));
    }
    return change;
}

static void add_level(struct changes *changes, uint8_t level) {
    if (!level || changes->level_count == MOST_LEVELS ||
        memchr(changes->levels, level, changes->level_count))
        return;
    size_t at = changes->level_count++;
    for (; at && changes->levels[at - 1] < level; at--)
        changes->levels[at] = changes->levels[at - 1];
    changes->levels[at] = level;
}

static redis_string *description(const struct changes *changes) {
    char text[LONGEST_RULE_NAME + 1 + MOST_LEVELS];
    char *end = stpcpy(stpcpy(text, rule_name(changes->set)), ":");
    end = mempcpy(end, changes->levels, changes->level_count);
    return redis.CreateString(changes->context, text, (size_t)(end - text));
}

/* The words of one HSET or HDEL, after its key. */
struct edit {
    redis_string **words;
    size_t count;
};

static void edit_add(struct edit *edit, redis_string *word) { edit->words[edit->count++] = word; }

/* False, after replying with the error, if the rule rejects a key. */
static bool edit_keys(struct edit *edit, struct changes *changes, redis_string **keys, size_t count,
                      enum change change) {
    for (size_t i = 0; i < count; i++) {
        size_t length;
        unsigned level;
        const char *key = redis.StringPtrLen(keys[i], &length);
        redis_string *field = field_for(changes, key, length, &level);
        if (!field) {
            const char *rule = rule_name(changes->set);
            reply_error(changes->context,
                        "ERR the %s rule rejects key %zu%s, so nothing was changed", rule, i + 1,
                        strcmp(rule, "ip") ? "" : " (write a range as address/length)");
            return false;
        }
        add_level(changes, (uint8_t)level);
        edit_add(edit, field);
        if (change)
            edit_add(edit,
                     redis.CreateString(changes->context, change == CHANGE_ADDED ? "1" : "0", 1));
    }
    return true;
}

/* The server passes the command on to replicas and the AOF. False, after replying, if it fails. */
static bool call(const struct changes *changes, const char *command, const struct edit *edit,
                 long long *result) {
    redis_reply *reply =
        redis.Call(changes->context, command, "!sv", changes->name, edit->words, edit->count);
    bool done = reply && redis.CallReplyType(reply) != REPLY_TYPE_ERROR;
    if (done) *result = redis.CallReplyInteger(reply);
    else if (reply) redis.ReplyWithCallReply(changes->context, reply);
    else reply_error(changes->context, "ERR the server refused %s", command);
    if (reply) redis.FreeCallReply(reply);
    return done;
}

static void store(struct changes *changes, struct edit *edit) {
    bool described = changes->hash;
    long long new_fields;
    edit_add(edit, redis.CreateString(changes->context, "", 0));
    edit_add(edit, description(changes));
    changes_close(changes);
    if (call(changes, "HSET", edit, &new_fields))
        redis.ReplyWithLongLong(changes->context, new_fields - !described);
}

/* The description goes with the last change, so that queries are back on their short path. */
static void forget(struct changes *changes, const struct edit *edit) {
    long long before = (long long)changes_count(changes), removed, deleted;
    changes_close(changes);
    if (!call(changes, "HDEL", edit, &removed)) return;
    if (removed < before || call(changes, "DEL", &(struct edit){0}, &deleted))
        redis.ReplyWithLongLong(changes->context, removed);
}

void changes_write(struct changes *changes, redis_string **keys, size_t count, enum change change) {
    struct edit edit = {.words = redis.Alloc(2 * (count + 1) * sizeof *edit.words)};
    if (edit_keys(&edit, changes, keys, count, change)) {
        if (change) store(changes, &edit);
        else forget(changes, &edit);
    }
    for (size_t i = 0; i < edit.count; i++) redis.FreeString(changes->context, edit.words[i]);
    redis.Free(edit.words);
}
