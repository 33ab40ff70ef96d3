#include "transfer.h"

#include "fp_small.h"
#include "move.h"

#define AS_u32(bits) (u32)(bits)
#define AS_i32(bits) (i32)(bits)
#define AS_f32(bits) as_f32(bits)
#define AS_u64(bits) (bits)
#define AS_i64(bits) (i64)(bits)
#define AS_f64(bits) as_f64(bits)

/* DS_CONDXCHG32: data whose top bit is set is stored without that bit. */
static u32 replace_if_marked(u32 in_memory, u32 data)
{
	return flag(data, 31) ? field(data, 30, 0) : in_memory;
}

/* The value that an atomic leaves in memory. */
INLINE u64 combine(enum opcode_id id, u64 in_memory, u64 first, u64 second)
{
	u64 bits = 0;

	switch (id) {
#define ATOMIC(name, traits, type, expression) \
	case OP_##name: { \
		__attribute__((unused)) const type m = AS_##type(in_memory), a = AS_##type(first), \
						   b = AS_##type(second); \
		const type result = expression; \
\
		memcpy(&bits, &result, sizeof(result)); \
		break; \
	}
#include "isa_rows.h"
	default:
		break;
	}
	return bits;
}

INLINE u8 *pointer(const struct transfer *transfer, size_t lane, u64 to_host)
{
	return (u8 *)(transfer->address[lane] + to_host);
}

INLINE bool exchange(void *memory, bool wide, u64 *expected, u64 value)
{
	u32 narrow = *expected;
	bool done;

	if (wide)
		return __atomic_compare_exchange_n((u64 *)memory, expected, value, false,
						   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	done = __atomic_compare_exchange_n((u32 *)memory, &narrow, value, false, __ATOMIC_SEQ_CST,
					   __ATOMIC_SEQ_CST);
	*expected = narrow;
	return done;
}

static u32 flush_unless(bool keeps, u32 bits)
{
	return keeps ? bits : bits_of_f32(flush_f32(as_f32(bits)));
}

/* In LDS, the f32 addition follows the wave's mode (the ISA, "Float Memory Atomics"). */
INLINE u64 combine_in_lds(enum opcode_id id, u32 mode, u64 in_memory, u64 first, u64 second)
{
	bool keeps_inputs = flag(mode, MODE_DENORMALS_32);

	if (id != OP_ds_add_f32 && id != OP_ds_add_rtn_f32)
		return combine(id, in_memory, first, second);
	return flush_unless(flag(mode, MODE_DENORMALS_32 + 1),
			    combine(id, flush_unless(keeps_inputs, in_memory),
				    flush_unless(keeps_inputs, first), 0));
}

INLINE void run_atomic_as(const struct transfer *transfer, u64 lanes, u64 to_host,
			  enum opcode_id id, u32 bytes, bool in_lds)
{
	const struct inst *inst = transfer->inst;
	const u32 second = inst->src[2].reg, results = returns_data(inst) ? bytes / sizeof(u32) : 0;
	const u32 data = transfer->data, dst = transfer->dst, mode = transfer->wave->mode;
	vreg *v = transfer->wave->v;

	FOR_LANES_IN (lane, lanes) {
		u64 a = join(v[data][lane], v[data + 1][lane]);
		u64 b = join(v[second][lane], v[second + 1][lane]);
		u8 *memory = pointer(transfer, lane, to_host);
		u64 old = 0, value;

		memcpy(&old, memory, bytes);
		if (in_lds) {
			/* No other thread can reach a group's LDS. */
			value = combine_in_lds(id, mode, old, a, b);
			memcpy(memory, &value, bytes);
		} else {
			while (!exchange(memory, bytes == 8, &old, combine(id, old, a, b)))
				continue;
		}
		for (u32 i = 0; i < results; i++)
			v[dst + i][lane] = old >> 32 * i;
	}
}

/* Counters are by far the most common atomics, so the compiler specialises the loop for those. */
static void run_atomic(const struct transfer *transfer, u64 lanes, u64 to_host)
{
	const struct inst *inst = transfer->inst;

	if (inst->id == OP_ds_add_u32 || inst->id == OP_ds_add_rtn_u32)
		run_atomic_as(transfer, lanes, to_host, OP_ds_add_u32, sizeof(u32), true);
	else if (inst->id == OP_atomic_add)
		run_atomic_as(transfer, lanes, to_host, OP_atomic_add, sizeof(u32), false);
	else
		run_atomic_as(transfer, lanes, to_host, inst->id, inst->opcode->bytes,
			      inst->encoding == ENC_DS);
}

INLINE u32 load_small(const u8 *memory, u32 bytes)
{
	u16 value;

	if (bytes == 1)
		return *memory;
	memcpy(&value, memory, sizeof(value));
	return value;
}

INLINE void move_small(const struct transfer *transfer, u64 lanes, u64 to_host, u32 bytes)
{
	struct wave *wave = transfer->wave;
	u64 traits = transfer->inst->opcode->traits;
	u32 shift = traits & HIGH_HALF ? 16 : 0;
	u32 part = traits & (LOW_HALF | HIGH_HALF) ? 0xffffu << shift : UINT32_MAX;
	/* With ECC, a 16-bit load clears the other half (ISA, "16-bit Memory Operations"). */
	u32 kept = is_rdna(wave->family) ? ~part : 0;
	u32 sign = traits & EXTENDS_SIGN ? 1u << (8 * bytes - 1) : 0;
	u32 *reg = wave->v[traits & LOADS ? transfer->dst : transfer->data];

	if (traits & STORES) {
		FOR_LANES_IN (lane, lanes) {
			u32 value = reg[lane] >> shift;

			memcpy(pointer(transfer, lane, to_host), &value, bytes);
		}
	} else if (lanes != wave->lanes) {
		FOR_LANES_IN (lane, lanes) {
			u32 value = load_small(pointer(transfer, lane, to_host), bytes);

			reg[lane] = (((value ^ sign) - sign) << shift & part) | (reg[lane] & kept);
		}
	} else {
		FOR_WAVE_LANES (lane, wave->width) {
			u32 value = load_small(pointer(transfer, lane, to_host), bytes);

			reg[lane] = (((value ^ sign) - sign) << shift & part) | (reg[lane] & kept);
		}
	}
}

INLINE void move_dwords(const struct transfer *transfer, u64 lanes, u64 to_host, u32 *reg,
			u32 dwords, bool loads)
{
	const u32 width = transfer->wave->width;

	if (lanes != transfer->wave->lanes) {
		FOR_LANES_IN (lane, lanes)
			move_lane(pointer(transfer, lane, to_host), reg + lane, dwords, loads);
	} else if (transfer->consecutive && dwords == 1) {
		transpose((unaligned_u32 *)pointer(transfer, 0, to_host), reg, 1, loads, width);
	} else {
		move_scattered((struct lane_addresses){ to_host, NULL, transfer->address }, reg,
			       dwords, loads, width);
	}
}

/* Each size is a separate call, so that the compiler specialises the loop for it. */
INLINE void move(const struct transfer *transfer, u64 lanes, u64 to_host, u32 first, bool loads)
{
	u32 dwords = transfer->inst->opcode->bytes / sizeof(u32);
	vreg *regs = &transfer->wave->v[first];

	if (dwords == 1 || transfer->stride != sizeof(u32)) {
		for (u32 i = 0; i < dwords; i++)
			move_dwords(transfer, lanes, to_host + i * transfer->stride, regs[i], 1,
				    loads);
	} else if (dwords == 2) {
		move_dwords(transfer, lanes, to_host, (u32 *)regs, 2, loads);
	} else if (dwords == 3) {
		move_dwords(transfer, lanes, to_host, (u32 *)regs, 3, loads);
	} else {
		move_dwords(transfer, lanes, to_host, (u32 *)regs, 4, loads);
	}
}

INLINE void run(const struct transfer *transfer, u64 lanes, u64 to_host)
{
	const struct opcode *opcode = transfer->inst->opcode;

	if (opcode->kind == KIND_ATOMIC)
		run_atomic(transfer, lanes, to_host);
	else if (opcode->bytes == 1)
		move_small(transfer, lanes, to_host, 1);
	else if (opcode->bytes == 2)
		move_small(transfer, lanes, to_host, 2);
	else if (opcode->traits & LOADS)
		move(transfer, lanes, to_host, transfer->dst, true);
	else
		move(transfer, lanes, to_host, transfer->data, false);
}
CLONE_FOR_SIMD(run, (const struct transfer *transfer, u64 lanes, u64 to_host),
	       (transfer, lanes, to_host))

void transfer_run(const struct transfer *transfer, u64 lanes, u64 to_host)
{
	BEST(run)(transfer, lanes, to_host);
}
