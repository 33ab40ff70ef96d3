/* Moves the data of a vector memory instruction, once its addresses are translated. */
#ifndef SOFTGPU_WAVE_TRANSFER_H
#define SOFTGPU_WAVE_TRANSFER_H

#include "wave.h"

struct transfer {
	struct wave *wave;
	const struct inst *inst;
	/* The registers that are loaded, and those that are stored. */
	u32 dst;
	u32 data;
	/* The distance between one lane's dwords: 4, but more in scratch memory. */
	u32 stride;
	/* Whether the lanes' accesses follow each other in memory without gaps. */
	bool consecutive;
	_Alignas(64) u64 address[LANES];
};

INLINE bool returns_data(const struct inst *inst)
{
	return has(inst, LOADS | RETURNS) || inst->returns;
}

/* Where a load into LDS puts a lane's data. Each lane has one dword, or four for a longer load. */
INLINE u32 lds_destination(const struct wave *wave, const struct inst *inst, u32 lane)
{
	return field(wave->s[REG_M0], wave->family == FAMILY_CDNA4 ? 17 : 15, 0) + inst->offset +
	       lane * (inst->opcode->bytes > 4 ? 16 : 4);
}

/* Beyond the group's allocation, the write is lost. */
INLINE void put_in_lds(struct wave *wave, u64 address, u32 value)
{
	if (address + sizeof(value) <= wave->lds_size)
		memcpy(wave->lds + address, &value, sizeof(value));
}

/* Does the load, store or atomic for some lanes. Adding to_host to an address gives a pointer. */
void transfer_run(const struct transfer *transfer, u64 lanes, u64 to_host);

#endif
