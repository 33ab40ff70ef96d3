/*
 * Matrix instructions, bit for bit against the rules of arithmetic.h. Where an element lies is
 * written from the equations that AMD's Matrix Instruction Calculator prints for each instruction,
 * and for gfx950 from its ISA guide. The case print_layouts prints those places.
 */
#include "arithmetic.h"

constexpr u32 LANES = WAVE;

enum layout {
	DENSE,
	SPARSE,
	/* gfx90a's older products of bf16. */
	IN_PAIRS,
	/* gfx950's products with a scale for each 32 elements. */
	SCALED
};

struct shape {
	layout kind;
	element d, a, b;
	u32 size, depth, blocks;
	/* What the modifiers ask for. */
	u32 cbsz = 0, abid = 0, blgp = 0, upper = 0, negated = 0, clamps = 0;

	/* The number of elements of B in each lane, and those in a number of registers. */
	constexpr u32 run() const
	{
		return RULES == RDNA3 ? depth : depth * size * blocks / LANES;
	}

	constexpr u32 words(element type, u32 share = 1) const
	{
		return std::max(run() * width_of(type) / share / 32, 1u);
	}

	constexpr u32 results() const
	{
		return size * size * blocks / LANES * (RULES == RDNA3 ? 32 : width_of(d)) / 32;
	}
};

struct place {
	u32 lane, bit;
};

/*
 * In a wave of 64, a lane of RDNA 4 has half of what it has in one of 32, if that is two registers.
 */
place on_rdna4(u32 lane, u32 element, u32 count, u32 bits)
{
	const u32 kept = LANES == 64 && count * bits > 32 ? count / 2 : count;

	return { lane + element / kept * 32, element % kept * bits };
}

/* A sparse A is laid out like a dense one of half the depth. */
place input_place(const shape &s, element type, u32 depth, u32 block, u32 index, u32 k)
{
	const u32 bits = width_of(type), step = s.size * s.blocks, count = depth * step / 64;
	const u32 run = RULES != RDNA4 ? (count * bits == 256 ? count / 2 : count)
			: bits == 16   ? depth / 4
				       : depth / 2;
	const u32 groups = RULES == RDNA4 ? 2 : 64 / step,
		  element = k / run / groups * run + k % run;

	if (RULES == RDNA3)
		return { index, k * bits };
	if (RULES == RDNA4)
		return on_rdna4(k / run % 2 * 16 + index, element, depth / 2, bits);
	return { s.size * block + step * (k / run % groups) + index, element * bits };
}

place output_place(const shape &s, u32 block, u32 i, u32 j)
{
	if (RULES == RDNA4)
		return on_rdna4(i / 8 * 16 + j, i % 8, 8, width_of(s.d));
	if (RULES == RDNA3)
		return { 16 * i % LANES + j, 32 * (i / (LANES / 16)) + 16 * s.upper };
	if (s.d == F64)
		return { 16 * (i % 4) + 4 * block + j, 64 * (i / 4) };
	if (s.size == 4)
		return { 4 * block + j, 32 * i };
	if (s.size == 16)
		return { 16 * (i / 4) + j, 32 * (4 * block + i % 4) };
	return { 32 * (i / 4) % 64 + j, 32 * (16 * block + 4 * (i / 8) + i % 4) };
}

u32 lane_under_blgp(u32 blgp, u32 lane)
{
	const u32 lanes[] = { lane,	 lane % 32,	 lane % 32 + 32, (lane + 16) % 64,
			      lane % 16, lane % 16 + 16, lane % 16 + 32, lane % 16 + 48 };

	return lanes[blgp];
}

struct registers {
	u32 lanes[64][32];

	void put(place at, u32 width, u64 bits)
	{
		for (u32 i = 0; i < width; i++) {
			u32 &word = lanes[at.lane][(at.bit + i) / 32], shift = (at.bit + i) % 32;

			word = (word & ~(1u << shift)) | (bits >> i & 1) << shift;
		}
	}
};

struct operands {
	registers a, b, c, indices, d;
};

template <u32 n> struct words_of {
	using type = u32 __attribute__((ext_vector_type(n)));
};
template <> struct words_of<1> {
	using type = u32;
};

template <u32 n> __device__ auto fetch(const registers &from)
{
	typename words_of<n>::type words;

	__builtin_memcpy(&words, from.lanes[threadIdx.x], sizeof(words));
	return words;
}

template <class F> __global__ __launch_bounds__(64) void on_wave(F function, operands *all)
{
	auto d = function(all);

	__builtin_memcpy(all->d.lanes[threadIdx.x], &d, sizeof(d));
}

/* Some runs have values near 1, some have those of any size, and some have infinities and NaNs. */
enum {
	NEAR_ONE,
	ANY_SIZE,
	WITH_SPECIALS,
	ROUNDS
};
u32 this_round;

/* Each value follows from its place, so a modifier that redirects a lane is easily followed. */
u64 bits_at(element type, place at, u32 salt)
{
	const format f = format_of(type);
	const u64 top = 1ull << (f.bits - 1), unit = 1ull << f.mantissa;
	u64 hash = (((at.lane * 1031 + at.bit) * 4 + salt) * ROUNDS + this_round + 1) *
		   0x9e3779b97f4a7c15;

	hash = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9;
	hash ^= hash >> 29;

	const u32 draw = hash * 0x94d049bb133111eb >> 40;
	const u64 bits = hash & (2 * top - 1), rest = bits & (top | (unit - 1));

	if (type >= FP6)
		return bits;
	if (this_round == WITH_SPECIALS && draw % 40 < 4)
		return (u64[]){ rest, bits & top, (bits & top) | (top - unit),
				bits | (top - unit) }[draw % 40];
	if (this_round != ANY_SIZE)
		return rest | (f.bias - draw / 40 % 4) * unit;
	return std::isfinite(value_of(type, bits)) ? bits : 0;
}

exact put_input(registers &to, element type, place at, u32 salt)
{
	for (u32 copy = 0; copy < (RULES == RDNA3 ? LANES : 1); copy += 16)
		to.put({ at.lane + copy, at.bit }, width_of(type), bits_at(type, at, salt));
	return value_of(type, bits_at(type, at, salt));
}

/* Of each four columns, a sparse A keeps two. Returns the column of one, and notes it. */
u32 put_index(operands *all, const shape &s, place at, u32 i, u32 kept)
{
	static const u32 pairs[] = { 4, 8, 12, 9, 13, 14 };
	const u32 column = pairs[(i * 5 + kept / 2 * 7) % 6] >> kept % 2 * 2 & 3;
	const u32 elements = s.words(s.a, 2) * 32 / width_of(s.a);

	all->indices.put({ at.lane, 2 * (s.abid * elements + at.bit / width_of(s.a)) }, 2, column);
	return kept / 2 * 4 + column;
}

/* The scales of A are in byte 1 of the indices, and those of B in byte 2. */
int put_scales(operands *all, const shape &s, u32 i, u32 j, u32 k)
{
	const place of_a = { i + k / 32 * s.size, 8 }, of_b = { j + k / 32 * s.size, 16 };
	const int a = (int)(bits_at(U8, of_a, 3) % 9) - 4, b = (int)(bits_at(U8, of_b, 3) % 9) - 4;

	all->indices.put(of_a, 8, 127 + a);
	all->indices.put(of_b, 8, 127 + b);
	return a + b;
}

/* With CLAMP, the sum saturates after some of the products. */
i64 added(const shape &s, i64 sum, i64 term, u32 count)
{
	const u32 step = RULES == RDNA3 ? 16 / width_of(s.a) : s.depth / 2;

	sum += term;
	return s.clamps && count % step == 0 ? std::clamp<i64>(sum, INT32_MIN, INT32_MAX) : sum;
}

/* A clamped sum starts near one of its limits. */
i64 integer_addend(const shape &s, i32 bits)
{
	return !s.clamps  ? bits / 2
	       : bits < 0 ? INT32_MIN + (bits & 0xfff)
			  : INT32_MAX - (bits & 0xfff);
}

u64 expected(operands *all, const shape &s, u32 block, u32 i, u32 j, u64 sum)
{
	const u32 block_of_a = s.kind == SPARSE ? block : (block >> s.cbsz << s.cbsz) + s.abid;
	const u32 count = s.kind == SPARSE ? s.depth / 2 : s.depth;
	terms products;

	for (u32 k = 0; k < count; k++) {
		const place of_a = input_place(s, s.a, count, block_of_a, i, k);
		place of_b = input_place(s, s.b, s.depth, block, j,
					 s.kind == SPARSE ? put_index(all, s, of_a, i, k) : k);

		of_b.lane = lane_under_blgp(s.blgp, of_b.lane);

		const exact a = put_input(all->a, s.a, of_a, 0) * (s.negated ? -1 : 1),
			    b = put_input(all->b, s.b, of_b, 1);

		if (s.a == F64)
			sum = bits_as<u64>(fma((f64)a, (f64)b, bits_as<f64>(sum)));
		else if (s.a == F32)
			sum = bits_as<u32>(fmaf(a, b, bits_as<f32>(sum)));
		else if (s.d == I32)
			sum = added(s, sum, (i64)(a * b), k + 1);
		else
			products.push_back(
				product(s.a, a, s.b, b,
					s.kind == SCALED ? put_scales(all, s, i, j, k) : 0));
	}
	return products.empty() ? sum : accumulated(products, s.a, s.d, sum, s.kind == IN_PAIRS);
}

/* The rules for gfx90a, and those of a fused multiply-add, do not say which NaN a result is. */
void set_up(operands *all, const shape &s, registers &wanted, registers &any_nan)
{
	memset(all, 0x5a, sizeof(*all));
	wanted = all->d;
	any_nan = {};
	for (u32 cell = 0; cell < s.blocks * s.size * s.size; cell++) {
		const u32 block = cell / s.size / s.size, i = cell / s.size % s.size,
			  j = cell % s.size;
		const place at = output_place(s, block, i, j);
		const u64 c = s.d == I32 ? integer_addend(s, bits_at(s.d, at, 2))
					 : bits_at(s.d, at, 2),
			  d = expected(all, s, block, i, j, c);

		all->c.put(at, width_of(s.d), c);
		wanted.put(at, width_of(s.d), d);
		if ((RULES == CDNA2 || s.a <= F32) && std::isnan(value_of(s.d, d)))
			any_nan.put(at, width_of(s.d),
				    ~(s.d == F64 ? 0x7ff8ull << 48 : 0x7fc00000));
	}
}

void print_layout(const char *text, const shape &s)
{
	for (u32 block = 0; block < s.blocks && !strchr(text, ' '); block++) {
		for (u32 i = 0; i < s.size; i++) {
			for (u32 k = 0; k < std::max(s.depth, s.size); k++) {
				place in = input_place(s, s.b, s.depth, block, i, k),
				      out = output_place(s, block, i, k);

				if (k < s.depth)
					printf("%s B %u %u %u lane %u bit %u\n", text, block, k, i,
					       in.lane, in.bit);
				if (k < s.size)
					printf("%s D %u %u %u lane %u bit %u\n", text, block, i, k,
					       out.lane, out.bit);
			}
		}
	}
}

/* True to print where the elements lie, instead of running the instructions. */
bool only_layouts;

template <class F> void check(const char *text, const shape &s, F function)
{
	static registers wanted, any_nan;

	if (only_layouts)
		return print_layout(text, s);
	static operands *all = pinned<operands>();

	for (this_round = 0; this_round < ROUNDS; this_round++) {
		set_up(all, s, wanted, any_nan);
		on_wave<<<1, LANES>>>(function, all);
		finish();
		for (u32 lane = 0, reg = 0; lane < LANES; lane += !(reg = (reg + 1) % 32)) {
			if (!((all->d.lanes[lane][reg] ^ wanted.lanes[lane][reg]) &
			      ~any_nan.lanes[lane][reg]))
				continue;
			fprintf(stderr, "%s, round %u: lane %u has %x in register %u, not %x\n",
				text, this_round, lane, all->d.lanes[lane][reg], reg,
				wanted.lanes[lane][reg]);
			mismatches++;
			return;
		}
	}
}

/* The result starts as C, in registers of the class that is given. */
#define PRODUCT(class, name, third, modifiers, ...) \
	check(name modifiers, shape{ __VA_ARGS__ }, [] __device__(operands *all) { \
		constexpr shape s{ __VA_ARGS__ }; \
		auto d = fetch<s.results()>(all->c); \
		asm("s_nop 4\n" name " %0, %1, %2, " third modifiers "\ns_nop 15\ns_nop 15" \
		    : "+" class(d) \
		    : "v"(fetch<s.words(s.a, s.kind == SPARSE ? 2 : 1)>(all->a)), \
		      class(fetch<s.words(s.b)>(all->b)), "v"(fetch<1>(all->indices))); \
		return d; \
	})
#define MFMA_WITH(name, modifiers, ...) \
	PRODUCT("a", "v_mfma_" name, "%0", modifiers, DENSE, __VA_ARGS__)
#define MFMA(name, d, in, ...) MFMA_WITH(name, "", d, in, in, __VA_ARGS__)
#define SMFMAC(name, modifiers, ...) \
	PRODUCT("a", "v_smfmac_" name, "%3", modifiers, SPARSE, __VA_ARGS__)
#define WMMA(name, modifiers, d, a, b, depth, ...) \
	PRODUCT("v", "v_wmma_" name, "%0", modifiers, DENSE, d, a, b, 16, depth, 1, 0, 0, 0, \
		__VA_ARGS__)
#define SWMMAC(name, modifiers, d, a, b, depth, key) \
	PRODUCT("v", "v_swmmac_" name, "%3", modifiers, SPARSE, d, a, b, 16, depth, 1, 0, key)

#if defined(TARGET_gfx1100) || defined(TARGET_gfx1151) || defined(TARGET_gfx1201)

#define IN_8_BITS(names, a, b) \
	WMMA("f32_16x16x16_" names, "", F32, a, b, 16, 0); \
	SWMMAC("f32_16x16x32_" names, " index_key:1", F32, a, b, 32, 1)

void each_product()
{
	WMMA("f32_16x16x16_f16", "", F32, F16, F16, 16, 0);
	WMMA("f32_16x16x16_f16", " neg_lo:[1,0,0] neg_hi:[1,0,0]", F32, F16, F16, 16, 0, 1);
	WMMA("f32_16x16x16_bf16", "", F32, BF16, BF16, 16, 0);
	WMMA("f16_16x16x16_f16", "", F16, F16, F16, 16, 0);
	WMMA("bf16_16x16x16_bf16", "", BF16, BF16, BF16, 16, 0);
	WMMA("i32_16x16x16_iu8", "", I32, U8, U8, 16, 0);
	WMMA("i32_16x16x16_iu8", " neg_lo:[1,0,0] clamp", I32, I8, U8, 16, 0, 0, 1);
	WMMA("i32_16x16x16_iu4", " neg_lo:[1,1,0]", I32, I4, I4, 16, 0);
#ifdef TARGET_gfx1201
	WMMA("i32_16x16x32_iu4", " neg_lo:[1,1,0]", I32, I4, I4, 32, 0);
	IN_8_BITS("fp8_fp8", FP8, FP8);
	IN_8_BITS("fp8_bf8", FP8, BF8);
	IN_8_BITS("bf8_fp8", BF8, FP8);
	IN_8_BITS("bf8_bf8", BF8, BF8);
	SWMMAC("f32_16x16x32_f16", "", F32, F16, F16, 32, 0);
	SWMMAC("f32_16x16x32_bf16", " index_key:1", F32, BF16, BF16, 32, 1);
	SWMMAC("f16_16x16x32_f16", "", F16, F16, F16, 32, 0);
	SWMMAC("bf16_16x16x32_bf16", "", BF16, BF16, BF16, 32, 0);
	SWMMAC("i32_16x16x32_iu8", " neg_lo:[0,1,0]", I32, U8, I8, 32, 0);
	SWMMAC("i32_16x16x32_iu4", " index_key:1 neg_lo:[1,1,0]", I32, I4, I4, 32, 1);
	SWMMAC("i32_16x16x64_iu4", " neg_lo:[1,1,0]", I32, I4, I4, 64, 0);
#else
	WMMA("f16_16x16x16_f16", " op_sel:[0,0,1]", F16, F16, F16, 16, 1);
#endif
}

#elif defined(TARGET_gfx950)

#define OF_FORMATS(a, b, modifiers) \
	MFMA_WITH("f32_16x16x128_f8f6f4", modifiers, F32, a, b, 16, 128, 1); \
	PRODUCT("a", "v_mfma_scale_f32_32x32x64_f8f6f4", "%0, %3, %3", \
		" op_sel:[1,0,0] op_sel_hi:[0,1,0]" modifiers, SCALED, F32, a, b, 32, 64, 1)

void each_product()
{
	MFMA("f32_16x16x32_f16", F32, F16, 16, 32, 1);
	MFMA("f32_32x32x16_f16", F32, F16, 32, 16, 1);
	MFMA("f32_16x16x32_bf16", F32, BF16, 16, 32, 1);
	MFMA("f32_32x32x16_bf16", F32, BF16, 32, 16, 1);
	MFMA("i32_16x16x64_i8", I32, I8, 16, 64, 1);
	MFMA("i32_32x32x32_i8", I32, I8, 32, 32, 1);
	MFMA_WITH("f32_16x16x32_fp8_bf8", "", F32, FP8, BF8, 16, 32, 1);
	OF_FORMATS(FP8, BF8, " blgp:1");
	OF_FORMATS(FP6, FP8, " cbsz:2");
	OF_FORMATS(FP4, BF6, " cbsz:4 blgp:3");
	PRODUCT("a", "v_mfma_scale_f32_16x16x128_f8f6f4", "%0, %3, %3",
		" op_sel:[1,0,0] op_sel_hi:[0,1,0] cbsz:4 blgp:4", SCALED, F32, FP4, FP4, 16, 128,
		1);
	SMFMAC("f32_16x16x64_f16", " abid:1", F32, F16, F16, 16, 64, 1, 0, 1);
	SMFMAC("f32_32x32x32_bf16", "", F32, BF16, BF16, 32, 32, 1);
	SMFMAC("i32_16x16x128_i8", "", I32, I8, I8, 16, 128, 1);
	SMFMAC("f32_32x32x64_bf8_fp8", "", F32, BF8, FP8, 32, 64, 1);
}

#elif defined(TARGET_gfx942)

#define IN_8_BITS(names, a, b) \
	MFMA_WITH("f32_16x16x32_" names, "", F32, a, b, 16, 32, 1); \
	MFMA_WITH("f32_32x32x16_" names, "", F32, a, b, 32, 16, 1); \
	SMFMAC("f32_16x16x64_" names, "", F32, a, b, 16, 64, 1); \
	SMFMAC("f32_32x32x32_" names, " abid:1", F32, a, b, 32, 32, 1, 0, 1)

void each_product()
{
	MFMA("f32_32x32x1_2b_f32", F32, F32, 32, 1, 2);
	MFMA("f32_16x16x8_xf32", F32, XF32, 16, 8, 1);
	MFMA("f32_32x32x4_xf32", F32, XF32, 32, 4, 1);
	MFMA("f32_16x16x16_f16", F32, F16, 16, 16, 1);
	MFMA("f32_32x32x8_bf16", F32, BF16, 32, 8, 1);
	MFMA("f32_4x4x4_16b_f16", F32, F16, 4, 4, 16);
	MFMA("i32_32x32x16_i8", I32, I8, 32, 16, 1);
	MFMA("i32_16x16x32_i8", I32, I8, 16, 32, 1);
	MFMA_WITH("f64_16x16x4_f64", " neg:[1,0,0]", F64, F64, F64, 16, 4, 1, 0, 0, 0, 0, 1);
	IN_8_BITS("fp8_fp8", FP8_FNUZ, FP8_FNUZ);
	IN_8_BITS("fp8_bf8", FP8_FNUZ, BF8_FNUZ);
	IN_8_BITS("bf8_fp8", BF8_FNUZ, FP8_FNUZ);
	IN_8_BITS("bf8_bf8", BF8_FNUZ, BF8_FNUZ);
	SMFMAC("f32_16x16x32_f16", "", F32, F16, F16, 16, 32, 1);
	SMFMAC("f32_32x32x16_f16", " abid:3", F32, F16, F16, 32, 16, 1, 0, 3);
	SMFMAC("f32_16x16x32_bf16", "", F32, BF16, BF16, 16, 32, 1);
	SMFMAC("f32_32x32x16_bf16", "", F32, BF16, BF16, 32, 16, 1);
	SMFMAC("i32_16x16x64_i8", "", I32, I8, I8, 16, 64, 1);
	SMFMAC("i32_32x32x32_i8", "", I32, I8, I8, 32, 32, 1);
}

#else

/* Each type has three shapes with several blocks, of some depth, and two with one. */
#define OF_KIND(kind, name, d, a, ...) \
	PRODUCT("a", "v_mfma_" name, "%0", "", kind, d, a, a, __VA_ARGS__)
#define FIVE(kind, out, in, d, a, k, twice_k, four_times_k) \
	OF_KIND(kind, out "_32x32x" #k in, d, a, 32, k, 2); \
	OF_KIND(kind, out "_16x16x" #k in, d, a, 16, k, 4); \
	OF_KIND(kind, out "_4x4x" #k in, d, a, 4, k, 16); \
	OF_KIND(kind, out "_32x32x" #twice_k in, d, a, 32, twice_k, 1); \
	OF_KIND(kind, out "_16x16x" #four_times_k in, d, a, 16, four_times_k, 1)
#define BLGP(n) MFMA_WITH("f32_16x16x4f16", " blgp:" #n, F32, F16, F16, 16, 4, 4, 0, 0, n)

void each_product()
{
	FIVE(DENSE, "f32", "f32", F32, F32, 1, 2, 4);
	FIVE(DENSE, "f32", "f16", F32, F16, 4, 8, 16);
	FIVE(IN_PAIRS, "f32", "bf16", F32, BF16, 2, 4, 8);
	FIVE(DENSE, "f32", "bf16_1k", F32, BF16, 4, 8, 16);
	FIVE(DENSE, "i32", "i8", I32, I8, 4, 8, 16);
	MFMA("f64_16x16x4f64", F64, F64, 16, 4, 1);
	MFMA("f64_4x4x4f64", F64, F64, 4, 4, 4);
	PRODUCT("v", "v_mfma_f32_16x16x4f32", "%0", "", DENSE, F32, F32, F32, 16, 4, 1);
	MFMA_WITH("f32_4x4x1f32", " cbsz:2 abid:3", F32, F32, F32, 4, 1, 16, 2, 3);
	MFMA_WITH("f32_32x32x4f16", " cbsz:1 abid:1", F32, F16, F16, 32, 4, 2, 1, 1);
	BLGP(1);
	BLGP(2);
	BLGP(3);
	BLGP(4);
	BLGP(7);
}

#endif

CASE(everywhere, products)
{
	each_product();
}

CASE(when_named, print_layouts)
{
	only_layouts = true;
	each_product();
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
