#include "address.h"

#include "softgpu/wave/fast_memory.h"
#include "softgpu/wave/resource.h"

enum {
	/* Constants up to this size go into the host's addressing modes, and cannot overflow them.
	 */
	MAX_CONSTANT = 1 << 20,
	MAX_SCALE = 1 << 8
};

/*
 * A lane's address is base + extend(index + addend + inner) * scale + outer. Only the index varies,
 * and it may be NULL. The sum in brackets has 32 bits.
 */
struct formula {
	struct node *base, *index, *addend;
	i64 inner, scale, outer;
	bool is_signed;
	/* If not NULL, that sum plus the size of the access may not exceed this. */
	struct node *limit;
	/* What must pass before the address can be believed. */
	struct node *guard;
	/* The bytes that a lane touches, counted from its address. */
	i64 start, end;
	bool in_lds, in_scratch;
};

/* The addresses that the wave's copy has now, less their constant part. */
struct sample {
	u64 base;
	const u32 *low, *high;
	u64 limit;
};

static bool is_small(const struct node *node, i64 limit)
{
	const i64 value = node->wide ? (i64)node->immediate.bits : (i32)node->immediate.bits;

	return node->op == IR_CONSTANT && value < limit && value > -limit;
}

/* Returns the varying part of a word, or NULL, and adds the uniform part to *uniform. */
static struct node *split_word(struct ir *ir, struct node *word, struct node **uniform)
{
	struct node *own = ir_word(ir, 0), *first, *second;

	if (!word->varying) {
		*uniform = ir_binary(ir, IR_ADD, *uniform, word);
		return NULL;
	}
	if (word->op == IR_ADD) {
		first = split_word(ir, word->in[0], uniform);
		second = split_word(ir, word->in[1], uniform);
		return first && second ? ir_binary(ir, IR_ADD, first, second)
		       : first	       ? first
				       : second;
	}
	if ((word->op != IR_SHL && word->op != IR_MUL && word->op != IR_SUB) ||
	    word->in[1]->varying)
		return word;
	first = split_word(ir, word->in[0], &own);
	*uniform = ir_binary(ir, IR_ADD, *uniform, ir_binary(ir, word->op, own, word->in[1]));
	return word->op == IR_SUB || !first ? first : ir_binary(ir, word->op, first, word->in[1]);
}

/* Takes a small constant off a uniform sum. */
static struct node *without_constant(struct ir *ir, struct node *sum, i64 *constant)
{
	struct node *part = sum->op == IR_ADD ? sum->in[1] : sum;

	if (!is_small(part, MAX_CONSTANT))
		return sum;
	*constant += (i32)part->immediate.bits;
	return part == sum ? ir_constant(ir, 0, sum->wide) : sum->in[0];
}

static void set_index(struct ir *ir, struct formula *formula, struct node *word)
{
	formula->index = split_word(ir, word, &formula->addend);
	if (formula->index && !formula->index->varying) {
		formula->addend = ir_binary(ir, IR_ADD, formula->addend, formula->index);
		formula->index = NULL;
	}
	formula->addend = without_constant(ir, formula->addend, &formula->inner);
}

static void add_to_base(struct ir *ir, struct formula *formula, struct node *uniform)
{
	formula->base =
		ir_binary(ir, IR_ADD, formula->base, ir_with(ir, IR_MUL, uniform, formula->scale));
}

/* Peels uniform terms and constant factors off a pointer, until one varying word is left. */
static void split_pointer(struct block *block, struct formula *formula, struct node *pointer)
{
	struct ir *ir = &block->ir;
	struct node *high, *first;

	while (pointer->varying && pointer->op <= IR_SHL && !pointer->in[1]->varying) {
		const u64 bits = pointer->in[1]->immediate.bits;
		const i64 factor = pointer->op == IR_SHL ? 1ull << bits % 64 : bits;

		if (pointer->op == IR_ADD)
			add_to_base(ir, formula, pointer->in[1]);
		else if ((pointer->op == IR_SHL || pointer->op == IR_MUL) &&
			 pointer->in[1]->op == IR_CONSTANT && factor > 0 &&
			 factor <= MAX_SCALE / formula->scale)
			formula->scale *= factor;
		else
			break;
		pointer = pointer->in[0];
	}
	if (!pointer->varying)
		return add_to_base(ir, formula, pointer);
	formula->is_signed = pointer->op == IR_SIGN_EXTEND;
	if (formula->is_signed || pointer->op == IR_ZERO_EXTEND)
		return set_index(ir, formula, pointer->in[0]);
	high = ir_high(ir, pointer);
	first = ir_lane(ir, high, block_active_lane(block, false));
	formula->guard = ir_expect_zero(
		ir, ir_binary(ir, IR_AND, ir_binary(ir, IR_XOR, high, first), block_active(block)));
	add_to_base(ir, formula, ir_join(ir, ir_word(ir, 0), first));
	set_index(ir, formula, ir_low(ir, pointer));
}

static void describe_lds(struct block *block, const struct inst *inst, struct formula *formula,
			 struct sample *sample)
{
	struct ir *ir = &block->ir;
	const u32 first = lds_offset(inst, 0), second = lds_offset(inst, 1);

	formula->in_lds = formula->is_signed = true;
	formula->base = ir_field(ir, offsetof(struct wave, lds), sizeof(u64));
	formula->limit =
		ir_extend(ir, ir_field(ir, offsetof(struct wave, lds_size), sizeof(u32)), false);
	formula->start = MIN(first, second);
	formula->end += MAX(first, second);
	set_index(ir, formula, block_vector(block, inst->src[0].reg));
	*sample = (struct sample){ .low = block->copy.v[inst->src[0].reg],
				   .limit = block->copy.lds_size };
}

static void describe_global(struct block *block, const struct inst *inst, struct formula *formula,
			    struct sample *sample)
{
	const u32 reg = inst->src[0].reg;
	struct node *low = block_vector(block, reg);

	formula->outer = sample->base = inst->offset;
	sample->low = block->copy.v[reg];
	if (inst->base == NO_BASE) {
		split_pointer(block, formula,
			      ir_join(&block->ir, low, block_vector(block, reg + 1)));
		sample->high = block->copy.v[reg + 1];
	} else {
		formula->base = block_scalar(block, inst->base, true);
		set_index(&block->ir, formula, low);
		sample->base += load_pair(&block->copy.s[inst->base]);
	}
}

/* Where all lanes have the same offset, as in a spill, each dword is a whole register. */
static bool describe_scratch(struct block *block, const struct inst *inst, struct formula *formula,
			     struct sample *sample, struct node *offset, u32 sampled_offset)
{
	struct ir *ir = &block->ir;

	if (inst->offset_in_vgpr || inst->opcode->bytes < sizeof(u32) || sampled_offset % 4)
		return false;
	formula->in_scratch = true;
	formula->guard = ir_expect_zero(ir, ir_with(ir, IR_AND, offset, 3));
	formula->base = ir_binary(ir, IR_ADD, formula->base,
				  ir_with(ir, IR_MUL, ir_extend(ir, offset, false), ir->width));
	formula->index = ir_ramp(ir, sizeof(u32), LANES);
	formula->end = (inst->opcode->bytes - sizeof(u32)) * ir->width + sizeof(u32);
	sample->base += (u64)sampled_offset * ir->width;
	sample->low = formula->index->table;
	return true;
}

/* The descriptor's layout must stay as it is now. Its address and its size may change. */
static bool describe_buffer(struct block *block, const struct inst *inst, struct formula *formula,
			    struct sample *sample)
{
	const struct resource resource = resource_of(&block->copy, inst);
	const u32 *words = &block->copy.s[inst->base];
	struct node *offset = block_operand(block, &inst->scalar_offset, false), *nodes[4];
	struct ir *ir = &block->ir;

	if (!offset || inst->indexed)
		return false;
	for (u32 i = 0; i < 4; i++)
		nodes[i] = block_scalar(block, inst->base + i, false);
	ir_expect(ir, ir_with(ir, IR_EQUAL, ir_with(ir, IR_SHR, nodes[1], 30), words[1] >> 30));
	ir_expect(ir, ir_with(ir, IR_EQUAL, nodes[3], words[3]));
	formula->base = ir_binary(ir, IR_ADD,
				  ir_join(ir, nodes[0], ir_with(ir, IR_AND, nodes[1], UINT16_MAX)),
				  ir_extend(ir, offset, false));
	sample->base = resource.base;
	if (resource_is_scratch(&block->copy, inst, &resource))
		return describe_scratch(block, inst, formula, sample, ir_word(ir, inst->offset),
					inst->offset);
	if (resource.swizzled || resource.adds_lane || resource.bounds != BOUNDS_RAW ||
	    !inst->offset_in_vgpr || inst->offset < 0)
		return false;
	formula->limit =
		ir_binary(ir, IR_SUB, ir_extend(ir, nodes[2], false), ir_extend(ir, offset, false));
	formula->start = inst->offset;
	formula->end += inst->offset;
	set_index(ir, formula, block_vector(block, inst->src[0].reg));
	sample->low = block->copy.v[inst->src[0].reg];
	sample->limit = resource.records;
	return true;
}

static bool describe_flat_scratch(struct block *block, const struct inst *inst,
				  struct formula *formula, struct sample *sample)
{
	const u32 *base = wave_flat_scratch(&block->copy);
	const bool in_sgpr = inst->base != NO_BASE;
	struct ir *ir = &block->ir;
	struct node *offset = in_sgpr ? block_scalar(block, inst->base, false) : ir_word(ir, 0);

	formula->base = block_scalar(block, base - block->copy.s, true);
	sample->base = load_pair(base);
	return describe_scratch(block, inst, formula, sample,
				ir_with(ir, IR_ADD, offset, inst->offset),
				(in_sgpr ? block->copy.s[inst->base] : 0) + inst->offset);
}

static bool describe_scalar(struct block *block, const struct inst *inst, struct formula *formula,
			    struct sample *sample)
{
	static const vreg zeros;
	struct node *offset = block_operand(block, &inst->scalar_offset, false);
	struct ir *ir = &block->ir;

	if (!offset)
		return false;
	formula->base = ir_binary(ir, IR_ADD, block_scalar(block, inst->base, true),
				  ir_extend(ir, offset, false));
	formula->base = without_constant(ir, formula->base, &formula->outer);
	formula->outer += inst->offset;
	formula->base =
		ir_with(ir, IR_AND, ir_with(ir, IR_ADD, formula->base, formula->outer & 3), ~3ull);
	formula->outer &= ~3;
	sample->base = scalar_address(load_pair(&block->copy.s[inst->base]),
				      scalar_offset(&block->copy, inst));
	sample->low = zeros;
	return true;
}

static i64 sampled(const struct sample *sample, u32 lane)
{
	return join(sample->low[lane], sample->high ? sample->high[lane] : 0);
}

/* Returns whether the addresses rise by the stride within each run of `period` lanes. */
static bool rises_by(const struct sample *sample, u64 lanes, u64 stride, u32 period)
{
	FOR_LANES_IN (lane, lanes) {
		const u32 first = __builtin_ctzll(lanes & ALL_LANES << (lane & -period));

		if ((u64)sampled(sample, lane) - sampled(sample, first) != (lane - first) * stride)
			return false;
	}
	return true;
}

/* Returns whether a range of the sample's values is in bounds, and within one mapping. */
static bool is_reachable(struct wave *wave, const struct inst *inst, const struct formula *formula,
			 const struct sample *sample, u64 lowest, u64 highest)
{
	const u64 start = sample->base + lowest + formula->start;
	const u64 size = highest - lowest + formula->end - formula->start;
	const struct range *range;

	if (highest < lowest || highest - lowest > INT32_MAX ||
	    (formula->limit && highest + formula->end > sample->limit))
		return false;
	if (formula->in_lds)
		return true;
	range = start < LDS_APERTURE
			? vm_find(wave->tlb, start, has(inst, LOADS) ? ACCESS_READ : ACCESS_WRITE)
			: NULL;
	return range && size <= range->start + range->size - start;
}

/* Scalar loads do not see the stores of other waves on a GPU. */
static bool is_shared(const struct formula *formula, const struct inst *inst)
{
	return !formula->in_lds && !formula->in_scratch && inst->encoding != ENC_SMEM;
}

/* The host can leave out inactive lanes only if it moves consecutive dwords. */
static bool can_mask(const struct formula *formula, const struct inst *inst, i64 stride)
{
	const u32 bytes = inst->opcode->bytes;

	return stride == sizeof(u32) &&
	       (bytes == sizeof(u32) || (bytes > sizeof(u32) && !is_shared(formula, inst)));
}

/* Widens the pattern so that it covers the sample too. */
static void observe(struct block *block, const struct inst *inst, const struct formula *formula,
		    const struct sample *sample, struct pattern *pattern)
{
	struct wave *wave = &block->copy;
	const u64 lanes = inst->encoding == ENC_SMEM ? 1 : wave_exec(wave),
		  rest = lanes & (lanes - 1);
	const u32 first = __builtin_ctzll(lanes),
		  second = rest ? (u32)__builtin_ctzll(rest) : first + 1;
	u64 lowest = UINT64_MAX, highest = 0, stride = pattern->stride, origin;
	enum pattern_kind kind = PATTERN_SCATTERED;

	FOR_LANES_IN (lane, lanes) {
		lowest = MIN(lowest, (u64)sampled(sample, lane));
		highest = MAX(highest, (u64)sampled(sample, lane));
	}
	if (!is_reachable(wave, inst, formula, sample, lowest, highest)) {
		pattern->kind = PATTERN_IRREGULAR;
		return;
	}
	if (!pattern->knows_stride && rest)
		stride = (sampled(sample, second) - sampled(sample, first)) / (second - first);
	else if (!pattern->knows_stride)
		stride = formula->index && formula->index->op == IR_TABLE ? sizeof(u32) : 0;
	pattern->knows_stride |= rest != 0;
	origin = sampled(sample, first) - first * stride;
	if (stride + MAX_CONSTANT >= 2 * MAX_CONSTANT || (i64)stride % formula->scale)
		kind = PATTERN_SCATTERED;
	else if (rises_by(sample, lanes, stride, LANES) &&
		 (lanes == wave->lanes || !stride || can_mask(formula, inst, stride) ||
		  is_reachable(wave, inst, formula, sample, origin,
			       origin + (wave->width - 1) * stride)))
		kind = PATTERN_WAVE;
	else if (lanes == wave->lanes && rises_by(sample, lanes, stride, block->ir.chunk_lanes))
		kind = PATTERN_CHUNK;
	pattern->kind = MAX((enum pattern_kind)pattern->kind, kind);
	pattern->stride = stride;
}

/* The least index of the lanes that are accessed, and how far the greatest is above it. */
struct bounds_of_index {
	struct node *least, *span;
	/* Where the pointer is to point, as an index. */
	struct node *origin;
};

static struct bounds_of_index expect_linear(struct block *block, struct formula *formula, i64 step,
					    bool masked)
{
	struct ir *ir = &block->ir;
	struct node *first = block_active_lane(block, false), *last = ir_word(ir, ir->width - 1);
	struct node *origin = ir_binary(ir, IR_SUB, ir_lane(ir, formula->index, first),
					ir_with(ir, IR_MUL, first, step));
	struct node *mismatch =
		ir_binary(ir, IR_XOR,
			  ir_binary(ir, IR_SUB, formula->index, ir_ramp(ir, step, LANES)), origin);
	struct node *guard =
		ir_expect_zero(ir, ir_binary(ir, IR_AND, mismatch, block_active(block)));
	struct node *below;

	formula->base = ir_after(ir, formula->base, guard);
	if (masked)
		last = block_active_lane(block, true);
	else
		first = ir_word(ir, 0);
	below = ir_with(ir, IR_MUL, step < 0 ? last : first, step);
	return (struct bounds_of_index){
		.least = ir_binary(ir, IR_ADD, origin, below),
		.span = ir_with(ir, IR_MUL, ir_binary(ir, IR_SUB, last, first),
				step < 0 ? -step : step),
		.origin = below,
	};
}

static struct bounds_of_index expect_in_range(struct block *block, struct formula *formula,
					      const struct pattern *pattern)
{
	struct ir *ir = &block->ir;
	struct node *index = formula->index, *least;

	if (pattern->kind == PATTERN_CHUNK) {
		struct node *ramp = ir_ramp(ir, pattern->stride / formula->scale, ir->chunk_lanes);
		struct node *mismatch = ir_binary(ir, IR_XOR, ir_binary(ir, IR_SUB, index, ramp),
						  ir_pair(ir, IR_CHUNK_FIRST, index, NULL, 0));

		formula->base = ir_after(ir, formula->base, ir_expect_zero(ir, mismatch));
	} else if (block->activity == SOME_ACTIVE) {
		/* An inactive lane loads what the first active one does. */
		index = formula->index =
			ir_select(ir, block_active(block), index,
				  ir_lane(ir, index, block_active_lane(block, false)));
	}
	least = ir_pair(ir, IR_LEAST, index, NULL, 0);
	return (struct bounds_of_index){
		least, ir_binary(ir, IR_SUB, ir_pair(ir, IR_GREATEST, index, NULL, 0), least), least
	};
}

/* Makes a guard of a range, or widens the one that earlier accesses have made. */
static struct node *guard_range(struct ir *ir, enum ir_op op, struct node *const in[3], i64 lowest,
				i64 highest, enum access access)
{
	struct node *guard = ir_node(ir, op, in[0], in[1], in[2], (union ir_immediate){ 0 });

	guard->lowest = guard->access ? MIN(guard->lowest, lowest) : lowest;
	guard->highest = guard->access ? MAX(guard->highest, highest) : highest;
	guard->access |= access;
	return guard;
}

/* Returns the host's pointer for the least index, without the constant part of the address. */
static struct node *check_bounds(struct ir *ir, const struct formula *formula,
				 struct bounds_of_index bounds, enum access access)
{
	const i64 offset = formula->inner * formula->scale + formula->outer;
	struct node *first = ir_extend(ir, ir_binary(ir, IR_ADD, bounds.least, formula->addend),
				       formula->is_signed);
	struct node *span = ir_extend(ir, bounds.span, false), *within = NULL, *start;

	/* Without a limit, the sum must merely not wrap around. */
	if (formula->limit)
		within = guard_range(ir, IR_EXPECT_WITHIN,
				     (struct node *[]){ first, span, formula->limit },
				     formula->inner + (formula->in_lds ? formula->start : 0),
				     formula->inner + formula->end, access);
	else if (!ir_is(span, 0) || formula->inner)
		within = guard_range(ir, IR_EXPECT_WITHIN,
				     (struct node *[]){ ir_with(ir, IR_ADD, first,
								formula->is_signed ? 1u << 31 : 0),
							span, ir_constant(ir, UINT32_MAX, true) },
				     formula->inner, formula->inner, access);
	start = ir_binary(ir, IR_ADD, ir_after(ir, formula->base, formula->guard),
			  ir_with(ir, IR_MUL, first, formula->scale));
	if (!formula->in_lds)
		start = ir_binary(
			ir, IR_ADD, start,
			guard_range(ir, IR_TRANSLATE,
				    (struct node *[]){ start,
						       ir_with(ir, IR_MUL, span, formula->scale),
						       NULL },
				    offset + formula->start, offset + formula->end, access));
	return ir_after(ir, start, within);
}

static struct node *make_address(struct block *block, const struct inst *inst,
				 struct formula *formula, const struct pattern *pattern,
				 bool masked)
{
	static const enum ir_op ops[] = { [PATTERN_WAVE] = IR_WAVE_ADDRESS,
					  [PATTERN_CHUNK] = IR_CHUNK_ADDRESS,
					  [PATTERN_SCATTERED] = IR_LANE_ADDRESS };
	struct ir *ir = &block->ir;
	struct bounds_of_index bounds = { ir_word(ir, 0), ir_word(ir, 0), ir_word(ir, 0) };
	const bool linear = pattern->kind == PATTERN_WAVE;
	struct node *pointer, *movement;

	if (formula->index)
		bounds = linear ? expect_linear(block, formula, pattern->stride / formula->scale,
						masked)
				: expect_in_range(block, formula, pattern);
	pointer = check_bounds(ir, formula, bounds, has(inst, LOADS) ? ACCESS_READ : ACCESS_WRITE);
	if (!formula->index || (linear && !pattern->stride))
		return pointer;
	movement = formula->in_lds || formula->in_scratch || pattern->kind == PATTERN_SCATTERED
			   ? NULL
			   : ir_pair(ir, IR_MOVEMENT, pointer, NULL, 0);
	pointer =
		ir_binary(ir, IR_SUB, pointer,
			  ir_with(ir, IR_MUL, ir_extend(ir, bounds.origin, true), formula->scale));
	return ir_node(ir, ops[pattern->kind], pointer,
		       linear ? movement : ir_keep(ir, formula->index), linear ? NULL : movement,
		       (union ir_immediate){ .stride = pattern->stride, .scale = formula->scale });
}

static bool describe(struct block *block, const struct inst *inst, struct formula *formula,
		     struct sample *sample)
{
	if (inst->encoding == ENC_SMEM)
		return inst->space == SPACE_GLOBAL && describe_scalar(block, inst, formula, sample);
	if (inst->encoding == ENC_DS)
		describe_lds(block, inst, formula, sample);
	else if (inst->space == SPACE_BUFFER)
		return describe_buffer(block, inst, formula, sample);
	else if (inst->space == SPACE_SCRATCH)
		return describe_flat_scratch(block, inst, formula, sample);
	else
		describe_global(block, inst, formula, sample);
	return true;
}

bool locate(struct block *block, struct entry *entry, struct location *out)
{
	const struct inst *inst = &entry->inst;
	struct pattern *pattern = &entry->patterns[block->activity == SOME_ACTIVE];
	struct ir *ir = &block->ir;
	struct formula formula = { .base = ir_constant(ir, 0, true),
				   .addend = ir_word(ir, 0),
				   .scale = 1,
				   .end = inst->opcode->bytes };
	struct sample sample = { 0 };
	bool masked;

	if (!describe(block, inst, &formula, &sample))
		return false;
	formula.base = without_constant(ir, formula.base, &formula.outer);
	observe(block, inst, &formula, &sample, pattern);
	if (pattern->kind == PATTERN_IRREGULAR)
		return false;
	masked = block->activity == SOME_ACTIVE && pattern->kind == PATTERN_WAVE &&
		 can_mask(&formula, inst, pattern->stride);
	out->address = make_address(block, inst, &formula, pattern, masked);
	out->is_shared = is_shared(&formula, inst);
	out->active = masked ? block_active(block) : NULL;
	out->dword_step = sizeof(u32) * (formula.in_scratch ? ir->width : 1);
	for (u32 i = 0; i < 2; i++)
		out->offsets[i] = formula.inner * formula.scale + formula.outer +
				  (formula.in_lds ? lds_offset(inst, i) : formula.start);
	return true;
}
