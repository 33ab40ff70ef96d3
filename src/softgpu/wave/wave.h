/* A wavefront's registers, and the ways in which it can stop. */
#ifndef SOFTGPU_WAVE_WAVE_H
#define SOFTGPU_WAVE_WAVE_H

#include <string.h>

#include "inst.h"
#include "simd.h"
#include "softgpu/driver/vm.h"

/* The lanes of a register. A wave32 leaves the upper half of each register unused. */
enum {
	LANES = 64
};

#define ALL_LANES UINT64_MAX

/* One vector register. */
typedef u32 vreg[LANES] __attribute__((aligned(64)));

/* Loops over all 64 lanes. No iteration may depend on another. */
#define FOR_ALL_LANES(lane) _Pragma("omp simd") for (u32 lane = 0; lane < LANES; lane++)

/*
 * FOR_WAVE_LANES loops over 32 or 64 lanes, one half at a time. The inner loop has a fixed length,
 * so the compiler can unroll it completely.
 */
#define FOR_HALVES(width) \
	_Pragma("GCC unroll 1") for (int half_ = 0, width_ = (width), more_ = 1; more_; \
				     half_ += 32, more_ = half_ < width_)
#define FOR_HALF_LANES(lane) _Pragma("omp simd") for (int lane = half_; lane < half_ + 32; lane++)
#define FOR_WAVE_LANES(lane, width) \
	FOR_HALVES (width) \
		FOR_HALF_LANES (lane)

/* Each lane's number and its bit of a 32-bit mask. Loading them is cheaper than computing them. */
HIDDEN extern const vreg lane_numbers, lane_bits;

/* Tests the lane's bit of a mask, within FOR_WAVE_LANES. */
#define LANE_BIT(mask, lane) (((u32)((mask) >> half_) & lane_bits[lane]) == lane_bits[lane])

#define FOR_LANES_IN(lane, mask) \
	for (u64 left_ = (mask), lane; left_ && (lane = __builtin_ctzll(left_), true); \
	     left_ &= left_ - 1)

/* Bit positions in the MODE register (the ISA, "Mode register"). */
enum {
	MODE_ROUNDING = 0,
	/* Two bits each: the lower keeps denormal inputs, the upper denormal results. */
	MODE_DENORMALS_32 = 4,
	MODE_DENORMALS_16_64 = 6,
	MODE_NAN_CLAMPS_TO_ZERO = 8,
	MODE_IEEE = 9,
	MODE_F16_OVERFLOW = 23,
	MODE_GPR_INDEXING = 27,
	MODE_SKIPS_VECTORS = 28,
	MODE_FORK_DEPTH = 29,
};

enum wave_state {
	WAVE_RUNNING,
	WAVE_ASLEEP,
	WAVE_AT_BARRIER,
	WAVE_AT_GWS,
	WAVE_ENDED,
	WAVE_STOPPED
};

/* Why a dispatch cannot go on. */
struct stop {
	enum {
		STOP_NONE,
		STOP_CANCELLED,
		STOP_FAULT,
		STOP_TRAP,
		/* The instruction is illegal, or is one that the software GPU lacks. */
		STOP_ILLEGAL
	} cause;
	struct fault fault;
	u64 pc;
	char problem[160];
};

/* A workgroup's barrier. On RDNA 4, a wave signals it and may then go on for a while. */
struct barrier {
	u32 members;
	/* A bit for each wave that has signalled, and one for each that need no longer wait. */
	u32 signalled;
	u32 passed;
};

/* The register files are as long as any instruction can reach, so that none needs a check. */
struct wave {
	/* While an instruction runs, the address of the next. */
	u64 pc;
	enum wave_state state;
	/* True if the checker must track undefined values through each instruction. */
	bool tainted;
	bool scc;
	/* True if MODE differs from the default, which the vector ALU's fast path assumes. */
	bool nondefault_mode;
	u8 family;
	u8 xcc;
	/* The wave's number in its group. */
	u8 index;
	/* The wave size, 32 or 64, and a mask with that many bits set. */
	u32 width;
	u64 lanes;
	u32 mode;
	u32 hardware_id;
	u32 lds_size;
	u8 *lds;
	struct tlb *tlb;
	struct stop *stop;
	struct barrier *barrier;
	struct gws *gws;
	/* The checker's state for this wave, if the checker is on. */
	struct shadow *shadow;
	/* While the wave waits at a GWS barrier, the generation in which it arrived. */
	u32 gws_generation;
	bool awaits_gws;
	/* Counts the accesses by which it may be waiting for others, until the scheduler resets it.
	 */
	u32 polls;
	/* Hardware registers that a kernel can set and read, and that have no other effect here. */
	u32 inert_registers[4];
	u32 s[REG_NULL + MAX_OPERAND_REGS];
	vreg v[REG_TEMP + TEMP_REGS];
};

INLINE u64 load_pair(const u32 *words)
{
	u64 value;

	memcpy(&value, words, sizeof(value));
	return value;
}

INLINE void store_pair(u32 *words, u64 value)
{
	memcpy(words, &value, sizeof(value));
}

/* In a wave of 32, a mask is one register, and the next is free for other uses. */
INLINE u64 wave_mask(const struct wave *wave, u32 reg)
{
	return wave->width == LANES ? load_pair(&wave->s[reg]) : wave->s[reg];
}

INLINE void wave_set_mask(struct wave *wave, u32 reg, u64 mask)
{
	if (wave->width == LANES)
		store_pair(&wave->s[reg], mask);
	else
		wave->s[reg] = mask;
}

INLINE u32 *wave_flat_scratch(struct wave *wave)
{
	return &wave->s[is_rdna(wave->family) ? REG_HIDDEN_SCRATCH : REG_FLAT_SCRATCH];
}

INLINE u64 wave_exec(const struct wave *wave)
{
	return wave_mask(wave, REG_EXEC);
}

INLINE bool wave_all_active(const struct wave *wave)
{
	return !(~load_pair(&wave->s[REG_EXEC]) & wave->lanes);
}

/* Which of a wave's lanes are active. */
enum activity {
	ALL_ACTIVE,
	SOME_ACTIVE,
	NONE_ACTIVE,
	ACTIVITY_COUNT
};

INLINE enum activity wave_activity(const struct wave *wave)
{
	const u64 exec = wave_exec(wave);

	return exec == wave->lanes ? ALL_ACTIVE : exec ? SOME_ACTIVE : NONE_ACTIVE;
}

INLINE u64 wave_vcc(const struct wave *wave)
{
	return wave_mask(wave, REG_VCC);
}

/* Returns a vector register's offset for inst->operand_offsets. */
INLINE u16 vreg_offset(u32 reg)
{
	return offsetof(struct wave, v) / sizeof(u32) + reg * LANES;
}

INLINE u32 *wave_at_offset(struct wave *wave, u16 place)
{
	return (u32 *)wave + place;
}

/* Which operands M0 indexes, from its bit 12 up (the ISA, "VGPR Indexing"). */
enum {
	INDEXES_SOURCE_0 = 12,
	INDEXES_DESTINATION = 15
};

INLINE u32 *wave_vector(struct wave *wave, u32 reg, bool may_be_indexed, u32 operand_bit)
{
	u32 m0 = wave->s[REG_M0];

	if (may_be_indexed && flag(wave->mode, MODE_GPR_INDEXING) && flag(m0, operand_bit))
		reg = (reg + field(m0, 7, 0)) % VECTOR_REGS;
	return wave->v[reg];
}

u64 wave_status(const struct wave *wave, unsigned int reg);

/* The value of an operand that is the same for all lanes. */
INLINE u64 wave_scalar(const struct wave *wave, const struct operand *operand, bool wide)
{
	if (operand->kind == OPERAND_SGPR)
		return wide ? load_pair(&wave->s[operand->reg]) : wave->s[operand->reg];
	if (__builtin_expect(operand->kind == OPERAND_STATUS, false))
		return wave_status(wave, operand->reg);
	return operand->constant;
}

void wave_set_mode(struct wave *wave, u32 mode);

/* Stops the wave for the fault that its TLB has just met. */
void wave_fault(struct wave *wave);

/* Stops the wave: the instruction is illegal, or it or the named aspect is not implemented. */
void wave_unimplemented(struct wave *wave, const struct inst *inst, const char *aspect);

#endif
