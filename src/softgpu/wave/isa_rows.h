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
 * MATRIX  layout, elements of D, A and B, rows (and columns), depth, blocks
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
#ifndef MATRIX
#define MATRIX(name, ...) ROW(name)
#endif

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
#undef MATRIX
