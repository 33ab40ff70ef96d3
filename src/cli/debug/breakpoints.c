#include "breakpoints.h"

#include <string.h>

#include "condition.h"
#include "gpu.h"
#include "packet.h"
#include "util/vector.h"

struct breakpoint {
	u64 address;
	char *conditions;
};

static FEMUR_VECTOR(struct breakpoint) breakpoints;

static struct breakpoint *find(u64 address)
{
	for (size_t i = 0; i < breakpoints.count; i++) {
		if (breakpoints.items[i].address == address)
			return &breakpoints.items[i];
	}
	return NULL;
}

void breakpoint_remove(u64 address)
{
	struct breakpoint *found = find(address);
	atomic_bool *mark = debug_mark(control, address);
	bool is_shared = false;

	if (!found)
		return;
	free(found->conditions);
	*found = breakpoints.items[--breakpoints.count];
	for (size_t i = 0; i < breakpoints.count; i++)
		is_shared |= debug_mark(control, breakpoints.items[i].address) == mark;
	*mark = is_shared;
}

void breakpoint_remove_all(void)
{
	while (breakpoints.count)
		breakpoint_remove(breakpoints.items->address);
}

bool breakpoint_set(u64 address, const char *conditions)
{
	char *copy = strdup(conditions);

	breakpoint_remove(address);
	if (!copy || !FEMUR_PUSH(breakpoints, (struct breakpoint){ address, copy })) {
		free(copy);
		return false;
	}
	*debug_mark(control, address) = true;
	return true;
}

/* There is a condition, "XLENGTH,BYTES", for each of the user's breakpoints at the address. */
static bool holds_in_lane(const char *conditions, u32 id, u32 lane)
{
	struct debug_wave wave;
	u8 code[PACKET_BYTES / 2];

	if (!gpu_focus(id, lane) || !gpu_describe(id, &wave))
		return false;
	if (*conditions != 'X')
		return true;
	while (*conditions++ == 'X') {
		packet_get_number(&conditions);
		if (condition_holds(code, packet_get_hex(&conditions, code, sizeof(code)), &wave))
			return true;
	}
	return false;
}

/* Where control flow joins, a line may begin before its lanes are enabled. Then all are tried. */
bool breakpoint_is_hit(const struct debug_wave *wave)
{
	const struct breakpoint *breakpoint = find(wave->pc);
	const u64 lanes = wave->active ?: wave->lanes;

	if (!breakpoint)
		return false;
	if (flag(lanes, wave->lane) && holds_in_lane(breakpoint->conditions, wave->id, wave->lane))
		return true;
	for (u32 lane = 0; lane < wave->width; lane++) {
		if (flag(lanes, lane) && holds_in_lane(breakpoint->conditions, wave->id, lane))
			return true;
	}
	gpu_focus(wave->id, wave->lane);
	return false;
}
