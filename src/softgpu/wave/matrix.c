/*
 * MFMA and WMMA. Elements lie in registers as AMD's Matrix Instruction Calculator gives them. dot.c
 * has the arithmetic of narrow floats. For f32 and f64, each k is one fused multiply-add.
 */
#include "matrix.h"

#include "dot_half.h"
#include "units.h"
#include "vreg.h"

enum layout {
	/* A lane holds runs of k for one row of A, or column of B. Later lanes hold later runs. */
	DENSE,
	/* The same, but A has only two elements of each four. */
	SPARSE,
	/* RDNA 3: a lane holds all of k, and each 16 lanes have a copy of A and B. */
	MIRRORED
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
	/* The most elements that a lane has of A or B, the greatest depth, and the most results. */
	MAX_ELEMENTS = 32,
	MAX_DEPTH = 128,
	MAX_RESULTS = 32
};

/* An f32 holds even a sum of products of 8-bit integers exactly. */
typedef f32 floats[LANES] __attribute__((aligned(64)));

/* A or B, with a row for each of a lane's elements. */
struct input {
	enum element element;
	u32 count;
	/* For each k, the row that has it, and the lane that has it for the first i or j. */
	struct place {
		u8 row, lane;
	} places[MAX_DEPTH];
	union {
		floats plain[MAX_ELEMENTS];
		struct factors narrow[MAX_ELEMENTS];
		struct half_factors halves[MAX_ELEMENTS];
	};
};

struct product {
	struct shape shape;
	/* The number of terms in each result, which leaves out the zeros of a sparse matrix. */
	u32 terms;
	/* Whether the elements are floats of less than 32 bits. */
	bool narrow;
	/* For a sparse product, each lane's 2-bit places of A's elements among four. */
	vreg indices;
	struct input a, b;
};

/*
 * Finds the places of `depth` elements, which are dealt out in runs to the groups of `step` lanes.
 * In RDNA 4's wave64, a lane passes the second half of its elements on to the lane 32 above it.
 */
INLINE void lay_out(struct input *input, u32 depth, u32 run, u32 step, u32 groups, bool shares)
{
	const u32 count = depth / groups >> shares;
	u32 k = 0;

	input->count = count;
	for (u32 first = 0; k < depth; first += run) {
		for (u32 lane = 0; lane < groups * step; lane += step) {
			for (u32 row = first; row < first + run; row++)
				input->places[k++] =
					row < count ? (struct place){ row, lane }
						    : (struct place){ row - count, lane + 32 };
		}
	}
}

INLINE void find_places(const struct wave *wave, struct input *input, struct shape shape, u32 depth)
{
	const u32 bits = element_format(input->element).bits, step = shape.size * shape.blocks;
	const u32 on_cdna = depth * step / LANES;
	const u32 longest_on_rdna =
		(shape.layout == SPARSE && depth == shape.depth ? 128 : 64) / bits;

	if (shape.layout == MIRRORED)
		lay_out(input, depth, depth, step, 1, false);
	else if (is_rdna(wave->family))
		lay_out(input, depth, MIN(depth / 2, longest_on_rdna), step, 2,
			wave->width == LANES && depth * bits > 64);
	else
		lay_out(input, depth, on_cdna * bits == 256 ? on_cdna / 2 : on_cdna, step,
			LANES / step, false);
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

/* CBSZ and ABID: each group of blocks shares the A of one of them. */
static u32 lane_for_a(const struct inst *inst, struct shape shape, u32 lane)
{
	const u32 shared = ((1u << inst->cbsz) - 1) % shape.blocks * shape.size;

	return (lane & ~shared) | (inst->abid * shape.size & shared);
}

/* Returns the registers of A or B, or a copy in `spare` if modifiers move or negate elements. */
INLINE const u32 *modified(const struct wave *wave, const struct inst *inst, int index, u32 count,
			   vreg *spare)
{
	const struct shape shape = shapes[inst->id];
	const vreg *regs = &wave->v[inst->src[index].reg];
	const struct modifiers *a = inst->src[0].modifiers, *b = inst->src[1].modifiers;
	const bool moves = shape.layout == DENSE && shape.a != ELEMENT_f8f6f4 &&
			   (index ? inst->blgp : inst->cbsz);
	/* NEG and NEG_HI go by the halves of A's registers, so A can take the signs of both. */
	const u32 signs = !index && element_format(shape.a).bits == 16
				  ? pack((a[0].neg ^ b[0].neg) << 15, (a[1].neg ^ b[1].neg) << 15)
				  : 0;

	if (!moves && !signs)
		return (const u32 *)regs;
	for (u32 i = 0; i < count; i++) {
		for (u32 lane = 0; lane < wave->width; lane++)
			spare[i][lane] = signs ^ regs[i][!moves	 ? lane
							 : index ? lane_for_b(inst->blgp, lane)
								 : lane_for_a(inst, shape, lane)];
	}
	return (const u32 *)spare;
}

INLINE void unpack(const struct wave *wave, const struct inst *inst, struct product *product,
		   int index)
{
	struct input *input = index ? &product->b : &product->a;
	const u32 bits = element_format(input->element).bits, width = wave->width;
	const i32 sign =
		input->element == ELEMENT_i8 || flag(inst->signs, index) ? 1u << (bits - 1) : 0;
	const u32 kept = ones(bits);
	vreg spare[8];
	const u32 *regs = modified(wave, inst, index, DIV_ROUND_UP(input->count * bits, 32), spare);

	for (u32 i = 0; i < input->count; i++) {
		const u32 *words = regs + i * bits / 32 * LANES, shift = i * bits % 32;

		if (product->narrow) {
			dot_unpack(wave, &input->narrow[i], regs, i * bits, input->element);
		} else if (input->element == ELEMENT_f32) {
			memcpy(input->plain[i], words, sizeof(floats));
		} else {
			FOR_WAVE_LANES (lane, width)
				input->plain[i][lane] =
					(i32)((words[lane] >> shift & kept) ^ sign) - sign;
		}
	}
}

void matrix_load_scales(struct wave *wave, const struct inst *inst)
{
	for (int i = 0; i < 2; i++) {
		const struct operand *source = &inst->src[i];
		/* A constant is a float, of which the exponent counts. */
		const u32 shift =
			source->kind == OPERAND_CONSTANT ? 23 : 8 * source->modifiers[0].sel;

		for (u32 lane = 0; lane < LANES; lane++)
			wave->v[REG_TEMP + i][lane] =
				(u8)((source->kind == OPERAND_VGPR
					      ? wave->v[source->reg][lane]
					      : wave_scalar(wave, source, false)) >>
				     shift);
	}
}

/* Each lane has the scale of 32 consecutive k of one row or column. The exponent 255 is NaN. */
INLINE void apply_scales(struct input *input, struct shape shape, const u32 *exponents)
{
	_Alignas(64) f64 scales[LANES];

	FOR_ALL_LANES (lane)
		scales[lane] = pick_f64(exponents[lane] == 255, NAN,
					power_of_two_f64((i32)exponents[lane] - 127));
	for (u32 k = 0; k < shape.depth; k++) {
		const struct place place = input->places[k];
		f64 *values = input->narrow[place.row].values + place.lane,
		    *binades = input->narrow[place.row].binades + place.lane;
		const f64 *scale = scales + k / 32 * shape.size;

#pragma omp simd
		for (int i = 0; i < shape.size; i++) {
			values[i] *= scale[i];
			binades[i] = pick_f64((values[i] != values[i]) | (values[i] == 0),
					      binades[i], binades[i] * scale[i]);
		}
	}
}

/* In an f8f6f4 product, CBSZ and BLGP name the formats, and ABID asks for the scales. */
INLINE void read_inputs(const struct wave *wave, const struct inst *inst, struct product *product)
{
	const struct shape shape = product->shape = shapes[inst->id];
	const bool chosen = shape.a == ELEMENT_f8f6f4;
	const u32 key = is_rdna(wave->family) ? inst->op_sel : inst->cbsz ? 0 : inst->abid;

	product->terms = shape.layout == SPARSE ? shape.depth / 2 : shape.depth;
	product->narrow = shape.a < ELEMENT_f32;
	product->a.element = chosen ? MIN(inst->cbsz, ELEMENT_fp4) : shape.a;
	product->b.element = chosen ? MIN(inst->blgp, ELEMENT_fp4) : shape.b;
#pragma GCC unroll 1
	for (int i = 0; i < 2; i++) {
		struct input *input = i ? &product->b : &product->a;

		find_places(wave, input, shape, i ? shape.depth : product->terms);
		unpack(wave, inst, product, i);
		if (chosen && flag(inst->abid, 0))
			apply_scales(input, shape, wave->v[REG_TEMP + i]);
	}
	if (shape.layout == SPARSE) {
		const u32 *indices = wave->v[inst->src[2].reg],
			  shift = key * 2 * product->a.count % 32;

		FOR_WAVE_LANES (lane, wave->width)
			product->indices[lane] = indices[lane] >> shift;
	}
}

INLINE struct strip strip_of(const struct wave *wave, struct shape shape, u32 result, u32 group)
{
	if (shape.layout == MIRRORED)
		return (struct strip){ 16 * group + result * (wave->width / 16) + group,
				       16 * group };
	if (is_rdna(wave->family))
		return (struct strip){ 8 * (group % 2) + 4 * (group / 2) + result, 0 };
	/* On CDNA, D is in sets of four rows, a register each, that fill the lanes in turn. */
	if (shape.size == 4)
		return (struct strip){ 16 * group + result, 16 * group };
	if (shape.size == 16)
		return (struct strip){ result / 4 * 16 + 4 * group + result % 4, result / 4 * 16 };
	return (struct strip){ result / 4 * 8 + group / 2 * 4 + result % 4,
			       result / 16 * 32 + group % 2 * 16 };
}

INLINE struct place place_in_b(const struct product *product, struct strip strip, u32 term)
{
	const struct place of_a = product->a.places[term];

	if (product->shape.layout != SPARSE)
		return product->b.places[term];
	return product->b
		.places[term / 2 * 4 + (product->indices[of_a.lane + strip.a] >> 2 * of_a.row & 3)];
}

/* A strip is a part of one row or, if `spread` is 12, a row from each of four blocks of 4 by 4. */
INLINE void add_narrow(const struct wave *wave, const struct product *product, struct strip strip,
		       f32 *sums, int spread)
{
	struct products products[MAX_DEPTH];

#pragma GCC unroll 1
	for (u32 k = 0; k < product->terms; k++) {
		const struct place of_a = product->a.places[k],
				   of_b = place_in_b(product, strip, k);
		const f64 *a = product->a.narrow[of_a.row].values + of_a.lane + strip.a;
		const f64 *a_binades = product->a.narrow[of_a.row].binades + of_a.lane + strip.a;
		const f64 *b = product->b.narrow[of_b.row].values + of_b.lane + strip.b;
		const f64 *b_binades = product->b.narrow[of_b.row].binades + of_b.lane + strip.b;

#pragma omp simd
		for (int j = 0; j < COLUMNS; j++) {
			products[k].values[j] = a[j & spread] * b[j];
			products[k].binades[j] = a_binades[j & spread] * b_binades[j];
		}
	}
	dot_accumulate(wave, sums, products, product->terms, product->shape.a, product->shape.d);
}

INLINE void add_plain(const struct product *product, struct strip strip, f32 *sums, int spread,
		      u32 first, u32 count)
{
	f32 held[COLUMNS];

	memcpy(held, sums, sizeof(held));
#pragma GCC unroll 1
	for (u32 k = first; k < first + count; k++) {
		const struct place of_a = product->a.places[k],
				   of_b = place_in_b(product, strip, k);
		const f32 *a = product->a.plain[of_a.row] + of_a.lane + strip.a;
		const f32 *b = product->b.plain[of_b.row] + of_b.lane + strip.b;

#pragma omp simd
		for (int j = 0; j < COLUMNS; j++)
			held[j] = fmaf(a[j & spread], b[j], held[j]);
	}
	memcpy(sums, held, sizeof(held));
}

typedef f32 f32x8 __attribute__((vector_size(8 * sizeof(f32)), may_alias));

#ifdef __x86_64__
__attribute__((target(AVX2_FEATURES))) static inline void multiply_add_avx2(f32x8 *sums, f32 a,
									    const f32 *b)
{
	*sums = _mm256_fmadd_ps(_mm256_set1_ps(a), _mm256_loadu_ps(b), *sums);
}
#endif

/* Compilers keep the sums in registers only if they are told the instruction. */
INLINE void multiply_add(f32x8 *sums, f32 a, const f32 *b)
{
#ifdef __x86_64__
	if (IN_FAST_CLONE)
		return multiply_add_avx2(sums, a, b);
#endif
	for (int j = 0; j < 8; j++)
		(*sums)[j] = fmaf(a, b[j], (*sums)[j]);
}

/*
 * Does for all strips of one register of a dense product what add_plain does, so that the host has
 * independent sums to work on. A strip's place is the sum of its register's and its group's.
 */
INLINE void add_dense(const struct product *product, struct strip of_register,
		      const struct strip *of_groups, f32 *sums, int groups)
{
	f32x8 held[LANES / 8];

#pragma GCC unroll 8
	for (int i = 0; i < 2 * groups; i++)
		held[i] = ((f32x8 *)sums)[i];
#pragma GCC unroll 1
	for (u32 k = 0; k < product->terms; k++) {
		const struct place of_a = product->a.places[k], of_b = product->b.places[k];
		const f32 *a = product->a.plain[of_a.row] + of_a.lane + of_register.a;
		const f32 *b = product->b.plain[of_b.row] + of_b.lane + of_register.b;

#pragma GCC unroll 8
		for (int i = 0; i < 2 * groups; i++)
			multiply_add(&held[i], a[of_groups[i / 2].a],
				     b + of_groups[i / 2].b + i % 2 * 8);
	}
#pragma GCC unroll 8
	for (int i = 0; i < 2 * groups; i++)
		((f32x8 *)sums)[i] = held[i];
}

/* With CLAMP, RDNA 3 saturates after each 16 bits of factors, and RDNA 4 after each half of them.
 */
static void add_saturating(const struct product *product, struct strip strip, u32 *totals)
{
	const u32 step = product->shape.layout == MIRRORED
				 ? 16 / element_format(product->shape.a).bits
				 : product->terms / 2;

	for (u32 k = 0; k < product->terms; k += step) {
		f32 sums[COLUMNS] = { 0 };

		add_plain(product, strip, sums, 0, k, step);
		for (int j = 0; j < COLUMNS; j++)
			totals[j] = bound((i64)(i32)totals[j] + (i32)sums[j], INT32_MIN, INT32_MAX);
	}
}

/* A result of 16 bits has half a register: RDNA 4 packs them, and on RDNA 3 OP_SEL picks one. */
struct result_place {
	u32 reg, shift;
};

INLINE struct result_place place_of_result(const struct inst *inst, struct shape shape, u32 result)
{
	if (element_format(shape.d).bits == 32)
		return (struct result_place){ result, 0 };
	if (shape.layout == MIRRORED)
		return (struct result_place){ result, 16 * flag(inst->op_sel, 2) };
	return (struct result_place){ result / 2, 16 * (result % 2) };
}

/* Reads C's bits. A sparse product adds to its result. WMMA's NEG_HI means the absolute value. */
INLINE void read_addend(const struct wave *wave, const struct inst *inst, struct shape shape,
			u32 result, u32 *to)
{
	const struct operand *c = &inst->src[2];
	const struct result_place place = place_of_result(inst, shape, result);
	const u32 bits = element_format(shape.d).bits;
	const u32 sign =
		shape.d == ELEMENT_i32 || element_format(shape.a).bits != 16 ? 0 : 1u << (bits - 1);
	const u32 keep = ~(c->modifiers[1].neg ? sign : 0), invert = c->modifiers[0].neg ? sign : 0;
	const u32 *from = wave->v[(shape.layout == SPARSE ? inst->dst : c->reg) + place.reg];

	if (c->kind != OPERAND_VGPR)
		return vreg_fill(to, (wave_scalar(wave, c, false) & keep) ^ invert, wave->width);
	FOR_WAVE_LANES (lane, wave->width)
		to[lane] = (from[lane] >> place.shift & keep) ^ invert;
}

/* The products of integers are summed from 0, and are added to C only here. */
INLINE void write_result(struct wave *wave, const struct inst *inst, struct shape shape, u32 result,
			 const f32 *sums, const u32 *addends)
{
	const struct result_place place = place_of_result(inst, shape, result);
	const u32 width = wave->width;
	u32 *to = wave->v[inst->dst + place.reg];

	if (shape.d == ELEMENT_f32) {
		FOR_WAVE_LANES (lane, width)
			to[lane] = bits_of_f32(sums[lane]);
	} else if (shape.d == ELEMENT_i32) {
		FOR_WAVE_LANES (lane, width)
			to[lane] = addends[lane] + (i32)sums[lane];
	} else {
		FOR_WAVE_LANES (lane, width)
			to[lane] = (to[lane] & 0xffff0000 >> place.shift) |
				   sum_to_bits(sums[lane], shape.d) << place.shift;
	}
}

INLINE void run_product(struct wave *wave, const struct inst *inst)
{
	const struct shape shape = shapes[inst->id];
	const u32 width = wave->width, count = shape.size * shape.size * shape.blocks / width;
	struct product product;
	vreg addends[MAX_RESULTS];
	floats sums[MAX_RESULTS];
	struct strip of_groups[LANES / COLUMNS];
	bool is_dense;
	u32 groups;

	read_inputs(wave, inst, &product);
	is_dense = !product.narrow && shape.size != 4 && shape.layout != SPARSE && !inst->clamp;
	groups = is_dense ? 0 : width / COLUMNS;
	for (u32 group = 0; group < ARRAY_SIZE(of_groups); group++)
		of_groups[group] = strip_of(wave, shape, 0, group);
#pragma GCC unroll 1
	for (u32 result = 0; result < count; result++) {
		read_addend(wave, inst, shape, result, addends[result]);
		if (shape.d == ELEMENT_f32) {
			FOR_WAVE_LANES (lane, width)
				sums[result][lane] = as_f32(addends[result][lane]);
		} else {
			FOR_WAVE_LANES (lane, width)
				sums[result][lane] =
					pick_f32(shape.d == ELEMENT_i32, 0,
						 sum_from_bits(addends[result][lane], shape.d));
		}
		if (is_dense && width == LANES)
			add_dense(&product, strip_of(wave, shape, result, 0), of_groups,
				  sums[result], 4);
		else if (is_dense)
			add_dense(&product, strip_of(wave, shape, result, 0), of_groups,
				  sums[result], 2);
#pragma GCC unroll 1
		for (u32 group = 0; group < groups; group++) {
			const struct strip strip = strip_of(wave, shape, result, group);
			f32 *to = sums[result] + group * COLUMNS;

			if (product.narrow && shape.size == 4)
				add_narrow(wave, &product, strip, to, 12);
			else if (product.narrow)
				add_narrow(wave, &product, strip, to, 0);
			else if (shape.size == 4)
				add_plain(&product, strip, to, 12, 0, product.terms);
			else if (shape.d == ELEMENT_i32 && inst->clamp)
				add_saturating(&product, strip, addends[result] + group * COLUMNS);
			else
				add_plain(&product, strip, to, 0, 0, product.terms);
		}
	}
#pragma GCC unroll 1
	for (u32 result = 0; result < count; result++)
		write_result(wave, inst, shape, result, sums[result], addends[result]);
}
CLONE_HANDLER(run_product)

/* Returns whether all elements are finite. */
INLINE bool read_halves(const struct wave *wave, const struct inst *inst, int index,
			struct input *input, const f32 **out_terms)
{
	const struct shape shape = shapes[inst->id];
	bool finite = true;
	const u32 *regs;
	vreg spare[8];

	input->element = ELEMENT_f16;
	find_places(wave, input, shape, shape.depth);
	regs = modified(wave, inst, index, input->count / 2, spare);
	for (u32 i = 0; i < input->count; i++)
		finite &= half_unpack(wave, &input->halves[i], regs + i / 2 * LANES, i % 2 * 16);
	for (u32 k = 0; k < shape.depth; k++)
		out_terms[k] = input->halves[input->places[k].row].values + input->places[k].lane;
	return finite;
}

INLINE void run_product_of_halves(struct wave *wave, const struct inst *inst)
{
	const struct shape shape = shapes[inst->id];
	const u32 width = wave->width, count = shape.size * shape.size * shape.blocks / width;
	struct strip strips[MAX_RESULTS * LANES / COLUMNS], *strip = strips;
	struct half_terms terms;
	struct input a, b;
	union {
		vreg bits[MAX_RESULTS];
		floats values[MAX_RESULTS];
	} sums;

	terms.count = shape.depth;
	if (is_cdna3_or_4(wave->family) || !read_halves(wave, inst, 0, &a, terms.a) ||
	    !read_halves(wave, inst, 1, &b, terms.b))
		return SIBLING(run_product)(wave, inst);
#pragma GCC unroll 1
	for (u32 result = 0; result < count; result++) {
		read_addend(wave, inst, shape, result, sums.bits[result]);
		for (u32 group = 0; group < width / COLUMNS; group++)
			*strip++ = strip_of(wave, shape, result, group);
	}
	if (!half_accumulate(wave, sums.values, count, strips, &terms))
		return SIBLING(run_product)(wave, inst);
	for (u32 result = 0; result < count; result++)
		vreg_copy(wave->v[inst->dst + result], sums.bits[result], width);
}
CLONE_HANDLER(run_product_of_halves)

INLINE void read_doubles(const struct wave *wave, const struct inst *inst, int index, u32 pair,
			 f64 *to)
{
	const struct operand *source = &inst->src[index];
	const u32 *low = wave->v[source->reg + 2 * pair], *high = low + LANES;
	const bool in_registers = source->kind == OPERAND_VGPR;
	const u64 constant = wave_scalar(wave, source, true);
	/* From gfx942 on, BLGP's bits negate A, B and C. */
	const u64 invert = (u64)(is_cdna3_or_4(wave->family) && flag(inst->blgp, index)) << 63;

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
	const struct shape shape = shapes[inst->id];

	if (shape.a == ELEMENT_f16 && shape.d == ELEMENT_f32 && shape.layout != SPARSE &&
	    shape.size != 4)
		return BEST(run_product_of_halves);
	return shape.d == ELEMENT_f64 ? BEST(run_mfma_f64) : BEST(run_product);
}
