/* Generates the code of a chunk's loads and stores. */
#ifndef SOFTGPU_WAVE_TRANSLATE_EMIT_MEMORY_H
#define SOFTGPU_WAVE_TRANSLATE_EMIT_MEMORY_H

#include "registers.h"

enum {
	ADDRESS_REGISTERS = 5
};

/* The addresses that are in general registers. A zeroed one is empty. */
struct addresses {
	const struct node *held[ADDRESS_REGISTERS];
	u32 victim;
};

/* With AVX-512, an access that has a boolean needs it in k1. */
void emit_load(struct registers *registers, struct addresses *addresses, const struct node *load);
void emit_store(struct registers *registers, struct addresses *addresses, const struct node *store);

#endif
