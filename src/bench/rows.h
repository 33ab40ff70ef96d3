/* The rows of `femur bench`, and the report that one run on one runtime gives. */
#ifndef FEMUR_BENCH_ROWS_H
#define FEMUR_BENCH_ROWS_H

#include <limits.h>

enum unit {
	NANOSECONDS,
	BYTES,
	/* For the units from here on, more is better. They depend on the GPU, and not only the
	 * host. */
	PER_SECOND,
	BYTES_PER_SECOND,
};

/* They run in this order. AMD's HIP 5.2 hangs if a stream is destroyed after hipMallocAsync. */
#define ROWS(X) \
	X(START, NANOSECONDS, "Start to first finished kernel") \
	X(RESIDENT, BYTES, "Resident memory after that kernel") \
	X(LAUNCH, NANOSECONDS, "Launch") \
	X(GRAPH, NANOSECONDS, "Launch of a graph of 1,000 kernels") \
	X(RECORD, NANOSECONDS, "Record an event") \
	X(STREAM, NANOSECONDS, "Create and destroy a stream") \
	X(ALLOCATE, NANOSECONDS, "hipMalloc and hipFree, 4 KiB") \
	X(ALLOCATE_IN_STREAM, NANOSECONDS, "hipMallocAsync and hipFreeAsync, 4 KiB") \
	X(SMALL_COPY, NANOSECONDS, "Copy 4 KiB, pinned to device") \
	X(SMALL_FILL, NANOSECONDS, "Fill 4 KiB") \
	X(ROUND_TRIP, NANOSECONDS, "Round trip: launch, then synchronize") \
	X(KERNEL_RATE, PER_SECOND, "Kernels that finish, in one stream") \
	X(PINNED_UP, BYTES_PER_SECOND, "Copy 64 MiB, pinned to device") \
	X(PINNED_DOWN, BYTES_PER_SECOND, "Copy 64 MiB, device to pinned") \
	X(PAGEABLE_UP, BYTES_PER_SECOND, "Copy 64 MiB, pageable to device") \
	X(PAGEABLE_DOWN, BYTES_PER_SECOND, "Copy 64 MiB, device to pageable")

enum row {
#define X(row, unit, name) row,
	ROWS(X)
#undef X
	ROW_COUNT
};

/* The two programs share this in a file. The code object follows it there. */
struct report {
	double started_ns;	   /* When the process was started, by CLOCK_MONOTONIC. */
	double figures[ROW_COUNT]; /* A row that was not measured has 0. */
	int version;		   /* From hipRuntimeGetVersion. */
	char library[PATH_MAX];
};

/* The status with which femur-bench-rows says that none of its libraries exists. */
#define EXIT_NO_LIBRARY 77

#endif
