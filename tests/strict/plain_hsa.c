#include "plain_hsa.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hsa_agent_t cpu, gpus[2];
int current;
hsa_amd_memory_pool_t pools[MEMORIES];

static int gpu_count;
static const char *code_path;

void check(hsa_status_t status, const char *call)
{
	if (status == HSA_STATUS_SUCCESS)
		return;
	fprintf(stderr, "status %#x from %s\n", status, call);
	_Exit(2);
}

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *on_gpu)
{
	uint32_t flags = 0;

	hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
	if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
		pools[on_gpu ? DEVICE : HOST_COARSE] = pool;
	else if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
		pools[HOST_FINE] = pool;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t note_agent(hsa_agent_t agent, void *unused)
{
	hsa_device_type_t type;

	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	*(type == HSA_DEVICE_TYPE_GPU ? &gpus[gpu_count++] : &cpu) = agent;
	return HSA_STATUS_SUCCESS;
}

void start_hsa(const char *code_object)
{
	code_path = code_object;
	CHECK(hsa_init());
	CHECK(hsa_iterate_agents(note_agent, NULL));
	CHECK(hsa_amd_agent_iterate_memory_pools(cpu, note_pool, NULL));
	CHECK(hsa_amd_agent_iterate_memory_pools(gpus[0], note_pool, gpus));
}

uint32_t *allocate(enum memory memory)
{
	void *block;

	/* ROCr would take a smaller block of VRAM from one that it shares. */
	CHECK(hsa_amd_memory_pool_allocate(pools[memory], memory == DEVICE ? 4 << 20 : 4096, 0,
					   &block));
	CHECK(hsa_amd_agents_allow_access(1, &gpus[current], NULL, block));
	return block;
}

uint32_t *host_word(uint32_t value)
{
	uint32_t *word = allocate(HOST_FINE);

	*word = value;
	return word;
}

hsa_signal_t new_signal(void)
{
	hsa_signal_t signal;

	CHECK(hsa_signal_create(1, 0, NULL, &signal));
	return signal;
}

void await(hsa_signal_t signal)
{
	while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED))
		continue;
}

hsa_queue_t *queue_of(hsa_queue_type32_t type)
{
	hsa_queue_t *queue;

	CHECK(hsa_queue_create(gpus[current], RING_SIZE, type, NULL, NULL, 0, 0, &queue));
	return queue;
}

hsa_queue_t *new_queue(void)
{
	return queue_of(HSA_QUEUE_TYPE_SINGLE);
}

hsa_executable_t load_code(void)
{
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;

	CHECK(hsa_code_object_reader_create_from_file(open(code_path, O_RDONLY), &reader));
	CHECK(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
					NULL, &executable));
	CHECK(hsa_executable_load_agent_code_object(executable, gpus[current], reader, NULL, NULL));
	CHECK(hsa_executable_freeze(executable, NULL));
	return executable;
}

packet_t kernel(const char *name, uint16_t header, volatile void *to, uint64_t what)
{
	static hsa_executable_t executables[2];
	packet_t packet = { header | HSA_PACKET_TYPE_KERNEL_DISPATCH, 1, 1, 1, 1, 0, 1, 1, 1 };
	hsa_executable_symbol_t symbol;
	char descriptor[64];

	if (!executables[current].handle)
		executables[current] = load_code();
	snprintf(descriptor, sizeof(descriptor), "%s.kd", name);
	CHECK(hsa_executable_get_symbol_by_name(executables[current], descriptor, &gpus[current],
						&symbol));
#define GET(property, field) \
	CHECK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_##property, \
					     &packet.field))
	GET(OBJECT, kernel_object);
	GET(GROUP_SEGMENT_SIZE, group_segment_size);
	GET(PRIVATE_SEGMENT_SIZE, private_segment_size);
	packet.kernarg_address = allocate(HOST_FINE);
	*(struct arguments *)packet.kernarg_address = (struct arguments){ to, what };
	packet.completion_signal = new_signal();
	return packet;
}

packet_t barrier(hsa_signal_t dependency)
{
	union {
		hsa_barrier_and_packet_t barrier;
		packet_t any;
	} packet = { { SAFE | HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = { dependency },
		       .completion_signal = new_signal() } };

	return packet.any;
}

packet_t *publish(hsa_queue_t *queue, packet_t packet)
{
	packet_t *slot = (packet_t *)queue->base_address +
			 hsa_queue_add_write_index_relaxed(queue, 1) % queue->size;

	memcpy(&slot->setup, &packet.setup, sizeof(packet) - sizeof(packet.header));
	__atomic_store_n(&slot->header, packet.header, __ATOMIC_RELEASE);
	return slot;
}

void ring(hsa_queue_t *queue)
{
	hsa_signal_store_screlease(queue->doorbell_signal,
				   (hsa_signal_value_t)hsa_queue_load_write_index_relaxed(queue) -
					   1);
}

hsa_signal_t submit(hsa_queue_t *queue, packet_t packet)
{
	publish(queue, packet);
	ring(queue);
	return packet.completion_signal;
}

void run(packet_t packet)
{
	static hsa_queue_t *queues[2];

	if (!queues[current])
		queues[current] = new_queue();
	await(submit(queues[current], packet));
}

uint32_t fetch(const uint32_t *address)
{
	uint32_t *word = host_word(0);

	run(kernel("copy", SAFE, word, (uint64_t)address));
	return *word;
}

hsa_signal_t close_gate(hsa_queue_t *queue)
{
	hsa_signal_t gate = new_signal();

	submit(queue, barrier(gate));
	return gate;
}

void let_gpu_look(void)
{
	for (int i = 0; i < 3; i++)
		run(barrier((hsa_signal_t){ 0 }));
}
