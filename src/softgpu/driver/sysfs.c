/*
 * Node 0 is the host and node n + 1 is GPU n. Names and values follow kfd_topology.c and
 * kfd_sysfs.h in Linux; libhsakmt reads a property that is left out as 0.
 */
#include "sysfs.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "kfd.h"
#include "pci.h"
#include "softgpu/host.h"
#include "softgpu/wave/gws.h"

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
	CAPABILITY_COHERENT_HOST_ACCESS = 1 << 28,
	/* Without it, ROCr 6.4 and 7.2 leave the driver open at shutdown, and cannot restart. */
	CAPABILITY_DEBUG_FIRMWARE = 1 << 29,
};

/* Linux gives KFD whichever major number is free. */
#define KFD_DEVICE_MAJOR 240
#define FIRST_SIMD_ID 0x80001000u
#define HIVE_ID 0xfe30000000000000u

static const u32 cache_kib[] = { 16, 8192 };

struct text {
	size_t length;
	char bytes[2048];
};

static void put(struct text *text, const char *name, u64 value)
{
	text->length += snprintf(text->bytes + text->length, sizeof(text->bytes) - text->length,
				 "%s %" PRIu64 "\n", name, value);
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
	if (machine.gpus[0].profile->coherent_host)
		put(text, "hive_id", HIVE_ID + machine.gpus[0].profile->family);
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
	put(text, "location_id", pci_bus(gpu) << 8);
	put(text, "domain", PCI_DOMAIN);
	put(text, "drm_render_minor", RENDER_FIRST_MINOR + gpu->index);
	put(text, "hive_id", has_peers || profile->coherent_host ? HIVE_ID + profile->family : 0);
	put(text, "num_sdma_engines", profile->sdma_engines);
	put(text, "num_sdma_xgmi_engines", gpu->xgmi ? profile->sdma_xgmi_engines : 0);
	put(text, "num_sdma_queues_per_engine", profile->sdma_queues);
	put(text, "num_cp_queues", 24);
	put(text, "max_engine_clk_fcompute", ENGINE_MHZ);
	put(text, "fw_version", profile->firmware_version);
	put(text, "capability",
	    CAPABILITY_AQL_DOORBELLS | CAPABILITY_SVM | CAPABILITY_DEBUG_FIRMWARE |
		    (softgpu_is_cdna(profile) ? CAPABILITY_SRAM_ECC : 0) |
		    (profile->coherent_host ? CAPABILITY_COHERENT_HOST_ACCESS : 0));
	put(text, "sdma_fw_version", 8);
	put(text, "unique_id", pci_unique_id(gpu));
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
	put(text, "mem_clk_max", MEMORY_MHZ);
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
	put(text, "type",
	    between_gpus || machine.gpus[from + to - 1].profile->coherent_host ? LINK_XGMI
									       : LINK_PCIE);
	put(text, "node_from", from);
	put(text, "node_to", to);
	put(text, "weight", between_gpus ? 15 : 20);
	put(text, "min_bandwidth", between_gpus ? 50000 : 312);
	put(text, "max_bandwidth", between_gpus ? 50000 : 32000);
	put(text, "flags",
	    LINK_ENABLED |
		    (between_gpus || machine.gpus[from + to - 1].host_atomics ? 0
									      : LINK_NO_ATOMICS));
}

/* Writes the text as the folder's properties, and empties it. */
static void add_properties(struct tree_entry *folder, struct text *text)
{
	tree_file(folder, "properties", "%s", text->bytes);
	text->length = 0;
}

static void add_node(struct tree_entry *topology, unsigned int number)
{
	struct tree_entry *node = tree_folder(topology, "nodes/%u", number);
	const struct gpu *gpu = gpu_of(number);
	struct text text = { 0 };

	tree_file(node, "gpu_id", "%u\n", gpu ? gpu->id : 0);
	tree_file(node, "name", "%s\n", gpu ? gpu->profile->name : "");
	gpu ? describe_gpu(&text, gpu) : describe_host(&text);
	add_properties(node, &text);
	describe_memory(&text, gpu);
	add_properties(tree_folder(node, "mem_banks/0"), &text);
	for (unsigned int i = 0; gpu && i < ARRAY_SIZE(cache_kib); i++) {
		describe_cache(&text, i);
		add_properties(tree_folder(node, "caches/%u", i), &text);
	}
	tree_folder(node, "io_links");
	tree_folder(node, "p2p_links");
	for (unsigned int i = 0; i < link_count(gpu); i++) {
		describe_link(&text, number, i);
		add_properties(tree_folder(node, "io_links/%u", i), &text);
	}
}

static void add_files(void)
{
	if (!machine_configure())
		return;

	struct tree_entry *kfd = tree_folder(NULL, "sys/devices/virtual/kfd/kfd");
	struct tree_entry *topology = tree_folder(kfd, "topology"),
			  *device = tree_folder(NULL, KFD_PATH);

	device->type = S_IFCHR;
	device->number = makedev(KFD_DEVICE_MAJOR, 0);
	tree_link(NULL, "sys/class/kfd/kfd", kfd);
	tree_folder(kfd, "proc");
	tree_file(NULL, "sys/module/amdgpu/initstate", "live\n");
	tree_file(topology, "generation_id", "1\n");
	tree_file(topology, "system_properties", "platform_id 0\n");
	for (unsigned int node = 0; node <= machine.gpu_count; node++)
		add_node(topology, node);
	for (unsigned int i = 0; i < machine.gpu_count; i++)
		pci_add_files(&machine.gpus[i]);
}

bool sysfs_owns(const char *path)
{
	/* One that ends in a colon is the start of a name. */
	static const char *const roots[] = {
		KFD_PATH,
		"/dev/dri",
		"/sys/class/kfd",
		"/sys/class/drm",
		"/sys/class/pci_bus/" PCI_DOMAIN_TEXT ":",
		"/sys/bus/pci/devices/" PCI_DOMAIN_TEXT ":",
		"/sys/dev/char/226:",
		"/sys/devices/pci" PCI_DOMAIN_TEXT ":",
		"/sys/devices/virtual/kfd",
		"/sys/module/amdgpu",
	};
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (strncmp(path, "/sys/", 5) != 0 && strncmp(path, "/dev/", 5) != 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		const size_t length = strlen(roots[i]);

		if (strncmp(path, roots[i], length) == 0 &&
		    (path[length - 1] == ':' || path[length] == '/' || !path[length]))
			return !pthread_once(&once, add_files);
	}
	return false;
}
