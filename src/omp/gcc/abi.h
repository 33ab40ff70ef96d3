/*
 * The calls that libgomp makes to a plugin, and the data that GCC's compilers emit (GCC,
 * libgomp/libgomp-plugin.h, libgomp/config/gcn/libgomp-gcn.h and gcc/config/gcn/mkoffload.cc). They
 * are the same from GCC 14 to 16, except that later releases look for more functions.
 */
#ifndef FEMUR_OMP_GCC_ABI_H
#define FEMUR_OMP_GCC_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An image has one number for both: libgomp's in the upper half, and its own in the lower. */
#define LIBGOMP_VERSION 3
#define IMAGE_VERSION 3

/* A number of a device that stands for the host. */
#define HOST_DEVICE (-1)

enum acc_dimension {
	ACC_GANGS,
	ACC_WORKERS,
	ACC_VECTOR,
	ACC_DIMENSIONS
};

struct gcc_kernel_description {
	const char *name;
	int dimensions[ACC_DIMENSIONS]; /* A positive one is built into the code. */
	int scalar_registers, vector_registers;
};

struct gcc_image_description {
	const struct {
		size_t size;
		const char *bytes;
	} * code;
	unsigned kernel_count;
	const struct gcc_kernel_description *kernels;
	unsigned indirect_function_count, variable_count;
};

struct address_range {
	uintptr_t start, end;
};

/* A kernel's metadata counts only the first of these. */
struct gcc_arguments {
	void *data, *unused;
	struct gcc_console *console;
	char *heap; /* Its first eight bytes hold its size. */
	char *arenas, *stacks;
	int32_t arena_bytes, stack_bytes; /* These are for each team, and for each thread. */
};

struct gcc_interop {
	struct femur_stream *stream;
	struct femur_device *gpu;
	int runtime, device_number;
};

union acc_property {
	const char *text;
	size_t number;
};

struct gcc_kernel;
struct gcc_queue;

#define ACC_LAUNCH_PARAMETERS \
	struct gcc_kernel *kernel, size_t count, void **host_addresses, void **device_addresses, \
		const unsigned *dimensions, void *mapping
#define COPY_PARAMETERS int device, void *to, const void *from, size_t size

#pragma GCC visibility push(default)
unsigned GOMP_OFFLOAD_version(void);
const char *GOMP_OFFLOAD_get_name(void);
int GOMP_OFFLOAD_get_type(void);
unsigned GOMP_OFFLOAD_get_caps(void);
int GOMP_OFFLOAD_get_num_devices(unsigned requirements);
const char *GOMP_OFFLOAD_get_uid(int device);
union acc_property GOMP_OFFLOAD_openacc_get_property(int device, int property);
bool GOMP_OFFLOAD_init_device(int device);
bool GOMP_OFFLOAD_fini_device(int device);
void *GOMP_OFFLOAD_openacc_create_thread_data(int device);
void GOMP_OFFLOAD_openacc_destroy_thread_data(void *data);

/* Returns the length of `out_table`, or -1. libgomp frees both tables. */
int GOMP_OFFLOAD_load_image(int device, unsigned version,
			    const struct gcc_image_description *description,
			    struct address_range **out_table, uint64_t **out_reverse_functions,
			    const uint64_t *indirect_functions);
bool GOMP_OFFLOAD_unload_image(int device, unsigned version,
			       const struct gcc_image_description *description);

void *GOMP_OFFLOAD_alloc(int device, size_t size);
bool GOMP_OFFLOAD_free(int device, void *pointer);
void *GOMP_OFFLOAD_managed_alloc(int device, size_t size);
bool GOMP_OFFLOAD_managed_free(int device, void *pointer);
int GOMP_OFFLOAD_is_accessible_ptr(int device, const void *pointer, size_t size);
bool GOMP_OFFLOAD_host2dev(COPY_PARAMETERS);
bool GOMP_OFFLOAD_dev2host(COPY_PARAMETERS);
bool GOMP_OFFLOAD_dev2dev(COPY_PARAMETERS);
bool GOMP_OFFLOAD_memset(int device, void *to, int value, size_t size);
/* Widths, pitches and the offsets along x are in bytes. */
int GOMP_OFFLOAD_memcpy2d(int to_device, int from_device, size_t width, size_t height, char *to,
			  size_t to_x, size_t to_y, size_t to_pitch, const char *from,
			  size_t from_x, size_t from_y, size_t from_pitch);
int GOMP_OFFLOAD_memcpy3d(int to_device, int from_device, size_t width, size_t height, size_t depth,
			  char *to, size_t to_x, size_t to_y, size_t to_z, size_t to_pitch,
			  size_t to_rows, const char *from, size_t from_x, size_t from_y,
			  size_t from_z, size_t from_pitch, size_t from_rows);

void GOMP_OFFLOAD_run(int device, struct gcc_kernel *kernel, void *data, void **clauses);
void GOMP_OFFLOAD_async_run(int device, struct gcc_kernel *kernel, void *data, void **clauses,
			    void *task);
void GOMP_OFFLOAD_openacc_exec(ACC_LAUNCH_PARAMETERS);
void GOMP_OFFLOAD_openacc_async_exec(ACC_LAUNCH_PARAMETERS, struct gcc_queue *queue);

struct gcc_queue *GOMP_OFFLOAD_openacc_async_construct(int device);
bool GOMP_OFFLOAD_openacc_async_destruct(struct gcc_queue *queue);
int GOMP_OFFLOAD_openacc_async_test(struct gcc_queue *queue);
bool GOMP_OFFLOAD_openacc_async_synchronize(struct gcc_queue *queue);
bool GOMP_OFFLOAD_openacc_async_serialize(struct gcc_queue *leader, struct gcc_queue *follower);
void GOMP_OFFLOAD_openacc_async_queue_callback(struct gcc_queue *queue, void (*function)(void *),
					       void *data);
bool GOMP_OFFLOAD_openacc_async_host2dev(COPY_PARAMETERS, struct gcc_queue *queue);
bool GOMP_OFFLOAD_openacc_async_dev2host(COPY_PARAMETERS, struct gcc_queue *queue);
bool GOMP_OFFLOAD_openacc_async_dev2dev(COPY_PARAMETERS, struct gcc_queue *queue);

void GOMP_OFFLOAD_interop(struct gcc_interop *object, int device, int action, bool targetsync,
			  const char *preferences);
intptr_t GOMP_OFFLOAD_get_interop_int(const struct gcc_interop *object, int property, int *result);
void *GOMP_OFFLOAD_get_interop_ptr(const struct gcc_interop *object, int property, int *result);
const char *GOMP_OFFLOAD_get_interop_str(const struct gcc_interop *object, int property,
					 int *result);
const char *GOMP_OFFLOAD_get_interop_type_desc(const struct gcc_interop *object, int property);
#pragma GCC visibility pop

#endif
