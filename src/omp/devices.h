/* OpenMP's devices: their numbers, the offload policy, and a stream for each construct. */
#ifndef FEMUR_OMP_DEVICES_H
#define FEMUR_OMP_DEVICES_H

#include "omp/abi.h"
#include "omp/table.h"
#include "stream/stream.h"

#define OFFLOAD_STREAMS 64

struct offload_device {
	struct femur_device *gpu;
	int number;
	/* offload_binaries_registered when images were last loaded. */
	_Atomic uint64_t binaries_seen;
	_Atomic uint64_t streams_in_use;
	struct femur_stream *_Atomic streams[OFFLOAD_STREAMS];
	struct mapping_table table;
};

/* Constant once offload_device_count has returned. */
struct offload_settings {
	bool mandatory;
	bool shared_memory;	      /* requires unified_shared_memory */
	uint32_t teams, team_threads; /* From OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT, or 0. */
	uint32_t stack_bytes, shared_bytes;
	size_t heap_bytes; /* 0 for the default. */
};

extern struct offload_settings offload_settings;

/* Starts the runtime at the first call. This is also the host's device number. */
int offload_device_count(void);

/* NULL if the number is not that of a GPU. Loads no image. */
struct offload_device *offload_device_at(int64_t number);

/* A construct's device, or NULL for the host. Terminates if offloading is mandatory but fails. */
struct offload_device *offload_device_for(const struct source_location *where, int64_t number);

/* One construct's or routine's use of a device. */
struct offload_work {
	struct offload_device *device;
	const struct source_location *where;
	struct femur_stream *stream;
	uint64_t slot; /* Its bit in streams_in_use, or 0 if it shares a stream. */
};

/* Work that is under way at the same time gets different streams. */
struct offload_work offload_work_begin(struct offload_device *device,
				       const struct source_location *where);
void offload_work_end(struct offload_work *work);

/* Device memory, which femur_slab_give takes back. */
enum femur_status offload_allocate(const struct offload_work *work, size_t size, char **out_block);

#endif
