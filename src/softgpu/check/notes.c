#include "notes.h"

#include "softgpu/wave/decode.h"
#include "softgpu/wave/split.h"
#include "softgpu/wave/transfer.h"

/* How many instructions each search goes over. */
enum {
	MOST_IN_POLL = 12,
	MOST_BEFORE_SWAP = 48,
	MOST_IN_UPDATE = 128
};

/* Decodes instructions in the order of their addresses. */
struct cursor {
	const struct wave *wave;
	u64 next;
	u32 words[INST_WORDS], count;
	struct inst steps[MAX_MICRO_OPS];
};

/* Returns the next instruction, or NULL if there is none. */
static const struct inst *advance(struct cursor *cursor)
{
	struct tlb *tlb = cursor->wave->tlb;
	const struct range *range = vm_find(tlb, cursor->next, ACCESS_EXECUTE);

	if (!range)
		return NULL;
	memset(cursor->words, 0, sizeof(cursor->words));
	memcpy(cursor->words, (const void *)(cursor->next + range->to_host),
	       MIN(sizeof(cursor->words), range->start + range->size - cursor->next));
	cursor->count = inst_split(cursor->steps,
				   inst_decode(cursor->steps, cursor->wave->family, cursor->words));
	cursor->next += cursor->steps[0].size;
	return cursor->steps[0].id == OP_COUNT ? NULL : cursor->steps;
}

static bool accesses_memory(const struct inst *inst)
{
	return inst->opcode->kind == KIND_MEMORY || inst->opcode->kind == KIND_ATOMIC;
}

static bool is_texture_access(const struct inst *inst)
{
	return inst->opcode->kind == KIND_WAVE && inst->encoding >= ENC_VMEM;
}

static u32 dwords_of(const struct inst *inst)
{
	return DIV_ROUND_UP(inst->opcode->bytes, 4);
}

static struct registers scalars(u32 first, u32 count)
{
	return (struct registers){ FIRST_SCALAR + first, count };
}

static struct registers of_operand(const struct operand *operand, u32 width)
{
	const u32 count = operand->type == TYPE_mask ? width / 32 : 1u + operand->wide;

	if (operand->kind == OPERAND_SGPR)
		return scalars(operand->reg, count);
	return (struct registers){ operand->reg, operand->kind == OPERAND_VGPR ? count : 0 };
}

struct registers notes_result(const struct inst *inst, u32 width)
{
	const enum opcode_kind kind = inst->opcode->kind;
	const enum type type = inst->opcode->dst_type;
	u32 count = type == TYPE_none ? 0 : 1 + type_is_64_bit(type);

	if (accesses_memory(inst) || is_texture_access(inst)) {
		if (!returns_data(inst) || inst->to_lds || has(inst, BLOCK))
			return (struct registers){ 0 };
		count = kind == KIND_WAVE || has(inst, TRANSPOSES)
				? 1
				: dwords_of(inst) << has(inst, PAIR);
	} else if (type == TYPE_mask) {
		return scalars(inst->mask_dst, inst->to_scalar ? 0 : width / 32);
	}
	if (inst->encoding <= ENC_SMEM || has(inst, TO_SGPR) ||
	    (kind == KIND_VECTOR && inst->to_scalar))
		return scalars(inst->dst, count);
	return (struct registers){ inst->dst, count };
}

static u32 address_registers(const struct inst *inst)
{
	if (inst->encoding == ENC_SMEM || has(inst, ADDS_LANE | COUNTS_LANES))
		return 0;
	if (inst->encoding == ENC_DS)
		return 1;
	if (inst->space == SPACE_BUFFER || inst->space == SPACE_SCRATCH)
		return inst->offset_in_vgpr + inst->indexed;
	return inst->base == NO_BASE ? 2 : 1;
}

/* For a memory access, the sources are its address, two sets of data, a base and an offset. */
enum {
	SOURCE_ADDRESS,
	SOURCE_DATA,
	SOURCE_SECOND_DATA,
	SOURCE_BASE,
	SOURCE_OFFSET,
	SOURCES
};

static void list_memory_sources(const struct inst *inst, struct registers out[SOURCES])
{
	out[SOURCE_ADDRESS] = (struct registers){ inst->src[0].reg, address_registers(inst) };
	if (inst->encoding != ENC_SMEM && !has(inst, LOADS | COUNTS_LANES | BLOCK)) {
		out[SOURCE_DATA] = (struct registers){ inst->src[1].reg, dwords_of(inst) };
		if (has(inst, PAIR | TWO_DATA))
			out[SOURCE_SECOND_DATA] =
				(struct registers){ inst->src[2].reg, dwords_of(inst) };
	}
	if (inst->encoding == ENC_DS)
		return;
	if (inst->base != NO_BASE)
		out[SOURCE_BASE] = scalars(inst->base, inst->space == SPACE_BUFFER    ? 4
						       : inst->space == SPACE_SCRATCH ? 1
										      : 2);
	out[SOURCE_OFFSET] = of_operand(&inst->scalar_offset, LANES);
}

static void list_sources(const struct inst *inst, u32 width, struct registers out[SOURCES])
{
	memset(out, 0, SOURCES * sizeof(*out));
	if (accesses_memory(inst))
		return list_memory_sources(inst, out);
	for (int i = 0; i < 3 && !is_texture_access(inst); i++) {
		if (inst->src[i].type != TYPE_none || inst->opcode->kind == KIND_MATRIX)
			out[i] = of_operand(&inst->src[i], width);
	}
}

static bool is_wait(const struct inst *inst)
{
	return inst->id == OP_s_nop && !strncmp(inst->name, "s_wait", strlen("s_wait"));
}

/* The fields are those of each ISA's S_WAITCNT. On RDNA 4, that waits for everything. */
static void read_waitcnt(enum softgpu_family family, u32 word, u8 limits[4])
{
	if (family == FAMILY_RDNA4) {
		memset(limits, 0, 4);
		return;
	}
	if (family >= FAMILY_RDNA3) {
		limits[COUNTER_LOADS] = field(word, 15, 10);
		limits[COUNTER_LDS] = field(word, 9, 4);
	} else {
		limits[COUNTER_LOADS] = field(word, 15, 14) << 4 | field(word, 3, 0);
		limits[COUNTER_LDS] = field(word, is_rdna(family) ? 13 : 11, 8);
	}
	limits[COUNTER_SCALAR] = limits[COUNTER_LDS];
	if (!is_rdna(family))
		limits[COUNTER_STORES] = limits[COUNTER_LOADS];
}

/* `word` is the first of the instruction. In a combined wait, LDS has the low byte. */
static void read_limits(const struct inst *inst, enum softgpu_family family, u32 word, u8 limits[4])
{
	const char *name = inst->name + strlen("s_wait");
	const bool combined = strstr(name, "cnt_dscnt");
	const u8 first = combined ? field(word, 13, 8) : field(word, 5, 0);

	memset(limits, NO_LIMIT, 4);
	if (!strcmp(name, "cnt"))
		read_waitcnt(family, word, limits);
	if (!strcmp(name, "_idle"))
		memset(limits, 0, 4);
	if (strstr(name, "vmcnt") || strstr(name, "loadcnt"))
		limits[COUNTER_LOADS] = first;
	if (strstr(name, "vscnt") || strstr(name, "storecnt"))
		limits[COUNTER_STORES] = first;
	if (strstr(name, "lgkmcnt") || strstr(name, "dscnt"))
		limits[COUNTER_LDS] = field(word, 5, 0);
	if (strstr(name, "kmcnt"))
		limits[COUNTER_SCALAR] = first;
}

static bool is_cache_operation(const struct inst *inst)
{
	return inst->opcode->kind == KIND_SCALAR && inst->encoding >= ENC_VMEM &&
	       inst->id != OP_s_nop;
}

/* RDNA's invalidation of L0 is in every __syncthreads, and orders nothing beyond the workgroup. */
static bool is_device_fence(const struct inst *inst, enum softgpu_family family)
{
	if (!is_cache_operation(inst))
		return false;
	return family == FAMILY_RDNA4 || is_cdna3_or_4(family) ? inst->coherent
							       : !strstr(inst->name, "gl0");
}

/*
 * Before gfx942 and RDNA 4, all that marks a volatile store is the wait that follows it at once
 * (AMDGPUUsage, "Memory Model"). But a barrier, a fence and a return begin with such a wait too.
 */
static bool is_awaited_at_once(struct cursor *cursor)
{
	const struct inst *next;
	bool awaited = false;
	u8 limits[4];

	while ((next = advance(cursor)) && is_wait(next)) {
		read_limits(next, cursor->wave->family, cursor->words[0], limits);
		awaited |= !limits[COUNTER_STORES];
	}
	return awaited && next && !is_cache_operation(next) && next->id != OP_s_barrier &&
	       next->id != OP_s_setpc_b64;
}

static bool overlap(struct registers a, struct registers b)
{
	return a.count && b.count && a.first < b.first + b.count && b.first < a.first + a.count;
}

/* Returns whether the instruction could lie in a loop that only repeats a load with these sources.
 */
static bool may_be_in_poll(const struct cursor *cursor, const struct registers sources[SOURCES])
{
	for (const struct inst *step = cursor->steps; step < cursor->steps + cursor->count;
	     step++) {
		for (int i = 0; i < SOURCES; i++) {
			if (overlap(notes_result(step, cursor->wave->width), sources[i]))
				return false;
		}
	}
	return cursor->steps->id != OP_s_barrier && cursor->steps->id != OP_s_barrier_wait;
}

/*
 * Returns whether the load is alone in a short loop, and always has the same address. A compiler
 * would have moved it out of the loop unless it was atomic or volatile.
 */
static bool is_polled(struct cursor *cursor, const struct inst *load, u64 pc)
{
	struct registers sources[SOURCES] = { 0 };
	const struct inst *next;
	u64 start = UINT64_MAX, end;

	/* The loop of a volatile load may compute the same flat address anew each time. */
	if (load->encoding == ENC_DS || !load->coherent)
		list_sources(load, cursor->wave->width, sources);
	for (int i = 0; i < MOST_IN_POLL && start > pc && (next = advance(cursor)); i++) {
		if (next->id >= OP_s_branch && next->id <= OP_s_cbranch_execnz)
			start = cursor->next + (i16)cursor->words[0] * (i64)sizeof(u32);
	}
	if (start > pc || pc - start > MOST_IN_POLL * sizeof(u64))
		return false;
	for (end = cursor->next, cursor->next = start; cursor->next < end;) {
		const bool is_load = cursor->next == pc;

		next = advance(cursor);
		if (!next || accesses_memory(next) != is_load || !may_be_in_poll(cursor, sources))
			return false;
	}
	return true;
}

/* Compilers build the atomics that the GPU lacks from a plain load and a loop of these. */
static bool precedes_swap(struct cursor *cursor)
{
	const struct inst *next;

	for (int i = 0; i < MOST_BEFORE_SWAP && (next = advance(cursor)); i++) {
		if (next->opcode->kind == KIND_ATOMIC)
			return has(next, TWO_DATA);
		if (next->id == OP_s_endpgm ||
		    (accesses_memory(next) && next->encoding != ENC_SMEM &&
		     next->space != SPACE_SCRATCH && next->space != SPACE_BUFFER))
			break;
	}
	return false;
}

static u32 traits_of_access(const struct inst *inst, const struct wave *wave, u64 pc)
{
	const struct cursor after = { wave, .next = pc + inst->size };
	const bool global = inst->encoding != ENC_DS && inst->space != SPACE_SCRATCH;
	struct cursor cursor = after;

	if (inst->opcode->kind == KIND_ATOMIC)
		return !returns_data(inst) &&
				       (strstr(inst->name, "_add") || strstr(inst->name, "_sub"))
			       ? NOTE_ACCUMULATES
			       : 0;
	if (has(inst, LOADS) && is_polled(&cursor, inst, pc))
		return NOTE_POLLS | (global && inst->coherent ? NOTE_FLAG : 0);
	if (global && (inst->coherent || inst->group_wide))
		return inst->coherent ? NOTE_FLAG : NOTE_POLLS;
	cursor = after;
	if (has(inst, STORES))
		return global && !is_cdna3_or_4(wave->family) && wave->family != FAMILY_RDNA4 &&
				       is_awaited_at_once(&cursor)
			       ? NOTE_FLAG
			       : 0;
	return inst->opcode->bytes <= sizeof(u64) && precedes_swap(&cursor) ? NOTE_GUESSES : 0;
}

void notes_take(struct inst *inst, const struct wave *wave, u64 pc)
{
	struct inst_notes *notes = &inst->notes;
	struct cursor cursor = { wave, .next = pc };
	struct registers operands[SOURCES];

	*notes = (struct inst_notes){ 0 };
	list_sources(inst, wave->width, operands);
	if (accesses_memory(inst)) {
		notes->traits = traits_of_access(inst, wave, pc);
	} else if (is_wait(inst) && advance(&cursor)) {
		notes->traits = NOTE_WAITS;
		read_limits(inst, wave->family, cursor.words[0], notes->limits);
	} else if (is_device_fence(inst, wave->family)) {
		notes->traits = NOTE_FENCES;
	} else if (inst->encoding < ENC_DS && inst->encoding != ENC_SMEM) {
		/* A load that is still in flight would overwrite the result. */
		operands[SOURCES - 1] = notes_result(inst, wave->width);
	}
	for (int i = 0; i < SOURCES; i++) {
		notes->registers[i] = operands[i].count ? operands[i].first : 0;
		notes->masks[i] = (1ull << 8 * MIN(operands[i].count, 4)) - 1;
	}
}

static bool any_set(const bool *fed, struct registers registers)
{
	return memchr(fed + registers.first, true, registers.count);
}

/* This follows the instructions in the order of their addresses, whatever conditional branches lie
 * among them.
 */
bool notes_load_feeds(const struct wave *wave, u64 load_pc, const struct inst *store)
{
	struct cursor cursor = { wave, .next = load_pc };
	const u64 store_pc = wave->pc - store->size;
	struct registers sources[SOURCES];
	bool fed[ALL_REGISTERS] = { false };

	for (int i = 0; i < MOST_IN_UPDATE && cursor.next < store_pc && advance(&cursor); i++) {
		if (cursor.steps->id == OP_s_branch)
			return false;
		for (const struct inst *step = cursor.steps; step < cursor.steps + cursor.count;
		     step++) {
			const struct registers result = notes_result(step, wave->width);
			bool is_fed = !i;

			list_sources(step, wave->width, sources);
			for (int k = 0; k < SOURCES; k++)
				is_fed |= any_set(fed, sources[k]);
			memset(fed + result.first, is_fed, result.count);
		}
	}
	list_sources(store, wave->width, sources);
	return cursor.next == store_pc &&
	       (any_set(fed, sources[SOURCE_DATA]) || any_set(fed, sources[SOURCE_SECOND_DATA]));
}
