/*
 * The floor: bare HSA, which writes three arguments and a packet and rings the doorbell.
 * Usage: floor CODE_OBJECT [launches|round-trip]. With neither, it only runs a first kernel.
 */
#include <fcntl.h>
#include <stdint.h>

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "measure.h"

#define CHECK(call) check(call, #call)
#define HEADER(type, scope) \
	(HSA_PACKET_TYPE_##type | 1 << HSA_PACKET_HEADER_BARRIER | \
	 HSA_FENCE_SCOPE_##scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | \
	 HSA_FENCE_SCOPE_##scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

enum {
	PACKETS = 4096
};

struct arguments {
	_Alignas(128) int *out;
	int index, value;
};

static hsa_agent_t gpu;
static hsa_region_t kernarg_region;
static hsa_queue_t *queue;
static hsa_signal_t done;
static struct arguments *arguments;
static uint64_t kernel, written;

static void check(hsa_status_t status, const char *call)
{
	if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
		return;
	fprintf(stderr, "floor: %s: status %#x\n", call, status);
	exit(EXIT_FAILURE);
}

static hsa_status_t find_gpu(hsa_agent_t agent, void *unused)
{
	hsa_device_type_t type;

	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	gpu = agent;
	return type == HSA_DEVICE_TYPE_GPU ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static hsa_status_t find_kernarg_region(hsa_region_t region, void *unused)
{
	uint32_t flags = 0;

	hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
	kernarg_region = region;
	return flags & HSA_REGION_GLOBAL_FLAG_KERNARG ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static void load(const char *path)
{
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;
	hsa_executable_symbol_t symbol;

	CHECK(hsa_code_object_reader_create_from_file(open(path, O_RDONLY), &reader));
	CHECK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
					NULL, &executable));
	CHECK(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL));
	CHECK(hsa_executable_freeze(executable, NULL));
	CHECK(hsa_executable_get_symbol_by_name(executable, "store.kd", &gpu, &symbol));
	CHECK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
					     &kernel));
}

static void launch(uint32_t header, hsa_signal_t completion)
{
	hsa_kernel_dispatch_packet_t *packet = queue->base_address;
	struct arguments *own = &arguments[written % PACKETS];

	own->out = NULL;
	own->index = 0;
	own->value = 1;
	packet += written % PACKETS;
	packet->workgroup_size_x = packet->grid_size_x = 64;
	packet->workgroup_size_y = packet->workgroup_size_z = 1;
	packet->grid_size_y = packet->grid_size_z = 1;
	packet->private_segment_size = packet->group_segment_size = 0;
	packet->kernel_object = kernel;
	packet->kernarg_address = own;
	packet->completion_signal = completion;
	hsa_queue_store_write_index_relaxed(queue, written + 1);
	__atomic_store_n((uint32_t *)packet, header | 1 << 16, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, written++);
}

static void launch_and_wait(void)
{
	hsa_signal_silent_store_relaxed(done, 1);
	launch(HEADER(KERNEL_DISPATCH, SYSTEM), done);
	while (hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_ACTIVE))
		continue;
}

int main(int argc, char **argv)
{
	CHECK(hsa_init());
	CHECK(hsa_iterate_agents(find_gpu, NULL));
	CHECK(hsa_agent_iterate_regions(gpu, find_kernarg_region, NULL));
	CHECK(hsa_memory_allocate(kernarg_region, PACKETS * sizeof(*arguments),
				  (void **)&arguments));
	CHECK(hsa_queue_create(gpu, PACKETS, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX,
			       UINT32_MAX, &queue));
	CHECK(hsa_signal_create(1, 0, NULL, &done));
	load(argv[1]);
	launch_and_wait();
	if (argc == 2) {
		print_arrival();
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[2], "launches"))
		MEASURE("Launch", BATCH,
			launch(HEADER(KERNEL_DISPATCH, AGENT), (hsa_signal_t){ 0 }),
			launch_and_wait());
	else
		MEASURE("Launch, then synchronize", 128, launch_and_wait(), (void)0);
	return EXIT_SUCCESS;
}
