#include "config.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/*
 * The first is the default. Compute units are few because programs size their grids by them, and a
 * cooperative grid must be resident all at once.
 */
static const struct softgpu_profile profiles[] = {
	{
		.name = "gfx90a",
		.marketing_name = "Femur software GPU",
		.target_version = 90010,
		.device_id = 0x740f,
		.family_id = 141,
		.wave_size = 64,
		.compute_units = 8,
		.simds_per_cu = 4,
		.waves_per_simd = 8,
		.lds_bytes = 64 << 10,
		.vram_bytes = 16ull << 30,
	},
};

#define PROFILE_COUNT (sizeof(profiles) / sizeof(profiles[0]))

static const struct softgpu_profile *find_profile(const char *name, size_t length)
{
	for (size_t i = 0; i < PROFILE_COUNT; i++) {
		if (strlen(profiles[i].name) == length &&
		    strncasecmp(profiles[i].name, name, length) == 0)
			return &profiles[i];
	}
	return NULL;
}

static void describe_unknown(const char *name, size_t length, char *error, size_t error_size)
{
	size_t used = snprintf(error, error_size,
			       "unknown architecture '%.*s'; the choices are:", (int)length, name);

	for (size_t i = 0; i < PROFILE_COUNT && used < error_size; i++)
		used += snprintf(error + used, error_size - used, " %s", profiles[i].name);
}

static const char *skip_spaces(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

bool softgpu_config_parse(const char *list, struct softgpu_config *out, char *error,
			  size_t error_size)
{
	const char *name = skip_spaces(list ? list : profiles[0].name);

	*out = (struct softgpu_config){ 0 };
	do {
		const char *end = name + strcspn(name, ",");
		size_t length = end - name;

		while (length && isspace((unsigned char)name[length - 1]))
			length--;
		if (!length) {
			snprintf(error, error_size, "the name of GPU %u is empty",
				 out->gpu_count + 1);
			return false;
		}
		if (out->gpu_count == SOFTGPU_MAX_GPUS) {
			snprintf(error, error_size, "too many GPUs; the limit is %d",
				 SOFTGPU_MAX_GPUS);
			return false;
		}
		out->gpus[out->gpu_count] = find_profile(name, length);
		if (!out->gpus[out->gpu_count++]) {
			describe_unknown(name, length, error, error_size);
			return false;
		}
		name = skip_spaces(*end ? end + 1 : end);
	} while (*name);
	return true;
}
