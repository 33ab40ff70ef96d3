/*
 * Finds registers that are used before a wait has covered the load that fills them. Loads complete
 * at once here, so each wave keeps a scoreboard of those that hardware might still have in flight.
 * The rules are those of LLVM's SIInsertWaitcnts.cpp. Where an operation may or may not take a
 * place in a counter, it takes one, which can only hide a fault.
 */
#include "shadow.h"

static void retire_oldest(struct scoreboard *board, enum counter counter)
{
	struct in_flight *queue = &board->queues[counter];
	const struct registers result = queue->loads[queue->retired++ % MOST_IN_FLIGHT].result;

	for (u32 i = 0; i < result.count; i++)
		board->loads_into[result.first + i]--;
}

static void retire_down_to(struct scoreboard *board, enum counter counter, u32 limit)
{
	while (board->queues[counter].issued - board->queues[counter].retired > limit)
		retire_oldest(board, counter);
}

void waits_begin_wave(struct scoreboard *board)
{
	for (enum counter counter = 0; counter < COUNTER_STORES; counter++)
		retire_down_to(board, counter, 0);
	board->since_store = 0;
}

/* A wave stalls while a counter is full, which retires the oldest operation. */
static void enqueue(const struct wave *wave, const struct inst *inst, enum counter counter,
		    struct registers result)
{
	struct scoreboard *board = &wave->shadow->scoreboard;
	struct in_flight *queue = &board->queues[counter];

	queue->loads[queue->issued++ % MOST_IN_FLIGHT] =
		(struct load){ wave_exec(wave), wave->pc - inst->size, result };
	for (u32 i = 0; i < result.count; i++)
		board->loads_into[result.first + i]++;
	retire_down_to(board, counter,
		       counter == COUNTER_LDS && !is_rdna(wave->family) ? 15 : MOST_IN_FLIGHT - 1);
}

static bool is_flat(const struct inst *inst)
{
	return inst->encoding == ENC_VMEM && inst->space == SPACE_FLAT;
}

static bool first_lane_is_in_lds(const struct wave *wave, const struct inst *inst)
{
	const u64 exec = wave_exec(wave);

	return exec && wave->v[inst->src[0].reg + 1][__builtin_ctzll(exec)] == LDS_APERTURE >> 32;
}

/*
 * A load into half a register does not hold up the other half, and RDNA 4 has a counter of its own
 * for samples. The results of those are not followed.
 */
void waits_issue(const struct wave *wave, const struct inst *inst)
{
	const bool followed = !has(inst, LOW_HALF | HIGH_HALF) &&
			      !(inst->encoding == ENC_MIMG && wave->family == FAMILY_RDNA4);
	const struct registers none = { 0 },
			       result = followed ? notes_result(inst, wave->width) : none;
	const bool stores = has(inst, STORES) || inst->opcode->kind == KIND_ATOMIC;
	struct scoreboard *board = &wave->shadow->scoreboard;
	bool in_lds;

	if (inst->encoding == ENC_SMEM)
		return enqueue(wave, inst, COUNTER_SCALAR, result);
	if (inst->encoding == ENC_DS)
		return enqueue(wave, inst, COUNTER_LDS, result);
	in_lds = is_flat(inst) && first_lane_is_in_lds(wave, inst);
	if (is_flat(inst))
		enqueue(wave, inst, COUNTER_LDS, in_lds ? result : none);
	if (!is_rdna(wave->family) || !stores || returns_data(inst))
		enqueue(wave, inst, COUNTER_LOADS, in_lds ? none : result);
	if (stores || (board->since_store && !is_rdna(wave->family)))
		board->since_store++;
}

/* Scalar loads return in any order, so only a wait for all of them says anything. */
void waits_wait(struct wave *wave, const struct inst *inst)
{
	struct scoreboard *board = &wave->shadow->scoreboard;
	const u8 *limits = inst->notes.limits;

	retire_down_to(board, COUNTER_LOADS, limits[COUNTER_LOADS]);
	retire_down_to(board, COUNTER_LDS, limits[COUNTER_LDS]);
	if (!limits[COUNTER_SCALAR])
		retire_down_to(board, COUNTER_SCALAR, 0);
	if (board->since_store > limits[COUNTER_STORES] && limits[COUNTER_STORES] != NO_LIMIT) {
		board->since_store = 0;
		race_advance_time(wave->shadow->group_shadow);
	}
}

static void report_use(const struct wave *wave, const struct inst *inst, u32 reg,
		       const struct load *load)
{
	const u64 lanes = wave_exec(wave) & (reg < FIRST_SCALAR ? load->lanes : ALL_LANES);
	struct location location = shadow_location(wave, inst, __builtin_ctzll(lanes ?: 1));

	location.access = NULL;
	if ((!lanes && reg < FIRST_SCALAR) || !report_begin("missing wait", &location))
		return;
	if (reg >= FIRST_SCALAR)
		report_text("s%u", reg - FIRST_SCALAR);
	else
		report_text("%c%u", reg < FIRST_AGPR ? 'v' : 'a', reg % FIRST_AGPR);
	report_text(" is used before a wait has covered its load");
	report_location(&location);
	report_text("\n  the load is at ");
	report_pc(location.pc + (i32)(load->pc - (u32)location.pc));
	report_end();
}

static void check_register(const struct wave *wave, const struct inst *inst, u32 reg)
{
	const struct scoreboard *board = &wave->shadow->scoreboard;

	for (enum counter counter = 0; counter < COUNTER_STORES; counter++) {
		const struct in_flight *queue = &board->queues[counter];

		for (u32 i = queue->retired; i != queue->issued; i++) {
			const struct load *load = &queue->loads[i % MOST_IN_FLIGHT];

			if (reg - load->result.first < load->result.count)
				report_use(wave, inst, reg, load);
		}
	}
}

void waits_report(const struct wave *wave, const struct inst *inst)
{
	for (size_t i = 0; i < ARRAY_SIZE(inst->notes.registers); i++) {
		for (u32 k = 0; k < 4 && flag(inst->notes.masks[i], 8 * k); k++)
			check_register(wave, inst, inst->notes.registers[i] + k);
	}
}
