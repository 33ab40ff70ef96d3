/* Checks the machine: the driver, permissions, ROCr, the variables and the devices. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/doctor/doctor.h"
#include "cli/doctor/elf_file.h"
#include "cli/machine.h"
#include "device/driver.h"
#include "module/builtin.h"
#include "runtime/start.h"
#include "util/env.h"

/* Returns the number of GPUs that can be opened. */
static int examine_driver(void)
{
	struct femur_driver driver;

	femur_driver_survey(&driver);
	if (driver.wsl && !driver.forbidden && !femur_try_to_start()) {
		add_finding(OK, "driver", "this is WSL2, and ROCr finds the GPU through Windows");
		return femur_machine.offered_count;
	}
	if (*driver.cause) {
		add_finding(driver.usable_count ? WARNING : ERROR,
			    driver.forbidden ? "access" : "driver", "%s", driver.cause);
		add_advice("%s%s", driver.cure, driver.usable_count ? "" : "; or add --soft");
	}
	if (driver.usable_count)
		add_finding(OK, "driver", "%d of the driver's %d GPUs can be opened",
			    driver.usable_count, driver.gpu_count);
	return driver.usable_count;
}

/* This function came with ROCm 6.2. */
#define RECENT_FUNCTION "hsa_amd_vmem_address_reserve_align"

static char own_rocr[PATH_MAX];
static bool is_recent;

bool rocr_is_recent(void)
{
	return is_recent;
}

static const char *describe_age(void)
{
	return is_recent ? "of ROCm 6.2 or later"
			 : "older than ROCm 6.2: no virtual memory, no version 6 code";
}

static void examine_rocr(void)
{
	json_t *machine = describe_machine();
	const char *path = "unknown";

	json_unpack(machine, "{s{ss}}", "versions", "rocr", &path);
	if (!realpath(path, own_rocr))
		*own_rocr = '\0';
	is_recent = dlsym(RTLD_DEFAULT, RECENT_FUNCTION);
	add_finding(OK, "rocr", "%s is %s", path, describe_age());
	json_decref(machine);
}

void examine_programs_rocr(const char *path)
{
	char file[PATH_MAX];
	Elf *elf = realpath(path, file) && strcmp(file, own_rocr) != 0 ? elf_file_open(file) : NULL;

	if (!elf)
		return;

	json_t *exports = elf_file_exports(elf);

	is_recent = json_object_get(exports, RECENT_FUNCTION);
	add_finding(OK, "rocr", "it would use the ROCr in %s, which is %s", file, describe_age());
	json_decref(exports);
	elf_end(elf);
}

/*
 * Counts the entries of a list of devices. It stops at a -1, which is the usual way to end the
 * list.
 */
static int count_entries(const char *list)
{
	int count = 0;

	for (const char *next = list; *next;) {
		size_t length = strcspn(next, ",");
		const char *entry = next;

		next += length + (next[length] == ',');
		entry = femur_trim(entry, &length);
		if (!strncmp(entry, "-1", 2))
			break;
		count += length > 0;
	}
	return count;
}

/*
 * Checks the variables that hide devices. Returns whether one is set, which may explain a missing
 * device.
 */
static bool examine_visibility(void)
{
	static const char *const names[] = { "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
					     "ROCR_VISIBLE_DEVICES" };
	const int visible = femur_machine.device_count;
	bool chosen = false;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *name = names[i], *list = getenv(name);

		if (!list)
			continue;
		if (chosen && *name == 'C') {
			add_finding(WARNING, "variables", "%s is ignored, because %s is set", name,
				    *names);
			add_advice("unset one of them");
		} else if (chosen) {
			add_finding(WARNING, "variables",
				    "%s=\"%s\" applies first, and renumbers the GPUs", name, list);
			add_advice("set only one list, or count within this one");
		} else if (!visible || count_entries(list) > visible) {
			add_finding(visible ? WARNING : ERROR, "variables",
				    "%s=\"%s\" leaves %d GPUs", name, list, visible);
			add_advice(
				"unset it, or name each GPU once, as \"env -u %s femur info\" does",
				name);
		} else {
			add_finding(OK, "variables", "%s=\"%s\" leaves %d GPUs", name, list,
				    visible);
		}
		chosen = true;
	}
	return chosen;
}

static void examine_device(const struct femur_device *device)
{
	if (!femur_has_builtins(device)) {
		add_finding(WARNING, "device",
			    "Femur has no kernels of its own for device %d, a %s: small copies, "
			    "fills, and waits for values are slow",
			    device->ordinal, device->info.target);
		add_advice("build Femur with a clang that knows this GPU: ./configure GPU_CC=PATH");
	}
	add_finding(OK, "device", "%d is %s, a %s", device->ordinal, device->info.name,
		    device->info.target);
	if (!device->info.host_atomics) {
		add_finding(
			WARNING, "device",
			"%d has no PCIe atomics: printf, assert, malloc and -O0 kernels are refused",
			device->ordinal);
		add_advice(
			"use a slot that is wired to the CPU, or -mprintf-kind=buffered and -DNDEBUG");
	}
}

void examine_machine(void)
{
	const char *override = getenv("HSA_OVERRIDE_GFX_VERSION");
	const int gpus = examine_driver();

	examine_rocr();
	if (override) {
		add_finding(WARNING, "variables",
			    "HSA_OVERRIDE_GFX_VERSION=\"%s\" disguises every GPU", override);
		add_advice("unset it, unless each GPU has the very instructions of that version");
	}
	if (!gpus)
		return;

	const int offered = femur_try_to_start() ? 0 : femur_machine.device_count;

	if (!examine_visibility() && offered < gpus) {
		add_finding(offered ? WARNING : ERROR, "device",
			    "ROCr offers only %d of the %d GPUs", offered, gpus);
		add_advice("install a ROCr that knows them all; FEMUR_LOG=1 shows what fails");
	}
	for (int i = 0; i < femur_machine.device_count; i++)
		examine_device(femur_device_at(i));
}
