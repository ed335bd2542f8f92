/* Presents any collection of keys as an Arrow stream, so that the libraries see only one kind. */
#pragma once

#include "call.h"

#include "formats/source/arrays/arrow_abi.h"

struct keys {
    struct ArrowArrayStream stream; /* for the library, which releases it */

    /* Behind a stream that is not the producer's own: */
    struct call *call;
    xorpack_key_type type;
    struct ArrowSchema schema;
    struct ArrowArray array; /* the only one... */
    PyObject *iterator;      /* ...unless there is this */
    uint64_t iterated;
    bool exhausted;
    Py_buffer numbers;
    const void *buffers[2];
};

/* False, with an exception set, if the object is no collection of keys. Otherwise the struct must
 * not move, and its stream must go to the library before keys_close. */
bool keys_open(struct keys *keys, PyObject *object, xorpack_key_type type, struct call *call);
void keys_close(struct keys *keys);
