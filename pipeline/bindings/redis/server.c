#include "pipeline/bindings/redis/server.h"

#include <stdarg.h>
#include <stdio.h>

struct redis_calls redis;

bool redis_connect(redis_context *context) {
    /* A context starts with the function that finds all the others. */
    int (*find)(const char *name, void *call) = *(int (**)(const char *, void *))context;
    int missing = 0;
#define FIND(result, name, parameters)                                                             \
    missing += find("RedisModule_" #name, &redis.name) != REDIS_OK;
    REDIS_CALLS(FIND)
#undef FIND
    find("RedisModule_SetCommandACLCategories", &redis.SetCommandACLCategories);
    return !missing;
}

int reply_error(redis_context *context, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return redis.ReplyWithError(context, message);
}
