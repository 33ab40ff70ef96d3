/* The process's view of the machine: starting HSA, the visible devices, fork and exit. */
#ifndef FEMUR_DEVICE_MACHINE_H
#define FEMUR_DEVICE_MACHINE_H

#include "device/device.h"

/* Sets of devices are 64-bit masks. */
#define FEMUR_MAX_DEVICES 64
#define FEMUR_MAX_HOSTS 64

/* Apart from the two flags, constant once femur_start has succeeded. */
struct femur_machine {
	atomic_bool ready;
	atomic_bool exiting; /* Nothing is worth freeing any more. */
	bool safe;	     /* FEMUR_SAFE */
	/* A layer that shows programs every device sets it, so that others number alike. */
	bool numbers_are_shared;
	int device_count, host_count, cpu_count;
	unsigned queues_per_priority;
	uint64_t ticks_per_second; /* Of HSA's system clock. */
	struct femur_device *devices;
	/*
	 * Says what a layer above knows of a fault, on ROCr's thread and before the fault is set.
	 * The queue is NULL and the address 0 where they are not known.
	 */
	void (*explain_fault)(struct femur_device *device, struct femur_queue *queue,
			      uint64_t address);
	hsa_agent_t agents[FEMUR_MAX_DEVICES];
	struct femur_host hosts[FEMUR_MAX_HOSTS];
};

extern FEMUR_API struct femur_machine femur_machine;

FEMUR_API FEMUR_COLD enum femur_status femur_start_slowly(void);

/* Starts HSA at the first call. Must have succeeded before anything else in the core is used. */
static inline enum femur_status femur_start(void)
{
	if (likely(atomic_load_explicit(&femur_machine.ready, memory_order_acquire)))
		return FEMUR_OK;
	return femur_start_slowly();
}

/* NULL if there is no such device. */
static inline struct femur_device *femur_device_at(int ordinal)
{
	if ((unsigned)ordinal >= (unsigned)femur_machine.device_count)
		return NULL;
	return &femur_machine.devices[ordinal];
}

/*
 * Makes every later wait and launch return `fault`, unless one came before. That goes for all
 * devices, since any of them may be waiting for the one that stopped.
 */
void femur_set_fault(enum femur_status fault);

/* True in a child that was forked after the start, and while the process exits. */
FEMUR_API bool femur_ending(void);

/* Makes that true before any of the exit handlers that are registered by now runs. */
void femur_notice_exit_first(void);

#endif
