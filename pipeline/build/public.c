#include "pipeline/build/public.h"

const struct setting_style public_style = {"the option ", "=", "", NULL};

xorpack_status public_check_size(const void *options, size_t size, size_t known_size,
                                 xorpack_error *error) {
    if (size < known_size)
        return error_set(error, XORPACK_ERROR_ARGUMENT, "set options.size to sizeof options");
    for (size_t i = known_size; i < size; i++)
        if (((const char *)options)[i])
            return error_set(error, XORPACK_ERROR_ARGUMENT,
                             "the options need a newer libxorpack-build");
    return XORPACK_OK;
}

xorpack_status public_result(xorpack_status status, xorpack_error *failure, xorpack_error *error) {
    if (status) settings_spell(failure, &public_style);
    return error_set(error, status, "%s", status ? failure->message : "");
}
