#include "device/visibility.h"

#include <stdlib.h>
#include <string.h>

#include "util/env.h"

/* Returns the GPU that an index or a unique prefix of a UUID names, or -1. */
static int find_entry(const char *entry, size_t length, char (*uuids)[FEMUR_UUID_BYTES], int count)
{
	int found = -1;

	if (length && strspn(entry, "0123456789") == length) {
		unsigned long index = strtoul(entry, NULL, 10);

		return index < (unsigned long)count ? (int)index : -1;
	}
	for (int i = 0; i < count && length > strlen("GPU-"); i++) {
		if (strncasecmp(entry, uuids[i], length) != 0)
			continue;
		if (found >= 0)
			return -1;
		found = i;
	}
	return found;
}

static int apply_list(const char *name, const char *list, char (*uuids)[FEMUR_UUID_BYTES],
		      int count, int *out_order)
{
	uint64_t taken = 0;
	int visible = 0;

	for (const char *next = list; *next;) {
		size_t length = strcspn(next, ",");
		const char *entry = next;

		next += length + (next[length] == ',');
		entry = femur_trim(entry, &length);

		int index = find_entry(entry, length, uuids, count);

		/* The list ends at its first bad entry. Users write -1 to end it on purpose. */
		if (index < 0) {
			if (visible && (length || *next) && strncmp(entry, "-1", 2) != 0)
				femur_warn(
					"%s=\"%s\": \"%.*s\" names no GPU, so the list ends there",
					name, list, (int)length, entry);
			break;
		}
		if (!(taken >> index & 1))
			out_order[visible++] = index;
		taken |= UINT64_C(1) << index;
	}
	if (!visible)
		femur_warn("%s=\"%s\" hides every GPU (there are %d)", name, list, count);
	return visible;
}

int femur_visible_devices(char (*uuids)[FEMUR_UUID_BYTES], int count, int *out_order)
{
	static const char *const names[] = { "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES" };
	const char *rocr_list = getenv("ROCR_VISIBLE_DEVICES");

	if (!count && rocr_list)
		femur_warn("ROCR_VISIBLE_DEVICES=\"%s\" hides every GPU", rocr_list);
	for (size_t i = 0; i < COUNT_OF(names) && count; i++) {
		const char *list = getenv(names[i]);

		if (list)
			return apply_list(names[i], list, uuids, count, out_order);
	}
	const char *ordinals = getenv("GPU_DEVICE_ORDINAL");

	/* Slurm sets this to the same list as ROCr's, which must not be applied twice. */
	if (count && !rocr_list && ordinals && *ordinals)
		return apply_list("GPU_DEVICE_ORDINAL", ordinals, uuids, count, out_order);
	for (int i = 0; i < count; i++)
		out_order[i] = i;
	return count;
}
