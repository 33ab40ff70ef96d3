#include "device/machine.h"

#include <linux/mempolicy.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "device/visibility.h"

/* get_mempolicy wants room for as many NUMA nodes as Linux can have. */
#define MAX_NUMA_NODES 1024

struct femur_machine femur_machine;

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
		femur_warn("a GPU past the first %d is left out; choose with ROCR_VISIBLE_DEVICES",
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

	femur_machine.offered_count = gpus.count;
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
		status = femur_device_init(&devices[i], i, femur_machine.agents[i],
					   femur_machine.hosts, femur_machine.host_count);
	}
	if (status) {
		free(devices);
		return status;
	}
	femur_machine.devices = devices;
	femur_machine.device_count = count;
	return FEMUR_OK;
}

/* The driver's topology starts with the NUMA nodes, in Linux's order. */
const struct femur_host *femur_host_by_policy(void)
{
	uint64_t nodes[MAX_NUMA_NODES / 64];
	int mode;

	if (syscall(SYS_get_mempolicy, &mode, nodes, MAX_NUMA_NODES, NULL, 0))
		return NULL;
	mode &= ~MPOL_MODE_FLAGS;
	if (mode != MPOL_BIND && mode != MPOL_PREFERRED && mode != MPOL_PREFERRED_MANY)
		return NULL;
	for (int i = 0; i < femur_machine.host_count; i++) {
		const uint32_t node = femur_machine.hosts[i].node;

		if (node < MAX_NUMA_NODES && nodes[node / 64] >> node % 64 & 1)
			return &femur_machine.hosts[i];
	}
	return NULL;
}

void femur_set_fault(enum femur_status fault)
{
	for (int i = 0; i < femur_machine.device_count; i++) {
		enum femur_status none = FEMUR_OK;

		atomic_compare_exchange_strong(&femur_machine.devices[i].fault, &none, fault);
	}
}

enum femur_status femur_machine_read(void)
{
	cpu_set_t cpus;

	femur_settings_read();
	femur_machine.cpu_count =
		sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
	return FEMUR_HSA(system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY,
			 &femur_machine.ticks_per_second)
		       ?: find_devices();
}
