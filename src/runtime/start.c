#include "runtime/start.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "copy/state.h"
#include "graph/state.h"
#include "hostcall/state.h"
#include "launch/state.h"
#include "memory/state.h"
#include "mempool/state.h"
#include "module/state.h"
#include "queue/wait.h"
#include "runtime/fault.h"
#include "runtime/managed_variable.h"
#include "runtime/missing_gpu.h"
#include "stream/timing.h"
#include "util/clock.h"

#define EXIT_PATIENCE_NS (2 * NS_PER_SECOND)
/* The launcher's status for a mistake in the installation. */
#define EXIT_NO_GPU 125

/* All that the core keeps for one device. Each part reaches its own through struct femur_device. */
struct device_state {
	struct femur_stream_state stream;
	struct femur_queue_state queue;
	struct femur_memory_state memory;
	struct femur_module_state module;
	struct femur_mempool_state mempool;
	struct femur_hostcall_state hostcall;
	struct femur_launch_state launch;
	struct femur_copy_state copy;
	struct femur_graph_state graph;
};

static enum femur_status start_status;
static bool lacks_promised_gpu;

static void attach_state(struct femur_device *device, struct device_state *state)
{
	*state = (struct device_state){
		.stream.lock = FEMUR_LOCK(STREAM_ORDER),
		.queue = { .dma.lock = FEMUR_LOCK(QUEUE_SET),
			   .lock = FEMUR_LOCK(QUEUE_SET),
			   .kernarg_in_vram = femur_kernarg_in_vram(device) },
		.memory.heap_lock = FEMUR_LOCK(ADDRESS_RANGES),
		.module.lock = FEMUR_LOCK(SETUP),
		.mempool.lock = FEMUR_LOCK(CACHE),
		.launch = { .cooperative_lock = FEMUR_LOCK(LAUNCH_SEQUENCE),
			    .watcher.lock = FEMUR_LOCK(LAUNCH_SEQUENCE) },
		.copy.lock = FEMUR_LOCK(CACHE),
	};
	device->stream = &state->stream;
	device->queue = &state->queue;
	device->memory = &state->memory;
	device->module = &state->module;
	device->mempool = &state->mempool;
	device->hostcall = &state->hostcall;
	device->launch = &state->launch;
	device->copy = &state->copy;
	device->graph = &state->graph;
	femur_null_stream_init(device);
}

static enum femur_status create_states(void)
{
	struct device_state *states = calloc(femur_machine.device_count, sizeof(*states));

	for (int i = 0; states && i < femur_machine.device_count; i++)
		attach_state(&femur_machine.devices[i], &states[i]);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): there is a device, which keeps the states. */
	return states ? FEMUR_OK : FEMUR_NO_MEMORY;
}

/* The child has none of the GPU's mappings, and none of ROCr's threads. */
static void on_fork_in_child(void)
{
	femur_machine.forked = true;
	femur_machine.ready = false;
}

/* Gives work in flight some time to finish, so that what kernels print appears. */
static void on_exit_of_process(void)
{
	struct femur_backoff backoff = { .longest_sleep_ns = NS_PER_MS };

	if (femur_shutting_down())
		return;
	femur_machine.exiting = true;
	for (int i = 0; i < femur_machine.device_count; i++) {
		while (femur_device_finish(&femur_machine.devices[i], false) == FEMUR_NOT_READY &&
		       backoff.slept_ns < EXIT_PATIENCE_NS)
			femur_backoff_pause(&backoff);
	}
	femur_timing_collect();
}

void femur_notice_exit_first(void)
{
	atexit(on_exit_of_process);
}

static enum femur_status start_hsa(void)
{
	femur_point_rocr_to_wsl();

	hsa_status_t status = femur_hsa.init();

	/* This is ROCr's answer where the driver is absent or closed to this user. */
	if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
		return femur_fail(FEMUR_NO_DEVICE, "ROCr cannot open the GPU driver, /dev/kfd");
	if (status != HSA_STATUS_SUCCESS)
		return femur_fail_and_warn(FEMUR_NO_DEVICE, "ROCr does not start: %s",
					   femur_hsa_describe(status));
	pthread_atfork(NULL, NULL, on_fork_in_child);
	return FEMUR_OK;
}

static void start_once(void)
{
	start_status =
		start_hsa() ?: femur_machine_read() ?: create_states() ?: femur_catch_faults();
	lacks_promised_gpu = femur_explain_missing_gpus();
	if (start_status)
		return;
	femur_managed_variables_open();
	/* It is registered after hsa_init, so it runs before ROCr's own exit handlers. */
	femur_notice_exit_first();
	femur_machine.ready = true;
}

enum femur_status femur_try_to_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static atomic_flag told = ATOMIC_FLAG_INIT;

	if (femur_machine.forked) {
		if (!atomic_flag_test_and_set(&told))
			femur_warn("this process was forked after its parent had used the GPU, "
				   "so it cannot use one; fork earlier, or exec");
		return FEMUR_FORKED;
	}
	pthread_once(&once, start_once);
	return start_status;
}

/*
 * Programs take an error here for a machine without a GPU, and go on slowly on the CPU. A user of
 * the launcher has asked for a GPU, so the process ends instead. Its exit handlers do not run,
 * since the caller may hold locks that they need.
 */
enum femur_status femur_start_slowly(void)
{
	const enum femur_status status = femur_try_to_start();

	if (lacks_promised_gpu) {
		fflush(NULL);
		_exit(EXIT_NO_GPU);
	}
	return status;
}
