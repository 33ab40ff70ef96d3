/*
 * Node 0 is the host and node n + 1 is GPU n. Names and values follow kfd_topology.c and
 * kfd_sysfs.h in Linux; libhsakmt reads a property that is left out as 0.
 */
#include "sysfs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "render.h"
#include "softgpu/machine.h"
#include "softgpu/wave/gws.h"

#define MODULE_STATE "/sys/module/amdgpu/initstate"

enum {
	HEAP_SYSTEM = 0,
	HEAP_VRAM_PUBLIC = 1,
	HEAP_VRAM_PRIVATE = 2
};
enum {
	LINK_PCIE = 2,
	LINK_XGMI = 11
};
enum {
	LINK_ENABLED = 1,
	LINK_NO_ATOMICS = 4 | 8
};
enum {
	CACHE_DATA = 1,
	CACHE_OF_GPU = 8
};
enum {
	CAPABILITY_AQL_DOORBELLS = 2 << 12,
	CAPABILITY_SRAM_ECC = 1 << 26,
	CAPABILITY_SVM = 1 << 27,
	/* Without it, ROCr 6.4 and 7.2 leave the driver open at shutdown, and cannot restart. */
	CAPABILITY_DEBUG_FIRMWARE = 1 << 29,
};
enum {
	VENDOR_AMD = 0x1002
};

#define FIRST_SIMD_ID 0x80001000u
#define HIVE_ID 0xfe30000000000000u

static const u32 cache_kib[] = { 16, 8192 };

struct text {
	size_t length;
	char bytes[2048];
};

/* With no name, the line holds the value alone. */
static void put(struct text *text, const char *name, u64 value)
{
	text->length += snprintf(text->bytes + text->length, sizeof(text->bytes) - text->length,
				 "%s%s%" PRIu64 "\n", name, *name ? " " : "", value);
}

/* Returns NULL for the host's node. */
static const struct gpu *gpu_of(unsigned int node)
{
	return node ? &machine.gpus[node - 1] : NULL;
}

/* Links between GPUs over PCIe go through the host. libhsakmt derives those itself. */
static bool has_link(const struct gpu *from, const struct gpu *to)
{
	if (from && to)
		return machine_has_xgmi(from, to);
	return from || (to && to->large_bar);
}

/* Counts the links that lead from a node to the nodes numbered below `end`. */
static unsigned int links_below(const struct gpu *from, unsigned int end)
{
	unsigned int count = 0;

	for (unsigned int node = 0; node < end; node++)
		count += has_link(from, gpu_of(node));
	return count;
}

static unsigned int link_count(const struct gpu *from)
{
	return links_below(from, machine.gpu_count + 1);
}

static void describe_host(struct text *text)
{
	put(text, "cpu_cores_count", sysconf(_SC_NPROCESSORS_ONLN));
	put(text, "mem_banks_count", 1);
	put(text, "io_links_count", link_count(NULL));
	put(text, "max_engine_clk_ccompute", 2000);
}

static void describe_gpu(struct text *text, const struct gpu *gpu)
{
	const struct softgpu_profile *profile = gpu->profile;
	const u32 arrays = gpu->shader_engines * gpu->arrays_per_engine;
	bool has_peers = link_count(gpu) > 1;

	put(text, "simd_count", gpu->compute_units * profile->simds_per_cu);
	put(text, "mem_banks_count", 1);
	put(text, "caches_count", ARRAY_SIZE(cache_kib));
	put(text, "io_links_count", link_count(gpu));
	put(text, "simd_id_base", FIRST_SIMD_ID);
	put(text, "max_waves_per_simd", profile->waves_per_simd);
	put(text, "lds_size_in_kb", profile->lds_bytes >> 10);
	put(text, "num_gws", GWS_RESOURCES);
	put(text, "wave_front_size", profile->wave_size);
	put(text, "array_count", arrays);
	put(text, "simd_arrays_per_engine", gpu->arrays_per_engine);
	put(text, "cu_per_simd_array", DIV_ROUND_UP(gpu->compute_units, arrays));
	put(text, "simd_per_cu", profile->simds_per_cu);
	put(text, "max_slots_scratch_cu", profile->simds_per_cu * profile->waves_per_simd);
	put(text, "gfx_target_version", profile->target_version);
	put(text, "vendor_id", VENDOR_AMD);
	put(text, "device_id", profile->device_id);
	put(text, "location_id", (gpu->index + 1) << 8);
	put(text, "drm_render_minor", RENDER_FIRST_MINOR + gpu->index);
	put(text, "hive_id", has_peers ? HIVE_ID + profile->family : 0);
	put(text, "num_sdma_engines", profile->sdma_engines);
	put(text, "num_sdma_xgmi_engines", gpu->xgmi ? profile->sdma_xgmi_engines : 0);
	put(text, "num_sdma_queues_per_engine", profile->sdma_queues);
	put(text, "num_cp_queues", 24);
	put(text, "max_engine_clk_fcompute", 1700);
	put(text, "fw_version", profile->firmware_version);
	put(text, "capability",
	    CAPABILITY_AQL_DOORBELLS | CAPABILITY_SVM | CAPABILITY_DEBUG_FIRMWARE |
		    (softgpu_is_cdna(profile) ? CAPABILITY_SRAM_ECC : 0));
	put(text, "sdma_fw_version", 8);
	put(text, "unique_id", HIVE_ID + gpu->id);
	put(text, "num_xcc", profile->xccs);
}

static void describe_memory(struct text *text, const struct gpu *gpu)
{
	put(text, "heap_type",
	    !gpu	     ? HEAP_SYSTEM
	    : gpu->large_bar ? HEAP_VRAM_PUBLIC
			     : HEAP_VRAM_PRIVATE);
	put(text, "size_in_bytes",
	    gpu ? gpu->profile->vram_bytes : (u64)sysconf(_SC_PHYS_PAGES) * getpagesize());
	put(text, "width", gpu ? 4096 : 64);
	put(text, "mem_clk_max", 1600);
}

static void describe_cache(struct text *text, unsigned int index)
{
	put(text, "processor_id_low", FIRST_SIMD_ID);
	put(text, "level", index + 1);
	put(text, "size", cache_kib[index]);
	put(text, "cache_line_size", 64);
	put(text, "type", CACHE_DATA | CACHE_OF_GPU);
	put(text, "sibling_map", 1);
}

static void describe_link(struct text *text, unsigned int from, unsigned int index)
{
	unsigned int to = 0;
	bool between_gpus;

	while (links_below(gpu_of(from), to + 1) <= index)
		to++;
	between_gpus = from && to;
	put(text, "type", between_gpus ? LINK_XGMI : LINK_PCIE);
	put(text, "node_from", from);
	put(text, "node_to", to);
	put(text, "weight", between_gpus ? 15 : 20);
	put(text, "max_bandwidth", between_gpus ? 50000 : 32000);
	put(text, "flags",
	    LINK_ENABLED |
		    (between_gpus || machine.gpus[from + to - 1].host_atomics ? 0
									      : LINK_NO_ATOMICS));
}

/* If the path begins "folder/N/" with N below count, stores N and returns the rest. */
static const char *enter(const char *path, const char *folder, unsigned int count,
			 unsigned int *index)
{
	size_t length = strlen(folder);
	unsigned long number;
	char *end;

	if (strncmp(path, folder, length) != 0 || path[length] != '/')
		return NULL;
	number = strtoul(path + length + 1, &end, 10);
	*index = number;
	return number < count && *end == '/' ? end + 1 : NULL;
}

static bool is_properties_of(const char *path, const char *folder, unsigned int count,
			     unsigned int *index)
{
	const char *rest = enter(path, folder, count, index);

	return rest && strcmp(rest, "properties") == 0;
}

static void describe_node(struct text *text, unsigned int node, const char *path)
{
	const struct gpu *gpu = gpu_of(node);
	unsigned int index;

	if (strcmp(path, "gpu_id") == 0)
		put(text, "", gpu ? gpu->id : 0);
	else if (strcmp(path, "properties") == 0)
		gpu ? describe_gpu(text, gpu) : describe_host(text);
	else if (is_properties_of(path, "mem_banks", 1, &index))
		describe_memory(text, gpu);
	else if (gpu && is_properties_of(path, "caches", ARRAY_SIZE(cache_kib), &index))
		describe_cache(text, index);
	else if (is_properties_of(path, "io_links", link_count(gpu), &index))
		describe_link(text, node, index);
}

/* Leaves the text empty if there is no such file. */
static void describe(struct text *text, const char *path)
{
	unsigned int node;
	const char *rest;

	if (strcmp(path, MODULE_STATE) == 0) {
		text->length = stpcpy(text->bytes, "live\n") - text->bytes;
		return;
	}
	path += strlen(SYSFS_TOPOLOGY);
	rest = enter(path, "nodes", sysfs_node_count(), &node);
	if (rest)
		describe_node(text, node, rest);
	else if (strcmp(path, "generation_id") == 0)
		put(text, "", 1);
	else if (strcmp(path, "system_properties") == 0)
		put(text, "platform_id", 0);
}

bool sysfs_owns(const char *path)
{
	return strncmp(path, SYSFS_TOPOLOGY, strlen(SYSFS_TOPOLOGY)) == 0 ||
	       strcmp(path, MODULE_STATE) == 0;
}

int sysfs_open(const char *path)
{
	struct text text = { 0 };
	int fd;

	if (machine_configure())
		describe(&text, path);
	if (!text.length) {
		errno = ENOENT;
		return -1;
	}
	/* C++ streams read through the descriptor, so a stream in memory would not do. */
	fd = memfd_create("femur-sysfs", MFD_CLOEXEC);
	if (fd >= 0 && pwrite(fd, text.bytes, text.length, 0) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

unsigned int sysfs_node_count(void)
{
	return machine_configure() ? machine.gpu_count + 1 : 0;
}
