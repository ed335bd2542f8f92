#include "idn2_loader.h"

#include <dlfcn.h>
#include <idn2.h>

static __typeof__(idn2_to_ascii_8z) *real_to_ascii;
static __typeof__(idn2_free) *real_free;

bool idn2_load_for(xorpack_key_type type) {
    if (type != XORPACK_KEYS_DOMAIN || real_to_ascii) return true;
    void *library = dlopen("libidn2.so.0", RTLD_NOW | RTLD_LOCAL);
    *(void **)&real_free = library ? dlsym(library, "idn2_free") : NULL;
    *(void **)&real_to_ascii = real_free ? dlsym(library, "idn2_to_ascii_8z") : NULL;
    if (real_to_ascii) return true;
    PyErr_Format(PyExc_ImportError,
                 "the domain rule needs libidn2 for Unicode names (Debian's libidn2-0): %s",
                 dlerror());
    return false;
}

int idn2_to_ascii_8z(const char *input, char **output, int flags) {
    return real_to_ascii(input, output, flags);
}

void idn2_free(void *ptr) { real_free(ptr); }
