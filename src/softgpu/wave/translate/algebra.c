#include "algebra.h"

/* So many operations are worth repeating for one lane, to spare a loop over all of them. */
enum {
	MAX_LANE_OPERATIONS = 8
};

static u64 compute(enum ir_op op, u64 a, u64 b, bool wide)
{
	const i64 signed_a = wide ? (i64)a : (i32)a, signed_b = wide ? (i64)b : (i32)b;
	const u32 count = b % (wide ? 64 : 32);

	switch (op) {
	case IR_ADD:
		return a + b;
	case IR_SUB:
		return a - b;
	case IR_MUL:
		return a * b;
	case IR_AND:
		return a & b;
	case IR_OR:
		return a | b;
	case IR_XOR:
		return a ^ b;
	case IR_AND_NOT:
		return ~a & b;
	case IR_SHL:
		return a << count;
	case IR_SHR:
		return a >> count;
	case IR_SAR:
		return signed_a >> count;
	case IR_MIN:
		return MIN(signed_a, signed_b);
	case IR_MAX:
		return MAX(signed_a, signed_b);
	case IR_MIN_UNSIGNED:
		return MIN(a, b);
	case IR_MAX_UNSIGNED:
		return MAX(a, b);
	case IR_EQUAL:
		return -(u64)(a == b);
	case IR_GREATER:
		return -(u64)(signed_a > signed_b);
	default:
		return -(u64)(a <= b);
	}
}

static bool is_known(const struct node *node)
{
	return node->op == IR_TABLE || (node->op == IR_CONSTANT && !node->wide);
}

static u32 known_in_lane(const struct node *node, u32 lane)
{
	return node->op == IR_TABLE ? node->table[lane] : node->immediate.bits;
}

static struct node *fold_tables(struct ir *ir, enum ir_op op, const struct node *a,
				const struct node *b)
{
	u32 values[LANES];

	for (u32 lane = 0; lane < LANES; lane++)
		values[lane] = compute(op, known_in_lane(a, lane), known_in_lane(b, lane), false);
	return ir_table(ir, values);
}

/* Returns the boolean of which the value is the lowest bit, as C's true and false are, or NULL. */
static struct node *boolean_in(const struct node *node)
{
	return node->op == IR_AND && ir_is(node->in[1], 1) && node->in[0]->boolean ? node->in[0]
										   : NULL;
}

static bool has_constant(const struct node *node, enum ir_op op)
{
	return node->op == op && node->in[1]->op == IR_CONSTANT;
}

static struct node *simplify_shift(struct ir *ir, enum ir_op op, struct node *a, u32 count)
{
	const u64 all = ir_all_bits(a->wide);

	if (!count)
		return a;
	if (op == IR_SAR && a->ones <= all >> 1)
		return ir_with(ir, IR_SHR, a, count);
	if (op == IR_SHR && !(a->ones >> count))
		return ir_constant(ir, 0, a->wide);
	if (op != IR_SAR && has_constant(a, op) && a->in[1]->ones + count < (a->wide ? 64 : 32))
		return ir_with(ir, op, a->in[0], a->in[1]->ones + count);
	if (op == IR_SHR && has_constant(a, IR_SHL) && ir_is(a->in[1], count))
		return ir_with(ir, IR_AND, a->in[0], all >> count);
	return NULL;
}

/* This and the next function return NULL if they know of nothing simpler. */
static struct node *simplify_with(struct ir *ir, enum ir_op op, struct node *a, u64 b)
{
	const u64 all = ir_all_bits(a->wide);

	if (op <= IR_XOR && op != IR_SUB && has_constant(a, op))
		return ir_with(ir, op, a->in[0], compute(op, a->in[1]->immediate.bits, b, a->wide));
	switch (op) {
	case IR_SUB:
		return ir_with(ir, IR_ADD, a, -b);
	case IR_MUL:
		if (!b)
			return ir_constant(ir, 0, a->wide);
		return b & (b - 1) ? NULL : ir_with(ir, IR_SHL, a, __builtin_ctzll(b));
	case IR_AND:
		return !(a->ones & ~b) ? a : !(a->ones & b) ? ir_constant(ir, 0, a->wide) : NULL;
	case IR_OR:
		return !b ? a : b == all ? ir_constant(ir, all, a->wide) : NULL;
	case IR_ADD:
	case IR_XOR:
		return b ? NULL : a;
	case IR_SHL:
	case IR_SHR:
	case IR_SAR:
		return simplify_shift(ir, op, a, b);
	case IR_EQUAL:
		if (b & ~a->ones)
			return ir_word(ir, 0);
		if (!b && a->op == IR_ZERO_EXTEND)
			return ir_with(ir, IR_EQUAL, a->in[0], 0);
		if (!b &&
		    (a->boolean || boolean_in(a) || (a->op == IR_SIGN_EXTEND && a->in[0]->boolean)))
			return ir_not(ir, a->boolean ? a : a->in[0]);
		return NULL;
	default:
		return NULL;
	}
}

static struct node *simplify(struct ir *ir, enum ir_op op, struct node *a, struct node *b)
{
	if (a == b && (op == IR_AND || op == IR_OR))
		return a;
	if (a == b && (op == IR_SUB || op == IR_XOR || op == IR_AND_NOT))
		return ir_constant(ir, 0, a->wide);
	if (ir_is(a, 0) && op >= IR_SHL && op <= IR_SAR)
		return a;
	if (op == IR_SUB && a->op == IR_ADD && a->in[1] == b)
		return a->in[0];
	if (op == IR_AT_MOST && ir_is(a, 0))
		return ir_word(ir, UINT32_MAX);
	if (op == IR_ADD && boolean_in(b))
		return ir_binary(ir, IR_SUB, a, boolean_in(b));
	if (op == IR_SUB && boolean_in(b))
		return ir_binary(ir, IR_ADD, a, boolean_in(b));
	if (op == IR_AND && b->op != IR_CONSTANT && (ir_is_not(a) || ir_is_not(b)))
		return ir_is_not(a) ? ir_binary(ir, IR_AND_NOT, a->in[0], b)
				    : ir_binary(ir, IR_AND_NOT, b->in[0], a);
	if (op == IR_AND_NOT && (a->op == IR_CONSTANT || b->op == IR_CONSTANT))
		return ir_binary(ir, IR_AND, ir_not(ir, a), b);
	return NULL;
}

/* Of two operands that commute, the one with the higher rank is the second. */
static int rank(const struct node *node)
{
	return node->op == IR_CONSTANT ? 2 : !node->varying;
}

struct node *ir_binary(struct ir *ir, enum ir_op op, struct node *a, struct node *b)
{
	struct node *simpler;

	if (ir_commutes(op) && rank(a) > rank(b))
		return ir_binary(ir, op, b, a);
	if (a->op == IR_CONSTANT && b->op == IR_CONSTANT)
		return ir_constant(ir, compute(op, a->immediate.bits, b->immediate.bits, a->wide),
				   a->wide && op < IR_EQUAL);
	if (is_known(a) && is_known(b)) {
		simpler = fold_tables(ir, op, a, b);
		simpler->boolean |= op >= IR_EQUAL;
		return simpler;
	}
	if (op >= IR_SHL && op <= IR_SAR && b->op == IR_CONSTANT)
		b = ir_word(ir, b->immediate.bits % (a->wide ? 64 : 32));
	simpler = b->op == IR_CONSTANT ? simplify_with(ir, op, a, b->immediate.bits) : NULL;
	simpler = simpler ? simpler : simplify(ir, op, a, b);
	return simpler ? simpler : ir_pair(ir, op, a, b, 0);
}

struct node *ir_with(struct ir *ir, enum ir_op op, struct node *a, u64 constant)
{
	const bool shifts = op >= IR_SHL && op <= IR_SAR;

	return ir_binary(ir, op, a, ir_constant(ir, constant, a->wide && !shifts));
}

struct node *ir_not(struct ir *ir, struct node *value)
{
	return ir_with(ir, IR_XOR, value, UINT64_MAX);
}

/* Returns the minimum or maximum that a choice between the operands of a comparison is, or NULL. */
static struct node *as_extreme(struct ir *ir, const struct node *condition, struct node *chosen,
			       struct node *otherwise)
{
	const bool in_order = condition->in[0] == chosen && condition->in[1] == otherwise;

	if (!in_order && (condition->in[0] != otherwise || condition->in[1] != chosen))
		return NULL;
	if (condition->op == IR_GREATER)
		return ir_binary(ir, in_order ? IR_MAX : IR_MIN, chosen, otherwise);
	if (condition->op == IR_AT_MOST)
		return ir_binary(ir, in_order ? IR_MIN_UNSIGNED : IR_MAX_UNSIGNED, chosen,
				 otherwise);
	return NULL;
}

struct node *ir_select(struct ir *ir, struct node *condition, struct node *chosen,
		       struct node *otherwise)
{
	struct node *extreme;

	if (condition->op == IR_CONSTANT || chosen == otherwise)
		return ir_is(condition, 0) ? otherwise : chosen;
	if (ir_is_not(condition))
		return ir_select(ir, condition->in[0], otherwise, chosen);
	extreme = as_extreme(ir, condition, chosen, otherwise);
	if (extreme)
		return extreme;
	if (!chosen->wide && ir_is(otherwise, 0))
		return ir_binary(ir, IR_AND, condition, chosen);
	if (!chosen->wide && ir_is(chosen, 0))
		return ir_binary(ir, IR_AND_NOT, condition, otherwise);
	if (is_known(condition) && is_known(chosen) && is_known(otherwise))
		return ir_binary(ir, IR_OR, ir_binary(ir, IR_AND, condition, chosen),
				 ir_binary(ir, IR_AND_NOT, condition, otherwise));
	return ir_node(ir, IR_SELECT, condition, chosen, otherwise, (union ir_immediate){ 0 });
}

struct node *ir_carry(struct ir *ir, struct node *a, struct node *b)
{
	struct node *carry;

	if (a->ones + b->ones <= UINT32_MAX)
		return ir_word(ir, 0);
	carry = ir_not(ir, ir_binary(ir, IR_AT_MOST, a, ir_binary(ir, IR_ADD, a, b)));
	if (ir_is_not(carry)) {
		carry->addends[0] = a;
		carry->addends[1] = b;
	}
	return carry;
}

struct node *ir_ramp(struct ir *ir, u32 step, u32 period)
{
	u32 values[LANES];

	for (u32 lane = 0; lane < LANES; lane++)
		values[lane] = lane % period * step;
	return ir_table(ir, values);
}

struct node *ir_keep(struct ir *ir, struct node *value)
{
	return value && value->varying ? ir_pair(ir, IR_KEEP, value, NULL, 0) : value;
}

/* Returns whether a few integer operations compute the value from what is in memory already. */
static bool is_cheap(const struct node *node, int *operations)
{
	if (!node || !node->varying || node->op == IR_VGPR || node->op == IR_TABLE)
		return true;
	return node->op <= IR_SELECT && --*operations >= 0 && is_cheap(node->in[0], operations) &&
	       is_cheap(node->in[1], operations) && is_cheap(node->in[2], operations);
}

struct node *ir_lane(struct ir *ir, struct node *value, struct node *lane)
{
	int operations = MAX_LANE_OPERATIONS;
	struct node *a, *b;

	if (!value->varying)
		return value;
	if (value->op == IR_TABLE && lane->op == IR_CONSTANT)
		return ir_word(ir, value->table[lane->immediate.bits]);
	if (value->op < IR_ADD || !is_cheap(value, &operations))
		return ir_pair(ir, IR_LANE, value, lane, 0);
	a = ir_lane(ir, value->in[0], lane);
	b = ir_lane(ir, value->in[1], lane);
	return value->op == IR_SELECT ? ir_select(ir, a, b, ir_lane(ir, value->in[2], lane))
				      : ir_binary(ir, value->op, a, b);
}

struct node *ir_expect(struct ir *ir, struct node *condition)
{
	return ir_is(condition, UINT32_MAX) ? NULL : ir_pair(ir, IR_EXPECT, condition, NULL, 0);
}

struct node *ir_expect_zero(struct ir *ir, struct node *value)
{
	return value->varying ? ir_pair(ir, IR_EXPECT_ZERO, value, NULL, 0)
			      : ir_expect(ir, ir_with(ir, IR_EQUAL, value, 0));
}

struct node *ir_after(struct ir *ir, struct node *value, struct node *guard)
{
	return guard ? ir_pair(ir, IR_AFTER, value, guard, 0) : value;
}
