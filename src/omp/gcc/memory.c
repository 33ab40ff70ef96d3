#include "omp/gcc/memory.h"

#include "copy/bar.h"
#include "copy/fill.h"
#include "mempool/reclaim.h"
#include "module/blocking_call.h"
#include "omp/gcc/console.h"
#include "omp/gcc/libgomp.h"
#include "omp/gcc/profiling.h"
#include "omp/gcc/queue.h"
#include "omp/gcc/strays.h"
#include "omp/properties.h"
#include "runtime/memory.h"
#include "runtime/start.h"

enum direction {
	ANY_DIRECTION,
	UPLOAD,
	DOWNLOAD,
};

struct queued_copy {
	int device;
	void *to;
	const void *from;
	size_t size;
	enum direction direction;
};

enum femur_status gcc_allocate(struct gcc_device *device, size_t size, char **out_block)
{
	return femur_start()
		       ?: FEMUR_RETRY_AFTER_RECLAIM(
				  device->gpu,
				  femur_memory_allocate_packed(device->gpu, size, out_block));
}

/* libgomp gives the error where there must be one. omp_target_alloc only returns NULL. */
void *GOMP_OFFLOAD_alloc(int device, size_t size)
{
	char *block;

	if (gcc_allocate(&gcc_devices[device], size, &block))
		return NULL;
	FEMUR_NOTIFY(memory_allocate, block, size, FEMUR_TOOL_MAPPED_MEMORY, "libgomp's data",
		     device);
	gcc_profile_memory(ACC_ALLOCATED, block, size);
	return block;
}

/* libgomp frees memory only when no kernel uses it any more. */
bool GOMP_OFFLOAD_free(int device, void *pointer)
{
	(void)device;
	if (!femur_shutting_down() && femur_memory_discard(pointer, FEMUR_OWNER_RUNTIME))
		return femur_fail_and_warn(false, "%p is not the start of an allocation", pointer);
	gcc_profile_memory(ACC_FREED, pointer, 0);
	return true;
}

void *GOMP_OFFLOAD_managed_alloc(int device, size_t size)
{
	struct femur_allocation *allocation;

	return femur_start() || femur_allocate(gcc_devices[device].gpu, FEMUR_MEMORY_MANAGED, size,
					       &allocation)
		       ? NULL
		       : allocation->base;
}

bool GOMP_OFFLOAD_managed_free(int device, void *pointer)
{
	(void)device;
	return femur_shutting_down() || !femur_memory_discard(pointer, FEMUR_OWNER_PROGRAM);
}

int GOMP_OFFLOAD_is_accessible_ptr(int device, const void *pointer, size_t size)
{
	return offload_can_access(gcc_devices[device].gpu, pointer, size);
}

/*
 * Runs the copy, or if that is NULL the fill. Each is complete on return, because the program may
 * hand the memory to HIP or MPI next.
 */
static enum femur_status transfer(struct gcc_device *device, struct femur_copy *copy,
				  enum direction direction, const struct femur_fill *fill)
{
	struct offload_claim claim;
	enum femur_status status =
		femur_start() ?: offload_stream_claim(&device->streams, device->gpu, &claim);

	if (status)
		return status;
	if (copy) {
		femur_pitched_locate(&copy->to, direction == DOWNLOAD);
		femur_pitched_locate(&copy->from, direction == UPLOAD);
	}
	status = copy ? femur_copy_run(claim.stream, copy, FEMUR_SYNCHRONOUS)
		      : femur_fill_run(claim.stream, fill, FEMUR_SYNCHRONOUS);
	offload_stream_release(&device->streams, claim.index);
	return status;
}

/* A kernel that waits for a reverse offload may leave no room for one that copies, so ROCr does. */
static enum femur_status copy_run(struct gcc_device *device, void *to, const void *from,
				  size_t size, enum direction direction)
{
	const enum femur_status status = femur_start();

	if (status || !size)
		return status;
	if (unlikely(gcc_in_reverse_offload))
		return femur_blocking_copy(device->gpu, to, from, size);
	if (direction == UPLOAD) {
		gcc_note_upload(device, from, size);
		if (femur_upload_through_bar(device->gpu, to, from, size, NULL))
			return FEMUR_OK;
	}
	return transfer(device,
			&(struct femur_copy){ { to, size, size, NULL, 0 },
					      { (char *)from, size, size, NULL, 0 },
					      { size, 1, 1 } },
			direction, NULL);
}

enum femur_status gcc_copy(struct gcc_device *device, void *to, const void *from, size_t size)
{
	return copy_run(device, to, from, size, ANY_DIRECTION);
}

static void run_queued_copy(void *data)
{
	const struct queued_copy *copy = data;

	gcc_check(copy_run(&gcc_devices[copy->device], copy->to, copy->from, copy->size,
			   copy->direction),
		  "a copy");
}

#define COPY(name, direction) \
	bool GOMP_OFFLOAD_##name(COPY_PARAMETERS) \
	{ \
		return gcc_succeeded(copy_run(&gcc_devices[device], to, from, size, direction), \
				     "a copy"); \
	} \
\
	bool GOMP_OFFLOAD_openacc_async_##name(COPY_PARAMETERS, struct gcc_queue *queue) \
	{ \
		struct queued_copy copy = { device, to, from, size, direction }; \
\
		gcc_queue_add(queue, run_queued_copy, &copy, sizeof(copy)); \
		return true; \
	}

COPY(dev2dev, ANY_DIRECTION)
COPY(host2dev, UPLOAD)
COPY(dev2host, DOWNLOAD)

bool GOMP_OFFLOAD_memset(int device, void *to, int value, size_t size)
{
	const struct femur_fill fill = {
		{ to, size, size, NULL, 0 }, { size, 1, 1 }, value & 0xff, 1
	};

	return gcc_succeeded(transfer(&gcc_devices[device], NULL, ANY_DIRECTION, &fill), "a fill");
}

static struct femur_pitched box_at(const char *array, size_t x, size_t y, size_t z, size_t pitch,
				   size_t rows)
{
	return (struct femur_pitched){ (char *)array + (z * rows + y) * pitch + x, pitch,
				       rows * pitch, NULL, 0 };
}

int GOMP_OFFLOAD_memcpy3d(int to_device, int from_device, size_t width, size_t height, size_t depth,
			  char *to, size_t to_x, size_t to_y, size_t to_z, size_t to_pitch,
			  size_t to_rows, const char *from, size_t from_x, size_t from_y,
			  size_t from_z, size_t from_pitch, size_t from_rows)
{
	struct femur_copy copy = { box_at(to, to_x, to_y, to_z, to_pitch, to_rows),
				   box_at(from, from_x, from_y, from_z, from_pitch, from_rows),
				   { width, height, depth } };

	return gcc_succeeded(
		transfer(&gcc_devices[to_device == HOST_DEVICE ? from_device : to_device], &copy,
			 ANY_DIRECTION, NULL),
		"a copy");
}

int GOMP_OFFLOAD_memcpy2d(int to_device, int from_device, size_t width, size_t height, char *to,
			  size_t to_x, size_t to_y, size_t to_pitch, const char *from,
			  size_t from_x, size_t from_y, size_t from_pitch)
{
	return GOMP_OFFLOAD_memcpy3d(to_device, from_device, width, height, 1, to, to_x, to_y, 0,
				     to_pitch, height, from, from_x, from_y, 0, from_pitch, height);
}
