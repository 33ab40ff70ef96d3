/*
 * gfx950's conversions, most of which apply a scale that is a power of two. Their values are packed
 * without gaps, in a part of a register or in several.
 */
#include "element.h"
#include "units.h"

static const struct conversion {
	u8 from, to, count;
} conversions[] = {
#define CONVERT(name, traits, from, to, count, ...) \
	[OP_##name] = { ELEMENT_##from, ELEMENT_##to, count },
#include "isa_rows.h"
};

/* Returns the 32 bits of a source from a position on, with its modifiers if it is an f32. */
static u32 source_bits(const struct wave *wave, const struct operand *source, u32 lane,
		       u32 position)
{
	const u32 reg = source->reg + position / 32;
	const u32 sign = source->type == TYPE_f32 ? 1u << 31 : 0;
	const u32 bits = source->kind == OPERAND_VGPR
				 ? funnel(wave->v[reg + 1][lane], wave->v[reg][lane], position % 32)
				 : wave_scalar(wave, source, source->wide) >> position % 64;

	return (bits & ~(source->modifiers[0].abs ? sign : 0)) ^
	       (source->modifiers[0].neg ? sign : 0);
}

/* Widening multiplies by the scale, and narrowing divides by it. Only its exponent counts. */
static f64 scale_of(const struct wave *wave, const struct inst *inst, u32 lane, bool widens)
{
	const struct operand *last = &inst->src[inst->src[2].kind == OPERAND_NONE ? 1 : 2];
	const i32 exponent = (i32)field(source_bits(wave, last, lane, 0), 30, 23) - 127;

	if (!has(inst, SCALED))
		return 1;
	return exponent == 128 ? NAN : power_of_two_f64(widens ? exponent : -exponent);
}

/* OP_SEL picks the byte or the half of a register, if the values do not fill one. */
static u32 first_source_bit(const struct inst *inst, u32 bits)
{
	return bits == 8    ? 8 * field(inst->op_sel, 1, 0)
	       : bits == 16 ? 16 * flag(inst->op_sel, 0)
			    : 0;
}

static u32 first_result_bit(const struct inst *inst, u32 bits)
{
	return bits == 8    ? 8 * field(inst->op_sel, 3, 2)
	       : bits == 16 ? 16 * flag(inst->op_sel, 3)
			    : 0;
}

static void convert_lane(struct wave *wave, const struct inst *inst, u32 lane)
{
	const struct conversion how = conversions[inst->id];
	const u32 from = element_format(how.from).bits, to = element_format(how.to).bits;
	const u32 ways = has(inst, INTERLEAVES) ? 2 : 1, total = to * how.count;
	const u32 first = first_source_bit(inst, from * how.count),
		  shift = first_result_bit(inst, total);
	const f64 scale = scale_of(wave, inst, lane, to > from);
	const bool saturates = flag(wave->mode, MODE_F16_OVERFLOW);
	u32 random = source_bits(wave, &inst->src[1], lane, 0), words[MAX_OPERAND_REGS + 1] = { 0 };

	for (u32 i = 0; i < how.count; i++, random = next_random(random)) {
		const f64 value = scale * from_element(source_bits(wave, &inst->src[i % ways], lane,
								   first + i / ways * from),
						       how.from);
		const u64 bits = how.to == ELEMENT_f32 ? bits_of_f32(value)
				 : has(inst, STOCHASTIC)
					 ? to_element_stochastic(value, random, how.to, saturates)
					 : to_element(value, how.to, saturates);

		store_pair(&words[i * to / 32],
			   load_pair(&words[i * to / 32]) | bits << i * to % 32);
	}
	words[0] = words[0] << shift | (wave->v[inst->dst][lane] & ~(ones(total) << shift));
	for (u32 i = 0; i * 32 < total; i++)
		wave->v[inst->dst + i][lane] = words[i];
}

void convert_elements(struct wave *wave, const struct inst *inst)
{
	FOR_LANES_IN (lane, wave_exec(wave))
		convert_lane(wave, inst, lane);
}
