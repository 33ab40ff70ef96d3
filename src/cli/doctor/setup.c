/* The machine's side: the driver, permissions, ROCr, the variables and the devices. */
#include <dlfcn.h>
#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/doctor.h"
#include "cli/driver.h"
#include "cli/machine.h"
#include "device/machine.h"
#include "module/builtin.h"
#include "util/env.h"

#define IN_A_CONTAINER "start the container with --device /dev/kfd --device /dev/dri"

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

static void advise_on_permission(const char *path)
{
	struct stat facts;

	if (stat(path, &facts))
		return advise(IN_A_CONTAINER);

	const struct group *group = getgrgid(facts.st_gid);

	if ((facts.st_mode & (S_IRGRP | S_IWGRP)) != (S_IRGRP | S_IWGRP) || !facts.st_gid)
		advise("have udev give it to the group render with mode 0660, and join that group");
	else if (group_member(facts.st_gid) || facts.st_gid == getegid())
		advise("you are in its group, so a container or a cgroup forbids it; allow it there");
	else if (group)
		advise("run \"sudo usermod -aG %s $USER\", and log in again", group->gr_name);
	else
		advise("join the group %u; for a container, add --group-add %u", facts.st_gid,
		       facts.st_gid);
}

static bool examine_file(const char *path, enum severity severity)
{
	if (can_open(path))
		return true;

	int error = errno;

	find(severity, "access", "%s cannot be opened: %s", path, strerror(error));
	if (error == EACCES || error == EPERM || error == ENOENT)
		advise_on_permission(path);
	else
		advise("the driver is not in order; see what \"sudo dmesg\" says of amdgpu and kfd");
	return false;
}

/* Returns the number of GPUs that can be opened. */
static int examine_driver(void)
{
	char path[RENDER_FILE_BYTES];
	int gpus = 0, usable = 0;

	if (!can_open(KFD_FILE) && errno == ENOENT) {
		find(ERROR, "driver", "there is no " KFD_FILE ", so no AMD GPU can be used");
		if (exists("/sys/module/amdgpu"))
			advise("amdgpu is loaded, so " IN_A_CONTAINER);
		else if (exists("/dev/dxg"))
			advise("this is WSL, which lacks that driver; use Linux itself, or --soft");
		else
			advise("with a GPU, run \"sudo modprobe amdgpu\"; without, add --soft");
		return 0;
	}
	if (!examine_file(KFD_FILE, ERROR))
		return 0;
	for (int node = 0; next_render_file(&node, path); gpus++)
		usable += examine_file(path, WARNING);
	find(usable ? FINE : ERROR, "driver", "%d of the driver's %d GPUs can be opened", usable,
	     gpus);
	if (!usable)
		advise(gpus ? "see the warnings above"
			    : "see what \"sudo dmesg\" says of kfd; missing firmware is common");
	return usable;
}

bool rocr_is_recent(void)
{
	return dlsym(RTLD_DEFAULT, "hsa_amd_vmem_address_reserve_align");
}

static void examine_rocr(void)
{
	json_t *machine = describe_machine();
	const char *path = "unknown";

	json_unpack(machine, "{s{ss}}", "versions", "rocr", &path);
	find(FINE, "rocr", "%s is %s", path,
	     rocr_is_recent() ? "of ROCm 6.2 or later"
			      : "older than ROCm 6.2: no virtual memory, no version 6 code");
	json_decref(machine);
}

/* Up to a -1, which is the usual way to end the list. */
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

/* Returns whether one of them may be why there is no device. */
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
			find(WARNING, "variables", "%s is ignored, because %s is set", name,
			     *names);
			advise("unset one of them");
		} else if (chosen) {
			find(WARNING, "variables",
			     "%s=\"%s\" applies first, and renumbers the GPUs", name, list);
			advise("set only one list, or count within this one");
		} else if (!visible || count_entries(list) > visible) {
			find(visible ? WARNING : ERROR, "variables", "%s=\"%s\" leaves %d GPUs",
			     name, list, visible);
			advise("unset it, or name each GPU once, as \"env -u %s femur info\" does",
			       name);
		} else {
			find(FINE, "variables", "%s=\"%s\" leaves %d GPUs", name, list, visible);
		}
		chosen = true;
	}
	return chosen;
}

static void examine_device(const struct femur_device *device)
{
	if (!femur_builtins_fit(device)) {
		find(ERROR, "device", "Femur has no copy and fill kernels for device %d, a %s",
		     device->ordinal, device->info.target);
		advise("build Femur with a clang that knows this GPU: ./configure GPU_CC=PATH");
		return;
	}
	find(FINE, "device", "%d is %s, a %s", device->ordinal, device->info.name,
	     device->info.target);
	if (!device->info.host_atomics) {
		find(WARNING, "device",
		     "%d has no PCIe atomics: printf, assert, malloc and -O0 kernels are refused",
		     device->ordinal);
		advise("use a slot that is wired to the CPU, or -mprintf-kind=buffered and -DNDEBUG");
	}
}

void examine_machine(void)
{
	const char *override = getenv("HSA_OVERRIDE_GFX_VERSION");
	const int gpus = examine_driver();

	examine_rocr();
	if (override) {
		find(WARNING, "variables", "HSA_OVERRIDE_GFX_VERSION=\"%s\" disguises every GPU",
		     override);
		advise("unset it, unless each GPU has the very instructions of that version");
	}
	if (!gpus)
		return;

	const int offered = femur_start() ? 0 : femur_machine.device_count;

	if (!examine_visibility() && offered < gpus) {
		find(offered ? WARNING : ERROR, "device", "ROCr offers only %d of the %d GPUs",
		     offered, gpus);
		advise("install a ROCr that knows them all; FEMUR_LOG=1 shows what fails");
	}
	for (int i = 0; i < femur_machine.device_count; i++)
		examine_device(femur_device_at(i));
}
