#include "module/target.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* This table is from LLVM's AMDGPUUsage, "AMDGPU Generic Processors". */
static const struct {
	const char *name, *members;
} generics[] = {
	{ "gfx9-generic", "gfx90[02469c]" }, { "gfx9-4-generic", "gfx9[45][02]" },
	{ "gfx10-1-generic", "gfx101?" },    { "gfx10-3-generic", "gfx103?" },
	{ "gfx11-generic", "gfx11[05]?" },   { "gfx12-generic", "gfx120?" },
};

/* An exact processor scores this much, which beats a generic one with any number of features. */
#define EXACT_PROCESSOR 100

void femur_target_extract(const char *name, size_t length, char out_target[FEMUR_TARGET_BYTES])
{
	const char *start = memmem(name, length, "gfx", 3);
	size_t kept = start ? MIN(name + length - start, FEMUR_TARGET_BYTES - 1) : 0;

	snprintf(out_target, FEMUR_TARGET_BYTES, "%.*s", (int)kept, start ? start : "");
}

/* Returns NULL if no generic processor covers this one. */
static const char *generic_of(const char *processor)
{
	for (size_t i = 0; i < COUNT_OF(generics); i++) {
		if (!fnmatch(generics[i].members, processor, 0))
			return generics[i].name;
	}
	return NULL;
}

static int processor_fit(const char *code, const char *device)
{
	if (!strcmp(code, device))
		return EXACT_PROCESSOR;
	return strstr(code, "generic") && !strcmp(code, generic_of(device) ?: "");
}

/* Copies out the processor's name, and returns the features, each with its leading colon. */
static const char *split(const char *target, char out_processor[FEMUR_TARGET_BYTES])
{
	size_t length = strcspn(target, ":");

	snprintf(out_processor, FEMUR_TARGET_BYTES, "%.*s", (int)length, target);
	return target + length;
}

int femur_target_fit(const char *code, const char *device)
{
	char code_processor[FEMUR_TARGET_BYTES], device_processor[FEMUR_TARGET_BYTES];
	const char *wanted = split(code, code_processor);
	const char *offered = split(device, device_processor);
	int fit = processor_fit(code_processor, device_processor);

	/* A feature that the code leaves out may be on or off. */
	while (fit && *wanted) {
		size_t length = 1 + strcspn(wanted + 1, ":");

		fit = memmem(offered, strlen(offered), wanted, length) ? fit + 1 : 0;
		wanted += length;
	}
	return fit;
}

size_t femur_target_choices(const char *device,
			    char out_targets[FEMUR_MAX_TARGET_CHOICES][FEMUR_TARGET_BYTES])
{
	char processor[FEMUR_TARGET_BYTES];
	const char *features = split(device, processor);
	const char *sramecc = strstr(features, ":sramecc"), *xnack = strstr(features, ":xnack");
	const char *const processors[] = { processor, generic_of(processor) };
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(processors) && processors[i]; i++) {
		for (int with_sramecc = sramecc != NULL; with_sramecc >= 0; with_sramecc--) {
			for (int with_xnack = xnack != NULL; with_xnack >= 0; with_xnack--)
				snprintf(out_targets[count++], FEMUR_TARGET_BYTES, "%.32s%.9s%.7s",
					 processors[i], with_sramecc ? sramecc : "",
					 with_xnack ? xnack : "");
		}
	}
	return count;
}
