/*
 * MFMA and WMMA. Elements lie in registers as AMD's Matrix Instruction Calculator gives them.
 * Products are added in the order of k, each with one rounding; AMD does not publish the
 * hardware's.
 */
#include "fp_small.h"
#include "units.h"
#include "vreg.h"

enum layout {
	/* A lane holds a run of k for one row of A, or column of B. Later lanes hold later runs. */
	DENSE,
	/* The same, but A has only two elements of each four. */
	SPARSE,
	/* WMMA: a lane holds all of k, and each 16 lanes have a copy of A and B. */
	MIRRORED
};

enum element {
	ELEMENT_f64,
	ELEMENT_f32,
	ELEMENT_xf32,
	ELEMENT_i32,
	ELEMENT_f16,
	ELEMENT_bf16,
	ELEMENT_i8,
	ELEMENT_iu8,
	ELEMENT_fp8,
	ELEMENT_bf8,
	ELEMENT_iu4
};

static const struct shape {
	u8 layout, d, a, b;
	u8 size, depth, blocks;
} shapes[] = {
#define MATRIX(name, layout, d, a, b, size, depth, blocks) \
	[OP_##name] = { layout, ELEMENT_##d, ELEMENT_##a, ELEMENT_##b, size, depth, blocks },
#include "isa_rows.h"
};

enum {
	/* The most elements that a lane has of A or B, and registers of D. */
	LONGEST_RUN = 16,
	MAX_RESULTS = 32
};

/* An f32 holds any narrower element, and even a sum of products of 8-bit integers, exactly. */
typedef f32 floats[LANES] __attribute__((aligned(64)));

#define UNPACK(bits, value) \
	for (u32 i = 0; i < count; i++) { \
		const u32 *words = from + i * (bits) / 32 * LANES, shift = i * (bits) % 32; \
\
		FOR_WAVE_LANES (lane, wave->width) { \
			const u32 x = words[lane] >> shift; \
\
			to[i][lane] = value; \
		} \
	}

/* Row i gets each lane's element i. */
INLINE void unpack(const struct wave *wave, floats *to, const u32 *from, enum element element,
		   u32 count, bool is_signed)
{
	/* gfx90a flushes 16-bit denormals here (the ISA, "Denormalized and Rounding Modes"). */
	const bool flushes = wave->family == FAMILY_CDNA2;
	const i32 sign =
		element == ELEMENT_i8 || is_signed ? (element == ELEMENT_iu4 ? 8 : 128) : 0;
	const u32 kept = element == ELEMENT_xf32 ? ~0x1fffu : UINT32_MAX;

	switch (element) {
	case ELEMENT_f16:
		UNPACK(16, from_half(flushes && !(x & HALF_INFINITY) ? x & HALF_SIGN : x))
		break;
	case ELEMENT_bf16:
		UNPACK(16, flushes ? flush_f32(from_bf16(x)) : from_bf16(x))
		break;
	case ELEMENT_i8:
	case ELEMENT_iu8:
		UNPACK(8, (i32)((x & 0xff) ^ sign) - sign)
		break;
	case ELEMENT_iu4:
		UNPACK(4, (i32)((x & 0xf) ^ sign) - sign)
		break;
	case ELEMENT_fp8:
		UNPACK(8, from_f8(x, FP8))
		break;
	case ELEMENT_bf8:
		UNPACK(8, from_f8(x, BF8))
		break;
	default:
		UNPACK(32, as_f32(x & kept))
	}
}
CLONE_FOR_SIMD(unpack,
	       (const struct wave *wave, floats *to, const u32 *from, enum element element,
		u32 count, bool is_signed),
	       (wave, to, from, element, count, is_signed))

/* Where the inputs of some results are: k's element is in row k % run, and k / run steps along. */
struct factors {
	const f32 *a, *b;
	u32 run, depth, step;
};

/* Adds to four rows of D. Their elements of A lie some lanes apart. */
INLINE void multiply(f32 *sums, const struct factors *factors, int columns, int rows_apart)
{
	f32 held[4][16];

	for (int i = 0; i < 4; i++)
		memcpy(held[i], sums + i * LANES, columns * sizeof(f32));
#pragma GCC unroll 1
	for (u32 k = 0, start = 0; k < factors->depth; k += factors->run, start += factors->step) {
#pragma GCC unroll 1
		for (size_t at = start; at < factors->run * LANES; at += LANES) {
#pragma GCC unroll 4
			for (int i = 0; i < 4; i++) {
				const f32 a = factors->a[at + i * rows_apart];

#pragma omp simd
				for (int j = 0; j < columns; j++)
					held[i][j] = fmaf(a, (factors->b + at)[j], held[i][j]);
			}
		}
	}
	for (int i = 0; i < 4; i++)
		memcpy(sums + i * LANES, held[i], columns * sizeof(f32));
}

/* Reads C, or starts from 0 for integers, whose products are added to C afterwards. */
INLINE void begin_sums(const struct wave *wave, const struct inst *inst, floats *sums, u32 reg,
		       u32 count)
{
	const enum element element = shapes[inst->id].d;
	const struct operand *c = &inst->src[2];
	const bool in_registers = c->kind == OPERAND_VGPR;
	const u32 shift = in_registers && c->modifiers[0].sel == SEL_WORD_1 ? 16 : 0;
	/* For C, WMMA's NEG_HI means the absolute value. */
	const u32 keep = UINT32_MAX >> c->modifiers[1].neg, invert = (u32)c->modifiers[0].neg << 31;
	vreg constant;

	if (!in_registers)
		vreg_fill(constant, wave_scalar(wave, c, false), LANES);
	for (u32 i = 0; i < count; i++) {
		const u32 *from = in_registers ? wave->v[reg + i] : constant;

		if (element == ELEMENT_i32) {
			FOR_WAVE_LANES (lane, wave->width)
				sums[i][lane] = 0;
		} else if (element == ELEMENT_f32) {
			FOR_WAVE_LANES (lane, wave->width)
				sums[i][lane] = as_f32((from[lane] & keep) ^ invert);
		} else {
			FOR_WAVE_LANES (lane, wave->width) {
				u32 bits = from[lane] >> shift;
				f32 value =
					element == ELEMENT_f16 ? from_half(bits) : from_bf16(bits);

				sums[i][lane] = as_f32((bits_of_f32(value) & keep) ^ invert);
			}
		}
	}
}

/* A 16-bit result goes to the half that OP_SEL chooses, and leaves the other. */
INLINE void end_sums(struct wave *wave, const struct inst *inst, floats *sums, u32 reg, u32 count)
{
	const enum element element = shapes[inst->id].d;
	const struct operand *c = &inst->src[2];
	const u32 shift = c->modifiers[0].sel == SEL_WORD_1 ? 16 : 0;
	vreg constant;

	if (c->kind != OPERAND_VGPR)
		vreg_fill(constant, wave_scalar(wave, c, false), LANES);
	for (u32 i = 0; i < count; i++) {
		const u32 *from = c->kind == OPERAND_VGPR ? wave->v[reg + i] : constant;
		u32 *to = wave->v[inst->dst + i];

		if (element == ELEMENT_f32) {
			FOR_WAVE_LANES (lane, wave->width)
				to[lane] = bits_of_f32(sums[i][lane]);
		} else if (element == ELEMENT_i32 && !inst->clamp) {
			FOR_WAVE_LANES (lane, wave->width)
				to[lane] = from[lane] + (i32)sums[i][lane];
		} else if (element == ELEMENT_i32) {
			FOR_WAVE_LANES (lane, wave->width)
				to[lane] = bound((i64)(i32)from[lane] + (i32)sums[i][lane],
						 INT32_MIN, INT32_MAX);
		} else {
			FOR_WAVE_LANES (lane, wave->width) {
				f32 sum = sums[i][lane];
				u32 bits = element == ELEMENT_f16 ? to_half(sum) : to_bf16(sum);

				to[lane] = (to[lane] & 0xffff0000 >> shift) | bits << shift;
			}
		}
	}
}

/* BLGP: halves or quarters of B's lanes stand in for the others, or all rotate. */
static u32 lane_for_b(u32 pattern, u32 lane)
{
	if (pattern >= 4)
		return 16 * (pattern - 4) + lane % 16;
	if (pattern == 3)
		return (lane + 16) % LANES;
	return pattern ? 32 * (pattern - 1) + lane % 32 : lane;
}

static void redirect_b(floats *b, u32 count, u32 pattern)
{
	for (u32 i = 0; i < count; i++) {
		floats old;

		memcpy(old, b[i], sizeof(old));
		for (u32 lane = 0; lane < LANES; lane++)
			b[i][lane] = old[lane_for_b(pattern, lane)];
	}
}

/* Each of A's elements has two bits that give its place among four. ABID picks a set of those. */
static void spread_a(const struct wave *wave, const struct inst *inst, floats *a, u32 run)
{
	const u32 first = inst->cbsz ? 0 : inst->abid * run % 32;

	for (u32 lane = 0; lane < LANES; lane++) {
		u32 places = wave->v[inst->src[2].reg][lane] >> first;
		f32 dense[LONGEST_RUN] = { 0 };

		for (u32 i = 0; i < run / 2; i++)
			dense[i / 2 * 4 + (places >> 2 * i & 3)] += a[i][lane];
		for (u32 i = 0; i < run; i++)
			a[i][lane] = dense[i];
	}
}

/* D is in groups of four rows, a register each, that fill the lanes before the next four begin. */
INLINE void run_mfma(struct wave *wave, const struct inst *inst)
{
	const struct shape shape = shapes[inst->id];
	const u32 size = shape.size, step = size * shape.blocks, run = shape.depth * step / LANES;
	const u32 count = size * step / LANES,
		  c = shape.layout == SPARSE ? inst->dst : inst->src[2].reg;
	/* CBSZ and ABID: each group of blocks shares the A of one of them. */
	const u32 shared = shape.layout == SPARSE ? 0 : ((1u << inst->cbsz) - 1) % shape.blocks;
	floats a[LONGEST_RUN], b[LONGEST_RUN], sums[MAX_RESULTS];
	u32 place = 0;

	BEST(unpack)
	(wave, a, wave->v[inst->src[0].reg], shape.a, run >> (shape.layout == SPARSE), false);
	BEST(unpack)(wave, b, wave->v[inst->src[1].reg], shape.b, run, false);
	if (shape.layout == SPARSE)
		spread_a(wave, inst, a, run);
	else if (inst->blgp)
		redirect_b(b, run, inst->blgp);
	begin_sums(wave, inst, sums, c, count);
	for (u32 block = 0; block < shape.blocks; block++) {
		u32 block_of_a = (block & ~shared) | (inst->abid & shared);

		for (u32 i = 0; i < size; i += 4) {
			for (u32 j = 0; j < size; j += 16, place += MIN(size, 16)) {
				const struct factors factors = { &a[0][block_of_a * size + i],
								 &b[0][block * size + j], run,
								 shape.depth, step };
				f32 *rows = &sums[place / LANES * 4][place % LANES];

				if (size == 4)
					multiply(rows, &factors, 4, 1);
				else
					multiply(rows, &factors, 16, 1);
			}
		}
	}
	end_sums(wave, inst, sums, c, count);
}
CLONE_HANDLER(run_mfma)

/* For real numbers, NEG applies to the elements in the low halves, and NEG_HI to the others. */
static void negate(floats *elements, const struct operand *operand)
{
	for (u32 k = 0; k < LONGEST_RUN; k++) {
		for (u32 lane = 0; lane < LANES && operand->modifiers[k % 2].neg; lane++)
			elements[k][lane] = -elements[k][lane];
	}
}

/* D's rows go to the groups of 16 lanes in turn, and each group works from its own copies. */
INLINE void run_wmma(struct wave *wave, const struct inst *inst)
{
	const struct shape shape = shapes[inst->id];
	const u32 groups = wave->width / 16, count = 16 / groups;
	floats inputs[2][LONGEST_RUN], sums[8];

	for (int i = 0; i < 2; i++) {
		const struct operand *source = &inst->src[i];

		BEST(unpack)
		(wave, inputs[i], wave->v[source->reg], shape.a, shape.depth, flag(inst->signs, i));
		if (shape.d != ELEMENT_i32 &&
		    (source->modifiers[0].neg || source->modifiers[1].neg))
			negate(inputs[i], source);
	}
	begin_sums(wave, inst, sums, inst->src[2].reg, count);
	for (u32 reg = 0; reg < count; reg += 4) {
		for (u32 group = 0; group < groups; group++) {
			const struct factors factors = {
				&inputs[0][0][16 * group + reg * groups + group],
				&inputs[1][0][16 * group], shape.depth, shape.depth, 0
			};

			multiply(&sums[reg][16 * group], &factors, 16, groups);
		}
	}
	end_sums(wave, inst, sums, inst->src[2].reg, count);
}
CLONE_HANDLER(run_wmma)

INLINE void read_doubles(const struct wave *wave, const struct inst *inst, int index, u32 pair,
			 f64 *to)
{
	const struct operand *source = &inst->src[index];
	const u32 *low = wave->v[source->reg + 2 * pair], *high = low + LANES;
	const bool in_registers = source->kind == OPERAND_VGPR;
	const u64 constant = wave_scalar(wave, source, true);
	/* On gfx942, BLGP's bits negate A, B and C. */
	const u64 invert = (u64)(wave->family == FAMILY_CDNA3 && flag(inst->blgp, index)) << 63;

	FOR_ALL_LANES (lane)
		to[lane] = as_f64((in_registers ? join(low[lane], high[lane]) : constant) ^ invert);
}

/* Each 16 lanes hold one k of A and B, and one row of D, across all the blocks. */
INLINE void run_mfma_f64(struct wave *wave, const struct inst *inst)
{
	const u32 size = shapes[inst->id].size;
	_Alignas(64) f64 a[LANES], b[LANES], sums[4][LANES];

	read_doubles(wave, inst, 0, 0, a);
	read_doubles(wave, inst, 1, 0, b);
	for (u32 pair = 0; pair < size / 4; pair++)
		read_doubles(wave, inst, 2, pair, sums[pair]);
	for (u32 i = 0; i < size; i++) {
		f64 *sum = &sums[i / 4][i % 4 * 16];

		for (u32 k = 0; k < LANES; k += 16) {
			const f64 *of_a = a + k + i, *of_b = b + k;

			if (size == 16) {
#pragma omp simd
				for (int j = 0; j < 16; j++)
					sum[j] = fma(*of_a, of_b[j], sum[j]);
			}
			for (int j = 0; j < 16 && size == 4; j++)
				sum[j] = fma(of_a[j & ~3], of_b[j], sum[j]);
		}
	}
	for (u32 pair = 0; pair < size / 4; pair++) {
		u32 *low = wave->v[inst->dst + 2 * pair], *high = low + LANES;

		FOR_ALL_LANES (lane) {
			low[lane] = bits_of_f64(sums[pair][lane]);
			high[lane] = bits_of_f64(sums[pair][lane]) >> 32;
		}
	}
}
CLONE_HANDLER(run_mfma_f64)

/* All of them work on every lane, whatever EXEC says. */
inst_handler *matrix_handler(const struct inst *inst)
{
	if (shapes[inst->id].layout == MIRRORED)
		return BEST(run_wmma);
	return shapes[inst->id].d == ELEMENT_f64 ? BEST(run_mfma_f64) : BEST(run_mfma);
}
