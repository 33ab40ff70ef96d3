/*
 * A tool for HSA_TOOLS_LIB that does to queues what profilers do: the runtime gets a queue in host
 * memory, and each doorbell runs a function that copies the packets to the real one.
 */
#include <atomic>
#include <cstdio>
#include <cstdlib>

#define AMD_INTERNAL_BUILD
#include <hsa/hsa.h>
#include <hsa/hsa_api_trace.h>

static AmdExtTable *amd;
static std::atomic<uint64_t> packets;

static void pass_on(const void *first, uint64_t count, uint64_t, void *,
		    hsa_amd_queue_intercept_packet_writer write)
{
	packets += count;
	write(first, count);
}

static hsa_status_t create_queue(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
				 void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
				 uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **queue)
{
	const hsa_status_t status = amd->hsa_amd_queue_intercept_create_fn(
		agent, size, type, on_error, data, private_bytes, group_bytes, queue);

	return status ? status : amd->hsa_amd_queue_intercept_register_fn(*queue, pass_on, nullptr);
}

extern "C" bool OnLoad(HsaApiTable *table, uint64_t, uint64_t, const char *const *)
{
	amd = table->amd_ext_;
	table->core_->hsa_queue_create_fn = create_queue;
	atexit([] { fprintf(stderr, "intercepted %lu packets\n", packets.load()); });
	return true;
}
