#include "builtins.h"

#include "softgpu/wave/fp.h"

/* With this bit, x86's rounding instructions raise no exception. Its modes are in C's order below.
 */
enum {
	ROUND_QUIETLY = 8
};

/* The caller has made sure that the term is a number, which every integer type can take. */
static struct node *as_type(struct ir *ir, struct term term, enum c_type type)
{
	term = term_convert(ir, term, type);
	ir->overflowed |= !term.type;
	return term.type ? term.node : ir->nodes;
}

static struct term set_scc(struct row_scope *scope, struct node *boolean)
{
	return VARIABLE(scope, scc) = term_of(C_BOOL, boolean);
}

static struct term carry_out(struct ir *ir, struct row_scope *scope, struct node *exact)
{
	struct node *a = exact->in[0], *b = exact->in[1];

	if (exact->op == IR_ADD && (a->ones | b->ones) <= UINT32_MAX)
		set_scc(scope, ir_carry(ir, ir_low(ir, a), ir_low(ir, b)));
	else
		set_scc(scope, ir_not(ir, ir_with(ir, IR_EQUAL, ir_high(ir, exact), 0)));
	return term_of(C_U32, ir_low(ir, exact));
}

static struct term overflow_out(struct ir *ir, struct row_scope *scope, struct node *exact)
{
	struct node *word = ir_low(ir, exact);

	set_scc(scope, ir_not(ir, ir_binary(ir, IR_EQUAL, exact, ir_extend(ir, word, true))));
	return term_of(C_I32, word);
}

static struct term mask_term(struct node *mask)
{
	return term_of(mask->wide ? C_U64 : C_U32, mask);
}

static struct term swap_exec(struct ir *ir, struct row_scope *scope, struct node *mask)
{
	struct node *old = scope->exec;

	if (mask->wide != old->wide)
		return NO_TERM;
	scope->exec = mask;
	set_scc(scope, ir_not(ir, ir_with(ir, IR_EQUAL, mask, 0)));
	return mask_term(old);
}

static bool act_on_wave(struct ir *ir, struct row_scope *scope, u16 name, const struct term *in,
			struct term *out)
{
	switch (name) {
	case TOKEN_test:
		*out = set_scc(scope, as_type(ir, in[1], C_BOOL));
		return true;
	case TOKEN_carry_out:
		*out = carry_out(ir, scope, as_type(ir, in[1], C_U64));
		return true;
	case TOKEN_overflow_out:
		*out = overflow_out(ir, scope, as_type(ir, in[1], C_I64));
		return true;
	case TOKEN_swap_exec:
	case TOKEN_swap_low_exec:
		*out = swap_exec(ir, scope, in[1].node);
		return true;
	case TOKEN_branch:
		scope->distance = (i32)in[1].node->immediate.bits;
		scope->taken = as_type(ir, in[2], C_BOOL);
		*out = in[1];
		return true;
	default:
		*out = mask_term(name == TOKEN_wave_vcc ? scope->vcc : scope->exec);
		return true;
	}
}

/* The carry is made in the form that ir_join knows. No result that saturates is translated. */
static struct term add_with_carry(struct ir *ir, const struct term *in)
{
	struct node *a = as_type(ir, in[0], C_U32), *b = as_type(ir, in[1], C_U32);
	struct node *carry_in = as_type(ir, in[2], C_BOOL);
	struct node *sum = ir_binary(ir, IR_SUB, ir_binary(ir, IR_ADD, a, b), carry_in);
	struct node *wraps = ir_binary(ir, IR_AND, carry_in, ir_with(ir, IR_EQUAL, sum, 0));

	*in[3].target = term_convert(
		ir, term_of(C_BOOL, ir_binary(ir, IR_OR, ir_carry(ir, a, b), wraps)), C_U32);
	return term_of(C_U32, sum);
}

static struct term in_two_words(struct ir *ir, struct node *wide, struct term *out_high)
{
	*out_high = term_of(C_U32, ir_high(ir, wide));
	return term_of(C_U32, ir_low(ir, wide));
}

static struct node *joined(struct ir *ir, struct term low, struct term high)
{
	return ir_join(ir, as_type(ir, low, C_U32), as_type(ir, high, C_U32));
}

/* Returns the even or the odd bytes, each widened to 16 bits. */
static struct node *spread_bytes(struct ir *ir, struct node *word, bool odd, bool is_signed)
{
	if (!odd && !is_signed)
		return ir_with(ir, IR_AND, word, 0x00ff00ff);
	if (!odd)
		word = ir_pair(ir, IR_SHL_16, word, NULL, 8);
	return ir_pair(ir, is_signed ? IR_SAR_16 : IR_SHR_16, word, NULL, 8);
}

static struct term dot_of_bytes(struct ir *ir, const struct term *in)
{
	const u32 signs = in[3].node->immediate.bits;
	struct node *sums[2];

	if (!ir_is(in[2].node, 8))
		return NO_TERM;
	for (int odd = 0; odd < 2; odd++) {
		struct node *a = spread_bytes(ir, in[0].node, odd, flag(signs, 0));

		sums[odd] = ir_pair(ir, IR_DOT_16, a,
				    spread_bytes(ir, in[1].node, odd, flag(signs, 1)), 0);
	}
	return term_of(C_I64, ir_extend(ir, ir_binary(ir, IR_ADD, sums[0], sums[1]), true));
}

/*
 * With constant selectors that only pick bytes or 0, v_perm_b32 is a shuffle of each source. In
 * x86's control, a byte with its top bit set gives 0.
 */
static bool shuffle_bytes(struct ir *ir, const struct term *in, struct term *out)
{
	const u32 selectors = in[2].node->immediate.bits, numbers = 0x03020100;
	struct node *result = ir_word(ir, 0);

	if (in[2].node->op != IR_CONSTANT || permute_bytes(0, 0, selectors) ||
	    permute_bytes(0x80808080, 0x80808080, selectors) & 0x7f7f7f7f)
		return false;
	for (int i = 0; i < 2; i++) {
		const u32 used = permute_bytes(-!i, -i, selectors);
		const u32 control =
			permute_bytes(numbers, numbers, selectors) | (~used & 0x80808080);
		struct node *controls = ir_with(ir, IR_ADD, ir_ramp(ir, 0x04040404, 4), control);

		if (used)
			result = ir_binary(ir, IR_OR, result,
					   ir_pair(ir, IR_SHUFFLE_BYTES, in[i].node, controls, 0));
	}
	*out = term_of(C_U32, result);
	return true;
}

static bool on_integers(struct ir *ir, u16 name, const struct term *in, struct term *out)
{
	switch (name) {
	case TOKEN_join:
		*out = term_of(C_U64, joined(ir, in[0], in[1]));
		return true;
	case TOKEN_add:
		*out = add_with_carry(ir, in);
		return true;
	case TOKEN_add_words:
		*out = in_two_words(ir,
				    ir_binary(ir, IR_ADD, joined(ir, in[0], *in[3].target),
					      joined(ir, in[1], in[2])),
				    in[3].target);
		return true;
	case TOKEN_shift_words_left:
		*out = in_two_words(ir,
				    ir_binary(ir, IR_SHL, joined(ir, in[0], in[1]),
					      ir_with(ir, IR_AND, in[2].node, 63)),
				    in[3].target);
		return true;
	case TOKEN_dot_either:
		*out = dot_of_bytes(ir, in);
		return true;
	case TOKEN_permute_bytes:
		return shuffle_bytes(ir, in, out);
	default:
		*out = in[0].node->varying
			       ? NO_TERM
			       : term_of(C_I32, ir_pair(ir, IR_COUNT_ONES + name - TOKEN_popcountll,
							as_type(ir, in[0], C_U64), NULL, 0));
		return true;
	}
}

static struct term flush(struct ir *ir, struct node *real)
{
	struct node *is_tiny;

	if (!real->flushed && real->op != IR_F16_TO_F32 && real->op != IR_I32_TO_F32) {
		is_tiny = ir_with(ir, IR_EQUAL, ir_with(ir, IR_AND, real, 0x7f800000), 0);
		real = ir_binary(ir, IR_AND_NOT, ir_with(ir, IR_SHR, is_tiny, 1), real);
		real->flushed = true;
	}
	return term_of(C_F32, real);
}

static struct term copy_sign(struct ir *ir, struct term size, struct term sign)
{
	size = term_change_sign(ir, IR_AND, size, INT32_MAX);
	if (!size.type || !sign.type)
		return NO_TERM;
	return term_of(size.type, ir_binary(ir, IR_OR, size.node,
					    ir_with(ir, IR_AND, sign.node,
						    1ull << (sign.node->wide ? 63 : 31))));
}

/* In BUILTIN_NAMES, each of the C library's functions on f32 is followed by the one on f64. */
static struct term call_libm(struct ir *ir, u16 name, const struct term *in)
{
	const bool wide = (name - TOKEN_fmaf) % 2;
	const enum c_type type = wide ? C_F64 : C_F32;

	switch (name - wide) {
	case TOKEN_fmaf:
		return term_real(ir, IR_FMA_F32, type, in, 3, 0);
	case TOKEN_sqrtf:
		return term_real(ir, IR_SQRT_F32, type, in, 1, 0);
	case TOKEN_fabsf:
		return term_change_sign(ir, IR_AND, term_convert(ir, in[0], type), INT32_MAX);
	case TOKEN_copysignf:
		return copy_sign(ir, term_convert(ir, in[0], type), term_convert(ir, in[1], type));
	default:
		return term_real(ir, IR_ROUND_F32, type, in, 1,
				 ROUND_QUIETLY | (name - TOKEN_nearbyintf) / 2);
	}
}

/* The host makes a NaN quiet when it widens a half, so nothing may look at the result's bits. */
static bool on_floats(struct ir *ir, u16 name, const struct term *in, struct term *out)
{
	switch (name) {
	case TOKEN_from_half:
		*out = term_of(C_F32,
			       ir_pair(ir, IR_F16_TO_F32, as_type(ir, in[0], C_U16), NULL, 0));
		return in[0].node->op != IR_CONSTANT;
	case TOKEN_to_half:
		*out = term_of(C_U32,
			       ir_pair(ir, IR_F32_TO_F16, as_type(ir, in[0], C_F32), NULL, 0));
		return true;
	case TOKEN_quiet_f32:
		*out = in[0];
		return in[0].node->op == IR_F16_TO_F32;
	case TOKEN_flush_f32:
		*out = flush(ir, as_type(ir, in[0], C_F32));
		return true;
	case TOKEN_first_nan_f32:
	case TOKEN_first_nan_f64:
		/* The host has this rule itself, and the translator never swaps a float's operands.
		 */
		*out = in[1];
		return true;
	case TOKEN_inff:
	case TOKEN_nanf:
		*out = term_of(C_F32,
			       ir_word(ir, bits_of_f32(name == TOKEN_inff ? INFINITY : NAN)));
		return true;
	case TOKEN_islessgreater:
	case TOKEN_isunordered:
		*out = term_real(ir, IR_COMPARE_F32, in[0].type, in, 2,
				 name == TOKEN_isunordered ? PREDICATE_UNORDERED
							   : PREDICATE_LESS_OR_GREATER);
		return true;
	default:
		*out = call_libm(ir, name, in);
		return true;
	}
}

/* These functions only choose between bits, or give them another type. */
static struct term on_bits(struct ir *ir, u16 name, const struct term *in)
{
	const bool wide = (name - TOKEN_pick_f32) % 2;
	const enum c_type real = wide ? C_F64 : C_F32, bits = wide ? C_U64 : C_U32;

	if (name - wide == TOKEN_pick_f32)
		return term_select(ir, in[0], term_convert(ir, in[1], real),
				   term_convert(ir, in[2], real));
	if (name - wide == TOKEN_as_f32)
		return term_of(real, as_type(ir, in[0], bits));
	return in[0].node->op == IR_F16_TO_F32 ? NO_TERM : term_of(bits, as_type(ir, in[0], real));
}

bool builtin_call(struct ir *ir, struct row_scope *scope, u16 name, const struct term *arguments,
		  struct term *out)
{
	if (name < TOKEN_test || name > TOKEN_trunc)
		return false;
	if (name <= TOKEN_wave_exec)
		return act_on_wave(ir, scope, name, arguments, out);
	if (name <= TOKEN_as_f64) {
		*out = on_bits(ir, name, arguments);
		return true;
	}
	return name <= TOKEN_ctzll ? on_integers(ir, name, arguments, out)
				   : on_floats(ir, name, arguments, out);
}
