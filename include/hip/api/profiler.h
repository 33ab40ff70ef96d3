/* The records of the built-in profiler, in version 0.1 of AMD's interface. */
#ifndef FEMUR_HIP_API_PROFILER_H
#define FEMUR_HIP_API_PROFILER_H

#include "base.h"

FEMUR_HIP_BEGIN

typedef enum HipGpuOpExt {
	HIP_OP_DISPATCH_EXT = 0,
	HIP_OP_COPY_EXT = 1,
	HIP_OP_BARRIER_EXT = 2,
} HipGpuOpExt;

/* Femur's arrays are plain memory, so it reports none of the kinds with an image. */
typedef enum HipCopyKindExt {
	HIP_COPY_KIND_UNKNOWN_EXT = 0,
	HIP_COPY_KIND_H2D_EXT = 1,
	HIP_COPY_KIND_H2D_RECT_EXT = 2,
	HIP_COPY_KIND_H2D_IMAGE_EXT = 3,
	HIP_COPY_KIND_D2H_EXT = 4,
	HIP_COPY_KIND_D2H_RECT_EXT = 5,
	HIP_COPY_KIND_D2H_IMAGE_EXT = 6,
	HIP_COPY_KIND_D2D_EXT = 7,
	HIP_COPY_KIND_D2D_RECT_EXT = 8,
	HIP_COPY_KIND_D2D_IMAGE_EXT = 9,
	HIP_COPY_KIND_BUFFER_TO_IMAGE_EXT = 10,
	HIP_COPY_KIND_IMAGE_TO_BUFFER_EXT = 11,
	HIP_COPY_KIND_FILL_EXT = 12,
} HipCopyKindExt;

/* One piece of a call's work. Times are nanoseconds of CLOCK_MONOTONIC, and 0 until it has ended.
 */
typedef struct hipGpuActivityExt {
	__extension__ union {
		uint64_t _flags_u64;
		struct {
			uint64_t op : 3; /* A HipGpuOpExt. */
			uint64_t is_graph : 1;
			uint64_t copy_kind : 4; /* A HipCopyKindExt. */
			uint64_t : 8;
			uint64_t device_id : 16;
			uint64_t queue_id : 16;
		};
	};
	uint64_t begin_ns, end_ns;
	union {
		uint64_t bytes;
		const char *kernel_name;
	};
	uint32_t gpu_op_count; /* The first of a call's list has the list's length. */
	uint32_t _reserved_u32;
	const struct hipGpuActivityExt *next;
	__extension__ union {
		struct {
			uint32_t grid_x, grid_y, grid_z, block_x, block_y, block_z;
			/* Each argument is its size in four bytes, and then its value. */
			const uint8_t *kernel_args;
			uint32_t kernel_args_size;
		};
		struct {
			const void *src, *dst;
		};
	};
	uint8_t _pad1[40];
} hipGpuActivityExt;

/* One call of a HIP function. */
typedef struct hipApiRecordExt {
	const char *api_name;
	__extension__ union {
		uint64_t _flags_u64;
		struct {
			uint64_t has_gpu_activity : 1;
		};
	};
	uint64_t thread_id;
	uint64_t start_ns, end_ns;
	hipStream_t stream;
	const struct hipGpuActivityExt *_spill_tail; /* Only the runtime uses this. */
	void *memory1; /* What is allocated, freed or written; or the graph that is launched. */
	void *memory2; /* The source of a copy. */
	uint64_t size;
	uint32_t chunk_id; /* The record's number. */
	uint8_t _pad1[44];
	hipGpuActivityExt gpu;
} hipApiRecordExt;

/* `chunk_id` is that of the first record. The records are freed when this returns. */
typedef void (*hipProfilerChunkCallback)(const hipApiRecordExt *records, uint32_t count,
					 uint32_t chunk_id, void *user_data);

FEMUR_HIP_END

#endif
