#include "tokens.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "softgpu/host.h"
#include "softgpu/wave/fp.h"

static const char source[] =
#include "softgpu/wave/translate/source.inc"
	;

enum {
	MAX_SYMBOLS = 2048,
	SLOTS = 2 * MAX_SYMBOLS
};

static struct symbol symbols[MAX_SYMBOLS];
static struct row rows[OP_COUNT];
static u16 tokens[sizeof(source)];

/* This is needed only while the text is read. */
struct spellings {
	struct {
		const char *text;
		size_t length;
	} of[MAX_SYMBOLS];
	u16 slots[SLOTS];
	u32 count;
	/* The host program's locale may have another decimal point. */
	locale_t locale;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
	return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static struct symbol read_literal(const char *text, size_t length, locale_t locale)
{
	const bool hexadecimal = length > 1 && text[1] == 'x';
	struct symbol literal = { .kind = SYMBOL_LITERAL };
	bool is_long, is_unsigned;
	char *end;

	literal.value = strtoull_l(text, &end, 0, locale);
	if (strchr(".eEpP", *end)) {
		const f64 real = strtod_l(text, &end, locale);

		literal.type = (*end | 0x20) == 'f' ? C_F32 : C_F64;
		literal.value = literal.type == C_F32 ? bits_of_f32(real) : bits_of_f64(real);
		return literal;
	}
	is_long = strspn(end, "uUlL") > strspn(end, "uU");
	is_unsigned = strspn(end, "uUlL") > strspn(end, "lL");
	if (!is_long && literal.value <= (is_unsigned || hexadecimal ? UINT32_MAX : INT32_MAX))
		literal.type = is_unsigned || literal.value > INT32_MAX ? C_U32 : C_I32;
	else
		literal.type = is_unsigned || literal.value > INT64_MAX ? C_U64 : C_I64;
	return literal;
}

static u16 intern(struct spellings *known, const char *text, size_t length)
{
	u32 slot = 0;
	u16 token;

	for (size_t i = 0; i < length; i++)
		slot = slot * 31 + text[i];
	for (; (token = known->slots[slot % SLOTS]); slot++) {
		if (known->of[token].length == length &&
		    memcmp(known->of[token].text, text, length) == 0)
			return token;
	}
	if (known->count == MAX_SYMBOLS)
		host_abort("the instruction set's source has too many symbols");
	token = known->slots[slot % SLOTS] = known->count++;
	known->of[token].text = text;
	known->of[token].length = length;
	if (is_digit(*text))
		symbols[token] = read_literal(text, length, known->locale);
	return token;
}

static void predefine(struct spellings *known)
{
#define NAME(name) #name "\0"
#define OPERATOR(name, text) text "\0"
	static const char names[] =
		ROW_NAMES(NAME) BUILTIN_NAMES(NAME) OTHER_NAMES(NAME) LONG_OPERATORS(OPERATOR);
	static const struct {
		char name[8];
		enum c_type type;
	} types[] = {
		{ "_Bool", C_BOOL }, { "bool", C_BOOL }, { "u8", C_U8 },   { "i16", C_I16 },
		{ "u16", C_U16 },    { "i32", C_I32 },	 { "int", C_I32 }, { "u32", C_U32 },
		{ "i64", C_I64 },    { "u64", C_U64 },	 { "f32", C_F32 }, { "f64", C_F64 },
		{ "double", C_F64 },
	};

	known->count = TOKEN_LAST_CHARACTER + 1;
	for (const char *name = names; name < names + sizeof(names) - 1; name += strlen(name) + 1)
		intern(known, name, strlen(name));
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		symbols[intern(known, types[i].name, strlen(types[i].name))] =
			(struct symbol){ .kind = SYMBOL_TYPE, .type = types[i].type };
}

static size_t token_length(const char *text)
{
	size_t length = 0;

	if (!is_in_word(*text))
		return 1 + ((text[1] == '=' && strchr("<>=!", *text)) ||
			    (text[1] == *text && strchr("<>&|", *text)));
	while (is_in_word(text[length]) ||
	       (is_digit(*text) &&
		(text[length] == '.' || ((text[length] == '-' || text[length] == '+') &&
					 strchr("eEpP", text[length - 1])))))
		length++;
	return length;
}

static size_t dropped_length(const char *text)
{
	if (*text == 'w' && strncmp(text, "w->", strlen("w->")) == 0)
		return strlen("w->");
	if (*text == '_' && strncmp(text, "__builtin_", strlen("__builtin_")) == 0)
		return strlen("__builtin_");
	/* The only string is the empty one of a NaN. */
	return *text == ' ' || *text == '"';
}

static void split(struct spellings *known)
{
	u16 *next = tokens;
	size_t length;

	for (const char *text = source; *text; text += length) {
		length = dropped_length(text);
		if (length)
			continue;
		length = token_length(text);
		*next++ = length == 1 && !is_in_word(*text) ? (u16)*text
							    : intern(known, text, length);
	}
}

/* Takes the tokens from an enumeration's opening brace on. */
static void index_enumerators(const u16 *next)
{
	struct symbol enumerator = { .kind = SYMBOL_ENUMERATOR };

	for (; *next != '}' && next[1] != '}'; enumerator.value++) {
		if (next[2] == '=') {
			enumerator.tokens = next + 3;
			enumerator.value = 0;
		}
		symbols[*++next] = enumerator;
		while (*next != ',' && *next != '}')
			next++;
	}
}

static void index_function(const u16 *type)
{
	const u16 *next = type;

	while (next[1] != '(')
		next++;
	symbols[*next] = (struct symbol){ .kind = SYMBOL_FUNCTION, .tokens = type };
}

static void read_source(void)
{
	struct spellings *known = host_allocate_small(sizeof(*known));
	struct row *row = NULL;

	known->locale = newlocale(LC_ALL_MASK, "C", NULL);
	predefine(known);
	split(known);
	freelocale(known->locale);
	free(known);
	for (const u16 *next = tokens; *next; next++) {
		if (*next == '@') {
			row = row ? row + 1 : rows;
			row->tokens = next + 1;
		} else if (row && *next >= TOKEN_scc && *next <= TOKEN_wave_exec) {
			row->names |= 1u << (*next - TOKEN_scc);
		} else if (*next == TOKEN_enum && (next[1] == '{' || next[2] == '{')) {
			index_enumerators(next + (next[1] == '{' ? 1 : 2));
		} else if (*next == TOKEN_always_inline) {
			index_function(next + 3);
		}
	}
}

const struct row *row_of(enum opcode_id id)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_source);
	return &rows[id];
}

const struct symbol *symbol_of(u16 token)
{
	return &symbols[token];
}
