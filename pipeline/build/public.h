/* What the public calls of libxorpack-build do alike. */
#pragma once

#include "formats/io/setting_names.h"
#include "pipeline/build/xorpack_build.h"

/* How their messages name a setting. */
extern const struct setting_style public_style;

/* Refuses options that are smaller than we know them. A caller that was compiled against a later
 * header may run, as long as it uses nothing new. */
xorpack_status public_check_size(const void *options, size_t size, size_t known_size,
                                 xorpack_error *error);

/* Words the outcome for the caller, whose `error` may be NULL. `failure` is read only if there was
 * one. */
xorpack_status public_result(xorpack_status status, xorpack_error *failure, xorpack_error *error);
