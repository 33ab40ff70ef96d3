#include "cli/machine.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "device/machine.h"

/* ROCr has no call that gives its release; the name of its file comes closest. */
static json_t *rocr_file(void)
{
	char path[PATH_MAX];
	Dl_info library;

	return json_text(dladdr(dlsym(RTLD_DEFAULT, "hsa_init"), &library)
				 ? realpath(library.dli_fname, path)
				 : NULL);
}

/* Only AMD's packaged driver has a version apart from the kernel's. */
static json_t *driver_version(void)
{
	FILE *file = fopen("/sys/module/amdgpu/version", "re");
	char version[64];
	bool known = file && fscanf(file, "%63s", version) == 1;

	if (file)
		fclose(file);
	return json_text(known ? version : NULL);
}

static json_t *describe_versions(void)
{
	struct utsname system;

	return json_pack("{ss so so so}", "femur", PACKAGE_VERSION, "rocr", rocr_file(), "linux",
			 json_text(uname(&system) ? NULL : system.release), "amdgpu",
			 driver_version());
}

static json_t *describe_variables(void)
{
	static const char *const patterns[] = {
		"FEMUR_*", "HSA_*", "HIP_*", "ROCR_*", "CUDA_VISIBLE_DEVICES", "GPU_MAX_HW_QUEUES"
	};
	json_t *variables = json_object();

	for (char **entry = environ; *entry; entry++) {
		char *name = strndup(*entry, strcspn(*entry, "="));

		for (size_t i = 0; name && i < COUNT_OF(patterns); i++) {
			if (!fnmatch(patterns[i], name, 0))
				json_object_set_new(variables, name, json_text(getenv(name)));
		}
		free(name);
	}
	return variables;
}

static json_t *describe_device(const struct femur_device *device)
{
	const struct femur_device_info *info = &device->info;
	json_t *peers = json_array();

	for (int i = 0; i < femur_machine.device_count; i++) {
		if (i != device->ordinal &&
		    femur_device_link(device, femur_device_at(i)).accessible)
			json_array_append_new(peers, json_integer(i));
	}
	return json_pack("{si so ss ss ss si si si sI si si sb sb sb so}", "ordinal",
			 device->ordinal, "name", json_text(info->name), "target", info->target,
			 "pci_address", info->pci_address, "uuid", info->uuid, "compute_units",
			 info->compute_units, "clock_mhz", info->clock_mhz, "wave_size",
			 info->wave_size, "memory_bytes", (json_int_t)info->memory_bytes,
			 "shared_memory_bytes", info->lds_bytes, "host_node", device->host->node,
			 "large_bar", info->large_bar, "host_atomics", info->host_atomics,
			 "cooperative_launch", info->cooperative, "peers", peers);
}

json_t *describe_machine(void)
{
	json_t *devices = json_array();

	for (int i = 0; i < femur_machine.device_count; i++)
		json_array_append_new(devices, describe_device(femur_device_at(i)));
	return json_pack("{so so so}", "versions", describe_versions(), "variables",
			 describe_variables(), "devices", devices);
}

static const char *text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "unknown";
}

static long long number(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static const char *choice(const json_t *object, const char *key, const char *yes, const char *no)
{
	return json_is_true(json_object_get(object, key)) ? yes : no;
}

static void print_device(const json_t *device)
{
	const json_t *peers = json_object_get(device, "peers");

	printf("\nDevice %lld: %s\n", number(device, "ordinal"), text(device, "name"));
	printf("  Target         %s\n", text(device, "target"));
	printf("  PCI address    %s\n", text(device, "pci_address"));
	printf("  UUID           %s\n", text(device, "uuid"));
	printf("  Compute units  %lld at %lld MHz, waves of %lld\n",
	       number(device, "compute_units"), number(device, "clock_mhz"),
	       number(device, "wave_size"));
	printf("  Memory         %lld MiB, %s BAR, nearest to host node %lld\n",
	       number(device, "memory_bytes") >> 20, choice(device, "large_bar", "large", "small"),
	       number(device, "host_node"));
	printf("  Shared memory  %lld KiB for a block\n",
	       number(device, "shared_memory_bytes") >> 10);
	printf("  Features       %shost atomics, %scooperative launch\n",
	       choice(device, "host_atomics", "", "no "),
	       choice(device, "cooperative_launch", "", "no "));
	printf("  Peers         %s", json_array_size(peers) ? "" : " none");
	for (size_t i = 0; i < json_array_size(peers); i++)
		printf(" %lld", json_integer_value(json_array_get(peers, i)));
	putchar('\n');
}

void print_machine(json_t *machine)
{
	const json_t *versions = json_object_get(machine, "versions");
	const json_t *devices = json_object_get(machine, "devices");
	const char *name;
	json_t *value;

	printf("Femur %s on Linux %s", text(versions, "femur"), text(versions, "linux"));
	if (json_is_string(json_object_get(versions, "amdgpu")))
		printf(" with amdgpu %s", text(versions, "amdgpu"));
	printf("\nROCr: %s\n", text(versions, "rocr"));
	json_object_foreach (json_object_get(machine, "variables"), name, value)
		printf("%s=%s\n", name, json_string_value(value));
	for (size_t i = 0; i < json_array_size(devices); i++)
		print_device(json_array_get(devices, i));
}
