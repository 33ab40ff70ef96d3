/* Runs a function on the GPU and a reference on the CPU, over edge cases and seeded values. */
#pragma once

#include "support.h"

#include <cmath>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

/* Otherwise each side would fuse multiplies and adds as it saw fit. */
#pragma clang fp contract(off)

using f16 = _Float16;
using f32 = float;
using f64 = double;

/* A block is a full wave and a partial one. */
constexpr u32 BLOCK = 100, INPUTS = 80 * BLOCK;

template <class T>
constexpr bool is_real = std::is_floating_point<T>::value || std::is_same<T, f16>::value;

template <class To, class From> __host__ __device__ To bits_as(From from)
{
	To to{};

	__builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
	return to;
}

template <class T> std::vector<u64> edges()
{
	constexpr int width = 8 * sizeof(T), mantissa = width == 16 ? 10 : width == 32 ? 23 : 52;
	constexpr u64 sign = 1ull << (width - 1);
	std::vector<u64> all;

	if constexpr (is_real<T>) {
		constexpr u64 unit = 1ull << mantissa, infinity = sign - unit;
		constexpr u64 one = (infinity >> 1) & infinity, quiet_nan = infinity + unit / 2;

		for (u64 size : { 0ull, 1ull, 3ull, unit - 1, unit, unit + 1, one - unit, one - 1,
				  one, one + 1, one + unit / 2, one + unit, one + unit + unit / 4,
				  infinity - 2 * unit, infinity - 1, infinity, quiet_nan })
			all.insert(all.end(), { size, size | sign });
	} else {
		for (u64 size :
		     { 0ull, 1ull, 2ull, 7ull, 15ull, 16ull, 31ull, 32ull, 63ull, 64ull, 255ull,
		       0x7fffull, 0xffffull, 0x7fffffull, 0xffffffull, 0xffffffffull, sign - 1 })
			all.insert(all.end(), { size, ~size });
	}
	return all;
}

template <class T> T draw(std::mt19937_64 &random)
{
	u64 bits = random();

	if (random() % 2)
		return bits_as<T>(bits);
	/* Values of modest size meet each other far more often than random bits would. */
	if constexpr (is_real<T>)
		return (T)(f32)std::ldexp((i32)bits, -16 - (int)(random() % 20));
	else
		return (T)((i64)bits >> random() % 64);
}

/* One operand's values. Operands 0 and 1 begin with every pair of edge cases. */
template <class T, int operand> const T *inputs()
{
	static const T *values = [] {
		std::mt19937_64 random(1000 * sizeof(T) + operand);
		std::vector<u64> edge = edges<T>();
		T *made = pinned<T>(INPUTS);
		size_t n = edge.size();

		for (size_t i = 0; i < INPUTS; i++) {
			size_t pick = operand == 0   ? i % n
				      : operand == 1 ? i / n % n
						     : random() % n;

			made[i] = i < 2 * n * n ? bits_as<T>(edge[pick]) : draw<T>(random);
		}
		return made;
	}();

	return values;
}

template <class F, class R, class A, class B, class C>
__global__ void apply(F function, R *out, const A *a, const B *b, const C *c)
{
	u32 i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
		__builtin_amdgcn_workitem_id_x();

	out[i] = function(a[i], b[i], c[i]);
}

/* Bit for bit, except that any NaN stands for any other. */
struct identical {
	template <class R> bool operator()(R got, R wanted) const
	{
		if constexpr (is_real<R>)
			return bits_as<u64>(got) == bits_as<u64>(wanted) ||
			       (got != got && wanted != wanted);
		else
			return got == wanted;
	}
};

struct within_ulps {
	int ulps;

	template <class R> bool operator()(R got, long double exact) const
	{
		constexpr int digits = sizeof(R) == 2 ? 11 : sizeof(R) == 4 ? 24 : 53;
		constexpr int lowest = sizeof(R) == 2 ? -14 : sizeof(R) == 4 ? -126 : -1022;
		R rounded = sizeof(R) == 8 ? (R)(f64)exact : (R)(f32)exact;

		if (got == rounded || (got != got && exact != exact))
			return true;
		return std::isfinite(exact) &&
		       fabsl((f64)got - exact) <=
			       ldexpl(ulps, std::max(ilogbl(exact), lowest) - digits + 1);
	}
};

inline void *results()
{
	static void *memory = pinned<u64>(2 * INPUTS);

	return memset(memory, 0xa5, 2 * INPUTS * sizeof(u64));
}

template <class R, class A, class B, class C, class Gpu, class Cpu, class Agree = identical>
void compare(const char *what, Gpu on_gpu, Cpu on_cpu, Agree agree = {}, u32 block = BLOCK)
{
	const A *a = inputs<A, 0>();
	const B *b = inputs<B, 1>();
	const C *c = inputs<C, 2>();
	R *got = (R *)results();

	apply<<<INPUTS / block, block>>>(on_gpu, got, a, b, c);
	finish();
	for (u32 i = 0; i < INPUTS; i++) {
		if (agree(got[i], on_cpu(a[i], b[i], c[i])))
			continue;
		fprintf(stderr, "%s: a %llx, b %llx, c %llx gave %llx, not %llx\n", what,
			bits_as<u64>(a[i]), bits_as<u64>(b[i]), bits_as<u64>(c[i]),
			bits_as<u64>(got[i]), bits_as<u64>(on_cpu(a[i], b[i], c[i])));
		mismatches++;
		return;
	}
}
