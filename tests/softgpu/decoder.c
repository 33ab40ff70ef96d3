/*
 * "decoder ARCH" reads llvm-mc's listing, and checks each line's name, size, operands and modifiers
 * against our own decoding. Every mnemonic that we know must be there. With "--shipped COUNT",
 * there must instead be that many lines, and each must be one that can run.
 */
#include <ctype.h>

#include "listing.h"
#include "softgpu/wave/bvh.h"
#include "softgpu/wave/fp_small.h"
#include "softgpu/wave/opcodes.h"

enum {
	TEXT_SIZE = 512
};

static enum softgpu_family family;
static bool shipped;

/* A line of the listing, and how far its operands have been matched. */
struct line {
	const char *text;
	const char *next;
	bool agrees;
	/* Whether the next operand is the upper half of a register. */
	bool upper_half;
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
	{ "null", REG_NULL },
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

	/* LLVM 21 names the upper half of a register on gfx1100, and 19 shows it as a top bit. */
	if (memmem(text, line->next - text, ".l", 2) || memmem(text, line->next - text, ".h", 2))
		line->agrees &= line->upper_half == (memchr(text, 'h', line->next - text) != NULL);
	if (line->upper_half && parsed == reg + 128)
		return;
	line->agrees &= parsed == reg || (is_scalar_range && reg > parsed && reg - parsed < 4);
}

static void expect_register(struct line *line, int reg)
{
	expect_register_in(line, take_operand(line), reg);
}

static bool constant_matches(const char *text, const struct operand *operand)
{
	bool has_halves = operand->type == TYPE_f16x2 && text[1] != 'x';
	enum type type = has_halves || operand->modifiers[0].widen_half ? TYPE_f16 : operand->type;
	u64 mask = ones(type_is_16_bit(type) ? 16 : type_is_64_bit(type) ? 64 : 32);
	f64 real = strtod(text, NULL);
	char *end;
	u64 value = strtoull(text, &end, 0);

	if (skip(&text, "null"))
		return operand->constant == 0;
	/* The apertures are ours to place. */
	if (skip(&text, "src_"))
		return operand->constant >> 48 == (skip(&text, "shared") ? 1 : 2);
	if (*end == '.' && type_is_64_bit(type))
		value = bits_of_f64(real);
	else if (*end == '.')
		value = type == TYPE_f16
				? to_half(real)
				: bits_of_f32(real) >>
					  (type == TYPE_bf16 || type == TYPE_bf16x2 ? 16 : 0);
	else if (text[1] == 'x' && type == TYPE_f64)
		value <<= 32;
	else if (text[1] == 'x' && type == TYPE_i64)
		value = (i32)value;
	/* LLVM does not show that an inline constant may be in both halves. */
	if (type == TYPE_bf16x2 && text[1] != 'x')
		mask = UINT16_MAX;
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
	line->upper_half = modifiers.sel == SEL_WORD_1;
	neg = skip(&text, "neg(") || (!isdigit(text[1]) && skip(&text, "-"));
	abs = skip(&text, "|");
	sign_extend = skip(&text, "sext(");
	skip(&text, "lit(");
	if (with_modifiers && type_is_float(operand->type))
		line->agrees &= neg == modifiers.neg && abs == modifiers.abs;
	line->agrees &= !sign_extend || modifiers.sign_extend || modifiers.neg;
	/* LLVM shows only the low half of a literal that may be either f16 or f32. */
	if (operand->kind == OPERAND_CONSTANT && text[1] == 'x' && strstr(line->text, "_mix"))
		line->agrees &= (u16)strtoul(text, NULL, 0) == (u16)operand->constant;
	else if (operand->kind == OPERAND_CONSTANT)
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

static void expect_part(struct line *line, const char *name, enum sel part)
{
	static const char *const names[] = { "BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
					     "WORD_0", "WORD_1", "DWORD" };
	const char *found = strstr(line->text, name);

	if (found && skip(&found, name))
		line->agrees &= skip(&found, names[part]);
}

/* A list such as op_sel:[0,1,0], of which the listing leaves out the default. */
static void expect_bit(struct line *line, const char *name, int index, bool value, bool otherwise)
{
	const char *found = strstr(line->text, name);

	line->agrees &= value == (found ? found[strlen(name) + 2 * index] == '1' : otherwise);
}

static void expect_packed_modifiers(struct line *line, const struct inst *inst)
{
	for (int i = 0; i < 3 && inst->src[i].kind != OPERAND_NONE; i++) {
		const struct modifiers *modifiers = inst->src[i].modifiers;

		expect_bit(line, "op_sel:[", i, modifiers[0].sel != SEL_DWORD, false);
		expect_bit(line, "op_sel_hi:[", i, modifiers[1].sel != SEL_DWORD, true);
		expect_bit(line, "neg_lo:[", i, modifiers[0].neg, false);
		expect_bit(line, "neg_hi:[", i, modifiers[1].neg, false);
	}
}

static void expect_vector(struct line *line, const struct inst *inst)
{
	u64 traits = inst->opcode->traits;
	bool is_dual = inst->encoding == ENC_VOPD;

	line->upper_half = inst->dst_sel == SEL_WORD_1;
	if (inst->opcode->dst_type != TYPE_mask)
		expect_register(line,
				inst->dst + (traits & TO_SGPR || inst->to_scalar ? 0 : VGPR_BASE));
	if ((inst->opcode->dst_type == TYPE_mask || (traits & CARRIES)) && !inst->to_scalar &&
	    !(inst->writes_exec && is_rdna(family)))
		expect_register(line, inst->mask_dst);
	for (int i = 0;
	     i < ((traits & ACCUMULATES) || (is_dual && inst->id == OP_v_cndmask_b32) ? 2 : 3); i++)
		expect_source(line, &inst->src[i], inst->encoding != ENC_VOP3P || (traits & MIXED));
	if (inst->opcode->kind == KIND_MATRIX && !is_rdna(family)) {
		expect_field(line, "cbsz:", inst->cbsz, 0);
		/* In a scaled product, ABID is 1 and is not shown. */
		expect_field(line, "abid:", inst->abid, strstr(line->text, "v_mfma_scale") != NULL);
		if (!strstr(line->text, "neg:") && !(traits & INDEXED))
			expect_field(line, "blgp:", inst->blgp, 0);
	}
	if (traits & TRUTH_TABLE)
		expect_field(line, "bitop3:", inst->truth_table, 0);
	if (traits & FROM_BYTE && family == FAMILY_RDNA4 && !strstr(line->text, "op_sel"))
		expect_field(line, "byte_sel:", inst->src[0].modifiers[0].sel % SEL_DWORD, 0);
	if (traits & INDEXED && family == FAMILY_RDNA4)
		expect_field(line, "index_key:", inst->op_sel, 0);
	if (inst->encoding == ENC_VOP3P && (traits & PACKED) && inst->id != OP_v_pk_mov_b32)
		expect_packed_modifiers(line, inst);
	if (!(traits & (FROM_AGPR | TO_AGPR)))
		expect_flag(line, " clamp", inst->clamp);
	if (inst->dpp)
		expect_flag(line, " fi:1", inst->fetch_inactive);
	if (inst->dpp == DPP_8) {
		for (int i = 0; i < 8; i++)
			line->agrees &= strstr(line->text, "dpp8:[")[6 + 2 * i] ==
					'0' + (int)(inst->dpp_control >> 3 * i & 7);
		return;
	}
	expect_part(line, "dst_sel:", inst->dst_sel);
	expect_part(line, "src0_sel:", inst->src[0].modifiers[0].sel);
	expect_part(line, "src1_sel:", inst->src[1].modifiers[0].sel);
	expect_field(line, "row_mask:", inst->dpp_masks >> 4, 0);
	expect_field(line, "bank_mask:", inst->dpp_masks & 15, 0);
	if (inst->dpp)
		expect_flag(line, "bound_ctrl", inst->bound_ctrl);
}

static void expect_scalar(struct line *line, const struct inst *inst)
{
	if (inst->opcode->dst_type != TYPE_none || strstr(inst->name, "movrel"))
		expect_register(line, inst->dst);
	if (!type_is_16_bit(inst->src[0].type))
		expect_source(line, &inst->src[0], false);
	if (inst->encoding != ENC_SOP1 && !type_is_16_bit(inst->src[1].type))
		expect_source(line, &inst->src[1], false);
}

static void expect_lds(struct line *line, const struct inst *inst)
{
	u64 traits = inst->opcode->traits;
	bool is_swizzle = inst->id == OP_ds_swizzle_b32;

	if ((traits & (LOADS | RETURNS)) || inst->opcode->dst_type != TYPE_none)
		expect_register(line, VGPR_BASE + inst->dst);
	if (traits & GDS ? inst->src[0].type != TYPE_none : !(traits & (ADDS_LANE | COUNTS_LANES)))
		expect_source(line, &inst->src[0], false);
	if (!(traits & (LOADS | GDS | COUNTS_LANES)) && !is_swizzle)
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

static void expect_scope(struct line *line, const struct inst *inst)
{
	const char *returns = is_cdna3_or_4(family)    ? " sc0"
			      : family == FAMILY_RDNA4 ? "_RETURN"
						       : " glc";

	/* LLVM has other names for RDNA 4's hints that cascade. */
	if (strstr(inst->name, "atomic") && !strstr(line->text, "ATOMIC_0x") &&
	    !strstr(line->text, "CASCADE"))
		expect_flag(line, returns, inst->returns);
	if (inst->encoding == ENC_MIMG)
		return;
	if (family == FAMILY_RDNA4) {
		expect_flag(line, "SCOPE_SYS", inst->system_wide);
		expect_flag(line, "SCOPE_DEV", inst->coherent && !inst->system_wide);
	} else if (family == FAMILY_RDNA2) {
		line->agrees &= inst->coherent ==
				(strstr(line->text, " glc") && strstr(line->text, " dlc"));
	} else {
		expect_flag(line, is_cdna3_or_4(family) ? " sc1" : " glc", inst->coherent);
	}
}

static void expect_vector_memory(struct line *line, const struct inst *inst)
{
	bool loads = inst->opcode->traits & LOADS, has_base = inst->base != NO_BASE;
	int address = VGPR_BASE + inst->src[0].reg;

	if (inst->space == SPACE_BUFFER) {
		if (!inst->to_lds && inst->id != OP_buffer_store_lds_dword)
			expect_register(line, VGPR_BASE + inst->dst);
		if (inst->id != OP_buffer_store_lds_dword)
			expect_unless_off(line, inst->indexed || inst->offset_in_vgpr, address);
		expect_register(line, inst->base);
		expect_source(line, &inst->scalar_offset, false);
		expect_flag(line, " offen", inst->offset_in_vgpr);
		expect_flag(line, " idxen", inst->indexed);
	} else {
		if ((loads && !inst->to_lds) || inst->returns)
			expect_register(line, VGPR_BASE + inst->dst);
		if (!has(inst, ADDS_LANE))
			expect_unless_off(line, inst->offset_in_vgpr, address);
		if (!loads)
			expect_source(line, &inst->src[1], false);
		if (inst->space != SPACE_FLAT)
			expect_unless_off(line, has_base, inst->base);
	}
	expect_field(line, "offset:", inst->offset, 0);
	if (inst->encoding != ENC_MTBUF)
		expect_scope(line, inst);
}

/* Each name of a register or of a range is for the operands that follow those before it. */
static void expect_ray(struct line *line, const struct inst *inst)
{
	const bool has_list =
		(expect_register(line, VGPR_BASE + inst->dst), skip(&line->next, ", ["));
	u32 index = 0;

	do {
		const char *text = take_operand(line),
			   *colon = memchr(text, ':', line->next - text);
		const int first = parse_register(text);
		const int last = colon ? VGPR_BASE + (int)strtol(colon + 1, NULL, 10) : first;

		for (int reg = first; reg <= last && index < ARRAY_SIZE(inst->coordinates); reg++)
			line->agrees &= reg == VGPR_BASE + inst->coordinates[index++];
	} while (has_list && skip(&(const char *){ line->next }, ", v"));
	expect_register(line, inst->base);
	expect_flag(line, " a16", inst->src[0].type == TYPE_f16x2);
}

static void expect_image(struct line *line, const struct inst *inst)
{
	expect_register(line, VGPR_BASE + inst->dst);
	if (skip(&line->next, ", [")) {
		/* The last register named may stand for several. */
		for (u32 i = 0; line->next[-1] != ']'; i++) {
			const char *text = take_operand(line);

			if (i < ARRAY_SIZE(inst->coordinates))
				expect_register_in(line, text, VGPR_BASE + inst->coordinates[i]);
		}
	} else {
		expect_source(line, &inst->src[0], false);
	}
	expect_register(line, inst->base);
	if (strstr(inst->name, "sample") || strstr(inst->name, "gather"))
		expect_register(line, inst->sampler);
	expect_scope(line, inst);
	expect_field(line, "dmask:", inst->components, 0);
	expect_flag(line, " unorm", inst->unnormalized);
	line->agrees &= (strstr(line->next, " a16") != NULL) == (inst->src[0].type == TYPE_f16x2);
	expect_flag(line, " r128", inst->short_descriptor);
	expect_flag(line, " d16", inst->src[1].type == TYPE_f16x2);
	if (!strstr(line->text, "_CUBE"))
		expect_flag(line, is_rdna(family) ? "_ARRAY" : " da", inst->layered);
}

static void expect_scalar_load(struct line *line, const struct inst *inst)
{
	expect_register(line, inst->dst);
	expect_register(line, inst->base);
	if (inst->scalar_offset.kind != OPERAND_SGPR && !strstr(line->next, "null")) {
		line->agrees &= strtoll(take_operand(line), NULL, 0) == inst->offset;
		return;
	}
	expect_source(line, &inst->scalar_offset, false);
	expect_field(line, "offset:", inst->offset, 0);
}

static void expect_operands(struct line *line, const struct inst *inst)
{
	if (inst->id == OP_s_nop)
		return;
	if (inst->encoding == ENC_DS)
		expect_lds(line, inst);
	else if (strstr(inst->name, "intersect_ray"))
		expect_ray(line, inst);
	else if (inst->encoding == ENC_MIMG)
		expect_image(line, inst);
	else if (inst->encoding >= ENC_VMEM && inst->opcode->kind != KIND_SCALAR)
		expect_vector_memory(line, inst);
	else if (inst->encoding == ENC_VMEM)
		expect_scope(line, inst);
	else if (inst->opcode->kind == KIND_MEMORY || inst->opcode->kind == KIND_ATOMIC)
		expect_scalar_load(line, inst);
	else if (inst->opcode->kind != KIND_SCALAR)
		expect_vector(line, inst);
	else if (inst->encoding == ENC_SOP1 || inst->encoding == ENC_SOP2 ||
		 inst->encoding == ENC_SOPC)
		expect_scalar(line, inst);
}

static bool is_suffix_of_encoding(const char *text)
{
	skip(&text, "_e32");
	skip(&text, "_e64");
	skip(&text, "_sdwa");
	skip(&text, "_dpp");
	return isspace(*text);
}

/* For each mnemonic, whether LLVM has shown it, and whether it did so in a form that cannot run. */
static struct tally {
	bool seen, stops;
} * tallies;

/* These are not even known by name: the word 0, instructions for graphics, and two LLVM dropped. */
static bool is_nameless(const char *text)
{
	return skip(&text, "v_illegal") || skip(&text, "v_interp") ||
	       skip(&text, "s_singleuse_vdst") || skip(&text, "s_wakeup_barrier");
}

/* LLVM 19 or 22 lacks these, and the versions differ in some that are not implemented. */
static bool may_be_missing(const struct mnemonic *mnemonic)
{
	return mnemonic->id == OP_COUNT || mnemonic->id == OP_v_swap_b16 ||
	       mnemonic->id == OP_s_alloc_vgpr || mnemonic->id == OP_ds_bpermute_fi_b32 ||
	       strstr(mnemonic->name, "dual_dot2acc") ||
	       bvh_is_wide(&(struct inst){ .id = mnemonic->id }) ||
	       (family == FAMILY_RDNA4 && strstr(mnemonic->name, "bvh_stack")) ||
	       (family != FAMILY_CDNA2 && mnemonic->id == OP_buffer_store_lds_dword) ||
	       (family == FAMILY_CDNA4 && mnemonic->id == OP_buffer_wbinvl1);
}

static struct tally *tally_of(const struct inst *inst)
{
	return &tallies[(const struct mnemonic *)inst->name - mnemonics];
}

/* LLVM shows the load of the scales and the product as one instruction, with the scales last. */
static bool agrees_on_scaled(struct line *line, const struct inst inst[2], u32 size)
{
	line->next += strspn(line->next, "\t ");
	if (!skip(&line->next, "v_mfma_scale") ||
	    !skip(&line->next, inst[1].name + strlen("v_mfma")))
		return false;
	tally_of(&inst[0])->seen = tally_of(&inst[1])->seen = true;
	expect_vector(line, &inst[1]);
	for (int i = 0; i < 2 && !inst->unsupported; i++) {
		expect_source(line, &inst->src[i], false);
		expect_bit(line, "op_sel:[", i, inst->src[i].modifiers[0].sel % 2, false);
		expect_bit(line, "op_sel_hi:[", i, inst->src[i].modifiers[0].sel / 2, true);
	}
	return inst->unsupported || (line->agrees && inst->size == size);
}

static bool agrees_on(struct line *line, const struct inst *inst, u32 size)
{
	char name[INST_NAME_SIZE];
	struct tally *tally;

	line->next += strspn(line->next, "\t :");
	if (!inst->name)
		return !shipped && is_nameless(line->next);
	inst_name(inst, name);
	if (!skip(&line->next, name) || !is_suffix_of_encoding(line->next))
		return false;
	tally = tally_of(inst);
	tally->seen = true;
	/* These stop the run, so only their names matter. */
	if (inst->opcode->kind == KIND_UNIMPLEMENTED || inst->unsupported) {
		if (shipped && !tally->stops)
			printf("cannot run: %s", line->text);
		tally->stops = true;
		return true;
	}
	line->next += strcspn(line->next, " ");
	expect_operands(line, inst);
	return line->agrees && inst->size == size;
}

static bool agrees(const char *text, const char *bytes)
{
	struct line line = { text, text, true, false };
	u32 words[INST_WORDS] = { 0 }, size = 0, count;
	struct inst inst[2];

	for (char *end; size < sizeof(words) && *bytes != ']'; bytes = end, size++)
		words[size / 4] |= strtoul(bytes + 1, &end, 0) << 8 * (size % 4);
	count = inst_decode(inst, family, words);
	if (count == 2 && inst->id == OP_v_mfma_ld_scale_b32)
		return agrees_on_scaled(&line, inst, size);
	return agrees_on(&line, &inst[0], size) &&
	       (count == 1 || inst->unsupported || agrees_on(&line, &inst[1], size));
}

int main(int argc, char **argv)
{
	unsigned long lines = 0, wrong = 0, seen = 0;
	char text[TEXT_SIZE];

	family = family_named(argc > 1 ? argv[1] : NULL);
	shipped = argc > 3 && strcmp(argv[2], "--shipped") == 0;
	tallies = calloc(mnemonic_count, sizeof(*tallies));
	while (fgets(text, sizeof(text), stdin)) {
		const char *encoding = strstr(text, "; encoding: [");

		/* LLVM prints a comment in place of an operand that the hardware would reject. */
		if (!encoding || (!shipped && strstr(text, "/*")))
			continue;
		lines++;
		if (!agrees(text, strchr(encoding, '[')) && wrong++ < 1000)
			printf("decoded otherwise: %s", text);
	}
	for (size_t i = 0; i < mnemonic_count; i++) {
		seen += tallies[i].seen;
		wrong += shipped && tallies[i].stops;
		if (!shipped && !tallies[i].seen && mnemonics[i].numbers[family] >= 0 &&
		    !may_be_missing(&mnemonics[i])) {
			printf("LLVM never showed %s\n", mnemonics[i].name);
			wrong++;
		}
	}
	if (shipped && lines != strtoul(argv[3], NULL, 10)) {
		printf("we found %s instructions, and LLVM another number\n", argv[3]);
		wrong++;
	}
	printf("%s: %lu instructions, %lu mnemonics, %lu wrong\n", argv[1], lines, seen, wrong);
	return wrong != 0;
}
