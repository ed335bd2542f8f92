/* What every file of the extension starts with. */
#pragma once

/* The stable ABI of 3.11, the first with the buffer protocol. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xorpack_build.h>

/* A struct of the libraries that starts with its own size. */
#define SIZED(type) ((type){.size = sizeof(type)})

/* Python wants every slot's function as a `void *`, which ISO C does not allow. */
#define SLOT(id, function)                                                                         \
    { id, __extension__(void *)(function) }
