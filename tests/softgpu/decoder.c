/*
 * "decoder candidates" prints machine code for llvm-mc to disassemble. "decoder compare" reads the
 * listing, and checks each line's name, size, operands and modifiers against our own decoding.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "softgpu/wave/decode.h"
#include "softgpu/wave/real.h"

enum {
	TRIES_PER_OPCODE = 96,
	TEXT_SIZE = 512
};

/* Each encoding's fixed bits, how many there are, and its opcode field. */
static const struct format {
	u32 bits, fixed, opcode_low, opcodes;
} formats[] = {
	{ 0x80000000, 2, 23, 96 },  { 0xb0000000, 4, 23, 29 },	{ 0xbe800000, 9, 8, 256 },
	{ 0xbf000000, 9, 16, 128 }, { 0xbf800000, 9, 16, 128 }, { 0x00000000, 1, 25, 62 },
	{ 0x7e000000, 7, 9, 256 },  { 0x7c000000, 7, 17, 256 }, { 0xc0000000, 6, 18, 256 },
	{ 0xd0000000, 6, 16, 896 }, { 0xd3800000, 9, 16, 128 }, { 0xd8000000, 6, 17, 256 },
	{ 0xdc000000, 6, 18, 128 }, { 0xe0000000, 6, 18, 128 }, { 0xe8000000, 6, 15, 16 },
	{ 0xf0000000, 6, 18, 128 },
};

/* Reserved bits must be clear, so most candidates have few bits set. */
static u32 sparse_bits(int thinning)
{
	u32 bits = mrand48();

	while (thinning--)
		bits &= mrand48();
	return bits;
}

static void print_candidate(const struct format *format, u32 opcode, int try)
{
	u32 opcode_mask = ((2u << (31 - __builtin_clz(format->opcodes - 1))) - 1)
			  << format->opcode_low;
	u32 free_bits = UINT32_MAX >> format->fixed & ~opcode_mask;
	u32 words[] = { format->bits | opcode << format->opcode_low |
				(sparse_bits(try % 4) & free_bits),
			sparse_bits(try / 4 % 4) };
	struct inst inst;
	/* What some opcodes insist on: SDWA, DPP, vector sources, gds, an image's mask, and so on.
	 */
	static const u32 vector_hints[][2] = { { 0xf9, 0 }, { 0xfa, 0 }, { 0x100, 0 } };
	static const u32 long_hints[][2] = { { 0, 0 },		{ 0x4000, 0x18000100 },
					     { 0, 0x04020100 }, { 0x10000, 0 },
					     { 0x1100, 0 },	{ 0x1300, 0 },
					     { 0, 0x100 },	{ 0, 0x18000000 } };

	if (!flag(format->bits, 31) && try >= TRIES_PER_OPCODE / 2)
		words[0] = (words[0] & ~0x1ffu) | vector_hints[try % 3][0];
	if (try < (int)ARRAY_SIZE(long_hints)) {
		words[0] = format->bits | opcode << format->opcode_low |
			   (long_hints[try][0] & free_bits);
		words[1] = long_hints[try][1];
	}
	/* LLVM 19 crashes on SDWA's reserved selections. */
	if (field(words[0], 8, 0) == 0xf9 && !flag(words[0], 31))
		words[1] &= ~(1u << (8 + try % 3) | 1u << (16 + try / 3 % 3) |
			      1u << (24 + try / 9 % 3) | 1u << (11 + try % 2));
	/* Should our size be too small, LLVM finds the candidate cut short and never shows it. */
	inst_decode(&inst, words[0], words[1]);
	/* It also crashes on a constant where an accumulation register belongs. */
	if (inst.opcode && (inst.opcode->traits & FROM_AGPR) && inst.src[0].kind != OPERAND_VGPR)
		return;
	if (inst.opcode && strstr(inst.opcode->name, "mfma") && try >= (int)ARRAY_SIZE(long_hints))
		return;
	/* It takes a constant for a comparison's destination, which the hardware cannot. */
	if (inst.opcode && inst.opcode->dst_type == TYPE_mask && flag(words[0], 31) &&
	    flag(words[0], 7))
		return;
	/* It shows the top bit of a flat offset, which the hardware ignores. */
	if (inst.encoding == ENC_VMEM && inst.space == SPACE_FLAT)
		words[0] &= ~(1u << 12);
	for (int i = 0; i < inst.size; i++)
		printf("%c%#x", i ? ' ' : '[', words[i / 4] >> 8 * (i % 4) & 0xff);
	puts("]");
}

static int print_candidates(void)
{
	srand48(1);
	for (const struct format *f = formats; f < formats + ARRAY_SIZE(formats); f++) {
		for (u32 opcode = 0; opcode < f->opcodes; opcode++) {
			for (int try = 0; try < TRIES_PER_OPCODE; try++)
				print_candidate(f, opcode, try);
		}
	}
	return 0;
}

/* A line of the listing, and how far its operands have been matched. */
struct line {
	const char *text;
	const char *next;
	bool agrees;
};

static const struct {
	const char *name;
	int reg;
} named_registers[] = {
	{ "flat_scratch_hi", 103 },
	{ "flat_scratch", 102 },
	{ "xnack_mask_hi", 105 },
	{ "xnack_mask", 104 },
	{ "vcc_hi", 107 },
	{ "vcc", 106 },
	{ "m0", 124 },
	{ "null", 125 },
	{ "exec_hi", 127 },
	{ "exec", 126 },
	{ "src_vccz", 251 },
	{ "src_execz", 252 },
	{ "src_scc", 253 },
};

enum {
	FIRST_TTMP = 108,
	VGPR_BASE = 1000
};

static bool skip(const char **text, const char *prefix)
{
	bool found = strncmp(*text, prefix, strlen(prefix)) == 0;

	*text += found ? strlen(prefix) : 0;
	return found;
}

/* The number of an operand's first register, or -1 if it is no register. */
static int parse_register(const char *text)
{
	int base;

	for (size_t i = 0; i < ARRAY_SIZE(named_registers); i++) {
		if (skip(&text, named_registers[i].name))
			return named_registers[i].reg;
	}
	if (skip(&text, "ttmp"))
		base = FIRST_TTMP;
	else if (skip(&text, "v"))
		base = VGPR_BASE;
	else if (skip(&text, "a"))
		base = VGPR_BASE + FIRST_AGPR;
	else if (skip(&text, "s"))
		base = 0;
	else
		return -1;
	skip(&text, "[");
	return isdigit(*text) ? base + (int)strtol(text, NULL, 10) : -1;
}

static const char *take_operand(struct line *line)
{
	const char *operand = line->next + strspn(line->next, ", ");

	line->next = operand + strcspn(operand, ", ");
	return operand;
}

/* LLVM rounds down a scalar pair or quad that is not aligned, which no compiler emits. */
static void expect_register_in(struct line *line, const char *text, int reg)
{
	int parsed = parse_register(text);
	bool is_scalar_range = parsed < VGPR_BASE && memchr(text, '[', line->next - text);

	line->agrees &= parsed == reg || (is_scalar_range && reg > parsed && reg - parsed < 4);
}

static void expect_register(struct line *line, int reg)
{
	expect_register_in(line, take_operand(line), reg);
}

static bool constant_matches(const char *text, const struct operand *operand)
{
	enum type type = operand->modifiers[0].widen_half ? TYPE_f16 : operand->type;
	u64 mask = ones(type_is_16_bit(type) ? 16 : type_is_64_bit(type) ? 64 : 32);
	f64 real = strtod(text, NULL);
	char *end;
	u64 value = strtoull(text, &end, 0);

	/* The apertures are ours to place. */
	if (skip(&text, "src_"))
		return operand->constant >> 48 == (skip(&text, "shared") ? 1 : 2);
	if (*end == '.' && type_is_64_bit(type))
		value = bits_of_f64(real);
	else if (*end == '.')
		value = type == TYPE_f16 ? to_half(real) : bits_of_f32(real);
	else if (text[1] == 'x' && type == TYPE_f64)
		value <<= 32;
	else if (text[1] == 'x' && type == TYPE_i64)
		value = (i32)value;
	return ((value ^ operand->constant) & mask) == 0;
}

static void expect_source(struct line *line, const struct operand *operand, bool with_modifiers)
{
	const struct modifiers modifiers = operand->modifiers[0];
	const char *text;
	bool neg, abs, sign_extend;

	if (operand->kind == OPERAND_NONE)
		return;
	text = take_operand(line);
	neg = skip(&text, "neg(") || (!isdigit(text[1]) && skip(&text, "-"));
	abs = skip(&text, "|");
	sign_extend = skip(&text, "sext(");
	if (with_modifiers && type_is_float(operand->type))
		line->agrees &= neg == modifiers.neg && abs == modifiers.abs;
	line->agrees &= !sign_extend || modifiers.sign_extend || modifiers.neg;
	if (operand->kind == OPERAND_CONSTANT)
		line->agrees &= constant_matches(text, operand);
	else
		expect_register_in(line, text,
				   operand->reg + (operand->kind == OPERAND_VGPR ? VGPR_BASE : 0));
}

/* A field that the listing leaves out has its default. */
static void expect_field(struct line *line, const char *name, i64 value, i64 otherwise)
{
	const char *found = strstr(line->text, name);

	line->agrees &= value == (found ? strtoll(found + strlen(name), NULL, 0) : otherwise);
}

static void expect_flag(struct line *line, const char *name, bool value)
{
	line->agrees &= value == (strstr(line->text, name) != NULL);
}

static void expect_part(struct line *line, const char *name, enum part part)
{
	static const char *const names[] = { "BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
					     "WORD_0", "WORD_1", "DWORD" };
	const char *found = strstr(line->text, name);

	if (found && skip(&found, name))
		line->agrees &= skip(&found, names[part]);
}

static void expect_vector(struct line *line, const struct inst *inst)
{
	u32 traits = inst->opcode->traits;

	if (inst->opcode->dst_type != TYPE_mask)
		expect_register(line, inst->dst + (traits & TO_SGPR ? 0 : VGPR_BASE));
	if (inst->opcode->dst_type == TYPE_mask || (traits & CARRIES))
		expect_register(line, inst->mask_dst);
	for (int i = 0; i < (traits & ACCUMULATES ? 2 : 3); i++)
		expect_source(line, &inst->src[i], inst->encoding != ENC_VOP3P || (traits & MIXED));
	if (!(traits & (FROM_AGPR | TO_AGPR)))
		expect_flag(line, " clamp", inst->clamp);
	expect_part(line, "dst_sel:", inst->dst_part);
	expect_part(line, "src0_sel:", inst->src[0].modifiers[0].part);
	expect_part(line, "src1_sel:", inst->src[1].modifiers[0].part);
	expect_field(line, "row_mask:", inst->dpp_enables >> 4, 0);
	expect_field(line, "bank_mask:", inst->dpp_enables & 15, 0);
	expect_flag(line, "bound_ctrl", inst->dpp_zero_if_invalid);
}

static void expect_scalar(struct line *line, const struct inst *inst)
{
	if (inst->opcode->dst_type != TYPE_none || strstr(inst->opcode->name, "movreld"))
		expect_register(line, inst->dst);
	expect_source(line, &inst->src[0], false);
	if (inst->encoding != ENC_SOP1 && !type_is_16_bit(inst->src[1].type))
		expect_source(line, &inst->src[1], false);
}

static void expect_lds(struct line *line, const struct inst *inst)
{
	u32 traits = inst->opcode->traits;
	bool is_swizzle = inst->id == OP_ds_swizzle_b32;

	if ((traits & (LOADS | RETURNS)) || inst->opcode->dst_type != TYPE_none)
		expect_register(line, VGPR_BASE + inst->dst);
	expect_source(line, &inst->src[0], false);
	if (!(traits & (LOADS | GLOBAL)) && !is_swizzle)
		expect_source(line, &inst->src[1], false);
	if (!(traits & LOADS) && (traits & (PAIR | TWO_DATA)))
		expect_source(line, &inst->src[2], false);
	if (traits & PAIR) {
		expect_field(line, "offset0:", inst->offset & 0xff, 0);
		expect_field(line, "offset1:", inst->offset >> 8, 0);
	} else if (!is_swizzle) {
		expect_field(line, "offset:", inst->offset, 0);
	}
}

static void expect_unless_off(struct line *line, bool used, int reg)
{
	const char *text = take_operand(line);

	if (used)
		expect_register_in(line, text, reg);
	else
		line->agrees &= skip(&text, "off");
}

static void expect_vector_memory(struct line *line, const struct inst *inst)
{
	bool loads = inst->opcode->traits & LOADS, has_base = inst->base != NO_BASE;
	int address = VGPR_BASE + inst->src[0].reg;

	if (inst->space == SPACE_BUFFER) {
		expect_register(line, VGPR_BASE + inst->dst);
		expect_unless_off(line, inst->indexed || inst->offset_in_vgpr, address);
		expect_register(line, inst->base);
		expect_source(line, &inst->scalar_offset, false);
		expect_flag(line, " offen", inst->offset_in_vgpr);
		expect_flag(line, " idxen", inst->indexed);
	} else {
		if (loads || (inst->opcode->kind == KIND_ATOMIC && inst->coherent))
			expect_register(line, VGPR_BASE + inst->dst);
		expect_unless_off(line, inst->space != SPACE_SCRATCH || !has_base, address);
		if (!loads)
			expect_source(line, &inst->src[1], false);
		if (inst->space != SPACE_FLAT)
			expect_unless_off(line, has_base, inst->base);
	}
	expect_field(line, "offset:", inst->offset, 0);
	expect_flag(line, " glc", inst->coherent);
}

static void expect_image(struct line *line, const struct inst *inst)
{
	expect_register(line, VGPR_BASE + inst->dst);
	expect_source(line, &inst->src[0], false);
	expect_register(line, inst->base);
	if (inst->id == OP_image_sample)
		expect_register(line, inst->sampler);
	expect_field(line, "dmask:", inst->components, 0);
	expect_flag(line, " unorm", inst->unnormalized);
	expect_flag(line, " da", inst->layered);
}

static void expect_scalar_load(struct line *line, const struct inst *inst)
{
	expect_register(line, inst->dst);
	expect_register(line, inst->base);
	expect_source(line, &inst->scalar_offset, false);
	if (inst->scalar_offset.kind == OPERAND_NONE)
		line->agrees &= strtoll(take_operand(line), NULL, 0) == inst->offset;
	else
		expect_field(line, "offset:", inst->offset, 0);
}

static void expect_operands(struct line *line, const struct inst *inst)
{
	if (inst->encoding == ENC_DS)
		expect_lds(line, inst);
	else if (inst->encoding == ENC_MIMG)
		expect_image(line, inst);
	else if (inst->encoding == ENC_VMEM ||
		 (inst->encoding == ENC_MUBUF && inst->opcode->kind == KIND_WAVE))
		expect_vector_memory(line, inst);
	else if (inst->opcode->kind == KIND_MEMORY)
		expect_scalar_load(line, inst);
	else if (inst->opcode->kind != KIND_SCALAR)
		expect_vector(line, inst);
	else if (inst->encoding == ENC_SOP1 || inst->encoding == ENC_SOP2 ||
		 inst->encoding == ENC_SOPC)
		expect_scalar(line, inst);
}

static bool is_suffix_of_encoding(const char *text)
{
	return (skip(&text, "_e32") || skip(&text, "_e64") || skip(&text, "_sdwa") ||
		skip(&text, "_dpp") || true) &&
	       isspace(*text);
}

static bool agrees(const char *text, const char *bytes, bool seen[OP_COUNT])
{
	struct line line = { text, text + strspn(text, "\t "), true };
	char name[INST_NAME_SIZE];
	u32 words[2] = { 0 }, size = 0;
	struct inst inst;

	for (char *end; size < sizeof(words) && *bytes != ']'; bytes = end, size++)
		words[size / 4] |= strtoul(bytes + 1, &end, 0) << 8 * (size % 4);
	inst_decode(&inst, words[0], words[1]);
	inst_name(&inst, name);
	if (!skip(&line.next, name) || !is_suffix_of_encoding(line.next))
		return false;
	seen[inst.id] = true;
	/* These stop the run, so only their names matter. */
	if (inst.opcode->kind == KIND_LACKING || inst.obstacle)
		return true;
	line.next += strcspn(line.next, " ");
	expect_operands(&line, &inst);
	return line.agrees && inst.size == size;
}

static int compare_listing(void)
{
	static const char *const names[] = {
#define ROW(encoding, number, name) #name,
#include "softgpu/wave/isa_rows.h"
	};
	unsigned int lines = 0, wrong = 0;
	bool seen[OP_COUNT] = { false };
	char text[TEXT_SIZE];

	while (fgets(text, sizeof(text), stdin)) {
		const char *encoding = strstr(text, "; encoding: [");

		/* LLVM prints a comment in place of an operand that the hardware would reject. */
		if (!encoding || strstr(text, "/*"))
			continue;
		lines++;
		if (!agrees(text, strchr(encoding, '['), seen)) {
			printf("decoded otherwise: %s", text);
			wrong++;
		}
	}
	for (int id = 0; id < OP_COUNT; id++) {
		if (!seen[id]) {
			printf("LLVM never showed %s\n", names[id]);
			wrong++;
		}
	}
	printf("%u instructions, %d opcodes, %u wrong\n", lines, OP_COUNT, wrong);
	return wrong != 0;
}

int main(int argc, char **argv)
{
	return argc > 1 && strcmp(argv[1], "candidates") == 0 ? print_candidates()
							      : compare_listing();
}
