#include "term.h"

#include "softgpu/wave/fp.h"

static bool is_real(enum c_type type)
{
	return type >= C_F32;
}

static bool is_wide(enum c_type type)
{
	return type == C_I64 || type == C_U64 || type == C_F64;
}

static bool is_signed(enum c_type type)
{
	return type == C_I32 || type == C_I64;
}

static enum c_type common_type(struct term a, struct term b)
{
	return MIN(a.type, b.type) < C_BOOL ? C_NONE : MAX(MAX(a.type, b.type), C_I32);
}

static f64 real_of(struct term constant)
{
	const u64 bits = constant.node->immediate.bits;

	if (is_real(constant.type))
		return constant.type == C_F32 ? as_f32(bits) : as_f64(bits);
	return constant.type == C_I32 ? (f64)(i32)bits : (f64)bits;
}

static struct term real_constant(struct ir *ir, enum c_type type, f64 value)
{
	return term_of(type,
		       ir_constant(ir, type == C_F32 ? bits_of_f32(value) : bits_of_f64(value),
				   type == C_F64));
}

/* Returns NO_TERM unless the operands are constants, and C computes just what the host would. */
static struct term fold_real(struct ir *ir, enum ir_op op, const struct term operands[2],
			     u32 predicate)
{
	f64 a, b, result;

	if (operands[0].node->op != IR_CONSTANT || operands[1].node->op != IR_CONSTANT)
		return NO_TERM;
	a = real_of(operands[0]);
	b = real_of(operands[1]);
	if (op == IR_COMPARE_F32 && predicate == (PREDICATE_EQUAL | PREDICATE_INVERTED))
		return term_of(C_BOOL, ir_word(ir, -(a != b)));
	result = op == IR_ADD_F32   ? a + b
		 : op == IR_SUB_F32 ? a - b
		 : op == IR_MUL_F32 ? a * b
		 : op == IR_DIV_F32 ? a / b
				    : NAN;
	return isnan(result) ? NO_TERM : real_constant(ir, operands[0].type, result);
}

struct term term_real(struct ir *ir, enum ir_op op, enum c_type type, const struct term *operands,
		      int count, u32 immediate)
{
	struct term in[3] = { 0 }, folded;
	struct node *results[2], *result;

	for (int i = 0; i < count; i++) {
		in[i] = term_convert(ir, operands[i], type);
		if (!in[i].type)
			return NO_TERM;
	}
	folded = count == 2 ? fold_real(ir, op, in, immediate) : NO_TERM;
	if (folded.type)
		return folded;
	for (int half = 0; half <= (type == C_F64); half++) {
		struct node *nodes[3] = { NULL };

		for (int i = 0; i < count; i++)
			nodes[i] = type == C_F64 ? ir_zip(ir, in[i].node, half) : in[i].node;
		results[half] = ir_node(ir, op + (type == C_F64), nodes[0], nodes[1], nodes[2],
					(union ir_immediate){ immediate });
	}
	result = type == C_F64 ? ir_unzip(ir, results[0], results[1]) : results[0];
	if (op != IR_COMPARE_F32)
		return term_of(type, result);
	result = type == C_F64 ? ir_low(ir, result) : result;
	result->boolean = true;
	return term_of(C_BOOL, result);
}

/*
 * The host converts to and from f64 by halves of a vector, but ir_zip takes pairs of lanes in turn.
 * This sorts the lanes from the one order into the other, or back.
 */
static struct node *sort_pairs(struct ir *ir, struct node *words, bool back)
{
	const u32 lanes = ir->chunk_lanes;
	u32 sources[LANES];

	for (u32 lane = 0; lane < LANES; lane++) {
		const u32 own = lane % lanes,
			  sorted = own / 4 * 2 + own % 2 + (own & 2) * lanes / 4;

		sources[lane - own + (back ? own : sorted)] = back ? sorted : own;
	}
	return words->varying ? ir_pair(ir, IR_REORDER, ir_table(ir, sources), words, 0) : words;
}

static struct term widen(struct ir *ir, enum ir_op op, struct node *words)
{
	struct node *sorted = sort_pairs(ir, words, false),
		    *first = ir_pair(ir, op, sorted, NULL, 0);

	return term_of(C_F64, ir_unzip(ir, first, ir_pair(ir, op, sorted, NULL, 1)));
}

static struct node *narrow(struct ir *ir, enum ir_op op, struct node *wide)
{
	struct node *first = ir_zip(ir, wide, 0);

	return sort_pairs(ir, ir_pair(ir, op, first, ir_zip(ir, wide, 1), 0), true);
}

/* AVX2 converts only signed words. Both ways here round once. */
static struct term unsigned_to_real(struct ir *ir, struct node *word, enum c_type type)
{
	if (type == C_F64)
		return term_binary(ir, '+',
				   widen(ir, IR_I32_TO_F64, ir_with(ir, IR_XOR, word, 1u << 31)),
				   real_constant(ir, type, 0x1p31));
	return term_real(ir, IR_FMA_F32, type,
			 (struct term[]){ term_of(C_I32, ir_with(ir, IR_SHR, word, 16)),
					  real_constant(ir, type, 0x1p16),
					  term_of(C_I32, ir_with(ir, IR_AND, word, UINT16_MAX)) },
			 3, 0);
}

static struct term to_real(struct ir *ir, struct term term, enum c_type type)
{
	if (term.type == C_I64 || term.type == C_U64)
		return NO_TERM;
	if (term.node->op == IR_CONSTANT)
		return real_constant(ir, type, real_of(term));
	if (term.type == C_F64)
		return term_of(type, narrow(ir, IR_F64_TO_F32, term.node));
	if (term.type == C_U32 && term.node->ones > INT32_MAX)
		return unsigned_to_real(ir, term.node, type);
	if (type == C_F64)
		return widen(ir, term.type == C_F32 ? IR_F32_TO_F64 : IR_I32_TO_F64, term.node);
	return term_of(type, ir_pair(ir, IR_I32_TO_F32, term.node, NULL, 0));
}

static struct term to_integer(struct ir *ir, struct term term, enum c_type type)
{
	struct node *node = term.node;

	if (is_real(term.type) && type != C_I32)
		return NO_TERM;
	if (is_real(term.type))
		return term_of(type, term.type == C_F32 ? ir_pair(ir, IR_F32_TO_I32, node, NULL, 0)
							: narrow(ir, IR_F64_TO_I32, node));
	if (is_wide(type) != node->wide)
		node = node->wide ? ir_low(ir, node) : ir_extend(ir, node, is_signed(term.type));
	if (type == C_I16)
		node = ir_with(ir, IR_SAR, ir_with(ir, IR_SHL, node, 16), 16);
	else if (type < C_I32)
		node = ir_with(ir, IR_AND, node, type == C_U8 ? UINT8_MAX : UINT16_MAX);
	return term_of(MAX(type, C_I32), node);
}

struct term term_convert(struct ir *ir, struct term term, enum c_type type)
{
	if (term.type == type)
		return term;
	if (term.type < C_BOOL || type < C_BOOL)
		return NO_TERM;
	if (type == C_BOOL)
		return term_binary(ir, TOKEN_UNEQUAL, term, term_of(C_I32, ir_word(ir, 0)));
	if (term.type == C_BOOL)
		term = term_of(C_I32, ir_with(ir, IR_AND, term.node, 1));
	return is_real(type) ? to_real(ir, term, type) : to_integer(ir, term, type);
}

struct term term_change_sign(struct ir *ir, enum ir_op op, struct term real, u32 bits)
{
	if (!is_real(real.type))
		return NO_TERM;
	if (real.type == C_F32)
		return term_of(C_F32, ir_with(ir, op, real.node, bits));
	return term_of(C_F64, ir_join(ir, ir_low(ir, real.node),
				      ir_with(ir, op, ir_high(ir, real.node), bits)));
}

struct term term_unary(struct ir *ir, u16 token, struct term term)
{
	if (token == '-' && is_real(term.type))
		return term_change_sign(ir, IR_XOR, term, 1u << 31);
	if (token == '-')
		return term_binary(ir, '-', term_of(C_I32, ir_word(ir, 0)), term);
	term = term_convert(ir, term, token == '!' ? C_BOOL : MAX(term.type, C_I32));
	return term.type ? term_of(term.type, ir_not(ir, term.node)) : NO_TERM;
}

/* Takes operands of one type, and '<', TOKEN_AT_MOST, TOKEN_EQUAL or TOKEN_UNEQUAL. */
static struct term compare(struct ir *ir, u16 token, struct term a, struct term b)
{
	const bool equality = token == TOKEN_EQUAL || token == TOKEN_UNEQUAL;
	const enum ir_op op = equality ? IR_EQUAL : is_signed(a.type) ? IR_GREATER : IR_AT_MOST;
	struct node *result;

	if (is_real(a.type))
		return term_real(ir, IR_COMPARE_F32, a.type, (struct term[]){ a, b }, 2,
				 token == '<'		  ? PREDICATE_LESS
				 : token == TOKEN_AT_MOST ? PREDICATE_AT_MOST
				 : token == TOKEN_EQUAL	  ? PREDICATE_EQUAL
							  : PREDICATE_EQUAL | PREDICATE_INVERTED);
	result = token == '<' ? ir_compare(ir, op, b.node, a.node)
			      : ir_compare(ir, op, a.node, b.node);
	if (token == (op == IR_EQUAL ? TOKEN_UNEQUAL : op == IR_GREATER ? TOKEN_AT_MOST : '<'))
		result = ir_not(ir, result);
	return term_of(C_BOOL, result);
}

static struct term shift(struct ir *ir, u16 token, struct term value, struct term count)
{
	value = term_convert(ir, value, MAX(value.type, C_I32));
	count = term_convert(ir, count, C_U32);
	if (!value.type || !count.type)
		return NO_TERM;
	return term_of(value.type, ir_binary(ir,
					     token == TOKEN_SHIFT_LEFT ? IR_SHL
					     : is_signed(value.type)   ? IR_SAR
								       : IR_SHR,
					     value.node, count.node));
}

/* Only what a shift can do is translated. */
static struct term divide(struct ir *ir, struct term a, const struct node *divisor)
{
	if (divisor->op != IR_CONSTANT || __builtin_popcountll(divisor->ones) != 1 ||
	    (is_signed(a.type) && a.node->ones > INT32_MAX))
		return NO_TERM;
	return term_of(a.type, ir_with(ir, IR_SHR, a.node, __builtin_ctzll(divisor->ones)));
}

struct term term_binary(struct ir *ir, u16 token, struct term a, struct term b)
{
	const bool logical = token == TOKEN_BOTH || token == TOKEN_EITHER;
	const bool bitwise = token == '&' || token == '|' || token == '^';
	const enum c_type type = logical || (bitwise && a.type == C_BOOL && b.type == C_BOOL)
					 ? C_BOOL
					 : common_type(a, b);
	enum ir_op op;

	if (token == TOKEN_SHIFT_LEFT || token == TOKEN_SHIFT_RIGHT)
		return shift(ir, token, a, b);
	a = term_convert(ir, a, type);
	b = term_convert(ir, b, type);
	if (!a.type || !b.type || token == '%')
		return NO_TERM;
	if (token == '>' || token == TOKEN_AT_LEAST)
		return compare(ir, token == '>' ? '<' : TOKEN_AT_MOST, b, a);
	if (token == '<' || token == TOKEN_AT_MOST || token == TOKEN_EQUAL ||
	    token == TOKEN_UNEQUAL)
		return compare(ir, token, a, b);
	if (is_real(type)) {
		op = token == '+'   ? IR_ADD_F32
		     : token == '-' ? IR_SUB_F32
		     : token == '*' ? IR_MUL_F32
				    : IR_DIV_F32;
		return term_real(ir, op, type, (struct term[]){ a, b }, 2, 0);
	}
	if (token == '/')
		return divide(ir, a, b.node);
	if (logical || bitwise)
		op = token == '^' ? IR_XOR : token == '&' || token == TOKEN_BOTH ? IR_AND : IR_OR;
	else
		op = token == '+' ? IR_ADD : token == '-' ? IR_SUB : IR_MUL;
	return term_of(type, ir_binary(ir, op, a.node, b.node));
}

struct term term_select(struct ir *ir, struct term condition, struct term chosen,
			struct term otherwise)
{
	const enum c_type type = common_type(chosen, otherwise);

	condition = term_convert(ir, condition, C_BOOL);
	chosen = term_convert(ir, chosen, type);
	otherwise = term_convert(ir, otherwise, type);
	if (!condition.type || !chosen.type || !otherwise.type)
		return NO_TERM;
	return term_of(type, ir_select(ir, condition.node, chosen.node, otherwise.node));
}
