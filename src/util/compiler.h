/* Attributes and small macros that every layer uses. */
#ifndef FEMUR_UTIL_COMPILER_H
#define FEMUR_UTIL_COMPILER_H

/* Exports a symbol from libfemur to the entry layers. Such a symbol is not a public interface. */
#ifndef FEMUR_API
#define FEMUR_API __attribute__((visibility("default")))
#endif
/* Keeps a slow path out of the function that calls it. */
#define FEMUR_COLD __attribute__((cold, noinline))
/* Keeps a function out of line without marking it as rarely run. */
#define FEMUR_NOINLINE __attribute__((noinline))
#define FEMUR_PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/*
 * Every x86-64 CPU accepts PREFETCHW, but __builtin_prefetch emits it only for some -march values.
 */
#define femur_prefetch_to_write(address) __asm__("prefetchw %a0" : : "p"(address))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define DIVIDE_UP(value, unit) (((value) + (unit)-1) / (unit))
#define ROUND_UP(value, unit) (DIVIDE_UP(value, unit) * (unit))

#define KIB(count) ((size_t)(count) << 10)
#define MIB(count) ((size_t)(count) << 20)

#endif
