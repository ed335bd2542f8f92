/* Run-time choice of vector code.
 *
 * A file named *_kernel.c is compiled once for each path, and every path gives the same bytes.
 * Its header lists each function with KERNEL_DECLARE, it defines them as KERNEL(name), and callers
 * go through KERNEL_PICK(name).
 */
#pragma once

/* On any one machine, every number up to the best path's is a path that it can run. */
enum cpu_path { CPU_PORTABLE, CPU_AVX2, CPU_AVX512, CPU_NEON = 1 };

/* The best path that this CPU has, or a lower one that $XORPACK_CPU names. */
extern enum cpu_path cpu_path;

#if defined(__x86_64__)
#define KERNEL_DECLARE(result, name, ...)                                                          \
    result name##_portable(__VA_ARGS__), name##_avx2(__VA_ARGS__), name##_avx512(__VA_ARGS__)
#define KERNEL_PICK(name)                                                                          \
    (cpu_path == CPU_AVX512 ? name##_avx512 : cpu_path == CPU_AVX2 ? name##_avx2 : name##_portable)
/* For code that gains only from BMI2, so that the linker drops its third copy. */
#define SCALAR_PICK(name) (cpu_path == CPU_PORTABLE ? name##_portable : name##_avx2)
#elif defined(__aarch64__)
#define KERNEL_DECLARE(result, name, ...)                                                          \
    result name##_portable(__VA_ARGS__), name##_neon(__VA_ARGS__)
#define KERNEL_PICK(name) (cpu_path == CPU_NEON ? name##_neon : name##_portable)
#define SCALAR_PICK(name) KERNEL_PICK(name)
#else
#define KERNEL_DECLARE(result, name, ...) result name##_portable(__VA_ARGS__)
#define KERNEL_PICK(name) name##_portable
#define SCALAR_PICK(name) name##_portable
#endif

#if defined(KERNEL_AVX512)
#define KERNEL(name) name##_avx512
#elif defined(KERNEL_AVX2)
#define KERNEL(name) name##_avx2
#elif defined(KERNEL_NEON)
#define KERNEL(name) name##_neon
#else
#define KERNEL(name) name##_portable
#endif

/* For a body that is written once and specialised by its constant arguments. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
