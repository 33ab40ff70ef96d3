#include "x86.h"

#include <Zydis/Encoder.h>
#include <string.h>

static bool is_in(u32 reg, ZydisRegister first, ZydisRegister last)
{
	return reg >= first && reg <= last;
}

/* Zydis wants the mask register as the second operand of each EVEX instruction that has one. */
static bool has_mask(ZydisMnemonic mnemonic, const struct x86_operand *operands)
{
	bool evex = false;

	for (; operands->kind; operands++)
		evex |= operands->kind == X86_REGISTER &&
			(is_in(operands->reg, ZYDIS_REGISTER_XMM16, ZYDIS_REGISTER_XMM31) ||
			 is_in(operands->reg, ZYDIS_REGISTER_YMM16, ZYDIS_REGISTER_ZMM31));
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_VPMOVM2D:
	case ZYDIS_MNEMONIC_VPMOVM2Q:
	case ZYDIS_MNEMONIC_VPMOVD2M:
	case ZYDIS_MNEMONIC_VMOVD:
	case ZYDIS_MNEMONIC_VMOVQ:
	case ZYDIS_MNEMONIC_VPINSRB ... ZYDIS_MNEMONIC_VPINSRW:
	case ZYDIS_MNEMONIC_VPEXTRB ... ZYDIS_MNEMONIC_VPEXTRW:
		return false;
	default:
		return evex;
	}
}

static void add_operand(ZydisEncoderRequest *request, struct x86_operand operand)
{
	ZydisEncoderOperand *to = &request->operands[request->operand_count++];

	if (operand.kind == X86_REGISTER) {
		to->type = ZYDIS_OPERAND_TYPE_REGISTER;
		to->reg.value = operand.reg;
		to->reg.is4 = request->mnemonic == ZYDIS_MNEMONIC_VBLENDVPS &&
			      request->operand_count == 4;
	} else if (operand.kind == X86_MEMORY) {
		to->type = ZYDIS_OPERAND_TYPE_MEMORY;
		to->mem.base = ZYDIS_REGISTER_RAX + operand.reg;
		to->mem.index =
			operand.scale ? ZYDIS_REGISTER_RAX + operand.index : ZYDIS_REGISTER_NONE;
		to->mem.scale = operand.scale;
		to->mem.displacement = operand.value;
		to->mem.size = operand.bytes;
	} else {
		to->type = ZYDIS_OPERAND_TYPE_IMMEDIATE;
		to->imm.s = operand.value;
	}
}

static void encode(struct assembler *as, const ZydisEncoderRequest *request)
{
	ZyanUSize length = as->capacity - as->size;

	if (ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(request, as->code + as->size, &length)))
		as->size += length;
	else
		as->failed = true;
}

void x86_emit(struct assembler *as, ZydisMnemonic mnemonic, const struct x86_operand *operands)
{
	ZydisEncoderRequest request = { .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
					.mnemonic = mnemonic };

	for (const struct x86_operand *next = operands; next->kind; next++) {
		add_operand(&request, *next);
		if (next != operands || !has_mask(mnemonic, operands))
			continue;
		add_operand(&request, (struct x86_operand){ X86_REGISTER, .reg = ZYDIS_REGISTER_K0 +
										 next->masked });
		request.evex.zeroing_mask = next->zeroing;
		request.allowed_encodings = ZYDIS_ENCODABLE_ENCODING_EVEX;
	}
	encode(as, &request);
}

static void set_target(struct assembler *as, u32 jump, u32 target)
{
	const i32 distance = target - jump;

	if (!as->failed)
		memcpy(as->code + jump - sizeof(distance), &distance, sizeof(distance));
}

u32 x86_jump(struct assembler *as, ZydisMnemonic mnemonic, u32 target)
{
	ZydisEncoderRequest request = { .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
					.mnemonic = mnemonic,
					.branch_type = ZYDIS_BRANCH_TYPE_NEAR,
					.branch_width = ZYDIS_BRANCH_WIDTH_32 };

	add_operand(&request, x86_immediate(0));
	encode(as, &request);
	set_target(as, as->size, target);
	return as->size;
}

void x86_land(struct assembler *as, u32 jump)
{
	set_target(as, jump, as->size);
}
