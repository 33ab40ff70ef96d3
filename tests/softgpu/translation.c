/*
 * "translation FIRST_SEED COUNT" runs random machine code on the interpreter and through the
 * translator, on each family and wave size. Both must leave the same registers, memory and fault.
 * "translation limits" checks what is translated, and the memory that holds the code.
 * The wave machine is linked in without the driver, so this file gives it an address space.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "softgpu/wave/code.h"
#include "softgpu/wave/decode.h"
#include "softgpu/wave/decoded.h"
#include "softgpu/wave/opcodes.h"
#include "softgpu/wave/translate/usage.h"

enum {
	INSTRUCTIONS = 20,
	WAVES_PER_PROGRAM = 8,
	MEMORY_WORDS = 4096,
	/* Results go to the registers below these, so that the others keep their addresses. */
	DATA_REGS = 8,
	OFFSET_REG = 16,
	POINTER_REG = 24,
	COMPARED_REGS = 32,
	BASE_REG = 32,
	SOFFSET_REG = 36
};

/* The memory lies across a multiple of 4 GiB, where the high word of an address changes. */
#define MEMORY_ADDRESS (0x500000000 - 3 * MEMORY_WORDS)
#define CODE_ADDRESS 0x10000
#define MAX_CODE_BYTES (32 << 20)

#define COMMON_OPCODES \
	" v_mov_b32 v_cndmask_b32 v_add_u32 v_addc_co_u32 v_mad_u64_u32 v_lshlrev_b64 v_mul_hi_u32" \
	" v_bfe_u32 v_perm_b32 v_mbcnt_hi_u32_b32 v_dot4c_i32_i8 v_cmp_lt_i64 v_add_f32 v_fma_f32" \
	" v_max_f32 v_rcp_f32 v_div_scale_f32 v_div_fmas_f32 v_div_fixup_f32 v_cmp_class_f32 v_fma_f64" \
	" v_cmp_lg_f32 v_pk_fma_f16 v_cvt_f32_f16 v_cvt_f16_f32 v_cvt_u32_f32 v_cvt_f64_i32 v_ldexp_f32 "

static u32 code[INSTRUCTIONS * INST_WORDS + 1];
static struct state {
	u32 memory[MEMORY_WORDS];
	/* As in a group, a load may pass the end of LDS. */
	u32 lds[MEMORY_WORDS + 16];
	struct stop stop;
	struct wave wave;
} now, initial, wanted;

/* The code is mapped again and again, from its address on. */
const struct range *vm_walk(struct tlb *tlb, u64 address, enum access access)
{
	const u64 copy = address - (address - CODE_ADDRESS) % sizeof(code);
	const struct range ranges[] = {
		{ MEMORY_ADDRESS, sizeof(now.memory), (u64)now.memory - MEMORY_ADDRESS,
		  ACCESS_READ | ACCESS_WRITE },
		{ copy, sizeof(code), (u64)code - copy, ACCESS_EXECUTE },
	};

	for (int i = 0; i < 2; i++) {
		if (address - ranges[i].start < ranges[i].size && (ranges[i].allowed & access))
			return memcpy(&tlb->ranges[tlb->victim++ % TLB_RANGES], &ranges[i],
				      sizeof(*ranges));
	}
	tlb->fault = (struct fault){ address, access, false };
	return NULL;
}

bool vm_read(struct tlb *tlb, u64 address, void *out, u64 size)
{
	const void *from = vm_translate(tlb, address, size, ACCESS_READ);

	return from && memcpy(out, from, size);
}

static u64 code_epoch, seed;

u64 vm_code_epoch(void)
{
	return code_epoch;
}

void vm_invalidate_code(void)
{
	code_epoch++;
}

void event_interrupt(u32 id)
{
	abort();
}

static bool refuses_code;
static u64 published_bytes;
static u64 lowest_code, highest_code;

int mprotect(void *start, size_t size, int protection)
{
	if ((protection & PROT_WRITE) && (protection & PROT_EXEC))
		abort();
	if (protection & PROT_EXEC) {
		if (refuses_code)
			return -1;
		/* Once the cache has been emptied, its code begins anew. */
		if ((u64)start + PAGE_SIZE < highest_code || (u64)start > highest_code + PAGE_SIZE)
			lowest_code = highest_code = (u64)start;
		published_bytes += (u64)start + size - highest_code;
		highest_code = (u64)start + size;
	}
	return syscall(SYS_mprotect, start, size, protection);
}

static u32 draw(void)
{
	seed = seed * 6364136223846793005 + 1442695040888963407;
	return (seed ^ seed >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

#define ONE_OF(...) \
	((const u32[]){ __VA_ARGS__ }[draw() % ARRAY_SIZE(((const u32[]){ __VA_ARGS__ }))])

/* Gives the edges of integers, halves, floats and the high words of doubles more than their share.
 */
static u32 draw_value(void)
{
	const u32 signs = ONE_OF(0, 0, 0x80000000, 0x80008000);

	switch (draw() % 6) {
	case 0:
		return (i32)draw() >> draw() % 32;
	case 1:
		return (1u << draw() % 32) + draw() % 3 - 1;
	case 2:
		return signs ^ ONE_OF(0, 0, 1, 0x3f800000, 0x7f800000, 0x7fc00000, 0x7f800001,
				      0x7ff00000, 0x7ff00001, 0x7c007e00, 0x7c017c00, 0x3c000001,
				      0x00800000, 0x4f000000, 0x4f800000);
	case 3:
		return (draw() & 0x87ffffff) + 0x3c000000;
	default:
		return draw();
	}
}

struct encoded {
	u32 words[INST_WORDS];
};

/* One encoding of each opcode in each of its forms, by kind of instruction. */
static struct pool {
	u32 count;
	struct encoded items[2048];
} pools[FAMILY_COUNT][KIND_ATOMIC + 1];

static bool is_safe(const struct inst *inst)
{
	struct usage usage = { 0 };

	if (!inst->name || inst->opcode->kind > KIND_ATOMIC ||
	    inst->opcode->kind == KIND_UNIMPLEMENTED || inst->unsupported)
		return false;
	if (inst->opcode->kind == KIND_WAVE && inst->src[0].kind != OPERAND_VGPR &&
	    inst->id != OP_v_writelane_b32)
		return false;
	usage_add(&usage, inst, LANES);
	if (inst->opcode->kind == KIND_SCALAR && inst->encoding >= ENC_SOPP)
		return usage.flow == FLOW_BRANCHES || inst->id == OP_s_nop ||
		       inst->id == OP_s_denorm_mode;
	return usage.flow == FLOW_GOES_ON && !strstr(inst->name, "barrier");
}

static void fill_pools(enum softgpu_family family)
{
	static bool seen[FAMILY_COUNT][OP_COUNT][ENCODING_COUNT][SPACE_BUFFER + 1];

	seed = family;
	for (int i = 0; i < 1 << 19; i++) {
		/* The encodings with the most opcodes have the longest prefixes. */
		struct encoded item = { { draw() | ONE_OF(0, 0x7c000000, 0xbe800000, 0xbf000000,
							  0xc0000000, 0xd0000000, 0xd3800000),
					  draw(), draw() } };
		struct inst inst[2];
		const u32 count = inst_decode(inst, family, item.words);
		struct pool *pool;
		bool *known;

		if (!is_safe(inst) || !is_safe(&inst[count - 1]))
			continue;
		known = &seen[family][inst->id][inst->encoding]
			     [inst->encoding == ENC_VMEM ? inst->space : 0];
		pool = &pools[family][inst->opcode->kind];
		if (!*known)
			pool->items[pool->count++] = item;
		*known = true;
	}
}

/* The distance of a register from a range, in bits that must change. */
static u32 outside(u32 reg, u32 first, u32 count)
{
	return __builtin_popcount((reg ^ first) & -count);
}

static u32 cost_of_scalar(u32 reg)
{
	return MIN(outside(reg, 0, DATA_REGS),
		   MIN(outside(reg, REG_VCC, 1), outside(reg, REG_EXEC, 1)));
}

static u32 cost_of_operand(const struct operand *operand)
{
	return operand->kind == OPERAND_VGPR   ? outside(operand->reg, 0, DATA_REGS)
	       : operand->kind == OPERAND_SGPR ? cost_of_scalar(operand->reg)
					       : 0;
}

static u32 cost_of_access(const struct inst *inst)
{
	const bool has_pointer = inst->encoding != ENC_DS && inst->space <= SPACE_GLOBAL &&
				 inst->base == NO_BASE && inst->space != SPACE_SCRATCH;
	u32 cost = inst->coherent + inst->to_lds + inst->indexed +
		   outside(inst->dst, 0, DATA_REGS) +
		   __builtin_popcount(inst->offset & (has(inst, PAIR) ? 0xf0f0 : ~0xfc));

	if (inst->scalar_offset.kind)
		cost += inst->scalar_offset.kind == OPERAND_SGPR
				? outside(inst->scalar_offset.reg, SOFFSET_REG, 1)
				: __builtin_popcount(inst->scalar_offset.constant & ~0x3c);
	if (inst->encoding != ENC_DS && inst->base != NO_BASE)
		cost += outside(inst->base, inst->space == SPACE_SCRATCH ? SOFFSET_REG : BASE_REG,
				1);
	if (inst->encoding == ENC_SMEM)
		return cost;
	return cost + cost_of_operand(&inst->src[1]) +
	       (has(inst, PAIR) ? cost_of_operand(&inst->src[2]) : 0) +
	       (has_pointer ? outside(inst->src[0].reg, POINTER_REG, 8) + inst->src[0].reg % 2
			    : outside(inst->src[0].reg, OFFSET_REG, 4));
}

/* The cost is 0 if the instruction uses the few registers that others use, and has no rare
 * modifier. */
static u32 cost_of(const struct inst *inst)
{
	const enum opcode_kind kind = inst->opcode->kind;
	const bool gives_mask = inst->opcode->dst_type == TYPE_mask;
	u32 cost = 0;

	if (kind == KIND_MEMORY || kind == KIND_ATOMIC)
		return cost_of_access(inst);
	for (int i = 0; i < 3; i++)
		cost += cost_of_operand(&inst->src[i]);
	if (kind == KIND_SCALAR || inst->to_scalar)
		return cost + cost_of_scalar(inst->dst);
	if (inst->encoding != ENC_DS)
		cost += inst->clamp + __builtin_popcount(inst->omod);
	return cost + (gives_mask ? 0 : outside(inst->dst % FIRST_AGPR, 0, DATA_REGS)) +
	       (gives_mask || has(inst, CARRIES) ? cost_of_scalar(inst->mask_dst) : 0);
}

/* Flips bits at random for as long as the opcode stays, and keeps what costs no more. */
static struct inst vary(enum softgpu_family family, struct encoded *item)
{
	struct inst best[2], tried[2];
	u32 least = UINT32_MAX;

	inst_decode(best, family, item->words);
	for (int round = 0; round < 300 || (least && round < 1000); round++) {
		struct encoded other = *item;
		u32 count, cost;

		other.words[draw() % DIV_ROUND_UP(best->size, 4)] ^= 1u << draw() % 32;
		if (round == 0 && best->size == 4 && best->encoding >= ENC_VOP1 && draw() % 3 == 0)
			other = (struct encoded){ { (item->words[0] & ~0x1ffu) |
							    ONE_OF(0xf9, 0xfa, 0xe9, 0xff),
						    draw() } };
		count = inst_decode(tried, family, other.words);
		if (!is_safe(tried) || !is_safe(&tried[count - 1]) || tried->id != best->id ||
		    (round && tried->encoding >= ENC_VOP1 && tried->size != best->size))
			continue;
		cost = cost_of(tried) + (count > 1 ? cost_of(&tried[1]) : 0);
		if (cost <= least) {
			least = cost;
			*item = other;
			best[0] = tried[0];
		}
	}
	return best[0];
}

/* Returns the first word of an instruction without operands. */
static u32 word_of(enum softgpu_family family, enum opcode_id id)
{
	for (u32 words[INST_WORDS] = { 0xbf800000 };; words[0] += 1 << 16) {
		struct inst inst[2];

		inst_decode(inst, family, words);
		if (inst->id == id)
			return words[0];
	}
}

/* After s_endpgm no register is live, and after s_trap all are. Branches lead forwards. */
static void write_program(enum softgpu_family family, bool ends)
{
	const u32 memory_share = ONE_OF(0, 2, 6) + 2 * ends;
	u32 starts[INSTRUCTIONS + 1] = { 0 };
	bool branches[INSTRUCTIONS];

	for (int i = 0; i < INSTRUCTIONS; i++) {
		const struct pool *pool =
			&pools[family][draw() % 16 < memory_share
					       ? (draw() % 16 ? KIND_MEMORY : KIND_ATOMIC)
					       : ONE_OF(KIND_SCALAR, KIND_SCALAR, KIND_WAVE,
							KIND_VECTOR, KIND_VECTOR, KIND_VECTOR,
							KIND_VECTOR, KIND_VECTOR, KIND_VECTOR)];
		struct encoded item = pool->items[draw() % pool->count];
		const struct inst inst = vary(family, &item);

		memcpy(code + starts[i], item.words, inst.size);
		starts[i + 1] = starts[i] + inst.size / sizeof(u32);
		branches[i] = inst.encoding == ENC_SOPP && strstr(inst.name, "branch");
	}
	for (int i = 0; i < INSTRUCTIONS; i++) {
		if (branches[i])
			code[starts[i]] =
				(code[starts[i]] & ~0xffffu) |
				(starts[i + 1 + draw() % (INSTRUCTIONS - i)] - starts[i + 1]);
	}
	code[starts[INSTRUCTIONS]] = word_of(family, ends ? OP_s_endpgm : OP_s_trap);
}

/* A program mostly sees the same pattern of addresses each time, as real ones do. */
static void set_addresses(struct wave *wave, u64 habit)
{
	for (u32 i = 0; i < 4; i++) {
		const u32 kind = draw() % 16 ? habit >> 8 * i : draw();
		const i32 stride = (const i32[]){ 4, 4, 0, 1, 2, 8, 16, -4 }[kind % 8];
		const u32 period = (const u32[]){ 64, 64, 16, 1 }[kind / 8 % 4];
		const u32 reach = draw() % 32 ? 3 * MEMORY_WORDS : 4 * MEMORY_WORDS;

		for (u32 lane = 0, offset = 0; lane < LANES; lane++) {
			offset = lane % period ? offset + stride : draw() % reach / 8 * 8 + 256;
			wave->v[OFFSET_REG + i][lane] = offset;
			wave->v[POINTER_REG + 2 * i][lane] = MEMORY_ADDRESS + offset;
			wave->v[POINTER_REG + 2 * i + 1][lane] = (MEMORY_ADDRESS + offset) >> 32;
		}
	}
	store_pair(&wave->s[BASE_REG], MEMORY_ADDRESS);
	store_pair(wave_flat_scratch(wave), MEMORY_ADDRESS);
	wave->s[BASE_REG + 2] = sizeof(now.memory) - (draw() % 8 ? 0 : draw() % sizeof(now.memory));
	wave->s[BASE_REG + 3] = 3 << 28;
	if (habit >> 32 & 1) {
		wave->s[BASE_REG + 1] |= wave->family >= FAMILY_RDNA3 ? 1u << 30 : 1u << 31;
		wave->s[BASE_REG + 3] |= 1 << 23 | (wave->width == 32 ? 2 : 3) << 21;
	}
	wave->s[SOFFSET_REG] = draw() % 8 ? draw() % 8 * 4 : draw() % 32;
}

static void set_up(enum softgpu_family family, u32 width, u64 habit, struct tlb *tlb)
{
	struct wave *wave = &initial.wave;
	const u32 denormals = habit >> 40 & 3 ? 0xf : habit >> 42 & 1 ? 0xc : habit >> 44 & 0xf;

	memset(wave, 0, offsetof(struct wave, v));
	wave->pc = CODE_ADDRESS;
	wave->scc = draw() % 2;
	wave->family = family;
	wave->width = width;
	wave->lanes = ALL_LANES >> (LANES - width);
	wave->lds = (u8 *)now.lds;
	wave->lds_size = sizeof(now.memory);
	wave->tlb = tlb;
	wave->stop = &now.stop;
	wave_set_mode(wave, draw() % 32 ? denormals << MODE_DENORMALS_32 | (habit >> 48 & 1)
										   << MODE_IEEE
					: draw() & (0x3ff | 1 << MODE_F16_OVERFLOW));
	for (u32 reg = 0; reg < SCALAR_REGS; reg++)
		wave->s[reg] = draw_value();
	for (u32 reg = 0; reg < 2 * DATA_REGS; reg++) {
		for (u32 lane = 0; lane < LANES; lane++)
			wave->v[reg][lane] = wave->v[FIRST_AGPR + (reg ^ 1)][lane] = draw_value();
	}
	for (u32 i = 0; i < MEMORY_WORDS; i++)
		initial.memory[i] = initial.lds[i ^ 1] = draw();
	set_addresses(wave, habit);
	if (draw() % 4)
		wave_set_mask(wave, REG_EXEC,
			      draw() % 3 ? ALL_LANES : ALL_LANES >> draw() % 64 << draw() % 64);
}

static void copy_state(struct state *to, const struct state *from)
{
	memcpy(to, from, offsetof(struct state, wave.v[COMPARED_REGS]));
	memcpy(to->wave.v[FIRST_AGPR], from->wave.v[FIRST_AGPR], COMPARED_REGS * sizeof(vreg));
}

static void run(struct code_cache *cache, bool translates)
{
	machine.translation = translates ? TRANSLATE_ALWAYS : TRANSLATE_NEVER;
	copy_state(&now, &initial);
	code_refresh(cache, NULL, now.wave.width);
	code_run(cache, &now.wave, 2 * INSTRUCTIONS);
}

static char difference[128];

static bool differs(const char *what, u32 number, const u32 *got, const u32 *expected, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		if (got[i] != expected[i])
			return snprintf(difference, sizeof(difference),
					"%s %u, word %u, is %08x and not %08x", what, number, i,
					got[i], expected[i]);
	}
	return false;
}

static bool results_differ(void)
{
	const struct wave *got = &now.wave, *expected = &wanted.wave;
	bool any = differs("memory", 0, now.memory, wanted.memory, MEMORY_WORDS) ||
		   (wanted.stop.cause != STOP_FAULT &&
		    differs("LDS", 0, now.lds, wanted.lds, MEMORY_WORDS)) ||
		   differs("the ending", 0,
			   (u32[]){ got->pc, got->state, now.stop.cause, now.stop.fault.address },
			   (u32[]){ expected->pc, expected->state, wanted.stop.cause,
				    wanted.stop.fault.address },
			   4);

	if (any || wanted.stop.cause != STOP_TRAP)
		return any;
	for (u32 i = 0; i < 2 * COMPARED_REGS && !any; i++) {
		const u32 reg = i % COMPARED_REGS + i / COMPARED_REGS * FIRST_AGPR;

		any = differs("vector register", reg, got->v[reg], expected->v[reg], got->width);
	}
	return any || differs("the scalar registers", 0, got->s, expected->s, SCALAR_REGS) ||
	       differs("SCC", 0, &(u32){ got->scc }, &(u32){ expected->scc }, 1);
}

static struct code_cache interpreted, translated;
static struct tlb tlb;

static bool engines_differ(void)
{
	run(&interpreted, false);
	copy_state(&wanted, &now);
	run(&translated, true);
	return results_differ();
}

/* Leaves out the instructions that are not needed for the difference, and prints the others. */
static void print_shortest(enum softgpu_family family, bool is_repeatable)
{
	struct inst inst[2];

	for (int prints = !is_repeatable; prints < 2; prints++) {
		for (u32 *words = code; inst_decode(inst, family, words),
			 inst->id != OP_s_trap && inst->id != OP_s_endpgm;
		     words += inst->size / sizeof(u32)) {
			const struct encoded kept = *(struct encoded *)words;

			if (prints && inst->id != OP_s_nop)
				printf("\t%08x %08x %08x  %s\n", words[0], words[1], words[2],
				       inst->name);
			for (u32 i = 0; !prints && i < inst->size / sizeof(u32); i++)
				words[i] = word_of(family, OP_s_nop);
			vm_invalidate_code();
			if (!prints && !engines_differ())
				memcpy(words, &kept, inst->size);
		}
	}
}

static bool program_fails(u32 number)
{
	const enum softgpu_family family = number % FAMILY_COUNT;
	const u32 width = is_rdna(family) && number / FAMILY_COUNT % 2 ? 32 : LANES;
	u64 habit;

	seed = number;
	write_program(family, draw() % 3 == 0);
	vm_invalidate_code();
	habit = join(draw(), draw());
	for (int i = 0; i < WAVES_PER_PROGRAM; i++) {
		set_up(family, width, habit, &tlb);
		if (!engines_differ())
			continue;
		vm_invalidate_code();
		print_shortest(family, engines_differ());
		printf("program %u differs in wave %d: family %d, EXEC %lx of %u, MODE %x: %s\n",
		       number, i, family, wave_exec(&initial.wave), width, initial.wave.mode,
		       difference);
		return true;
	}
	return false;
}

static void expect(bool holds, const char *promise, const char *subject)
{
	if (holds)
		return;
	printf("it is not true that %s%s\n", promise, subject);
	exit(1);
}

/* A row stays with its handler if the C compiler's headers expand it to something unknown. */
static void common_opcodes_are_translated(void)
{
	const struct pool *pool = &pools[FAMILY_CDNA2][KIND_VECTOR];
	u32 count = 0;

	for (u32 i = 0; i < pool->count; i++) {
		struct encoded item = pool->items[i];
		struct inst inst = vary(FAMILY_CDNA2, &item);
		char name[INST_NAME_SIZE];
		bool is_lowered;

		for (int j = 0; j < 3; j++) {
			if (inst.src[j].kind == OPERAND_STATUS || inst.clamp || inst.omod) {
				inst = vary(FAMILY_CDNA2, &item);
				j = -1;
			}
		}
		memcpy(code, item.words, inst.size);
		code[inst.size / sizeof(u32)] = word_of(FAMILY_CDNA2, OP_s_trap);
		vm_invalidate_code();
		set_up(FAMILY_CDNA2, LANES, 0, &tlb);
		wave_set_mode(&initial.wave, 0xf << MODE_DENORMALS_32);
		wave_set_mask(&initial.wave, REG_EXEC, ALL_LANES);
		run(&translated, true);
		is_lowered =
			!decoded_at(translated.decoded, &now.wave, CODE_ADDRESS)->needs_handler;
		count += is_lowered;
		snprintf(name, sizeof(name), " %s ", inst.name);
		expect(is_lowered || !strstr(COMMON_OPCODES, name), "the translator knows", name);
	}
	printf("%u of gfx90a's %u forms of vector instructions are translated\n", count,
	       pool->count);
}

/* At another address each time, the same code is translated again and again. */
static void code_is_bounded(void)
{
	const u64 enough = MAX_CODE_BYTES + MAX_CODE_BYTES / 16;

	write_program(FAMILY_CDNA2, false);
	vm_invalidate_code();
	published_bytes = 0;
	set_up(FAMILY_CDNA2, LANES, 0, &tlb);
	for (u32 i = 0; i < 1 << 16 && published_bytes < enough; i++) {
		initial.wave.pc += sizeof(code);
		expect(!engines_differ(), "results stay the same when the cache is emptied", "");
		expect(highest_code - lowest_code <= MAX_CODE_BYTES, "the code is bounded", "");
	}
	expect(published_bytes >= enough, "translation goes on after the cache was full", "");
}

static int check_limits(void)
{
	fill_pools(FAMILY_CDNA2);
	common_opcodes_are_translated();
	code_is_bounded();
	refuses_code = true;
	for (u32 i = 0; i < 20; i++)
		expect(!program_fails(i * FAMILY_COUNT),
		       "the interpreter runs where code is refused", "");
	return 0;
}

/* The leak checker cannot see what only the translator's mapping points to. */
static void empty_cache(void)
{
	vm_invalidate_code();
	code_refresh(&translated, NULL, LANES);
}

int main(int argc, char **argv)
{
	const u32 first = argc == 3 ? atoi(argv[1]) : 0, count = argc == 3 ? atoi(argv[2]) : 0;
	u32 failures = 0;

	simd_detect();
	if (!simd_lanes())
		return 77;
	atexit(empty_cache);
	if (argc != 3)
		return check_limits();
	for (int family = 0; family < FAMILY_COUNT; family++)
		fill_pools(family);
	for (u32 number = first; number < first + count && failures < 10; number++)
		failures += program_fails(number);
	printf("%u of %u programs differ, with vectors of %u lanes\n", failures, count,
	       simd_lanes());
	return failures || !published_bytes;
}
