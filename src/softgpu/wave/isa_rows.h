/*
 * Expands isa/, which holds each operation's types and meaning, once for all families. The includer
 * defines a macro for each kind of row that it cares about; the other rows go to ROW, if that is
 * defined. All of them are undefined afterwards. inst.h explains the traits.
 *
 * SCALAR  traits, type of the result, types of a and b, expression
 *         Also in scope: d, the destination's old value, and the wave w. Helpers: scalar.c.
 * VECTOR  traits, type of the result, types of a, b and c, expression for one lane
 *         Also in scope: carry (to be set), and what the loop in lanes.c declares. f16 is computed
 *         as f32. Helpers: integer.h, fp.h and fp_small.h.
 * WAVE    traits, type of the result, types of the sources, handler that sees the whole wave
 * MEMORY  traits, bytes for each lane
 * ATOMIC  traits, type, new value from m (in memory), a and b (the data)
 * IMAGE_ATOMIC  the ATOMIC rows that it applies to a texel of 32 and of 64 bits. It is a WAVE row.
 * MATRIX  layout, elements of D, A and B, rows (and columns), depth, blocks
 * DOT     traits, type of the result, type of a and b, elements of A and B. See dot.h.
 * CONVERT traits, elements of the source and of the result, their number, types of the sources
 */
#ifndef ROW
#define ROW(name)
#endif
#ifndef SCALAR
#define SCALAR(name, ...) ROW(name)
#endif
#ifndef VECTOR
#define VECTOR(name, ...) ROW(name)
#endif
#ifndef WAVE
#define WAVE(name, ...) ROW(name)
#endif
#ifndef MEMORY
#define MEMORY(name, ...) ROW(name)
#endif
#ifndef ATOMIC
#define ATOMIC(name, ...) ROW(name)
#endif
#ifndef IMAGE_ATOMIC
#define IMAGE_ATOMIC(name, ...) \
	WAVE(image_atomic_##name, STORES, none, none, none, none, image_atomic)
#endif
#ifndef MATRIX
#define MATRIX(name, ...) ROW(name)
#endif
#ifndef DOT
#define DOT(name, ...) ROW(name)
#endif
#ifndef CONVERT
#define CONVERT(name, ...) ROW(name)
#endif

#include "isa/convert.def"
#include "isa/matrix.def"
#include "isa/memory.def"
#include "isa/scalar.def"
#include "isa/vector.def"

#undef ROW
#undef SCALAR
#undef VECTOR
#undef WAVE
#undef MEMORY
#undef ATOMIC
#undef IMAGE_ATOMIC
#undef MATRIX
#undef DOT
#undef CONVERT
