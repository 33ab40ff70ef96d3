#include "condition.h"

#include <string.h>

#include "view.h"

enum operation {
	ADD = 0x02,
	SUBTRACT,
	MULTIPLY,
	DIVIDE_SIGNED,
	DIVIDE_UNSIGNED,
	REMAINDER_SIGNED,
	REMAINDER_UNSIGNED,
	SHIFT_LEFT,
	SHIFT_RIGHT_SIGNED,
	SHIFT_RIGHT_UNSIGNED,
	LOGICAL_NOT = 0x0e,
	AND,
	OR,
	XOR,
	NOT,
	EQUAL,
	LESS_SIGNED,
	LESS_UNSIGNED,
	EXTEND_SIGN,
	LOAD_8,
	LOAD_64 = LOAD_8 + 3,
	JUMP_IF = 0x20,
	JUMP,
	CONSTANT_8,
	CONSTANT_64 = CONSTANT_8 + 3,
	REGISTER,
	END,
	DUPLICATE,
	POP,
	EXTEND_ZEROS,
	SWAP
};

struct evaluation {
	const u8 *code;
	size_t size, next;
	const struct debug_wave *wave;
	u64 stack[64];
	size_t depth;
	bool failed;
};

static void push(struct evaluation *state, u64 value)
{
	state->failed |= state->depth == ARRAY_SIZE(state->stack);
	if (!state->failed)
		state->stack[state->depth++] = value;
}

static u64 pop(struct evaluation *state)
{
	state->failed |= !state->depth;
	return state->failed ? 0 : state->stack[--state->depth];
}

/* Operands have their most significant byte first. */
static u64 fetch(struct evaluation *state, size_t bytes)
{
	u64 value = 0;

	state->failed |= state->next + bytes > state->size;
	while (!state->failed && bytes--)
		value = value << 8 | state->code[state->next++];
	return value;
}

static u64 divide(struct evaluation *state, enum operation operation, u64 a, u64 b)
{
	const bool is_signed = operation == DIVIDE_SIGNED || operation == REMAINDER_SIGNED;
	u64 quotient;

	state->failed |= !b;
	if (!b)
		return 0;
	quotient = !is_signed ? a / b : (i64)b == -1 ? -a : (u64)((i64)a / (i64)b);
	return operation <= DIVIDE_UNSIGNED ? quotient : a - quotient * b;
}

static u64 combine(struct evaluation *state, enum operation operation, u64 a, u64 b)
{
	switch (operation) {
	case ADD:
		return a + b;
	case SUBTRACT:
		return a - b;
	case MULTIPLY:
		return a * b;
	case DIVIDE_SIGNED ... REMAINDER_UNSIGNED:
		return divide(state, operation, a, b);
	case SHIFT_LEFT:
		return a << b % 64;
	case SHIFT_RIGHT_SIGNED:
		return (i64)a >> b % 64;
	case SHIFT_RIGHT_UNSIGNED:
		return a >> b % 64;
	case AND:
		return a & b;
	case OR:
		return a | b;
	case XOR:
		return a ^ b;
	case EQUAL:
		return a == b;
	case LESS_SIGNED:
		return (i64)a < (i64)b;
	case LESS_UNSIGNED:
		return a < b;
	case SWAP:
		push(state, b);
		return a;
	default:
		state->failed = true;
		return 0;
	}
}

/* Returns what an operation leaves in place of the top of the stack. */
static u64 transform(struct evaluation *state, enum operation operation, u64 top)
{
	u64 value = 0, unused_bits;

	switch (operation) {
	case LOGICAL_NOT:
		return !top;
	case NOT:
		return ~top;
	case EXTEND_SIGN:
	case EXTEND_ZEROS:
		unused_bits = (64 - fetch(state, 1)) % 64;
		top <<= unused_bits;
		return operation == EXTEND_SIGN ? (u64)((i64)top >> unused_bits)
						: top >> unused_bits;
	case LOAD_8 ... LOAD_64:
		state->failed |=
			!view_read_memory(state->wave, top, &value, 1 << (operation - LOAD_8));
		return value;
	case DUPLICATE:
		push(state, top);
		return top;
	default:
		return combine(state, operation, pop(state), top);
	}
}

static void run(struct evaluation *state, enum operation operation)
{
	u8 bytes[MAX_REGISTER_BYTES];
	u64 value;

	switch (operation) {
	case CONSTANT_8 ... CONSTANT_64:
		push(state, fetch(state, 1 << (operation - CONSTANT_8)));
		break;
	case REGISTER:
		view_read_register(state->wave, fetch(state, 2), bytes);
		memcpy(&value, bytes, sizeof(value));
		push(state, value);
		break;
	case JUMP:
	case JUMP_IF:
		value = fetch(state, 2);
		if (operation == JUMP || pop(state))
			state->next = value;
		break;
	case POP:
		pop(state);
		break;
	default:
		push(state, transform(state, operation, pop(state)));
	}
}

bool condition_holds(const u8 *code, size_t size, const struct debug_wave *wave)
{
	struct evaluation state = { .code = code, .size = size, .wave = wave };

	for (enum operation operation; (operation = fetch(&state, 1)) != END && !state.failed;)
		run(&state, operation);
	return pop(&state) || state.failed;
}
