#include "emit_memory.h"

#include "emit_uniform.h"

/* The host's vectors consist of parts of this size, between which most shuffles cannot move data.
 */
enum {
	PART_BYTES = 16
};

enum {
	CACHE_LINE = 64,
	MAX_PREFETCH = 4 * CACHE_LINE
};

struct access_code {
	struct registers *registers;
	struct assembler *as;
	const struct node *node, *address;
	enum gpr base;
	/* Whether the lanes' bytes follow each other without gaps. */
	bool consecutive;
};

/* Returns base + index * factor, for which it may use RAX. */
static struct x86_operand scaled(struct assembler *as, enum gpr base, enum gpr index, i32 factor)
{
	if (factor != 1 && factor != 2 && factor != 4 && factor != 8) {
		EMIT(as, IMUL, R64(RAX), R64(index), x86_immediate(factor));
		index = RAX;
		factor = 1;
	}
	return x86_indexed(x86_memory(base, 0, sizeof(u64)), index, factor);
}

/* Returns where a lane of the present chunk points, by its own index. */
static struct x86_operand by_index(const struct access_code *code, u32 lane)
{
	const struct x86_operand indices =
		chunk_at(code->registers, lanes_of(code->registers->emitter, code->address->in[1]));

	EMIT(code->as, MOVSXD, R64(RAX), x86_part(indices, lane * sizeof(u32), sizeof(u32)));
	return scaled(code->as, code->base, RAX, code->address->immediate.scale);
}

/* The host's own prefetcher cannot learn from the addresses that waves use in turn. */
static void prefetch(const struct access_code *code)
{
	const struct node *movement =
		code->address->in[code->address->op == IR_WAVE_ADDRESS ? 1 : 2];
	const i64 bytes =
		(i64)code->address->immediate.stride * code->registers->emitter->ir->chunk_lanes;

	if (!movement || bytes < 0 || bytes > MAX_PREFETCH)
		return;
	EMIT(code->as, MOV, R64(RAX), place_of(code->registers->emitter, movement));
	for (i64 done = 0; done < MAX(bytes, 1); done += CACHE_LINE)
		EMIT(code->as, PREFETCHT0,
		     x86_indexed(x86_memory(code->base, code->node->immediate.offset + done, 1),
				 RAX, 1));
}

static struct access_code begin(struct registers *registers, struct addresses *addresses,
				const struct node *node)
{
	static const enum gpr gprs[ADDRESS_REGISTERS] = { RSI, RDI, R8, R9, RDX };
	const struct node *address = node->in[0];
	struct access_code code = {
		registers,
		&registers->emitter->as,
		node,
		address,
		RAX,
		address->op != IR_LANE_ADDRESS && address->immediate.stride == node->immediate.bytes
	};
	u32 i = 0;

	while (i < ADDRESS_REGISTERS && addresses->held[i] != address)
		i++;
	if (i < ADDRESS_REGISTERS) {
		code.base = gprs[i];
		return code;
	}
	i = addresses->victim++ % ADDRESS_REGISTERS;
	addresses->held[i] = address;
	code.base = gprs[i];
	EMIT(code.as, MOV, R64(code.base), place_of(registers->emitter, address->in[0]));
	if (address->op == IR_WAVE_ADDRESS)
		EMIT(code.as, LEA, R64(code.base),
		     scaled(code.as, code.base, LANE, address->immediate.stride));
	if (address->op == IR_CHUNK_ADDRESS)
		EMIT(code.as, LEA, R64(code.base), by_index(&code, 0));
	prefetch(&code);
	return code;
}

static struct x86_operand lane_memory(const struct access_code *code, u32 lane, u32 bytes)
{
	const i64 offset = code->node->immediate.offset;

	if (code->address->op == IR_LANE_ADDRESS)
		return x86_part(by_index(code, lane), offset, bytes);
	return x86_memory(code->base, offset + (i64)lane * code->address->immediate.stride, bytes);
}

/* Each part of a vector has the data of one, two or four of four neighbouring lanes. */
static u32 lanes_per_part(const struct access_code *code)
{
	return PART_BYTES / MAX(code->node->immediate.bytes, sizeof(u32));
}

static u32 first_lane_of_part(const struct access_code *code, u32 part)
{
	return 4 * part + code->node->immediate.vector * lanes_per_part(code);
}

static bool moves_whole_parts(const struct access_code *code)
{
	return code->node->immediate.bytes == PART_BYTES ||
	       (code->consecutive && code->node->immediate.bytes == 8);
}

/* Moves the elements of a part one by one. Bytes and halves lie at the start of their dwords. */
static void move_elements(const struct access_code *code, struct x86_operand xmm, u32 part,
			  bool loads)
{
	static const ZydisMnemonic inserts[] = { ZYDIS_MNEMONIC_VPINSRB, ZYDIS_MNEMONIC_VPINSRW,
						 ZYDIS_MNEMONIC_VPINSRD, ZYDIS_MNEMONIC_VPINSRQ };
	static const ZydisMnemonic extracts[] = { ZYDIS_MNEMONIC_VPEXTRB, ZYDIS_MNEMONIC_VPEXTRW,
						  ZYDIS_MNEMONIC_VPEXTRD, ZYDIS_MNEMONIC_VPEXTRQ };
	const u32 bytes = code->node->immediate.bytes, size = __builtin_ctz(bytes);
	const ZydisMnemonic move = bytes == 8 ? ZYDIS_MNEMONIC_VMOVQ : ZYDIS_MNEMONIC_VMOVD;

	if (loads && bytes < sizeof(u32))
		EMIT(code->as, VXORPS, xmm, xmm, xmm);
	for (u32 i = 0; i < lanes_per_part(code); i++) {
		const struct x86_operand memory =
			lane_memory(code, first_lane_of_part(code, part) + i, bytes);
		const struct x86_operand place =
			x86_immediate(i * DIV_ROUND_UP(sizeof(u32), bytes));

		if (i == 0 && bytes >= sizeof(u32))
			EMIT_ANY(code->as, move, loads ? xmm : memory, loads ? memory : xmm);
		else if (loads)
			EMIT_ANY(code->as, inserts[size], xmm, xmm, memory, place);
		else
			EMIT_ANY(code->as, extracts[size], memory, xmm, place);
	}
}

static void load_parts(const struct access_code *code, u32 number)
{
	const struct x86_operand to = vector(code->registers, number);
	const bool wide = code->registers->bytes == 64;

	for (u32 part = 0; part < code->registers->bytes / PART_BYTES; part++) {
		struct x86_operand from = x86_vector(part ? SCRATCH_VECTOR : number, PART_BYTES);

		if (!moves_whole_parts(code))
			move_elements(code, from, part, true);
		else if (part)
			from = lane_memory(code, first_lane_of_part(code, part), PART_BYTES);
		else
			EMIT(code->as, VMOVUPS, from,
			     lane_memory(code, first_lane_of_part(code, 0), PART_BYTES));
		if (part)
			EMIT_ANY(code->as,
				 wide ? ZYDIS_MNEMONIC_VINSERTF32X4 : ZYDIS_MNEMONIC_VINSERTF128,
				 to, to, from, x86_immediate(part));
	}
}

void emit_load(struct registers *registers, struct addresses *addresses, const struct node *load)
{
	const struct access_code code = begin(registers, addresses, load);
	const u32 bytes = load->immediate.bytes;
	const bool by_vector = load->in[1] && registers->bytes == 32;
	const struct x86_operand mask =
		by_vector ? vector(registers, in_register(registers, load->in[1])) : NO_OPERAND;
	const u32 number = allocate(registers, load);
	struct x86_operand to = vector(registers, number);

	to.masked = to.zeroing = load->in[1] && !by_vector;
	if (by_vector)
		EMIT(code.as, VMASKMOVPS, to, mask, lane_memory(&code, 0, registers->bytes));
	else if (bytes == sizeof(u32) && code.address->op == IR_CHUNK_ADDRESS &&
		 !code.address->immediate.stride)
		EMIT(code.as, VBROADCASTSS, to, lane_memory(&code, 0, bytes));
	else if (!code.consecutive || bytes > sizeof(u32))
		load_parts(&code, number);
	else
		EMIT_ANY(code.as,
			 bytes == 1   ? ZYDIS_MNEMONIC_VPMOVZXBD
			 : bytes == 2 ? ZYDIS_MNEMONIC_VPMOVZXWD
				      : ZYDIS_MNEMONIC_VMOVUPS,
			 to, lane_memory(&code, 0, registers->bytes / sizeof(u32) * bytes));
}

/* No lane's bytes are split between two stores. */
static void store_parts(const struct access_code *code, u32 number)
{
	const bool wide = code->registers->bytes == 64;

	for (u32 part = 0; part < code->registers->bytes / PART_BYTES; part++) {
		const struct x86_operand xmm =
			x86_vector(part ? SCRATCH_VECTOR : number, PART_BYTES);

		if (part)
			EMIT_ANY(code->as,
				 wide ? ZYDIS_MNEMONIC_VEXTRACTF32X4 : ZYDIS_MNEMONIC_VEXTRACTF128,
				 xmm, vector(code->registers, number), x86_immediate(part));
		if (moves_whole_parts(code))
			EMIT(code->as, VMOVUPS,
			     lane_memory(code, first_lane_of_part(code, part), PART_BYTES), xmm);
		else
			move_elements(code, xmm, part, false);
	}
}

void emit_store(struct registers *registers, struct addresses *addresses, const struct node *store)
{
	const struct access_code code = begin(registers, addresses, store);
	const u32 number = in_register(registers, store->in[1]);
	struct x86_operand to;

	if (!code.consecutive || store->immediate.bytes != sizeof(u32))
		return store_parts(&code, number);
	to = lane_memory(&code, 0, registers->bytes);
	to.masked = store->in[2];
	if (store->in[2] && registers->bytes == 32)
		EMIT(code.as, VMASKMOVPS, to,
		     vector(registers, in_register(registers, store->in[2])),
		     vector(registers, number));
	else
		EMIT(code.as, VMOVUPS, to, vector(registers, number));
}
