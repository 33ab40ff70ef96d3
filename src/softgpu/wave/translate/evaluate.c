#include "evaluate.h"

enum {
	MAX_LOCALS = 24,
	MAX_ARGUMENTS = 4
};

/* The state of one call, or of the row itself. */
struct frame {
	struct ir *ir;
	const u16 *next;
	/* NULL in a helper, which cannot see the row's variables. */
	struct row_scope *scope;
	bool failed;
	/* Whether an earlier statement may have returned, so that this one must have no effect. */
	bool conditional;
	u32 local_count;
	struct local {
		u16 name;
		enum c_type type;
		struct term value;
	} locals[MAX_LOCALS];
};

static struct term expression(struct frame *frame);
static struct term run_body(struct frame *frame, enum c_type type);

/* From here on the frame sees only TOKEN_END, which ends every loop below. */
static struct term fail(struct frame *frame)
{
	frame->failed = true;
	return NO_TERM;
}

static u16 peek(const struct frame *frame)
{
	return frame->failed ? TOKEN_END : *frame->next;
}

static u16 take(struct frame *frame)
{
	return frame->failed ? TOKEN_END : *frame->next++;
}

static bool accept(struct frame *frame, u16 token)
{
	return peek(frame) == token && take(frame);
}

static void require(struct frame *frame, u16 token)
{
	if (!accept(frame, token))
		fail(frame);
}

/* Takes a type if there is one. An enumeration's values are never negative, so it is unsigned. */
static enum c_type take_type(struct frame *frame)
{
	enum c_type type = C_U32;

	accept(frame, TOKEN_const);
	if (!accept(frame, TOKEN_enum) && !accept(frame, TOKEN_unsigned)) {
		if (symbol_of(peek(frame))->kind != SYMBOL_TYPE)
			return C_NONE;
		type = symbol_of(peek(frame))->type;
	}
	take(frame);
	return accept(frame, '*') ? C_POINTER : type;
}

static struct local *find_local(struct frame *frame, u16 name)
{
	for (u32 i = 0; i < frame->local_count; i++) {
		if (frame->locals[i].name == name)
			return &frame->locals[i];
	}
	return NULL;
}

static struct term *find_variable(struct frame *frame, u16 name)
{
	struct local *local = find_local(frame, name);

	if (frame->scope && name >= TOKEN_scc && name <= TOKEN_nans)
		return &frame->scope->variables[name - TOKEN_scc];
	return local ? &local->value : NULL;
}

static void declare(struct frame *frame, u16 name, enum c_type type, struct term value)
{
	value = term_convert(frame->ir, value, type);
	if (frame->local_count == MAX_LOCALS || !value.type)
		fail(frame);
	else
		frame->locals[frame->local_count++] = (struct local){ name, type, value };
}

static struct term call(struct ir *ir, struct row_scope *scope, u16 name,
			const struct term arguments[MAX_ARGUMENTS])
{
	struct frame callee = { .ir = ir, .next = symbol_of(name)->tokens };
	struct term result;
	enum c_type type;
	u32 count = 0;

	if (builtin_call(ir, scope, name, arguments, &result))
		return result;
	if (symbol_of(name)->kind != SYMBOL_FUNCTION)
		return NO_TERM;
	type = take_type(&callee);
	require(&callee, name);
	require(&callee, '(');
	do {
		const enum c_type parameter = take_type(&callee);

		declare(&callee, take(&callee), parameter, arguments[count++]);
	} while (count < MAX_ARGUMENTS && accept(&callee, ','));
	require(&callee, ')');
	require(&callee, '{');
	result = run_body(&callee, type);
	return callee.failed ? NO_TERM : result;
}

static struct term call_with_arguments(struct frame *frame, u16 name)
{
	struct term arguments[MAX_ARGUMENTS] = { 0 };

	for (u32 count = 0; !accept(frame, ')'); count++) {
		if (count == MAX_ARGUMENTS)
			return fail(frame);
		arguments[count] = expression(frame);
		if (!arguments[count].type || frame->failed)
			return fail(frame);
		accept(frame, ',');
	}
	return call(frame->ir, frame->scope, name, arguments);
}

static struct term enumerator(struct ir *ir, const struct symbol *symbol)
{
	struct frame definition = { .ir = ir, .next = symbol->tokens };
	const struct term offset = term_of(C_I32, ir_word(ir, symbol->value));

	return symbol->tokens ? term_binary(ir, '+', expression(&definition), offset) : offset;
}

static struct term primary(struct frame *frame, u16 token)
{
	const struct symbol *symbol = symbol_of(token);
	const struct term *variable = find_variable(frame, token);

	if (variable)
		return *variable;
	if (symbol->kind == SYMBOL_LITERAL)
		return term_of(symbol->type,
			       ir_constant(frame->ir, symbol->value,
					   symbol->type >= C_I64 && symbol->type != C_F32));
	if (symbol->kind == SYMBOL_ENUMERATOR)
		return enumerator(frame->ir, symbol);
	return accept(frame, '(') ? call_with_arguments(frame, token) : fail(frame);
}

static struct term unary(struct frame *frame)
{
	const u16 token = take(frame);
	struct term value, *variable;
	enum c_type type;

	if (token == '-' || token == '~' || token == '!')
		return term_unary(frame->ir, token, unary(frame));
	if (token == '&') {
		variable = find_variable(frame, take(frame));
		return variable ? (struct term){ C_POINTER, .target = variable } : fail(frame);
	}
	if (token != '(')
		return primary(frame, token);
	type = take_type(frame);
	if (type) {
		require(frame, ')');
		return term_convert(frame->ir, unary(frame), type);
	}
	do {
		value = expression(frame);
		if (!value.type)
			return fail(frame);
	} while (accept(frame, ','));
	require(frame, ')');
	return value;
}

/* Returns 0 if the token is no binary operator. */
static int precedence(u16 token)
{
	static const u8 levels[] = {
		[TOKEN_EITHER] = 1,
		[TOKEN_BOTH] = 2,
		['|'] = 3,
		['^'] = 4,
		['&'] = 5,
		[TOKEN_EQUAL] = 6,
		[TOKEN_UNEQUAL] = 6,
		['<'] = 7,
		['>'] = 7,
		[TOKEN_AT_MOST] = 7,
		[TOKEN_AT_LEAST] = 7,
		[TOKEN_SHIFT_LEFT] = 8,
		[TOKEN_SHIFT_RIGHT] = 8,
		['+'] = 9,
		['-'] = 9,
		['*'] = 10,
		['/'] = 10,
		['%'] = 10,
	};

	return token < sizeof(levels) ? levels[token] : 0;
}

static struct term binary(struct frame *frame, int above)
{
	struct term value = unary(frame);

	while (precedence(peek(frame)) > above) {
		const u16 token = take(frame);

		value = term_binary(frame->ir, token, value, binary(frame, precedence(token)));
	}
	return value;
}

static struct term expression(struct frame *frame)
{
	const struct term value = binary(frame, 0);
	struct term chosen;

	if (!accept(frame, '?'))
		return value;
	chosen = expression(frame);
	require(frame, ':');
	return term_select(frame->ir, value, chosen, expression(frame));
}

static void run_assignment(struct frame *frame)
{
	const bool indirect = accept(frame, '*');
	struct local *local = find_local(frame, take(frame));
	const u16 token = precedence(peek(frame)) ? take(frame) : TOKEN_END;
	struct term value, *target;

	require(frame, '=');
	value = expression(frame);
	if (!local || (indirect && frame->conditional)) {
		fail(frame);
		return;
	}
	target = indirect ? local->value.target : &local->value;
	if (token)
		value = term_binary(frame->ir, token, *target, value);
	*target = term_convert(frame->ir, value, indirect ? target->type : local->type);
	if (!target->type)
		fail(frame);
}

static void run_declaration(struct frame *frame, enum c_type type)
{
	do {
		const u16 name = take(frame);

		require(frame, '=');
		declare(frame, name, type, expression(frame));
	} while (accept(frame, ','));
}

/* An `if` can only guard a return. The rest of the body is then the other arm of a choice. */
static struct term run_if(struct frame *frame, enum c_type type)
{
	struct term condition, chosen;

	condition = unary(frame);
	if (peek(frame) != TOKEN_return)
		return fail(frame);
	frame->conditional = true;
	chosen = run_body(frame, type);
	return term_select(frame->ir, condition, chosen, run_body(frame, type));
}

/* Runs statements up to a return, and gives its value. */
static struct term run_body(struct frame *frame, enum c_type type)
{
	struct term result;

	while (!accept(frame, TOKEN_return)) {
		const enum c_type declared = take_type(frame);

		if (frame->failed)
			return NO_TERM;
		if (accept(frame, TOKEN_if))
			return run_if(frame, type);
		if (declared)
			run_declaration(frame, declared);
		else
			run_assignment(frame);
		require(frame, ';');
	}
	result = term_convert(frame->ir, expression(frame), type);
	require(frame, ';');
	return result;
}

struct term evaluate_row(struct ir *ir, enum opcode_id id, struct row_scope *scope)
{
	struct frame frame = { .ir = ir, .next = row_of(id)->tokens, .scope = scope };
	const struct term result = expression(&frame);

	return peek(&frame) == ';' ? result : NO_TERM;
}

struct term evaluate_helper(struct ir *ir, u16 name, struct term argument)
{
	return argument.type ? call(ir, NULL, name, (struct term[MAX_ARGUMENTS]){ argument })
			     : NO_TERM;
}
