/* A machine of unlike GPUs behind the HSA table. It orders packets, and runs no code. */
#ifndef TESTS_UNIT_MOCK_HSA_H
#define TESTS_UNIT_MOCK_HSA_H

#include <stdbool.h>

#include "hsa/table.h"

#define GIB(count) ((size_t)(count) << 30)

struct mock_gpu {
	const char *name, *isa, *uuid;
	uint32_t wave_size, compute_units, simds_per_cu, waves_per_cu;
	uint32_t clock_mhz, memory_clock_mhz, memory_bus_bits, l2_bytes;
	uint32_t domain, location, chip_id, xccs;
	size_t memory_bytes;
	uint64_t max_scratch_bytes;
	int host; /* The nearer of the two NUMA nodes. */
	int hive; /* GPUs with one number, not 0, are peers over XGMI. */
	bool large_bar, host_atomics, apu, images;
};

/* gfx90a; gfx1100 with a small BAR and no atomics; a gfx1030 APU; gfx942, a peer of the first. */
extern const struct mock_gpu mock_gpus[4];
extern uint32_t mock_hdp_registers[2];

union mock_packet {
	hsa_kernel_dispatch_packet_t dispatch;
	hsa_barrier_and_packet_t barrier;
};

struct mock_record {
	int queue;
	union mock_packet packet;
	uint64_t arguments[4]; /* As they were when the packet was published. */
};

struct mock {
	/* Set by tests. */
	int gpu_count;
	bool old_rocr; /* It lacks the attributes that came after 5.2. */
	bool rocr_7_2; /* Otherwise it is 6.4, unless it is old. */
	bool far_host_out_of_reach;
	bool xnack;
	/* The GPU takes one packet for every so many polls of the host; at 0, each as it comes. */
	unsigned polls_per_packet;
	const void *foreign; /* ROCr knows it as memory of the last GPU. */
	bool stalled;
	bool loses_interrupts; /* Every sleep lasts until its timeout. */
	bool faults_in_freeze; /* The first GPU does, and the call never returns. */
	/* The call with this number fails, counting only `failing` if that is set. */
	long fail_at;
	const char *failing;

	/* Kept by the mock. */
	_Atomic long calls;
	bool started;
	_Atomic int queues; /* The runtime's watcher reads it. */
	int signals, blocks, executable_blocks, executables, dma_copies, sleeps, doorbells;
	int last_host_node, last_priority;
	uint32_t last_pool_flags;
	bool last_pool_has_extended_scope;
	size_t packet_count;
	struct mock_record packets[1 << 15];
};

extern struct mock mock;

/* Delivers a memory fault as ROCr would, and returns the handler's answer. */
hsa_status_t mock_raise_fault(int gpu);
/* The same for the driver's reset of a GPU. */
hsa_status_t mock_raise_reset(int gpu);

/* Between the mock's two files. */

/* The one kernel whose effect the mock has. */
#define MOCK_COPY_KERNEL 0xc0

#define MOCK_ENTER() \
	do { \
		if (mock_fails(__func__ + sizeof("mock"))) \
			return HSA_STATUS_ERROR_OUT_OF_RESOURCES; \
	} while (0)

bool mock_fails(const char *function);

/* Those that the mock lacks are null. */
#define X(name) __typeof__(hsa_##name) mock_##name __attribute__((weak));
FEMUR_HSA_FUNCTIONS(X)
#undef X

#endif
