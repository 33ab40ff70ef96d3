/*
 * One source, compiled for the GPU and for the CPU, must give the same bits. The device's maths
 * library must stay within OpenCL's error bounds of the host's long double.
 */
#include "compare.h"

template <class T, class F> void same(const char *what, F function)
{
	compare<decltype(function(T(), T(), T())), T, T, T>(what, function, function);
}

#define SAME(...) same<T>(#__VA_ARGS__, [](T a, T b, T c) { return __VA_ARGS__; })

template <class T, int n> using vector = T __attribute__((ext_vector_type(n)));

template <class T> void integers()
{
	using U = std::make_unsigned_t<T>;
	/* Wraps where T would overflow. */
	using W = decltype(U() + 0u);
	constexpr T top = 8 * sizeof(T) - 1, lowest = std::numeric_limits<T>::min();

	SAME(T(W(a) + W(b) - W(c)));
	SAME(T(W(a) * W(b) + W(c)));
	SAME(T(b == 0 || (a == lowest && b == T(-1)) ? c : a / b ^ a % b));
	SAME(T(a / 7 ^ b % 10));
	SAME(T((a & b) | (~a & c)));
	SAME(T(W(a) << (b & top) ^ c >> (b & top)));
	SAME(T(a < b ? (a < c ? a : c) : (b > c ? b : c)));
	SAME((a < b) | (a <= c) << 1 | (a == b) << 2 | (b != c) << 3 | (b > c) << 4 |
	     (c >= a) << 5);
	SAME(f32(a));
	SAME(f64(a));
	SAME(__builtin_add_overflow(a, b, &c) ? T(1) : c);
	SAME(__builtin_sub_overflow(a, b, &c) ? T(1) : c);
	SAME(__builtin_mul_overflow(a, b, &c) ? T(1) : c);
}

CASE(everywhere, integer_arithmetic)
{
	integers<i8>();
	integers<i16>();
	integers<u16>();
	integers<i32>();
	integers<u32>();
	integers<i64>();
	integers<u64>();
}

template <class T> void bits()
{
	SAME(__builtin_popcountll(a) + (b ? __builtin_ctzll(b) : 99) * 256);
	SAME(a ? __builtin_clzll(a) : -1);
	SAME(T(__builtin_bitreverse64(a) >> (64 - 8 * sizeof(T))));
	SAME(T(__builtin_bswap64(a) >> (64 - 8 * sizeof(T))));
	SAME(__builtin_rotateleft32(a, b) ^ __builtin_rotateright64(c, b));
	SAME(u64((unsigned __int128)a * b >> 64));
	SAME(u32(a & 0xffffff) * u32(b & 0xffffff) + u32(c));
	SAME(i64(i32(a << 8) >> 8) * (i32(b << 8) >> 8));
	SAME(u8(a >> 8) + i8(b >> 16) * u16(c >> 16));
	SAME(f32(u8(a)) + f32(u8(a >> 8)) * f32(u8(b >> 16)) - f32(u8(c >> 24)));
}

CASE(everywhere, bit_operations)
{
	bits<u32>();
	bits<u64>();
}

template <class T> void reals()
{
	SAME(T(a + b));
	SAME(T(a - c));
	SAME(T(a * -b));
	SAME(T(a / b));
	SAME((a < b) | (a <= c) << 1 | (a == b) << 2 | (b != c) << 3 | (b > c) << 4 |
	     (c >= a) << 5 | !(a < c) << 6 | !(b >= c) << 7 | (a < b || a > b) << 8 |
	     (a != a || b != b) << 9);
	SAME(a < b ? c : T(-c));
	SAME(f64(a));
	SAME(f32(a));
	SAME(f16(f32(a)));
	SAME(f64(a) > -0x1p31 && f64(a) < 0x1p31 ? i32(a) : 1);
	SAME(a > -1 && f64(a) < 0x1p32 ? u32(a) : 1);
	SAME(f64(a) > -0x1p63 && f64(a) < 0x1p63 ? i64(a) : 1);
	SAME(a > -32768 && a < 32752 ? i16(a) : i16(1));
}

CASE(everywhere, floating_point_arithmetic)
{
	reals<f16>();
	reals<f32>();
	reals<f64>();
}

/* Adding 0 hides the sign of a zero: C leaves it open for fmin, and LLVM 15 loses it in round. */
template <class T> void exact_functions()
{
	SAME(std::fma(a, b, c));
	SAME(std::fma(-a, std::fabs(b), a * b));
	SAME(std::floor(a));
	SAME(std::ceil(a));
	SAME(std::trunc(a));
	SAME(std::rint(a));
	SAME(std::round(a) + 0);
	SAME(std::copysign(a, b));
	SAME(std::fmin(a + 0, b + 0));
	SAME(std::fmax(a + 0, b + 0));
	SAME(std::fmod(a, b));
	SAME(std::ldexp(a, bits_as<i32>(b) % 1200));
	SAME(std::isnan(a) | std::isinf(a) << 1 | std::isfinite(b) << 2 | std::signbit(c) << 3);
	SAME([&] {
		int exponent;
		T mantissa = std::frexp(a, &exponent);

		return std::isfinite(a) ? mantissa + exponent : b;
	}());
}

CASE(everywhere, exact_maths)
{
	exact_functions<f32>();
	exact_functions<f64>();
}

#define CLOSE(ulps, function, ...) \
	compare<T, T, T, T>( \
		#function, [](T a, T b, T) { return std::function(__VA_ARGS__); }, \
		[](long double a, long double b, T) { return function##l(__VA_ARGS__); }, \
		within_ulps{ ulps })

template <class T> void approximate_functions()
{
	CLOSE(3, sqrt, a);
	CLOSE(2, cbrt, a);
	CLOSE(3, exp, a);
	CLOSE(3, exp2, a);
	CLOSE(3, log, a);
	CLOSE(3, log2, a);
	CLOSE(4, sin, a);
	CLOSE(4, cos, a);
	CLOSE(5, tan, a);
	CLOSE(4, asin, a);
	CLOSE(6, atan2, a, b);
	CLOSE(5, tanh, a);
	CLOSE(16, erf, a);
	CLOSE(16, pow, a, b);
	CLOSE(4, hypot, a, b);
}

CASE(everywhere, approximate_maths)
{
	approximate_functions<f32>();
	approximate_functions<f64>();
}

/* The operands' bits, taken as vectors, which the compiler turns into packed and SDWA forms. */
#define SAME_AS(V, ...) \
	same<T>(#__VA_ARGS__, [](T x, T y, T z) { \
		V a = bits_as<V>(x), b = bits_as<V>(y), c = bits_as<V>(z); \
		return bits_as<T>(without_nans(V(__VA_ARGS__))); \
	})

template <class V> __host__ __device__ V without_nans(V value)
{
	return value == value ? value : V(0);
}

CASE(everywhere, vectors)
{
	using T = u64;
	using bytes = vector<u8, 8>;
	using shorts = vector<i16, 4>;
	using ushorts = vector<u16, 4>;
	using halves = vector<f16, 4>;
	using floats = vector<f32, 2>;

	SAME_AS(bytes, a * b + c);
	SAME_AS(bytes, a.s70615243 ^ b.s11336677);
	SAME_AS(ushorts, a * b + c.yxwz - a);
	SAME_AS(ushorts, a << (b & 15) ^ c >> (b & 15));
	SAME_AS(shorts, a >> (b & 15));
	SAME_AS(shorts, __builtin_elementwise_min(a, __builtin_elementwise_max(b, c)));
	SAME_AS(ushorts, __builtin_elementwise_min(a, __builtin_elementwise_max(b, c)));
	SAME_AS(halves, a + b.yxzz);
	SAME_AS(halves, a * -c);
	SAME_AS(floats, a * b.yx - c.xx);
}

/* Indexing registers, or scratch memory, by a value that differs from lane to lane. */
CASE(everywhere, arrays)
{
	using T = u32;

	SAME([&] {
		vector<u32, 32> table = a;

		for (u32 i = 0; i < 32; i++)
			table[i] += i * b;
		table[c % 32] = 5;
		return table[a % 32] ^ table[b % 32];
	}());
	SAME([&] {
		u8 table[203];
		u64 found;

		for (u32 i = 0; i < sizeof(table); i++)
			table[(i + c % 8) % sizeof(table)] = a * i >> 7;
		__builtin_memcpy(&found, table + b % 190, sizeof(found));
		return found;
	}());
	SAME([&] {
		u32 steps = 0;

		for (u32 n = a % 1000 + 1; n != 1 && steps < b % 64; steps++)
			n = n % 2 ? 3 * n + 1 : n / 2;
		return steps;
	}());
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
