#include "stream/foreign.h"

#include "device/machine.h"
#include "memory/memory.h"

static struct femur_allocation stand_ins[FEMUR_MAX_DEVICES];

static void make_stand_ins(void)
{
	for (int i = 0; i < femur_machine.device_count; i++)
		stand_ins[i] = (struct femur_allocation){
			.base = (char *)FEMUR_PAGE_BYTES,
			.size = PTRDIFF_MAX - FEMUR_PAGE_BYTES,
			.device = femur_device_at(i),
			.owner = FEMUR_OWNER_IMPORT,
			.mapped = femur_device_mask(femur_device_at(i)),
		};
}

struct femur_allocation *femur_find_with_foreign(const void *pointer)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct femur_allocation *allocation = femur_map_find_even_spare(pointer);

	if (allocation)
		return allocation->spare ? NULL : allocation;

	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	/* Old versions of ROCr name a GPU as the owner of pinned pages, too. */
	if (FEMUR_HSA(amd_pointer_info, (void *)pointer, &info, NULL, NULL, NULL) ||
	    (info.type != HSA_EXT_POINTER_TYPE_HSA && info.type != HSA_EXT_POINTER_TYPE_IPC &&
	     info.type != HSA_EXT_POINTER_TYPE_GRAPHICS &&
	     (int)info.type != FEMUR_HSA_POINTER_VIRTUAL))
		return NULL;
	pthread_once(&once, make_stand_ins);
	for (int i = 0; i < femur_machine.device_count; i++) {
		if (info.agentOwner.handle == femur_machine.agents[i].handle)
			return &stand_ins[i];
	}
	return NULL;
}
