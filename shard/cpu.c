#include "shard/cpu.h"

#include <stdlib.h>
#include <string.h>

enum cpu_path cpu_path;

#ifdef __x86_64__
__attribute__((constructor)) static void cpu_choose(void) {
    const char *limit = getenv("XORPACK_CPU");
    __builtin_cpu_init();
    if (limit && !strcmp(limit, "portable")) return;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return;
    cpu_path = CPU_AVX2;
    if (limit && !strcmp(limit, "avx2")) return;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        cpu_path = CPU_AVX512;
}
#endif
