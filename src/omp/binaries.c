#include "omp/binaries.h"

#include <stdio.h>
#include <string.h>

#include "module/code_object.h"
#include "module/target.h"
#include "omp/report.h"
#include "util/address_table.h"

/* HIP's, CUDA's and SYCL's entries have such kinds; the address of a name has none. */
#define LARGEST_ENTRY_KIND 8

struct region {
	struct offload_kernel *_Atomic *_Atomic kernels; /* For each device. Made at first use. */
	struct binary *binary;
	const char *name;
};

struct binary {
	const struct binary_description *description;
	offload_entries entries;
	struct region *regions;		     /* One for each entry. */
	char (*targets)[FEMUR_TARGET_BYTES]; /* For each image; empty if not for an AMD GPU. */
	uint64_t tried;			     /* A mask of device numbers. */
	struct offload_image *images[FEMUR_MAX_DEVICES];
	struct binary *next;
};

_Atomic uint64_t offload_binaries_registered;

static struct femur_mutex lock = FEMUR_LOCK(OPENMP_BINARIES);
static struct binary *binaries; /* The oldest first, which is the order of their constructors. */
static struct femur_address_table regions;
static atomic_uint requirements;

unsigned offload_requirements(void)
{
	return requirements;
}

static void need(bool memory)
{
	offload_check(NULL, memory ? FEMUR_OK : FEMUR_NO_MEMORY, "registering device code");
}

static bool has_versioned_entries(const struct binary_description *description)
{
	const struct versioned_entry *first = (const void *)description->entries;

	return (size_t)(description->entries_end - description->entries) >= sizeof(*first) &&
	       !first->zero && first->kind <= LARGEST_ENTRY_KIND && first->flags <= UINT8_MAX;
}

/* False for a layout that we do not know. */
static bool read_entries(const struct binary_description *description, offload_entries *out_entries)
{
	bool versioned = has_versioned_entries(description);
	size_t size = versioned ? sizeof(struct versioned_entry) : sizeof(struct offload_entry);

	for (const char *at = description->entries; at < description->entries_end; at += size) {
		struct versioned_entry wide;
		struct offload_entry entry;

		if ((size_t)(description->entries_end - at) < size)
			return femur_fail_and_warn(false,
						   "a table of offload entries ends inside one");
		memcpy(versioned ? (void *)&wide : &entry, at, size);
		if (versioned && wide.version != ENTRY_VERSION)
			return femur_fail_and_warn(
				false, "an offload entry has version %u; Femur knows %u",
				wide.version, ENTRY_VERSION);
		if (versioned && wide.kind != ENTRY_KIND_OPENMP)
			continue;
		if (versioned)
			entry = (struct offload_entry){ wide.address, wide.name, wide.size,
							wide.flags, wide.data };
		if (entry.flags == ENTRY_REQUIRES)
			requirements |= entry.data;
		else if (entry.address)
			need(FEMUR_PUSH(*out_entries, entry));
	}
	return true;
}

void __tgt_register_lib(const struct binary_description *description)
{
	struct binary *binary = calloc(1, sizeof(*binary)), **link = &binaries;

	need(binary);
	binary->description = description;
	if (!read_entries(description, &binary->entries))
		binary->entries.count = 0;
	binary->regions = calloc(binary->entries.count + 1, sizeof(*binary->regions));
	need(binary->regions);

	femur_mutex_lock(&lock);
	for (size_t i = 0; i < binary->entries.count; i++) {
		const struct offload_entry *entry = &binary->entries.items[i];

		if (entry->size || femur_address_table_get(&regions, entry->address))
			continue;
		binary->regions[i] = (struct region){ NULL, binary, entry->name };
		need(femur_address_table_set(&regions, entry->address, &binary->regions[i]));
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

/* The index of the image that fits best, or -1. Caller holds the lock. */
static int choose_image(struct binary *binary, const struct femur_device *gpu, bool warn)
{
	const int count = binary->description->image_count;
	int best = -1, best_fit = 0;
	char held[512] = "";

	if (!binary->targets) {
		binary->targets = calloc(count + 1, sizeof(*binary->targets));
		need(binary->targets);
		for (int i = 0; i < count; i++) {
			if (!femur_code_object_target(image_at(binary, i), binary->targets[i]))
				*binary->targets[i] = '\0';
		}
	}
	for (int i = 0; i < count; i++) {
		int fit = femur_target_fit(binary->targets[i], gpu->info.target);
		size_t used = strlen(held);

		snprintf(held + used, sizeof(held) - used, "%s%s", used ? ", " : "",
			 *binary->targets[i] ? binary->targets[i]
					     : "something else than an AMD GPU");
		if (fit > best_fit) {
			best = i;
			best_fit = fit;
		}
	}
	if (best < 0 && warn)
		femur_no_binary(gpu, count ? held : "no GPU");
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

static FEMUR_COLD void load_images(struct offload_work *work)
{
	struct offload_device *device = work->device;

	femur_mutex_lock(&lock);
	for (struct binary *binary = binaries; binary; binary = binary->next) {
		if (binary->tried >> device->number & 1 || !binary->entries.count)
			continue;
		binary->tried |= UINT64_C(1) << device->number;

		int index = choose_image(binary, device->gpu, true);

		if (index >= 0)
			binary->images[device->number] =
				offload_image_load(work, image_at(binary, index), &binary->entries);
	}
	device->binaries_seen = offload_binaries_registered;
	femur_mutex_unlock(&lock);
}

struct offload_work offload_work_begin(struct offload_device *device,
				       const struct source_location *where)
{
	struct offload_work work = offload_work_claim(device, where);

	if (unlikely(device->binaries_seen != offload_binaries_registered))
		load_images(&work);
	return work;
}

static FEMUR_COLD struct offload_kernel *load_kernel(struct offload_work *work,
						     struct region *region)
{
	int number = work->device->number;

	femur_mutex_lock(&lock);
	if (!region->kernels)
		region->kernels = calloc(offload_settings.device_count, sizeof(*region->kernels));
	need(region->kernels);
	if (!region->kernels[number] && region->binary->images[number])
		region->kernels[number] =
			offload_kernel_load(work, region->binary->images[number], region->name);
	femur_mutex_unlock(&lock);
	return region->kernels[number];
}

const struct offload_kernel *offload_find_kernel(struct offload_work *work, const void *address)
{
	struct region *region = femur_address_table_get(&regions, address);

	if (unlikely(!region))
		return femur_fail(NULL, "no target region is registered at %p", address);

	struct offload_kernel *kernel =
		region->kernels ? region->kernels[work->device->number] : NULL;

	return likely(kernel) ? kernel : load_kernel(work, region);
}

/* Takes the binary off the list, and its regions out of the table. */
static struct binary *withdraw(const struct binary_description *description)
{
	struct binary **link = &binaries;

	femur_mutex_lock(&lock);
	while (*link && (*link)->description != description)
		link = &(*link)->next;

	struct binary *binary = *link;

	if (binary)
		*link = binary->next;
	for (size_t i = 0; binary && !femur_shutting_down() && i < binary->entries.count; i++) {
		if (binary->regions[i].binary)
			femur_address_table_set(&regions, binary->entries.items[i].address, NULL);
	}
	femur_mutex_unlock(&lock);
	return binary;
}

void __tgt_unregister_lib(const struct binary_description *description)
{
	/* In a forked child, the lock may be held by a thread that is gone. */
	const bool forked = femur_shutting_down() && !femur_machine.ready;
	struct binary *binary = forked ? NULL : withdraw(description);

	if (!binary)
		return;
	for (int number = 0; number < FEMUR_MAX_DEVICES; number++) {
		if (!binary->images[number])
			continue;

		struct offload_work work = offload_work_claim(binary->images[number]->device, NULL);

		offload_image_finish(&work, binary->images[number]);
		offload_work_end(&work);
	}
	/* At exit, a later destructor may still run a region, so everything stays in place. */
	if (femur_shutting_down())
		return;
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
