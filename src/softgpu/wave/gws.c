/* The ISA, DS_GWS_INIT and the rest. Each acts once a wave, with its first lane's data. */
#include "gws.h"

#include "wave.h"

/* Returns the instruction's resource, or NULL if no lane is active or the wave has stopped. */
static _Atomic u64 *barrier_of(struct wave *wave, const struct inst *inst)
{
	u32 index = field(wave->s[REG_M0], 21, 16) + inst->offset;

	if (!wave->gws) {
		wave_unimplemented(wave, inst, "a queue that is not cooperative");
		return NULL;
	}
	return wave_exec(wave) ? &wave->gws->resources[index % GWS_RESOURCES] : NULL;
}

static u32 data_of(const struct wave *wave, const struct inst *inst)
{
	return wave->v[inst->src[0].reg][__builtin_ctzll(wave_exec(wave))];
}

void gws_init(struct wave *wave, const struct inst *inst)
{
	_Atomic u64 *resource = barrier_of(wave, inst);

	if (resource)
		*resource = join(data_of(wave, inst), *resource >> 32);
}

/* The last wave to arrive opens the barrier and sets the count for the next time. */
static u32 arrive(_Atomic u64 *resource, u32 next_count)
{
	u64 old = *resource, new;

	do
		new = (u32)old ? old - 1 : join(next_count, (old >> 32) + 1);
	while (!atomic_compare_exchange_weak(resource, &old, new));
	return old >> 32;
}

/* A wave that must wait repeats the instruction each time that it is scheduled. */
static void wait_if(struct wave *wave, const struct inst *inst, bool waits)
{
	wave->awaits_gws = waits;
	if (waits) {
		wave->pc -= inst->size;
		wave->state = WAVE_AT_GWS;
	}
}

void gws_barrier(struct wave *wave, const struct inst *inst)
{
	_Atomic u64 *resource = barrier_of(wave, inst);

	if (!resource)
		return;
	if (!wave->awaits_gws)
		wave->gws_generation = arrive(resource, data_of(wave, inst));
	wait_if(wave, inst, *resource >> 32 == wave->gws_generation);
}

void gws_post(struct wave *wave, const struct inst *inst)
{
	_Atomic u64 *resource = barrier_of(wave, inst);

	if (resource)
		*resource += inst->id == OP_ds_gws_sema_v    ? 1
			     : inst->id == OP_ds_gws_sema_br ? data_of(wave, inst)
							     : join(0, 1);
}

void gws_wait(struct wave *wave, const struct inst *inst)
{
	_Atomic u64 *resource = barrier_of(wave, inst);
	u64 old;

	if (!resource)
		return;
	old = *resource;
	if (!wave->awaits_gws)
		wave->gws_generation = old >> 32;
	wait_if(wave, inst,
		old >> 32 == wave->gws_generation &&
			!((u32)old && atomic_compare_exchange_strong(resource, &old, old - 1)));
}
