#include "omp/llvm/binaries.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "module/code_object.h"
#include "module/target.h"
#include "omp/llvm/libomp.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"
#include "util/address_table.h"

/* In an old entry, the same bytes hold a part of an address, which is nearly always larger. */
#define LARGEST_ENTRY_KIND 8

struct region {
	struct offload_kernel *_Atomic *_Atomic kernels; /* One for each device, once it has run. */
	struct binary *binary;
	const char *name;
};

struct binary {
	const struct binary_description *description;
	offload_entries entries;
	struct region *regions;		     /* One for each entry. */
	char (*targets)[FEMUR_TARGET_BYTES]; /* For each image; empty if not for an AMD GPU. */
	uint64_t tried; /* A mask of the devices on which loading has been tried. */
	struct offload_image *images[FEMUR_MAX_DEVICES];
	struct binary *next;
};

_Atomic uint64_t offload_binaries_registered;

static struct femur_mutex lock = FEMUR_LOCK(OPENMP_BINARIES);
static struct binary *binaries; /* The oldest is first, as with their constructors. */
static struct femur_address_table regions;
static atomic_uint requirements;

unsigned offload_requirements(void)
{
	return requirements;
}

static void require_memory(bool memory)
{
	offload_check(NULL, memory ? FEMUR_OK : FEMUR_NO_MEMORY, "registering device code");
}

static bool has_versioned_entries(const struct binary_description *description)
{
	const struct versioned_entry *first = (const void *)description->entries;

	return (size_t)(description->entries_end - description->entries) >= sizeof(*first) &&
	       !first->zero && first->kind <= LARGEST_ENTRY_KIND && first->flags <= UINT8_MAX;
}

/* Returns false if the entries have a layout that we do not know. */
static bool read_entries(const struct binary_description *description, offload_entries *out_entries)
{
	bool versioned = has_versioned_entries(description);
	size_t size = versioned ? sizeof(struct versioned_entry) : sizeof(struct offload_entry);

	for (const char *at = description->entries; at < description->entries_end; at += size) {
		struct versioned_entry versioned_entry;
		struct offload_entry entry;

		if ((size_t)(description->entries_end - at) < size)
			return femur_fail_and_warn(false,
						   "a table of offload entries ends inside one");
		memcpy(versioned ? (void *)&versioned_entry : &entry, at, size);
		if (versioned && versioned_entry.version != ENTRY_VERSION)
			return femur_fail_and_warn(
				false, "an offload entry has version %u; Femur knows %u",
				versioned_entry.version, ENTRY_VERSION);
		if (versioned && versioned_entry.kind != ENTRY_KIND_OPENMP)
			continue;
		if (versioned)
			entry = (struct offload_entry){ versioned_entry.address,
							versioned_entry.name, versioned_entry.size,
							versioned_entry.flags,
							versioned_entry.data };
		if (entry.flags & ~KNOWN_ENTRY_FLAGS)
			return femur_fail_and_warn(
				false,
				"an offload entry has the flags %#x, which Femur does not know",
				entry.flags & ~KNOWN_ENTRY_FLAGS);
		if (entry.flags == ENTRY_REQUIRES)
			requirements |= entry.data;
		else if (entry.address)
			require_memory(FEMUR_PUSH(*out_entries, entry));
	}
	return true;
}

void __tgt_register_lib(const struct binary_description *description)
{
	struct binary *binary = calloc(1, sizeof(*binary)), **link = &binaries;

	require_memory(binary);
	binary->description = description;
	if (!read_entries(description, &binary->entries))
		binary->entries.count = 0;
	binary->regions = calloc(binary->entries.count + 1, sizeof(*binary->regions));
	require_memory(binary->regions);

	femur_mutex_lock(&lock);
	for (size_t i = 0; i < binary->entries.count; i++) {
		const struct offload_entry *entry = &binary->entries.items[i];

		if (entry->size || femur_address_table_get(&regions, entry->address))
			continue;
		binary->regions[i] = (struct region){ NULL, binary, entry->name };
		require_memory(
			femur_address_table_set(&regions, entry->address, &binary->regions[i]));
	}
	while (*link)
		link = &(*link)->next;
	*link = binary;
	offload_binaries_registered++;
	femur_mutex_unlock(&lock);
}

static struct femur_bytes image_at(const struct binary *binary, int index)
{
	const struct image_description *image = &binary->description->images[index];

	return (struct femur_bytes){ image->start, image->end - image->start };
}

/* Returns the index of the image that fits the GPU best, or -1. The caller holds the lock. */
static int choose_image(struct binary *binary, const struct femur_device *gpu, bool warn)
{
	const int count = binary->description->image_count;
	int best = -1, best_fit = 0;
	char list[512] = "";

	if (!binary->targets) {
		binary->targets = calloc(count + 1, sizeof(*binary->targets));
		require_memory(binary->targets);
		for (int i = 0; i < count; i++) {
			if (!femur_code_object_target(image_at(binary, i), binary->targets[i]))
				*binary->targets[i] = '\0';
		}
	}
	for (int i = 0; i < count; i++) {
		int fit = femur_target_fit(binary->targets[i], gpu->info.target);
		size_t used = strlen(list);

		snprintf(list + used, sizeof(list) - used, "%s%s", used ? ", " : "",
			 *binary->targets[i] ? binary->targets[i]
					     : "something else than an AMD GPU");
		if (fit > best_fit) {
			best = i;
			best_fit = fit;
		}
	}
	if (best < 0 && warn)
		femur_no_binary(gpu, count ? list : "no GPU");
	return best;
}

bool offload_has_code_for(const struct femur_device *gpu, bool warn)
{
	femur_mutex_lock(&lock);

	bool found = !binaries;

	for (struct binary *binary = binaries; binary && !found; binary = binary->next)
		found = choose_image(binary, gpu, warn) >= 0;
	femur_mutex_unlock(&lock);
	return found;
}

static FEMUR_COLD void load_images(struct offload_context *context)
{
	struct offload_device *device = context->device;

	femur_mutex_lock(&lock);
	for (struct binary *binary = binaries; binary; binary = binary->next) {
		if (binary->tried >> device->number & 1 || !binary->entries.count)
			continue;
		binary->tried |= UINT64_C(1) << device->number;

		int index = choose_image(binary, device->gpu, true);

		if (index >= 0)
			binary->images[device->number] = offload_image_load(
				context, image_at(binary, index), &binary->entries);
	}
	device->binaries_seen = offload_binaries_registered;
	femur_mutex_unlock(&lock);
}

struct offload_context offload_context_begin(struct offload_device *device,
					     const struct source_location *where)
{
	struct offload_context context = offload_context_claim(device, where);

	if (unlikely(device->binaries_seen != offload_binaries_registered))
		load_images(&context);
	return context;
}

static FEMUR_COLD struct offload_kernel *load_kernel(struct offload_context *context,
						     struct region *region)
{
	int number = context->device->number;

	femur_mutex_lock(&lock);
	if (!region->kernels)
		region->kernels = calloc(offload_settings.device_count, sizeof(*region->kernels));
	require_memory(region->kernels);
	if (!region->kernels[number] && region->binary->images[number])
		region->kernels[number] =
			offload_kernel_load(context, region->binary->images[number], region->name);
	femur_mutex_unlock(&lock);
	return region->kernels[number];
}

const struct offload_kernel *offload_find_kernel(struct offload_context *context,
						 const void *address)
{
	struct region *region = femur_address_table_get(&regions, address);

	if (unlikely(!region))
		return femur_fail(NULL, "no target region is registered at %p", address);

	struct offload_kernel *kernel =
		region->kernels ? region->kernels[context->device->number] : NULL;

	return likely(kernel) ? kernel : load_kernel(context, region);
}

static bool is_in_main_program(const void *address)
{
	struct link_map *object;
	Dl_info unused;

	return dladdr1(address, &unused, (void **)&object, RTLD_DL_LINKMAP) && !object->l_prev;
}

static bool process_ends(void)
{
	return offload_is_exiting() || femur_shutting_down();
}

/* Takes the binary off the list, and its regions out of the table. */
static struct binary *unlink_binary(const struct binary_description *description)
{
	struct binary **link = &binaries;

	femur_mutex_lock(&lock);
	while (*link && (*link)->description != description)
		link = &(*link)->next;

	struct binary *binary = *link;

	if (binary)
		*link = binary->next;
	for (size_t i = 0; binary && !process_ends() && i < binary->entries.count; i++) {
		if (binary->regions[i].binary)
			femur_address_table_set(&regions, binary->entries.items[i].address, NULL);
	}
	femur_mutex_unlock(&lock);
	return binary;
}

void __tgt_unregister_lib(const struct binary_description *description)
{
	/* In a forked child, the lock may be held by a thread that is gone. */
	if (femur_machine.forked)
		return;
	/* This is the first that we hear of an exit that the main thread does not make. */
	if (is_in_main_program(description))
		offload_begin_exit();

	struct binary *binary = unlink_binary(description);

	if (!binary)
		return;
	for (int number = 0; number < FEMUR_MAX_DEVICES; number++) {
		if (!binary->images[number])
			continue;

		struct offload_context context =
			offload_context_claim(binary->images[number]->device, NULL);

		offload_image_run_destructors(&context, binary->images[number]);
		offload_context_end(&context);
	}
	/* At exit, a later destructor may still run a region, so everything stays in place. */
	if (process_ends())
		return binaries || !offload_observed ? (void)0 : offload_observers_stop();
	for (int number = 0; number < FEMUR_MAX_DEVICES; number++) {
		if (!binary->images[number])
			continue;
		for (size_t i = 0; i < binary->entries.count; i++)
			free(binary->regions[i].kernels ? binary->regions[i].kernels[number]
							: NULL);
		offload_image_unload(binary->images[number]);
	}
	for (size_t i = 0; i < binary->entries.count; i++)
		free(binary->regions[i].kernels);
	free(binary->regions);
	free(binary->entries.items);
	free(binary->targets);
	free(binary);
}
