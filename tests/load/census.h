/* What the process holds, counted without Femur's help. */
#ifndef TESTS_LOAD_CENSUS_H
#define TESTS_LOAD_CENSUS_H

enum holding {
	RESIDENT_KIB,
	HEAP_KIB,
	GPU_BLOCKS, /* ROCr's allocations, of any pool. */
	DESCRIPTORS,
	SIGNALS,
	THREADS,
	QUEUES,
	HOLDINGS,
};

void take_census(long out_counts[HOLDINGS]);
/* Of all hardware queues together. */
long packet_ring_wraps(void);

#endif
