#include "device/machine.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "device/spots.h"
#include "device/visibility.h"
#include "util/env.h"

#define DEFAULT_QUEUES_PER_PRIORITY 4
#define EXIT_DRAIN_MS 2000

struct femur_machine femur_machine;

static enum femur_status start_status;
static bool forked;

struct gpu_list {
	int count;
	hsa_agent_t agents[FEMUR_MAX_DEVICES];
	char uuids[FEMUR_MAX_DEVICES][FEMUR_UUID_BYTES];
};

static hsa_status_t add_host(hsa_agent_t agent)
{
	struct femur_host host = { .agent = agent };

	if (femur_pools_find(agent, &host.pools))
		return HSA_STATUS_ERROR;
	if (!host.pools.fine.handle || femur_machine.host_count == FEMUR_MAX_HOSTS)
		return HSA_STATUS_SUCCESS;
	if (!host.pools.coarse.handle)
		host.pools.coarse = host.pools.fine;

	hsa_status_t status = femur_hsa.agent_get_info(agent, HSA_AGENT_INFO_NODE, &host.node);

	femur_machine.hosts[femur_machine.host_count++] = host;
	return status;
}

static hsa_status_t add_agent(hsa_agent_t agent, void *data)
{
	struct gpu_list *gpus = data;
	hsa_device_type_t type;
	hsa_status_t status = femur_hsa.agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);

	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (type == HSA_DEVICE_TYPE_CPU)
		return add_host(agent);
	if (type != HSA_DEVICE_TYPE_GPU)
		return HSA_STATUS_SUCCESS;
	if (gpus->count == FEMUR_MAX_DEVICES) {
		femur_say("a GPU past the first %d is left out; choose with ROCR_VISIBLE_DEVICES",
			  FEMUR_MAX_DEVICES);
		return HSA_STATUS_SUCCESS;
	}
	gpus->agents[gpus->count] = agent;
	return femur_hsa.agent_get_info(agent, (int)HSA_AMD_AGENT_INFO_UUID,
					gpus->uuids[gpus->count++]);
}

static enum femur_status find_devices(void)
{
	struct gpu_list gpus = { 0 };
	int order[FEMUR_MAX_DEVICES];
	enum femur_status status = FEMUR_HSA(iterate_agents, add_agent, &gpus);

	if (status)
		return status;

	int count = femur_visible_devices(gpus.uuids, gpus.count, order);

	if (!count || !femur_machine.host_count)
		return femur_fail(FEMUR_NO_DEVICE, "no GPU is visible");

	struct femur_device *devices = calloc(count, sizeof(*devices));

	if (!devices)
		return FEMUR_NO_MEMORY;
	for (int i = 0; i < count && !status; i++) {
		femur_machine.agents[i] = gpus.agents[order[i]];
		status = femur_device_start(&devices[i], i, femur_machine.agents[i]);
	}
	if (status) {
		free(devices);
		return status;
	}
	femur_machine.devices = devices;
	femur_machine.device_count = count;
	return FEMUR_OK;
}

void femur_set_fault(enum femur_status fault)
{
	for (int i = 0; i < femur_machine.device_count; i++) {
		enum femur_status none = FEMUR_OK;

		atomic_compare_exchange_strong(&femur_machine.devices[i].fault, &none, fault);
	}
}

static void report_memory_fault(struct femur_device *device,
				const hsa_amd_gpu_memory_fault_info_t *fault)
{
	const uint32_t reasons = fault->fault_reason_mask;
	const char *what = "not mapped for it";

	if (reasons & (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC))
		what = "damaged beyond what ECC can correct";
	else if (reasons & HSA_AMD_MEMORY_FAULT_READ_ONLY)
		what = "read-only";
	else if (reasons & HSA_AMD_MEMORY_FAULT_NX)
		what = "not executable";
	femur_say("device %d: a kernel touched address %#" PRIx64 ", which is %s", device->ordinal,
		  fault->virtual_address, what);
}

/* Runs on ROCr's thread. ROCr aborts the process unless a handler returns success. */
static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *data)
{
	/* Every kind of event starts with its agent. */
	const hsa_amd_gpu_memory_fault_info_t *fault = &event->memory_fault;
	const bool touched = event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT;
	const bool reset = (int)event->event_type == FEMUR_HSA_EVENT_GPU_RESET;

	(void)data;
	for (int i = 0; (touched || reset) && i < femur_machine.device_count; i++) {
		if (femur_machine.agents[i].handle != fault->agent.handle)
			continue;
		if (touched)
			report_memory_fault(femur_device_at(i), fault);
		else
			femur_say("device %d was reset by its driver, after a hang or an ECC error",
				  i);
		if (femur_machine.explain_fault)
			femur_machine.explain_fault(femur_device_at(i), NULL,
						    touched ? fault->virtual_address : 0);
		femur_set_fault(touched ? FEMUR_FAULT_ADDRESS : FEMUR_FAULT_QUEUE);
		return HSA_STATUS_SUCCESS;
	}
	return HSA_STATUS_ERROR;
}

/* The child has none of the GPU's mappings, and none of ROCr's threads. */
static void on_fork_in_child(void)
{
	forked = true;
	femur_machine.ready = false;
}

/* Gives work in flight some time to finish, so that what kernels print appears. */
static void on_exit_of_process(void)
{
	int waited_ms = 0;

	if (femur_ending())
		return;
	femur_machine.exiting = true;
	for (int i = 0; i < femur_machine.device_count; i++) {
		while (femur_device_poll(&femur_machine.devices[i]) == FEMUR_NOT_READY &&
		       waited_ms++ < EXIT_DRAIN_MS)
			nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
	}
}

void femur_notice_exit_first(void)
{
	atexit(on_exit_of_process);
}

static enum femur_status start_hsa(void)
{
	hsa_status_t status = femur_hsa.init();

	/* This is ROCr's answer where the driver is absent or closed to this user. */
	if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
		return femur_fail(FEMUR_NO_DEVICE, "ROCr cannot open the GPU driver, /dev/kfd");
	if (status != HSA_STATUS_SUCCESS)
		return femur_fail_aloud(FEMUR_NO_DEVICE, "ROCr does not start: %s",
					femur_hsa_describe(status));
	pthread_atfork(NULL, NULL, on_fork_in_child);
	return FEMUR_OK;
}

static void start_once(void)
{
	enum femur_status status = start_hsa();
	cpu_set_t cpus;

	femur_machine.safe = femur_env_flag("FEMUR_SAFE", false);
	femur_machine.queues_per_priority = femur_env_number(
		"GPU_MAX_HW_QUEUES", 1, FEMUR_MAX_QUEUES_PER_PRIORITY, DEFAULT_QUEUES_PER_PRIORITY);
	femur_machine.cpu_count =
		sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
	if (!status)
		status = FEMUR_HSA(system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY,
				   &femur_machine.ticks_per_second);
	if (!status)
		status = find_devices();
	if (!status)
		status = FEMUR_HSA(amd_register_system_event_handler, on_system_event, NULL);
	if (!status) {
		/* Registered after hsa_init, so it runs before ROCr's own exit handlers. */
		femur_notice_exit_first();
		femur_machine.ready = true;
	}
	start_status = status;
}

enum femur_status femur_start_slowly(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static atomic_flag told = ATOMIC_FLAG_INIT;

	if (forked) {
		if (!atomic_flag_test_and_set(&told))
			femur_say("this process was forked after its parent had used the GPU, "
				  "so it cannot use one; fork earlier, or exec");
		return FEMUR_FORKED;
	}
	pthread_once(&once, start_once);
	return start_status;
}

bool femur_ending(void)
{
	return forked || femur_machine.exiting;
}
