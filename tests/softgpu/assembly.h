/* Runs assembly on each of compare.h's inputs, and helps to write what it should give. */
#pragma once

#include "compare.h"

#include <algorithm>

using i128 = __int128;

/* The index'th field of a width, as an unsigned and as a signed number. */
inline i64 part(u64 value, int width, int index = 0)
{
	return value >> width * index & ((1ull << width) - 1);
}

inline i64 spart(u64 value, int width, int index = 0)
{
	i64 bits = part(value, width, index);

	return bits >> (width - 1) ? bits - (1ll << width) : bits;
}

template <class T> T sat(i128 value)
{
	return std::clamp<i128>(value, std::numeric_limits<T>::min(),
				std::numeric_limits<T>::max());
}

inline u32 halves(u16 low, u16 high)
{
	return low | (u32)high << 16;
}

template <class F> i64 sum(int count, F term)
{
	return count ? term(count - 1) + sum(count - 1, term) : 0;
}

template <class T> T median(T a, T b, T c)
{
	T sorted[] = { a, b, c };

	std::sort(sorted, sorted + 3);
	return sorted[1];
}

/* A mask of the bits, out of the first count, for which something holds. */
template <class F> u64 bits_where(int count, F holds)
{
	return count ? (u64) !!holds(count - 1) << (count - 1) | bits_where(count - 1, holds) : 0;
}

/* How many bits, from one end, come before the first that equals the one wanted; or -1. */
inline u32 distance_to(bool wanted, u64 value, int width, bool from_top)
{
	for (int i = 0; i < width; i++) {
		if ((value >> (from_top ? width - 1 - i : i) & 1) == wanted)
			return i;
	}
	return -1;
}

#define REFERENCE(R, A, B, C, ...) [](A a, B b, C c) -> R { return __VA_ARGS__; }

/* In the text, %0 is the result, which starts as c, and %1 to %3 are a, b and c. */
#define VECTOR_WITH(agree, Exact, R, A, B, C, text, ...) \
	compare<R, A, B, C>( \
		text, \
		[] __device__(A a, B b, C c) { \
			auto d = bits_as<std::conditional_t<sizeof(R) == 8, u64, u32>>(c); \
			asm(text "\ns_nop 4" \
			    : "+&v"(d) \
			    : "v"(a), "v"(b), "v"(c) \
			    : "vcc", "s20", "s21", "v20", "v21"); \
			return bits_as<R>(d); \
		}, \
		REFERENCE(Exact, A, B, C, __VA_ARGS__), agree)
#define VECTOR(R, A, B, C, ...) VECTOR_WITH(identical{}, R, R, A, B, C, __VA_ARGS__)
#define WORDS(...) VECTOR(u32, u32, u32, u32, __VA_ARGS__)
#define OP2(T, name, ...) VECTOR(T, T, T, T, name " %0, %1, %2", __VA_ARGS__)
#define OP3(T, name, ...) VECTOR(T, T, T, T, name " %0, %1, %2, %3", __VA_ARGS__)
#define OP1(R, A, name, ...) VECTOR(R, A, A, A, name " %0, %1", __VA_ARGS__)

template <class T> T flushed(T value)
{
	return std::fabs((f64)value) < (sizeof(T) == 2	 ? 0x1p-14
					: sizeof(T) == 4 ? 0x1p-126
							 : 0x1p-1022)
		       ? (T)(value * (T)0)
		       : value;
}

template <class T> bool is_signalling(T value)
{
	return value != value && !(bits_as<u64>(value) >> (sizeof(T) == 2   ? 9
							   : sizeof(T) == 4 ? 22
									    : 51) &
				   1);
}

template <class T> T extreme(bool highest, T a, T b)
{
	if (is_signalling(a) || is_signalling(b))
		return NAN;
	if (a != a || b != b)
		return a != a ? b : a;
	return (a == b ? !std::signbit((f64)a) : a > b) == highest ? a : b;
}

template <class T> u32 class_of(T value)
{
	int rank = value == 0 ? 0 : flushed(value) == 0 ? 1 : std::isinf((f64)value) ? 3 : 2;

	if (value != value)
		return is_signalling(value) ? 0 : 1;
	return std::signbit((f64)value) ? 5 - rank : 6 + rank;
}

template <class T> T to_integer(f64 value)
{
	return value != value ? 0 : sat<T>(std::clamp(value, -1e20, 1e20));
}

template <class T> T fraction(T value, f64 below_one)
{
	T rest = value - (T)std::floor((f64)value);

	return rest == 1 ? (T)below_one : rest;
}

inline int exponent_of(f64 value)
{
	return value != 0 && std::isfinite(value) ? std::ilogb(value) + 1 : 0;
}

/* The CPU cannot round a double straight to a half everywhere, so this picks between neighbours. */
inline f16 nearest_half(long double exact)
{
	f16 guess = (f32)exact,
	    other = bits_as<f16>(bits_as<u16>(guess) + (fabsl(exact) > fabsl(guess) ? 1 : -1));

	return std::isfinite((f32)guess) && fabsl(exact - other) < fabsl(exact - guess) ? other
	       : std::isinf((f32)guess) && fabsl(exact) < 65520				? other
											: guess;
}

inline f16 chopped(f32 value)
{
	f16 nearest = value;

	return bits_as<f16>(bits_as<u16>(nearest) - (std::fabs((f32)nearest) > std::fabs(value)));
}
