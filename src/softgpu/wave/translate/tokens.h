/* The text of source.in as tokens, with an index of its rows, functions and constants. */
#ifndef SOFTGPU_WAVE_TRANSLATE_TOKENS_H
#define SOFTGPU_WAVE_TRANSLATE_TOKENS_H

#include "softgpu/wave/inst.h"

/* In the order of C's usual arithmetic conversions. */
enum c_type {
	C_NONE,
	C_POINTER,
	C_BOOL,
	C_U8,
	C_I16,
	C_U16,
	C_I32,
	C_U32,
	C_I64,
	C_U64,
	C_F32,
	C_F64
};

/* clang-format off */

/* The names by which a row sees or changes the wave. "w->" is dropped from the first two. */
#define ROW_NAMES(X) \
	X(scc) X(pc) X(a) X(b) X(c) X(d) X(w) X(a_low) X(a_high) X(b_low) X(b_high) X(c_low) \
	X(c_high) X(carry) X(high) X(vcc) X(number) X(signs) X(table) X(nans) X(test) X(carry_out) \
	X(overflow_out) X(swap_exec) X(swap_low_exec) X(branch) X(wave_vcc) X(wave_exec)

/* The functions in builtins.c, apart from those above. "__builtin_" is dropped from any name. */
#define BUILTIN_NAMES(X) \
	X(pick_f32) X(pick_f64) X(bits_of_f32) X(bits_of_f64) X(as_f32) X(as_f64) X(join) X(add) \
	X(add_words) X(shift_words_left) X(dot_either) X(permute_bytes) X(popcountll) X(clzll) \
	X(ctzll) X(from_half) X(to_half) X(quiet_f32) X(flush_f32) X(first_nan_f32) X(first_nan_f64) X(inff) X(nanf) \
	X(islessgreater) X(isunordered) X(fmaf) X(fma) X(sqrtf) X(sqrt) X(fabsf) X(fabs) \
	X(copysignf) X(copysign) X(nearbyintf) X(nearbyint) X(floorf) X(floor) X(ceilf) X(ceil) \
	X(truncf) X(trunc)

#define OTHER_NAMES(X) \
	X(return) X(if) X(const) X(unsigned) X(enum) X(always_inline) X(from_bf16) X(to_bf16)

#define LONG_OPERATORS(X) \
	X(SHIFT_LEFT, "<<") X(SHIFT_RIGHT, ">>") X(AT_MOST, "<=") X(AT_LEAST, ">=") X(EQUAL, "==") \
	X(UNEQUAL, "!=") X(BOTH, "&&") X(EITHER, "||")

/* clang-format on */

/* A token is the number of a symbol. An operator of one character has that character's code. */
enum {
	TOKEN_END,
	TOKEN_LAST_CHARACTER = 127,
#define NAME_TOKEN(name) TOKEN_##name,
#define OPERATOR_TOKEN(name, text) TOKEN_##name,
	ROW_NAMES(NAME_TOKEN)
	BUILTIN_NAMES(NAME_TOKEN) OTHER_NAMES(NAME_TOKEN) LONG_OPERATORS(OPERATOR_TOKEN)
#undef NAME_TOKEN
#undef OPERATOR_TOKEN
};

struct symbol {
	enum {
		SYMBOL_OTHER,
		SYMBOL_TYPE,
		SYMBOL_LITERAL,
		SYMBOL_ENUMERATOR,
		SYMBOL_FUNCTION
	} kind;
	enum c_type type;
	/* A literal's bits. For an enumerator, what is added to the last value that was written
	 * out. */
	u64 value;
	/* That value's expression, if there is one. For a function, its return type and all after
	 * it. */
	const u16 *tokens;
};

struct row {
	/* The expression, which ends with a semicolon. */
	const u16 *tokens;
	/* A bit for each of ROW_NAMES that it has. */
	u32 names;
};

/* Returns an opcode's row. It must have been called before any symbol is looked up. */
const struct row *row_of(enum opcode_id id);
const struct symbol *symbol_of(u16 token);

#define NAME_BIT(name) (1u << (TOKEN_##name - TOKEN_scc))

#endif
