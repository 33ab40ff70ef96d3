#include "census.h"

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <hsa/hsa_ext_amd.h>

#define MOST_QUEUES 1024
#define IN_ROCR(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static atomic_long signals, blocks, queue_count;
static hsa_queue_t *queues[MOST_QUEUES];

/* The program's definition comes before ROCr's. */
#define COUNTED(counter, change, name, parameters, arguments) \
	hsa_status_t name parameters \
	{ \
		const hsa_status_t status = IN_ROCR(name) arguments; \
\
		counter += status ? 0 : (change); \
		return status; \
	}
COUNTED(signals, 1, hsa_signal_create,
	(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *agents, hsa_signal_t *out),
	(value, count, agents, out))
COUNTED(signals, 1, hsa_amd_signal_create,
	(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *agents, uint64_t flags,
	 hsa_signal_t *out),
	(value, count, agents, flags, out))
COUNTED(signals, -1, hsa_signal_destroy, (hsa_signal_t signal), (signal))
COUNTED(blocks, 1, hsa_amd_memory_pool_allocate,
	(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags, void **out),
	(pool, size, flags, out))
COUNTED(blocks, -1, hsa_amd_memory_pool_free, (void *block), (block))

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
			      void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
			      uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **out)
{
	const hsa_status_t status = IN_ROCR(hsa_queue_create)(agent, size, type, on_error, data,
							      private_bytes, group_bytes, out);
	const long index = queue_count++;

	if (index >= MOST_QUEUES)
		abort();
	queues[index] = status ? NULL : *out;
	return status;
}

long packet_ring_wraps(void)
{
	long wraps = 0;

	for (long i = 0; i < queue_count; i++)
		wraps += queues[i] ? hsa_queue_load_read_index_relaxed(queues[i]) / queues[i]->size
				   : 0;
	return wraps;
}

static long entries_of(const char *path)
{
	DIR *folder = opendir(path);
	long count = 0;

	for (const struct dirent *entry; (entry = readdir(folder));)
		count += entry->d_name[0] != '.';
	closedir(folder);
	return count;
}

void take_census(long out_counts[HOLDINGS])
{
	const struct mallinfo2 heap = mallinfo2();
	FILE *file = fopen("/proc/self/statm", "r");
	long pages;

	if (!file || fscanf(file, "%*d %ld", &pages) != 1)
		abort();
	fclose(file);
	out_counts[RESIDENT_KIB] = pages * getpagesize() / 1024;
	out_counts[HEAP_KIB] = (heap.uordblks + heap.hblkhd) / 1024;
	out_counts[GPU_BLOCKS] = blocks;
	out_counts[DESCRIPTORS] = entries_of("/proc/self/fd");
	out_counts[SIGNALS] = signals;
	out_counts[THREADS] = entries_of("/proc/self/task");
	out_counts[QUEUES] = queue_count;
}
