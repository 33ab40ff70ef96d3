#include "wide.h"

/* With these, IR_SHUFFLE picks the even or the odd words of its two operands. */
enum {
	EVEN_WORDS = 0x88,
	ODD_WORDS = 0xdd
};

static bool is_extension(const struct node *node)
{
	return node->op == IR_ZERO_EXTEND || node->op == IR_SIGN_EXTEND;
}

struct node *ir_extend(struct ir *ir, struct node *word, bool is_signed)
{
	const u64 bits = word->immediate.bits;

	if (word->op == IR_CONSTANT)
		return ir_constant(ir, is_signed ? (u64)(i32)bits : bits, true);
	return ir_pair(ir, is_signed && word->ones > INT32_MAX ? IR_SIGN_EXTEND : IR_ZERO_EXTEND,
		       word, NULL, 0);
}

static bool is_shuffle(const struct node *node, u32 words)
{
	return node->op == IR_SHUFFLE && node->immediate.bits == words;
}

struct node *ir_zip(struct ir *ir, struct node *wide, int half)
{
	struct node *low, *high;

	if (!wide->varying)
		return ir_pair(ir, IR_BROADCAST_64, wide, NULL, 0);
	low = ir_low(ir, wide);
	high = ir_high(ir, wide);
	if (is_shuffle(low, EVEN_WORDS) && is_shuffle(high, ODD_WORDS) &&
	    low->in[0] == high->in[0] && low->in[1] == high->in[1])
		return low->in[half];
	/* This is how the sign of an f64 is changed. */
	if (is_shuffle(low, EVEN_WORDS) && (high->op == IR_XOR || high->op == IR_AND) &&
	    high->in[1]->op == IR_CONSTANT) {
		const u64 bits = join(high->op == IR_AND ? UINT32_MAX : 0, high->in[1]->ones);

		return ir_binary(ir, high->op, ir_zip(ir, ir_join(ir, low, high->in[0]), half),
				 ir_zip(ir, ir_constant(ir, bits, true), half));
	}
	return ir_pair(ir, half ? IR_ZIP_HIGH : IR_ZIP_LOW, low, high, 0);
}

struct node *ir_unzip(struct ir *ir, struct node *first, struct node *second)
{
	return ir_pair(ir, IR_JOIN, ir_pair(ir, IR_SHUFFLE, first, second, EVEN_WORDS),
		       ir_pair(ir, IR_SHUFFLE, first, second, ODD_WORDS), 0);
}

/* Runs one of the host's operations on elements of 64 bits, and returns the wide result. */
static struct node *in_elements(struct ir *ir, enum ir_op op, struct node *a, struct node *b)
{
	struct node *first = ir_pair(ir, op, ir_zip(ir, a, 0), ir_zip(ir, b, 0), 0);

	return ir_unzip(ir, first, ir_pair(ir, op, ir_zip(ir, a, 1), ir_zip(ir, b, 1), 0));
}

static struct node *high_of_product(struct ir *ir, struct node *a, struct node *b, bool is_signed)
{
	if (a->ones * b->ones <= (is_signed ? INT32_MAX : UINT32_MAX))
		return ir_word(ir, 0);
	return in_elements(ir, is_signed ? IR_MUL_64 : IR_MUL_64_UNSIGNED, ir_join(ir, a, a),
			   ir_join(ir, b, b))
		->in[1];
}

static bool fits_signed_word(const struct node *node)
{
	return node->op == IR_SIGN_EXTEND || node->ones <= INT32_MAX ||
	       (node->op == IR_CONSTANT && (i64)node->ones == (i32)node->ones);
}

static struct node *multiply_high(struct ir *ir, struct node *a, struct node *b)
{
	struct node *a_low = ir_low(ir, a), *b_low = ir_low(ir, b), *crossed;

	if ((a->ones | b->ones) > UINT32_MAX && fits_signed_word(a) && fits_signed_word(b))
		return high_of_product(ir, a_low, b_low, true);
	crossed = ir_binary(ir, IR_MUL, a_low, ir_high(ir, b));
	crossed = ir_binary(ir, IR_ADD, crossed, ir_binary(ir, IR_MUL, ir_high(ir, a), b_low));
	return ir_binary(ir, IR_ADD, high_of_product(ir, a_low, b_low, false), crossed);
}

/* AVX2 has no arithmetic shift of 64 bits, so a negative value is inverted before and after. */
static struct node *shift_by_value(struct ir *ir, const struct node *node, bool high)
{
	struct node *value = node->in[0], *signs = ir_word(ir, 0), *shifted;

	if (node->op == IR_SAR) {
		signs = ir_with(ir, IR_SAR, ir_high(ir, value), 31);
		value = ir_binary(ir, IR_XOR, value, ir_join(ir, signs, signs));
	}
	shifted = in_elements(ir, node->op == IR_SHL ? IR_SHL_64 : IR_SHR_64, value,
			      ir_extend(ir, node->in[1], false));
	return ir_binary(ir, IR_XOR, shifted->in[high], signs);
}

static struct node *word_of_shift(struct ir *ir, const struct node *node, bool high)
{
	const u32 count = node->in[1]->immediate.bits;
	const bool left = node->op == IR_SHL;
	struct node *from, *to;

	if (node->in[1]->op != IR_CONSTANT)
		return shift_by_value(ir, node, high);
	/* Bits leave the one word, and enter the other. */
	from = left ? ir_low(ir, node->in[0]) : ir_high(ir, node->in[0]);
	if (high != left && count >= 32)
		return node->op == IR_SAR ? ir_with(ir, IR_SAR, from, 31) : ir_word(ir, 0);
	if (high != left || count >= 32)
		return ir_with(ir, node->op, from, count % 32);
	to = left ? ir_high(ir, node->in[0]) : ir_low(ir, node->in[0]);
	return ir_binary(ir, IR_OR, ir_with(ir, left ? IR_SHL : IR_SHR, to, count),
			 ir_with(ir, left ? IR_SHR : IR_SHL, from, 32 - count));
}

static struct node *word_of(struct ir *ir, struct node *wide, bool high)
{
	return high ? ir_high(ir, wide) : ir_low(ir, wide);
}

/* Computes one word of an operation from the words of its operands. */
static struct node *in_words(struct ir *ir, const struct node *node, bool high)
{
	struct node *a = node->in[0], *b = node->in[1], *word;

	if (node->op == IR_SELECT)
		return ir_select(ir, a, word_of(ir, b, high), word_of(ir, node->in[2], high));
	if (node->op >= IR_SHL)
		return word_of_shift(ir, node, high);
	if (node->op == IR_MUL && high)
		return multiply_high(ir, a, b);
	word = ir_binary(ir, node->op, word_of(ir, a, high), word_of(ir, b, high));
	if (node->op == IR_ADD && high)
		return ir_binary(ir, IR_SUB, word, ir_carry(ir, ir_low(ir, a), ir_low(ir, b)));
	if (node->op == IR_SUB && high)
		return ir_binary(
			ir, IR_ADD, word,
			ir_not(ir, ir_binary(ir, IR_AT_MOST, ir_low(ir, b), ir_low(ir, a))));
	return word;
}

/* Returns whether a uniform value is only arithmetic on words that C has widened. */
static bool is_widened(const struct node *node)
{
	if (node->op >= IR_ADD && node->op <= IR_MUL)
		return is_widened(node->in[0]) && is_widened(node->in[1]);
	return is_extension(node) || (node->op == IR_CONSTANT && fits_signed_word(node));
}

static struct node *find_word(struct ir *ir, struct node *wide, bool high)
{
	if (wide->op == IR_CONSTANT || (high && wide->ones <= UINT32_MAX))
		return ir_word(ir, wide->ones >> 32 * high);
	if (wide->op == IR_JOIN)
		return wide->in[high];
	if (is_extension(wide))
		return high ? ir_with(ir, IR_SAR, wide->in[0], 31) : wide->in[0];
	if (wide->op == IR_FIELD)
		return ir_field(ir, wide->immediate.offset + high * sizeof(u32), sizeof(u32));
	if (wide->varying || (!high && is_widened(wide)))
		return in_words(ir, wide, high);
	return ir_pair(ir, high ? IR_HIGH : IR_LOW, wide, NULL, 0);
}

struct node *ir_low(struct ir *ir, struct node *wide)
{
	if (!wide->low)
		wide->low = find_word(ir, wide, false);
	return wide->low;
}

struct node *ir_high(struct ir *ir, struct node *wide)
{
	if (!wide->high)
		wide->high = find_word(ir, wide, true);
	wide->high->whole = wide;
	return wide->high;
}

/* Tells how much of an address's structure is seen in the value. */
static int clarity(const struct node *wide)
{
	return !wide->varying + (wide->op != IR_JOIN);
}

/* The GPU adds 64 bits in two instructions, of which the second takes the carry of the first. */
static struct node *join_sum(struct ir *ir, struct node *const addends[2], struct node *high)
{
	struct node *highs[2] = { high, ir_word(ir, 0) }, *terms[2][2];
	bool crossed;

	if (high->op == IR_ADD)
		memcpy(highs, high->in, sizeof(highs));
	for (int i = 0; i < 4; i++)
		terms[i / 2][i % 2] = ir_join(ir, addends[i % 2], highs[(i + i / 2) % 2]);
	crossed = clarity(terms[1][0]) + clarity(terms[1][1]) >
		  clarity(terms[0][0]) + clarity(terms[0][1]);
	return ir_binary(ir, IR_ADD, terms[crossed][0], terms[crossed][1]);
}

struct node *ir_join(struct ir *ir, struct node *low, struct node *high)
{
	struct node *const *addends =
		high->op == IR_SUB && ir_is_not(high->in[1]) ? high->in[1]->addends : NULL;

	if (low->op == IR_CONSTANT && high->op == IR_CONSTANT)
		return ir_constant(ir, join(low->ones, high->ones), true);
	if (ir_is(high, 0))
		return ir_extend(ir, low, false);
	if (high->op == IR_SAR && high->in[0] == low && ir_is(high->in[1], 31))
		return ir_extend(ir, low, true);
	if (high->whole && ir_low(ir, high->whole) == low)
		return high->whole;
	if (low->op == IR_FIELD && high->op == IR_FIELD && low->immediate.bytes == sizeof(u32) &&
	    high->immediate.bits == low->immediate.bits + sizeof(u32))
		return ir_field(ir, low->immediate.offset, sizeof(u64));
	if (addends && addends[0] && ir_binary(ir, IR_ADD, addends[0], addends[1]) == low)
		return join_sum(ir, addends, high->in[0]);
	return ir_pair(ir, IR_JOIN, low, high, 0);
}

struct node *ir_compare(struct ir *ir, enum ir_op op, struct node *a, struct node *b)
{
	struct node *same_high, *of_high, *of_low;

	if (!a->wide || (!a->varying && !b->varying))
		return ir_binary(ir, op, a, b);
	same_high = ir_binary(ir, IR_EQUAL, ir_high(ir, a), ir_high(ir, b));
	of_high = ir_binary(ir, op, ir_high(ir, a), ir_high(ir, b));
	of_low = ir_binary(ir, op == IR_EQUAL ? op : IR_AT_MOST, ir_low(ir, a), ir_low(ir, b));
	if (op == IR_EQUAL)
		return ir_binary(ir, IR_AND, same_high, of_low);
	of_low = ir_select(ir, same_high, op == IR_GREATER ? ir_not(ir, of_low) : of_low, of_high);
	of_low->boolean = true;
	return of_low;
}
