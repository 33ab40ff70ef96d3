#include "opcodes.h"

#include <pthread.h>

#include "element.h"

/* A sparse product adds to its result, and its third source holds the indices. */
#define DENSE_TRAITS PLAIN
#define MIRRORED_TRAITS PLAIN
#define SPARSE_TRAITS INDEXED

const struct opcode opcodes[OP_COUNT + 1] = {
#define SCALAR(name, traits, d, a, b, ...) \
	{ traits, KIND_SCALAR, 0, TYPE_##d, { TYPE_##a, TYPE_##b } },
#define VECTOR(name, traits, d, a, b, c, ...) \
	{ traits, KIND_VECTOR, 0, TYPE_##d, { TYPE_##a, TYPE_##b, TYPE_##c } },
#define WAVE(name, traits, d, a, b, c, ...) \
	{ traits, KIND_WAVE, 0, TYPE_##d, { TYPE_##a, TYPE_##b, TYPE_##c } },
#define MEMORY(name, traits, bytes) { traits, KIND_MEMORY, bytes, TYPE_none, { TYPE_none } },
#define ATOMIC(name, traits, type, ...) \
	{ traits, KIND_ATOMIC, sizeof(type), TYPE_none, { TYPE_none } },
#define MATRIX(name, layout, d, ...) \
	{ layout##_TRAITS, KIND_MATRIX, 0, TYPE_##d, { TYPE_u32, TYPE_u32, TYPE_##d } },
#define DOT(name, traits, d, ab, ...) \
	{ (traits) | FLOAT_DOT | NEAREST, \
	  KIND_VECTOR, \
	  0, \
	  TYPE_##d, \
	  { TYPE_##ab, TYPE_##ab, TYPE_##d } },
#define CONVERT(name, traits, from, to, count, a, b, c) \
	{ traits, \
	  KIND_CONVERT, \
	  BITS_##to * (count) / 8, \
	  TYPE_u32, \
	  { TYPE_##a, TYPE_##b, TYPE_##c } },
#include "isa_rows.h"
	{ PLAIN, KIND_UNIMPLEMENTED, 0, TYPE_none, { TYPE_none } },
};

/*
 * A row in codes/ has an encoding, the opcode's numbers in gfx90a, gfx942, gfx950, gfx1030,
 * gfx1100, gfx1151 and gfx1201, and its mnemonic. CODE means the row of that name in isa/, and
 * ALIAS the row that it names last. UNIMPLEMENTED is known by name only, and stops the wave. The
 * decoder derives the VOP3 form of each short encoding, and each v_cmpx from its v_cmp. A VMEM row
 * stands for its flat_, global_, scratch_ and buffer_ forms. A scalar instruction may name a vector
 * row, and then does for the whole wave what that does for one lane.
 */
#define NO (-1)
#define MNEMONIC(encoding, name, id, ...) { #name, { __VA_ARGS__ }, id, ENC_##encoding },
#define ALIAS(encoding, a, b, c, d, e, f, g, name, as) \
	MNEMONIC(encoding, name, OP_##as, a, b, c, d, e, f, g)
#define CODE(encoding, a, b, c, d, e, f, g, name) ALIAS(encoding, a, b, c, d, e, f, g, name, name)
#define UNIMPLEMENTED(encoding, a, b, c, d, e, f, g, name) \
	ALIAS(encoding, a, b, c, d, e, f, g, name, COUNT)

const struct mnemonic mnemonics[] = {
#include "codes/memory.def"
#include "codes/scalar.def"
#include "codes/vector.def"
#include "codes/vector_long.def"
};

const size_t mnemonic_count = ARRAY_SIZE(mnemonics);

enum {
	/* No opcode field is wider than ten bits. */
	NUMBERS = 1024
};

/* One more than the index of each mnemonic. */
static u16 indices[FAMILY_COUNT][ENCODING_COUNT][NUMBERS];

static void build_index(void)
{
	for (size_t i = 0; i < mnemonic_count; i++) {
		for (int family = 0; family < FAMILY_COUNT; family++) {
			if (mnemonics[i].numbers[family] != NO)
				indices[family][mnemonics[i].encoding]
				       [mnemonics[i].numbers[family]] = i + 1;
		}
	}
}

const struct mnemonic *mnemonic_find(enum softgpu_family family, enum encoding encoding, u32 number)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	u32 index;

	pthread_once(&once, build_index);
	index = indices[family][encoding][number % NUMBERS];
	return index ? &mnemonics[index - 1] : NULL;
}
