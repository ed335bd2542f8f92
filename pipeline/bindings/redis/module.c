/* loadmodule xorpack-redis.so [--bf] [--copy] NAME=PATH... */
#include "pipeline/bindings/redis/commands.h"
#include "pipeline/bindings/redis/sets.h"

#include <stdlib.h>
#include <string.h>

#define USAGE "write: loadmodule xorpack-redis.so [--bf] [--copy] NAME=PATH..."

struct settings {
    bool bloom, copy;
};

/* False if the word is no option. */
static bool read_option(struct settings *settings, const char *word) {
    if (!strcmp(word, "--bf")) settings->bloom = true;
    else if (!strcmp(word, "--copy")) settings->copy = true;
    else return false;
    return true;
}

static bool add_set(redis_context *context, const char *word, const struct settings *settings) {
    const char *equals = strchr(word, '=');
    size_t length = equals ? (size_t)(equals - word) : 0;
    xorpack_error error = {.size = sizeof error};
    const char *problem = NULL;
    if (!length) problem = USAGE;
    else if (sets_find(word, length)) problem = "another set has this name";
    else if (sets_add(word, length, equals + 1, settings->copy, &error)) problem = error.message;
    if (problem) redis.Log(context, "warning", "%s: %s", word, problem);
    return !problem;
}

static bool load(redis_context *context, redis_string **words, int count) {
    struct settings settings = {0};
    int options = 0;
    for (int i = 0; i < count; i++)
        options += read_option(&settings, redis.StringPtrLen(words[i], NULL));
    if (options == count) {
        redis.Log(context, "warning", "no set is named; " USAGE);
        return false;
    }
    for (int i = 0; i < count; i++) {
        const char *word = redis.StringPtrLen(words[i], NULL);
        if (!read_option(&settings, word) && !add_set(context, word, &settings)) return false;
    }
    return commands_register(context, settings.bloom);
}

/* MODULE LIST shows 1.2.3 as 10203. */
static int version_number(void) {
    long number = 0;
    char *at = (char *)xorpack_version();
    do number = 100 * number + strtol(at, &at, 10);
    while (*at++ == '.');
    return (int)number;
}

__attribute__((visibility("default"))) int RedisModule_OnLoad(redis_context *context,
                                                              redis_string **words, int count) {
    if (!redis_connect(context)) {
        if (redis.Log) redis.Log(NULL, "warning", "xorpack needs Redis 7 or later, or Valkey");
        return REDIS_ERROR;
    }
    if (redis.IsModuleNameBusy("xorpack")) return REDIS_ERROR;
    redis.SetModuleAttribs(context, "xorpack", version_number(), 1);
    if (load(context, words, count)) return REDIS_OK;
    sets_close_all();
    return REDIS_ERROR;
}

__attribute__((visibility("default"))) int RedisModule_OnUnload(redis_context *context) {
    (void)context;
    sets_close_all();
    return REDIS_OK;
}
