#include "wave.h"

#include <stdio.h>

#include "decode.h"

#define FOUR(of, n) of(n), of(n + 1), of(n + 2), of(n + 3)
#define SIXTEEN(of, n) FOUR(of, n), FOUR(of, n + 4), FOUR(of, n + 8), FOUR(of, n + 12)
#define EACH(of) SIXTEEN(of, 0), SIXTEEN(of, 16), SIXTEEN(of, 32), SIXTEEN(of, 48)
#define BIT_OF(lane) 1u << (lane) % 32

const vreg lane_numbers = { EACH() }, lane_bits = { EACH(BIT_OF) };

u64 wave_status(const struct wave *wave, unsigned int reg)
{
	if (reg == REG_SCC)
		return wave->scc;
	return (reg == REG_VCCZ ? wave_vcc(wave) : wave_exec(wave)) == 0;
}

void wave_set_mode(struct wave *wave, u32 mode)
{
	/* Rounding to nearest, with all denormals kept. */
	const u32 usual = 0xf << MODE_DENORMALS_32;

	/* RDNA 4 has neither of these bits, and behaves as others do with these values. */
	if (wave->family == FAMILY_RDNA4)
		mode = (mode & ~(1u << MODE_IEEE)) | 1u << MODE_NAN_CLAMPS_TO_ZERO;
	/* The wave yields, because the interpreter looks at this bit only between runs of code. */
	if (flag(mode, MODE_SKIPS_VECTORS) && wave->state == WAVE_RUNNING)
		wave->state = WAVE_ASLEEP;
	wave->mode = mode;
	wave->nondefault_mode = field(mode, 7, 0) != usual || flag(mode, MODE_F16_OVERFLOW) ||
				flag(mode, MODE_GPR_INDEXING);
}

void wave_fault(struct wave *wave)
{
	wave->state = WAVE_STOPPED;
	wave->stop->cause = STOP_FAULT;
	wave->stop->fault = wave->tlb->fault;
}

void wave_unimplemented(struct wave *wave, const struct inst *inst, const char *aspect)
{
	char name[INST_NAME_SIZE];

	inst_name(inst, name);
	wave->state = WAVE_STOPPED;
	wave->stop->cause = STOP_ILLEGAL;
	wave->stop->pc = wave->pc - inst->size;
	snprintf(wave->stop->problem, sizeof(wave->stop->problem), "instruction %s%s%s is %s", name,
		 aspect ? " with " : "", aspect ? aspect : "",
		 inst->name && strcmp(inst->name, "s_code_end") != 0 ? "not implemented"
								     : "illegal");
}
