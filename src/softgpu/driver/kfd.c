#include "kfd.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "event.h"
#include "memory.h"
#include "share.h"
#include "softgpu/check/check.h"
#include "softgpu/debug/debug.h"
#include "softgpu/host.h"
#include "softgpu/machine.h"
#include "softgpu/queue/table.h"
#include "softgpu/queue/worker.h"
#include "softgpu/record.h"
#include "softgpu/strict/strict.h"
#include "svm.h"
#include "vram.h"
#include "xnack.h"

/*
 * ROCr 6 needs 1.14 to let several threads sleep on a signal, 1.15 for virtual memory and 1.16 for
 * contiguous memory.
 */
enum {
	VERSION_MAJOR = 1,
	VERSION_MINOR = 16
};

/* This ioctl came with KFD 1.13, which is newer than Debian 12's header. */
enum {
	REQUEST_RUNTIME_ENABLE = 0x25
};
struct runtime_enable_args {
	u64 r_debug;
	u32 mode_mask;
	u32 capabilities_mask;
};

static _Atomic enum {
	UNOPENED,
	OPEN,
	INHERITED
} state;

static void mark_inherited(void)
{
	state = INHERITED;
	svm_abandon();
	vram_abandon();
}

static void start_strict_mode(void)
{
	hooks.poison_buffer = strict_poison_buffer;
	hooks.forget_pages = strict_forget_pages;
	hooks.destroy_queue = strict_destroy_queue;
	hooks.advance = strict_advance;
	hooks.poll_queue = strict_poll_queue;
	hooks.enter_task = strict_enter_group;
	hooks.sdma_maintain_caches = strict_maintain_caches;
	hooks.sdma_atomic = strict_note_atomic;
	strict_start();
}

static void start_checker(void)
{
	hooks.begin_dispatch = check_begin_dispatch;
	hooks.enter_group = check_enter_group;
	hooks.end_dispatch = check_end_dispatch;
	hooks.begin_copy = check_begin_copy;
	hooks.end_copy = check_end_copy;
	check_start();
	debug_start();
}

static void start(void)
{
	if (!machine_configure())
		return;
	machine_take_over();
	if (!storage_create_file()) {
		host_report("cannot create its memory: %s", strerror(errno));
		return;
	}
	if (!record_open())
		return;
	if (machine.strict)
		start_strict_mode();
	if (machine.check)
		start_checker();
	pthread_atfork(NULL, NULL, mark_inherited);
	state = OPEN;
}

int kfd_open(const char *path)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	(void)path;
	pthread_once(&once, start);
	if (state == OPEN)
		return fcntl(storage_file(), F_DUPFD_CLOEXEC, 0);
	if (state == INHERITED)
		host_report("a process forked after the GPU was opened must exec before using it");
	errno = ENODEV;
	return -1;
}

static int get_version(struct kfd_ioctl_get_version_args *args)
{
	args->major_version = VERSION_MAJOR;
	args->minor_version = VERSION_MINOR;
	return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *args)
{
	struct kfd_process_device_apertures *out = (void *)args->kfd_process_device_apertures_ptr;
	u32 count = MIN(args->num_of_nodes, machine.gpu_count);

	for (u32 i = 0; i < count; i++) {
		out[i] = (struct kfd_process_device_apertures){
			.lds_base = LDS_APERTURE,
			.lds_limit = LDS_APERTURE + APERTURE_SIZE - 1,
			.scratch_base = SCRATCH_APERTURE,
			.scratch_limit = SCRATCH_APERTURE + APERTURE_SIZE - 1,
			/* With less than all of user space, libhsakmt reserves it in advance. */
			.gpuvm_base = 0x10000,
			.gpuvm_limit = (1ull << 47) - 1,
			.gpu_id = machine.gpus[i].id,
		};
	}
	args->num_of_nodes = count ? count : machine.gpu_count;
	return 0;
}

static int get_clock_counters(struct kfd_ioctl_get_clock_counters_args *args)
{
	args->gpu_clock_counter = host_gpu_ticks();
	args->system_clock_counter = host_now_ns();
	args->cpu_clock_counter = args->system_clock_counter;
	args->system_clock_freq = NS_PER_S;
	return 0;
}

/* Every image is stored row by row, so there are no tilings to describe. */
static int get_tile_config(struct kfd_ioctl_get_tile_config_args *args)
{
	*args = (struct kfd_ioctl_get_tile_config_args){ .gpu_id = args->gpu_id };
	return 0;
}

static int runtime_enable(struct runtime_enable_args *args)
{
	event_enable_exceptions(flag(args->mode_mask, 0));
	/* Says that core dumps are the driver's job, or ROCr would attach a debugger. */
	args->capabilities_mask = 1u << 31;
	return 0;
}

static int wait_events(struct kfd_ioctl_wait_events_args *args)
{
	/* Doorbells are polled, and a thread that goes to sleep has often just rung one. */
	worker_poll_now();
	return event_wait(args);
}

/* The console's ioctls have the same type letter, but none of them encodes a size. */
bool kfd_owns(unsigned long request)
{
	return _IOC_TYPE(request) == AMDKFD_IOCTL_BASE && _IOC_SIZE(request) && state != UNOPENED;
}

/* Arguments grow from one version to the next, so only the request's number counts. */
#define REQUEST(name) _IOC_NR(AMDKFD_IOC_##name)

/* Returns whether this is the request that SOFTGPU_ENV_REFUSE says must fail. */
static bool is_refused(unsigned int number)
{
	static atomic_uint requests;

	return (number == REQUEST(ALLOC_MEMORY_OF_GPU) || number == REQUEST(MAP_MEMORY_TO_GPU) ||
		number == REQUEST(CREATE_EVENT) || number == REQUEST(CREATE_QUEUE)) &&
	       ++requests == machine.refused_request;
}

int kfd_ioctl(unsigned long request, void *argument)
{
	/* Like kfd_chardev.c, refuse a forked child, which could free its parent's memory. */
	if (state == INHERITED)
		return EBADF;
	if (record_is_on())
		record_line("call number=%#x", (unsigned int)_IOC_NR(request));
	if (machine.refused_request && is_refused(_IOC_NR(request))) {
		host_report("refusing request %u, as %s asks", machine.refused_request,
			    SOFTGPU_ENV_REFUSE);
		return ENOMEM;
	}

	switch (_IOC_NR(request)) {
	case REQUEST(GET_VERSION):
		return get_version(argument);
	case REQUEST(GET_PROCESS_APERTURES_NEW):
		return get_apertures(argument);
	case REQUEST(GET_CLOCK_COUNTERS):
		return get_clock_counters(argument);
	case REQUEST(GET_TILE_CONFIG):
		return get_tile_config(argument);
	case REQUEST(SET_XNACK_MODE):
		return xnack_set_mode(argument);
	case REQUEST_RUNTIME_ENABLE:
		return runtime_enable(argument);
	case REQUEST(ALLOC_MEMORY_OF_GPU):
		return memory_allocate(argument);
	case REQUEST(FREE_MEMORY_OF_GPU):
		return memory_free(argument);
	case REQUEST(MAP_MEMORY_TO_GPU):
		return memory_map(argument);
	case REQUEST(UNMAP_MEMORY_FROM_GPU):
		return memory_unmap(argument);
	case REQUEST(AVAILABLE_MEMORY):
		return memory_available(argument);
	case REQUEST_EXPORT_DMABUF:
		return share_export_dmabuf(argument);
	case REQUEST(GET_DMABUF_INFO):
		return share_describe_dmabuf(argument);
	case REQUEST(IMPORT_DMABUF):
		return share_import_dmabuf(argument);
	case REQUEST_IPC_EXPORT:
		return share_export_ipc(argument);
	case REQUEST_IPC_IMPORT:
		return share_import_ipc(argument);
	case REQUEST(SVM):
		return memory_svm(argument);
	case REQUEST(CREATE_EVENT):
		return event_create(argument);
	case REQUEST(DESTROY_EVENT):
		return event_destroy(argument);
	case REQUEST(SET_EVENT):
		return event_set(argument);
	case REQUEST(RESET_EVENT):
		return event_reset(argument);
	case REQUEST(WAIT_EVENTS):
		return wait_events(argument);
	case REQUEST(CREATE_QUEUE):
		return queue_create(argument);
	case REQUEST(UPDATE_QUEUE):
		return queue_update(argument);
	case REQUEST(SET_CU_MASK):
		return queue_set_cu_mask(argument);
	case REQUEST(ALLOC_QUEUE_GWS):
		return queue_allocate_gws(argument);
	case REQUEST(DESTROY_QUEUE):
		return queue_destroy(argument);
	/* These set up caches, registers and placement, none of which shows in a result. */
	case REQUEST(ACQUIRE_VM):
	case REQUEST(SET_MEMORY_POLICY):
	case REQUEST(SET_SCRATCH_BACKING_VA):
	case REQUEST(SET_TRAP_HANDLER):
		return 0;
	default:
		return EINVAL;
	}
}
