/* An assembler for x86-64. Zydis knows the encodings. */
#ifndef SOFTGPU_WAVE_TRANSLATE_X86_H
#define SOFTGPU_WAVE_TRANSLATE_X86_H

#include <Zydis/Mnemonic.h>
#include <Zydis/Register.h>

#include "softgpu/types.h"

/* The general registers, by their numbers in the encoding. */
enum gpr {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RSI,
	RDI,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15
};

struct x86_operand {
	enum {
		X86_NONE,
		X86_REGISTER,
		X86_MEMORY,
		X86_IMMEDIATE
	} kind : 8;
	/* For memory. The scale is 0 if there is no index. */
	u8 bytes, scale, index;
	/* A ZydisRegister, or the base's enum gpr. */
	u16 reg;
	/* For a destination of AVX-512: whether k1 masks it, and whether the rest then becomes 0.
	 */
	bool masked, zeroing;
	i64 value;
};

#define NO_OPERAND ((struct x86_operand){ X86_NONE })
#define K1 ((struct x86_operand){ X86_REGISTER, .reg = ZYDIS_REGISTER_K1 })

INLINE struct x86_operand x86_gpr(enum gpr number, u32 bytes)
{
	const u32 first = bytes == 8   ? ZYDIS_REGISTER_RAX
			  : bytes == 4 ? ZYDIS_REGISTER_EAX
				       : ZYDIS_REGISTER_AL;

	return (struct x86_operand){ X86_REGISTER, .reg = first + number };
}

#define R32(number) x86_gpr(number, 4)
#define R64(number) x86_gpr(number, 8)

INLINE struct x86_operand x86_vector(u32 number, u32 bytes)
{
	const u32 first = bytes == 64	? ZYDIS_REGISTER_ZMM0
			  : bytes == 32 ? ZYDIS_REGISTER_YMM0
					: ZYDIS_REGISTER_XMM0;

	return (struct x86_operand){ X86_REGISTER, .reg = first + number };
}

INLINE struct x86_operand x86_memory(enum gpr base, i64 displacement, u32 bytes)
{
	return (struct x86_operand){ X86_MEMORY, bytes, .reg = base, .value = displacement };
}

INLINE struct x86_operand x86_indexed(struct x86_operand memory, enum gpr index, u32 scale)
{
	memory.index = index;
	memory.scale = scale;
	return memory;
}

/* Returns the memory that lies so many bytes further on, and has another size. */
INLINE struct x86_operand x86_part(struct x86_operand memory, i64 offset, u32 bytes)
{
	memory.value += offset;
	memory.bytes = bytes;
	return memory;
}

/* The value counts as signed, whatever the instruction makes of it. */
INLINE struct x86_operand x86_immediate(i64 value)
{
	return (struct x86_operand){ X86_IMMEDIATE, .value = value };
}

struct assembler {
	u8 *code;
	u32 size, capacity;
	/* An instruction has not fitted, or does not exist. */
	bool failed;
};

/* The operands end with NO_OPERAND. Registers that only AVX-512 has select its encoding. */
void x86_emit(struct assembler *as, ZydisMnemonic mnemonic, const struct x86_operand *operands);

#define EMIT_ANY(as, mnemonic, ...) \
	x86_emit(as, mnemonic, (const struct x86_operand[]){ __VA_ARGS__, NO_OPERAND })
#define EMIT(as, name, ...) EMIT_ANY(as, ZYDIS_MNEMONIC_##name, __VA_ARGS__)

/* Emits a jump to an offset in the code, and returns the offset that follows it. */
u32 x86_jump(struct assembler *as, ZydisMnemonic mnemonic, u32 target);

/* Makes a jump that ends at that offset lead to the next instruction to be emitted. */
void x86_land(struct assembler *as, u32 jump);

#endif
