#include "shard/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

enum cpu_path cpu_path;

#if defined(__x86_64__)
/* The compiler's test also asks whether the system saves the wider registers. */
static enum cpu_path best_path(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return CPU_PORTABLE;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl"))
        return CPU_AVX2;
    return CPU_AVX512;
}
#elif defined(__aarch64__)
static enum cpu_path best_path(void) { return CPU_NEON; }
#else
static enum cpu_path best_path(void) { return CPU_PORTABLE; }
#endif

__attribute__((constructor)) static void cpu_choose(void) {
    const char *limit = getenv("XORPACK_CPU");
    cpu_path = best_path();
    if (limit && !strcmp(limit, "portable")) cpu_path = CPU_PORTABLE;
    if (limit && !strcmp(limit, "avx2") && cpu_path == CPU_AVX512) cpu_path = CPU_AVX2;
}
