#include "lanes.h"

#include "real.h"

/* For each type: what a row's expression sees, how that is read, and how a result is written. */
#define NARROW_TYPE(type, seen_as, read, write) \
	typedef seen_as type##_value; \
	INLINE seen_as get_##type(const u32 *from, u32 lane) \
	{ \
		return read(from[lane]); \
	} \
	INLINE void put_##type(u32 *to, u32 lane, seen_as value) \
	{ \
		to[lane] = write(value); \
	}

#define WIDE_TYPE(type, read, write) \
	typedef type type##_value; \
	INLINE type get_##type(const u32 *from, u32 lane) \
	{ \
		return read(join(from[lane], (from + LANES)[lane])); \
	} \
	INLINE void put_##type(u32 *to, u32 lane, type value) \
	{ \
		to[lane] = write(value); \
		(to + LANES)[lane] = write(value) >> 32; \
	}

NARROW_TYPE(mask, u32, (u32), 0 !=)
NARROW_TYPE(u16, u16, (u16), (u16))
NARROW_TYPE(i16, i16, (i16), (u16))
NARROW_TYPE(f16, f32, from_half, to_half)
NARROW_TYPE(u32, u32, (u32), (u32))
NARROW_TYPE(i32, i32, (i32), (u32))
NARROW_TYPE(f32, f32, as_f32, bits_of_f32)
WIDE_TYPE(u64, (u64), (u64))
WIDE_TYPE(i64, (i64), (u64))
WIDE_TYPE(f64, as_f64, bits_of_f64)

typedef u32 none_value;
#define get_none(from, lane) 0

INLINE i64 saturate(enum type type, i64 exact)
{
	switch (type) {
	case TYPE_u16:
		return saturate_u16(exact);
	case TYPE_i16:
		return saturate_i16(exact);
	case TYPE_u32:
		return bound(exact, 0, UINT32_MAX);
	default:
		return bound(exact, INT32_MIN, INT32_MAX);
	}
}

/* Some operations never keep f32 denormals. That is common enough to be built into their loops. */
#define FLUSHED(traits, type, value) \
	__builtin_choose_expr(((traits)&FLUSHES) && TYPE_##type == TYPE_f32, flush_f32(value), \
			      value)

#define GIVEN __attribute__((unused)) const

#define LOOP(traits, D, A, B, C, expression) \
	FOR_ALL_LANES (lane) { \
		GIVEN A##_value a = FLUSHED(traits, A, get_##A(in.src[0], lane)); \
		GIVEN B##_value b = FLUSHED(traits, B, get_##B(in.src[1], lane)); \
		GIVEN C##_value c = FLUSHED(traits, C, get_##C(in.src[2], lane)); \
		GIVEN bool vcc = (lane < 32 ? (u32)in.vcc : (u32)(in.vcc >> 32)) >> lane % 32 & 1; \
		GIVEN bool ieee = in.ieee, second = in.second; \
		u32 carry = 0; \
		const D##_value result = expression; \
\
		put_##D(in.dst, lane, FLUSHED(traits, D, result)); \
		if ((traits)&CARRIES) \
			in.carry[lane] = carry; \
	}

#define VECTOR(encoding, number, name, traits, D, A, B, C, expression) \
	INLINE void name(const struct lanes *lanes) \
	{ \
		const struct lanes in = *lanes; \
\
		if (((traits)&SATURATES) && in.saturate) { \
			LOOP(traits, D, A, B, C, saturate(TYPE_##D, expression)) \
		} else { \
			LOOP(traits, D, A, B, C, expression) \
		} \
	} \
	CLONE_FOR_SIMD(name, (const struct lanes *lanes), (lanes))
#include "isa_rows.h"

lanes_function *lanes_for(enum opcode_id id)
{
	switch (id) {
#define VECTOR(encoding, number, name, ...) \
	case OP_##name: \
		return BEST(name);
#include "isa_rows.h"
	default:
		return NULL;
	}
}
