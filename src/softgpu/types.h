/* Short names for the widths that hardware manuals use, and access to their bit fields. */
#ifndef SOFTGPU_TYPES_H
#define SOFTGPU_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef float f32;
typedef double f64;

#define INLINE static inline __attribute__((always_inline))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))

/* Bits high to low of a word, both included, as the manuals write them. */
INLINE u32 field(u32 word, unsigned int high, unsigned int low)
{
	return word << (31 - high) >> (31 - high + low);
}

INLINE i32 signed_field(u32 word, unsigned int high, unsigned int low)
{
	return (i32)(word << (31 - high)) >> (31 - high + low);
}

INLINE bool flag(u64 word, unsigned int position)
{
	return word >> position & 1;
}

INLINE u64 join(u32 low, u32 high)
{
	return (u64)high << 32 | low;
}

#endif
