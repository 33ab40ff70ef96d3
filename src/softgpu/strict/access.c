#include "access.h"

#include <inttypes.h>

#include "cache.h"
#include "poison.h"
#include "resources.h"
#include "softgpu/host.h"
#include "softgpu/wave/decode.h"
#include "softgpu/wave/transfer.h"

enum {
	POLLS_PER_CLOCK_READ = 1024
};

/* The task and the workgroup whose waves the worker is running. */
static struct task *task;
static const struct group *group;

void strict_enter_group(struct task *new_task, struct group *new_group)
{
	task = new_task;
	group = new_group;
	current_packet = task->packet_ref;
	cache_trim(task->packet_ref.gpu);
	if (!new_group->wave_count)
		poison_group(new_group);
}

static bool is_scratch(u64 address)
{
	const struct scratch *scratch = &group->launch->scratch;

	return address - scratch->address < (u64)scratch->waves * scratch->bytes_per_wave;
}

/* Checks a wave's access to a cached page. `plain` means that it is neither atomic nor coherent. */
static void check_cached_access(struct cached_page *page, const struct range *range, u64 address,
				u32 size, enum access access, bool plain)
{
	const struct gpu *gpu = task->packet_ref.gpu;

	if (machine.gpu_count > 1)
		cache_bypass(gpu, range, address, size, access);
	if (plain)
		order_access(&page->footprints, task, address, size, access);
	/* Without atomics or fences, a kernel cannot expect to see another workgroup's stores. */
	if (gpu->profile->xccs > 1 && access == ACCESS_READ && task->synchronizes)
		xcc_check_load(page->xcc_writes, gpu, group->waves[0].xcc, address, size);
	if (gpu->profile->xccs > 1 && access == ACCESS_WRITE && plain)
		xcc_store(&page->xcc_writes, gpu, group->waves[0].xcc, address, size);
	cache_access(gpu, page, address, size, access);
}

static bool spans_pages(u64 address, u64 size)
{
	return address % PAGE_SIZE + size > PAGE_SIZE;
}

static void *translate_for_wave(struct tlb *tlb, const struct range *range, u64 address, u64 size,
				enum access access)
{
	struct cached_page *page;

	if (!range->coarse || access == ACCESS_EXECUTE || is_scratch(address))
		return (void *)(address + range->to_host);
	if (spans_pages(address, size)) {
		cache_evict(tlb->gpu, address + range->to_host, size);
		return (void *)(address + range->to_host);
	}
	page = cache_page(tlb->gpu, range, address);
	check_cached_access(page, range, address, size, access, true);
	return page->data + address % PAGE_SIZE;
}

static void check_stack(const struct transfer *transfer, u64 lanes)
{
	const struct launch *launch = group->launch;
	u64 place = (u64)group->slot * resources_waves_per_group(launch) +
		    (transfer->wave - group->waves);
	u64 base = launch->scratch.address + place * launch->scratch.bytes_per_wave;
	u64 size = (u64)DIV_ROUND_UP(launch->packet.private_segment_size, 4) * transfer->stride;

	FOR_LANES_IN (lane, lanes) {
		if (transfer->address[lane] - base >= size)
			rule_broken("stack-size",
				    "a thread writes beyond the %u bytes of its stack",
				    launch->packet.private_segment_size);
	}
}

static void check_atomic_on_host(const struct transfer *transfer, u64 address)
{
	const struct gpu *gpu = task->packet_ref.gpu;
	char name[INST_NAME_SIZE];

	inst_name(transfer->inst, name);
	if (!gpu->host_atomics)
		rule_broken("host-atomics",
			    "%s on the host's memory at %#" PRIx64 ", over a link without atomics",
			    name, address);
	/* AMDGPUUsage, "amdgpu.no.fine.grained.memory". */
	if (gpu->profile->family == FAMILY_CDNA2 && strstr(name, "_f"))
		rule_broken("host-atomics",
			    "%s on fine-grained memory at %#" PRIx64 ", where it has no effect",
			    name, address);
}

/* Breaks a rule if the kernel keeps reading one address in coarse-grained host memory. */
static void note_poll(u64 address)
{
	if (task->polled != address) {
		task->polled = address;
		task->polls = 0;
	}
	if (++task->polls == POLLS_PER_CLOCK_READ)
		task->polling_since_ns = host_now_ns();
	else if (task->polls % POLLS_PER_CLOCK_READ == 0 &&
		 host_now_ns() - task->polling_since_ns > RULE_TIMEOUT_NS)
		rule_broken("coarse-mailbox",
			    "it keeps polling %#" PRIx64 " in coarse-grained host memory, where "
			    "neither it nor the host sees what the other writes",
			    address);
}

/*
 * Makes the access for the lanes that lie in the same page as the first, and returns those lanes.
 */
static u64 run_cached(const struct transfer *transfer, u64 lanes, const struct range *range,
		      enum access access, bool plain)
{
	const u32 bytes = transfer->inst->opcode->bytes;
	const u64 first = transfer->address[__builtin_ctzll(lanes)];
	const u64 base = first - first % PAGE_SIZE;
	u64 start = first, end = first, handled = 0;
	struct cached_page *page;

	if (spans_pages(first, bytes))
		return 0;
	page = cache_page(task->packet_ref.gpu, range, first);
	FOR_LANES_IN (lane, lanes) {
		u64 address = transfer->address[lane];

		if (address - base > PAGE_SIZE - bytes)
			continue;
		handled |= 1ull << lane;
		if (address < start || address > end) {
			check_cached_access(page, range, start, end - start, access, plain);
			start = end = address;
		}
		end = MAX(end, address + bytes);
	}
	check_cached_access(page, range, start, end - start, access, plain);
	transfer_run(transfer, handled, (u64)page->data - base);
	return handled;
}

static u64 run_lanes(const struct transfer *transfer, u64 lanes, const struct range *range)
{
	const struct inst *inst = transfer->inst;
	const u64 first = transfer->address[__builtin_ctzll(lanes)];
	const bool atomic = inst->opcode->kind == KIND_ATOMIC, plain = !atomic && !inst->coherent;
	const enum access access = atomic			  ? ACCESS_READ | ACCESS_WRITE
				   : inst->opcode->traits & LOADS ? ACCESS_READ
								  : ACCESS_WRITE;

	task->synchronizes |= !plain;
	if (transfer->stride != sizeof(u32)) {
		if (access == ACCESS_WRITE)
			check_stack(transfer, lanes);
	} else if (range->coarse) {
		if (!plain && access == ACCESS_READ && !range->home)
			note_poll(first);
		return run_cached(transfer, lanes, range, access, plain);
	} else if (atomic && !range->home) {
		check_atomic_on_host(transfer, first);
	}
	transfer_run(transfer, lanes, range->to_host);
	return lanes;
}

/*
 * Only a write breaks the rule. Libraries read beyond their LDS on purpose, and ignore the values.
 */
static void check_lds_overrun(const struct transfer *transfer, u64 lanes)
{
	if (!(transfer->inst->opcode->traits & LOADS))
		rule_broken("lds-size", "a thread writes at %" PRIu64 " in LDS, and has %u bytes",
			    transfer->address[__builtin_ctzll(lanes)],
			    group->launch->packet.group_segment_size);
}

static void maintain_caches(struct wave *wave, enum cache_request request)
{
	task->synchronizes = true;
	if (request == WRITE_BACK_L2 || request == WRITE_BACK_XCC)
		xcc_write_back(wave->tlb->gpu, wave->xcc);
	if (request == WRITE_BACK_L2)
		cache_write_back(wave->tlb->gpu);
	if (request == INVALIDATE_L2) {
		cache_invalidate(wave->tlb->gpu);
		task->polled = 0;
	}
}

const struct strict_hooks access_hooks_for_waves = { translate_for_wave, run_lanes,
						     check_lds_overrun, maintain_caches };

static void *translate_for_queue(struct tlb *tlb, const struct range *range, u64 address, u64 size,
				 enum access access)
{
	(void)tlb;
	for (u64 at = address, part; range->coarse && at < address + size; at += part) {
		part = MIN(address + size - at, PAGE_SIZE - at % PAGE_SIZE);
		cache_bypass(NULL, range, at, part, access);
	}
	return (void *)(address + range->to_host);
}

const struct strict_hooks access_hooks_for_queues = { .translate = translate_for_queue };
