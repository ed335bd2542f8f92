#include "shard/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

enum cpu_path cpu_path;

#ifdef __x86_64__
#include <sys/platform/x86.h>

__attribute__((constructor)) static void cpu_choose(void) {
    const char *limit = getenv("XORPACK_CPU");
    if (limit && !strcmp(limit, "portable")) return;
    if (!CPU_FEATURE_ACTIVE(AVX2) || !CPU_FEATURE_ACTIVE(BMI2)) return;
    cpu_path = CPU_AVX2;
    if (limit && !strcmp(limit, "avx2")) return;
    /* Every CPU with these two has VL, whose test in glibc shifts into the sign bit. */
    if (CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ)) cpu_path = CPU_AVX512;
}
#endif
