/* The process's view of the machine: the visible GPUs, the host's NUMA nodes, and their state. */
#ifndef FEMUR_DEVICE_MACHINE_H
#define FEMUR_DEVICE_MACHINE_H

#include "device/device.h"

#define FEMUR_MAX_HOSTS 64

/* Apart from the first three flags, this is constant once femur_start has succeeded. */
struct femur_machine {
	atomic_bool ready;
	atomic_bool exiting;
	bool forked; /* This process is a child that was forked after the start. */
	/* The HIP layer is loaded, so other layers must number the devices as it does. */
	bool hip_is_loaded;
	int device_count, host_count, cpu_count;
	int offered_count; /* The GPUs that ROCr offers, before HIP_VISIBLE_DEVICES applies. */
	uint64_t ticks_per_second; /* The frequency of HSA's system clock. */
	struct femur_device *devices;
	hsa_agent_t agents[FEMUR_MAX_DEVICES];
	struct femur_host hosts[FEMUR_MAX_HOSTS];
};

extern FEMUR_API struct femur_machine femur_machine;

/* Fills in femur_machine from ROCr, which has been started. */
enum femur_status femur_machine_read(void);

/* The lowest NUMA node that the thread's memory policy binds to or prefers, or NULL. */
const struct femur_host *femur_host_by_policy(void);

/* Returns NULL if there is no such device. */
static inline struct femur_device *femur_device_at(int ordinal)
{
	if ((unsigned)ordinal >= (unsigned)femur_machine.device_count)
		return NULL;
	return &femur_machine.devices[ordinal];
}

/*
 * Makes every later wait and launch return `fault`, unless there was an earlier one. That goes for
 * all devices, since any of them may be waiting for the one that stopped.
 */
void femur_set_fault(enum femur_status fault);

/* While this is true, frees succeed without calling ROCr, which may be gone or unusable. */
static inline bool femur_shutting_down(void)
{
	return femur_machine.forked || femur_machine.exiting;
}

#endif
