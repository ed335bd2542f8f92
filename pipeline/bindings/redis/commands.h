/* The commands that clients send. */
#pragma once

#include "pipeline/bindings/redis/server.h"

/* With `bloom`, RedisBloom's two queries as well. Logs why, if it fails. */
bool commands_register(redis_context *context, bool bloom);
