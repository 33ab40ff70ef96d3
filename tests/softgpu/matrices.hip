/*
 * Matrix instructions, on small whole numbers so that every sum is exact. Where an element lies is
 * written from the equations that AMD's Matrix Instruction Calculator prints for each instruction.
 * The case print_layouts prints those places, for comparison with that tool.
 */
#include "compare.h"

constexpr u32 LANES = WAVE;

enum element {
	F64,
	F32,
	I32,
	F16,
	BF16,
	I8,
	U8,
	I4,
	FP8,
	BF8
};
enum layout {
	DENSE,
	SPARSE,
	WMMA
};

constexpr u32 width_of(element type)
{
	return type == F64 ? 64 : type <= I32 ? 32 : type <= BF16 ? 16 : type == I4 ? 4 : 8;
}

/* For numbers of at most three significant bits, in the formats of 8 bits. */
u64 encode(element type, int value)
{
	u32 single = bits_as<u32>((f32)value), mantissa = type == FP8 ? 3 : 2;

	switch (type) {
	case F64:
		return bits_as<u64>((f64)value);
	case F32:
		return single;
	case F16:
		return bits_as<u16>((f16)value);
	case BF16:
		return single >> 16;
	case FP8:
	case BF8:
		return !value ? 0
			      : (value < 0) << 7 | (((single << 1 >> 1) -
						     ((type == FP8 ? 119u : 111u) << 23)) >>
						    (23 - mantissa));
	default:
		return (u32)value;
	}
}

struct shape {
	layout kind;
	element d, a, b;
	u32 size, depth, blocks;
	/* What the modifiers ask for. */
	u32 cbsz = 0, abid = 0, blgp = 0, upper = 0, negated = 0;

	constexpr u32 run() const
	{
		return kind == WMMA ? depth : depth * size * blocks / 64;
	}

	constexpr u32 results() const
	{
		return size * size * blocks / LANES * (d == F64 ? 2 : 1);
	}
};

struct place {
	u32 lane, bit;
};

place input_place(const shape &s, u32 block, u32 index, u32 k)
{
	return { s.size * block + s.size * s.blocks * (k / s.run()) + index,
		 k % s.run() * width_of(s.b) };
}

place output_place(const shape &s, u32 block, u32 i, u32 j)
{
	if (s.kind == WMMA)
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

	void put(place at, element type, int value)
	{
		u64 bits = encode(type, value);

		for (u32 i = 0; i < width_of(type); i++) {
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

/* Each value follows from its place, so a modifier that redirects a lane is easily followed. */
int value_at(element type, place at, u32 salt)
{
	u32 hash = ((at.lane * 1031 + at.bit) * 4 + salt) * 2654435761u;

	hash = (hash ^ hash >> 15) * 2246822519u >> 16;
	return type == U8 ? hash % 256 : type == I8 ? hash % 256 - 128 : hash % 7 - 3;
}

/* Of each four columns, a sparse A keeps two, whose places are in four bits of the indices. */
int put_sparse(operands *all, const shape &s, u32 i, u32 k)
{
	static const u32 pairs[] = { 4, 8, 12, 9, 13, 14 };
	place at = input_place(s, 0, i, k / 4 * 4);
	u32 pair = pairs[(i * 5 + k / 4 * 7) % 6], second = pair / 4 == k % 4;

	all->indices.put({ at.lane, s.abid * s.run() + k % s.run() / 4 * 4 }, I4, pair);
	if (!second && pair % 4 != k % 4)
		return 0;
	at.bit = at.bit / 2 + second * width_of(s.a);
	all->a.put(at, s.a, value_at(s.a, at, 0));
	return value_at(s.a, at, 0);
}

int put_input(registers &to, const shape &s, element type, place at, u32 salt)
{
	int value = value_at(type, at, salt);

	for (u32 copy = 0; copy < (s.kind == WMMA ? LANES : 1); copy += 16)
		to.put({ at.lane + copy, at.bit }, type, value);
	return value;
}

void set_up(operands *all, const shape &s, registers &wanted)
{
	memset(all, 0x5a, sizeof(*all));
	wanted = all->d;
	for (u32 cell = 0; cell < s.blocks * s.size * s.size; cell++) {
		u32 block = cell / s.size / s.size, i = cell / s.size % s.size, j = cell % s.size;
		u32 block_of_a = s.kind == DENSE ? (block >> s.cbsz << s.cbsz) + s.abid : block;
		place at = output_place(s, block, i, j);
		int sum = value_at(s.d, at, 2);

		all->c.put(at, s.d, sum);
		for (u32 k = 0; k < s.depth; k++) {
			place of_b = input_place(s, block, j, k);
			int a = s.kind == SPARSE ? put_sparse(all, s, i, k)
						 : put_input(all->a, s, s.a,
							     input_place(s, block_of_a, i, k), 0);

			of_b.lane = lane_under_blgp(s.blgp, of_b.lane);
			sum += (s.negated ? -a : a) * put_input(all->b, s, s.b, of_b, 1);
		}
		wanted.put(at, s.d, sum);
	}
}

void print_layout(const char *text, const shape &s)
{
	for (u32 block = 0; block < s.blocks && !strchr(text, ' '); block++) {
		for (u32 i = 0; i < s.size; i++) {
			for (u32 k = 0; k < std::max(s.depth, s.size); k++) {
				place in = input_place(s, block, i, k),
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
	static registers wanted;

	if (only_layouts)
		return print_layout(text, s);
	static operands *all = pinned<operands>();

	set_up(all, s, wanted);
	on_wave<<<1, LANES>>>(function, all);
	finish();
	if (memcmp(&all->d, &wanted, sizeof(wanted)) != 0) {
		fprintf(stderr, "%s gives another result\n", text);
		mismatches++;
	}
}

/* The result starts as C, in registers of the class that is given. */
#define PRODUCT(class, name, third, modifiers, ...) \
	check(name modifiers, shape{ __VA_ARGS__ }, [] __device__(operands *all) { \
		constexpr shape s{ __VA_ARGS__ }; \
		constexpr u32 words = s.run() * width_of(s.b) / 32; \
		auto d = fetch<s.results()>(all->c); \
		asm("s_nop 4\n" name " %0, %1, %2, " third modifiers "\ns_nop 15\ns_nop 15" \
		    : "+" class(d) \
		    : "v"(fetch < s.kind == SPARSE ? words / 2 : words > (all->a)), \
		      class(fetch<words>(all->b)), "v"(fetch<1>(all->indices))); \
		return d; \
	})
#define MFMA_WITH(name, modifiers, ...) \
	PRODUCT("a", "v_mfma_" name, "%0", modifiers, DENSE, __VA_ARGS__)
#define MFMA(name, d, in, ...) MFMA_WITH(name, "", d, in, in, __VA_ARGS__)
#define SMFMAC(name, modifiers, ...) \
	PRODUCT("a", "v_smfmac_" name, "%3", modifiers, SPARSE, __VA_ARGS__)
#define WMMA_OF(name, modifiers, d, a, b, ...) \
	PRODUCT("v", "v_wmma_" name, "%0", modifiers, WMMA, d, a, b, 16, 16, 1, 0, 0, 0, \
		__VA_ARGS__)

#if defined(TARGET_gfx1100)

void each_product()
{
	WMMA_OF("f32_16x16x16_f16", "", F32, F16, F16, 0);
	WMMA_OF("f32_16x16x16_f16", " neg_lo:[1,0,0] neg_hi:[1,0,0]", F32, F16, F16, 0, 1);
	WMMA_OF("f32_16x16x16_bf16", "", F32, BF16, BF16, 0);
	WMMA_OF("f16_16x16x16_f16", "", F16, F16, F16, 0);
	WMMA_OF("f16_16x16x16_f16", " op_sel:[0,0,1]", F16, F16, F16, 1);
	WMMA_OF("bf16_16x16x16_bf16", "", BF16, BF16, BF16, 0);
	WMMA_OF("i32_16x16x16_iu8", "", I32, U8, U8, 0);
	WMMA_OF("i32_16x16x16_iu8", " neg_lo:[1,0,0] clamp", I32, I8, U8, 0);
	WMMA_OF("i32_16x16x16_iu4", " neg_lo:[1,1,0]", I32, I4, I4, 0);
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
	MFMA("f32_16x16x8_xf32", F32, F32, 16, 8, 1);
	MFMA("f32_32x32x4_xf32", F32, F32, 32, 4, 1);
	MFMA("f32_16x16x16_f16", F32, F16, 16, 16, 1);
	MFMA("f32_32x32x8_bf16", F32, BF16, 32, 8, 1);
	MFMA("i32_32x32x16_i8", I32, I8, 32, 16, 1);
	MFMA("i32_16x16x32_i8", I32, I8, 16, 32, 1);
	MFMA_WITH("f64_16x16x4_f64", " neg:[1,0,0]", F64, F64, F64, 16, 4, 1, 0, 0, 0, 0, 1);
	IN_8_BITS("fp8_fp8", FP8, FP8);
	IN_8_BITS("fp8_bf8", FP8, BF8);
	IN_8_BITS("bf8_fp8", BF8, FP8);
	IN_8_BITS("bf8_bf8", BF8, BF8);
	SMFMAC("f32_16x16x32_f16", "", F32, F16, F16, 16, 32, 1);
	SMFMAC("f32_32x32x16_f16", " abid:3", F32, F16, F16, 32, 16, 1, 0, 3);
	SMFMAC("f32_16x16x32_bf16", "", F32, BF16, BF16, 16, 32, 1);
	SMFMAC("f32_32x32x16_bf16", "", F32, BF16, BF16, 32, 16, 1);
	SMFMAC("i32_16x16x64_i8", "", I32, I8, I8, 16, 64, 1);
	SMFMAC("i32_32x32x32_i8", "", I32, I8, I8, 32, 32, 1);
}

#else

/* Each type has three shapes with several blocks, of some depth, and two with one. */
#define FIVE(out, in, d, a, k, twice_k, four_times_k) \
	MFMA(out "_32x32x" #k in, d, a, 32, k, 2); \
	MFMA(out "_16x16x" #k in, d, a, 16, k, 4); \
	MFMA(out "_4x4x" #k in, d, a, 4, k, 16); \
	MFMA(out "_32x32x" #twice_k in, d, a, 32, twice_k, 1); \
	MFMA(out "_16x16x" #four_times_k in, d, a, 16, four_times_k, 1)
#define BLGP(n) MFMA_WITH("f32_16x16x4f16", " blgp:" #n, F32, F16, F16, 16, 4, 4, 0, 0, n)

void each_product()
{
	FIVE("f32", "f32", F32, F32, 1, 2, 4);
	FIVE("f32", "f16", F32, F16, 4, 8, 16);
	FIVE("f32", "bf16", F32, BF16, 2, 4, 8);
	FIVE("f32", "bf16_1k", F32, BF16, 4, 8, 16);
	FIVE("i32", "i8", I32, I8, 4, 8, 16);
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
