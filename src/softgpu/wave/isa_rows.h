/*
 * Expands isa.def. The includer defines a macro for each kind of row that it cares about; the other
 * rows go to ROW, if that is defined. All of them are undefined afterwards.
 */
#ifndef ROW
#define ROW(encoding, number, name)
#endif
#ifndef SCALAR
#define SCALAR(encoding, number, name, ...) ROW(encoding, number, name)
#endif
#ifndef VECTOR
#define VECTOR(encoding, number, name, ...) ROW(encoding, number, name)
#endif
#ifndef WAVE
#define WAVE(encoding, number, name, ...) ROW(encoding, number, name)
#endif
#ifndef MEMORY
#define MEMORY(encoding, number, name, ...) ROW(encoding, number, name)
#endif
#ifndef ATOMIC
#define ATOMIC(encoding, number, name, ...) ROW(encoding, number, name)
#endif
#define LACKING(encoding, number, name) ROW(encoding, number, name)

#include "isa.def"

#undef ROW
#undef SCALAR
#undef VECTOR
#undef WAVE
#undef MEMORY
#undef ATOMIC
#undef LACKING
