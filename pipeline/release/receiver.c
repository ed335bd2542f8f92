#include "pipeline/release/receiver.h"

#include <inttypes.h>

xorpack_status receiver_take(void *context, const void *bytes, size_t size, xorpack_error *error) {
    struct receiver *receiver = context;
    receiver->overran = size > receiver->limit - receiver->size;
    if (receiver->overran) return XORPACK_ERROR_LIMIT;
    TRY(receiver->append(receiver, bytes, size, error));
    receiver->size += size;
    receiver->received += size;
    return XORPACK_OK;
}

xorpack_status receiver_clear(struct receiver *receiver, xorpack_error *error) {
    TRY(receiver->clear(receiver, error));
    receiver->size = 0;
    receiver->overran = false;
    return XORPACK_OK;
}

xorpack_status receiver_refuse(const struct receiver *receiver, const char *name,
                               xorpack_error *error) {
    if (receiver->overran)
        return error_set(error, XORPACK_ERROR_DAMAGED,
                         "%s goes on past the %" PRIu64 " bytes that it may have", show(name).text,
                         receiver->limit);
    if (receiver->size < receiver->limit)
        return error_set(error, XORPACK_ERROR_DAMAGED,
                         "%s is cut short: it has %" PRIu64 " bytes of %" PRIu64, show(name).text,
                         receiver->size, receiver->limit);
    return error_set(error, XORPACK_ERROR_DAMAGED,
                     "%s is damaged: it does not have the digest that was signed", show(name).text);
}
