#include "cli/doctor/binary.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/doctor/doctor.h"
#include "device/machine.h"
#include "module/code_object.h"
#include "module/kpack_search.h"
#include "module/target.h"

/* For each ABI, one string of the form " NAME STATUS NAME STATUS ...", with every export. */
#define ENTRY(name, status) " " #name " " #status
static const char *const statuses[] = {
#include "hip/exports5.inc"
	,
#include "hip/exports6.inc"
	,
#include "hip/exports7.inc"
};

static bool is_stub(const char *library, const char *symbol)
{
	size_t abi = strncmp(library, HIP_LIBRARY ".", sizeof(HIP_LIBRARY))
			     ? SIZE_MAX
			     : (size_t)(library[sizeof(HIP_LIBRARY)] - '5');
	char row[256];

	snprintf(row, sizeof(row), " %s yes", symbol);
	return abi < COUNT_OF(statuses) && !strstr(statuses[abi], row);
}

/* PyTorch's libraries name HIP without its version. They get the one that the process has. */
static const char *runtime_for(const char *library, const json_t *runtimes)
{
	const char *name;
	json_t *exports;

	json_object_foreach ((json_t *)runtimes, name, exports) {
		if (library && !strcmp(library, HIP_LIBRARY) && strstr(name, HIP_LIBRARY))
			return name;
	}
	return library;
}

void examine_imports(Elf *elf, const char *name, const json_t *runtimes)
{
	json_t *imports = elf_file_imports(elf), *from;
	const char *symbol;
	int built = 0;

	json_object_foreach (imports, symbol, from) {
		const char *library =
			runtime_for(json_string_value(json_array_get(from, 0)), runtimes);
		const json_t *version = json_array_get(from, 1);
		const json_t *exports = json_object_get(runtimes, library);

		if (!exports)
			continue;
		if (!json_equal(json_object_get(exports, symbol), version)) {
			add_finding(ERROR, "imports", "%s imports %s@%s, which Femur's %s lacks",
				    name, symbol, json_string_value(version), library);
			add_advice(
				"build it with a ROCm or clang that Femur covers, or use --runtime=system");
		} else if (is_stub(library, symbol)) {
			add_finding(WARNING, "imports", "%s imports %s, which fails on Femur", name,
				    symbol);
			add_advice(
				"if the program calls it, stderr says so; then use --runtime=system");
		} else {
			built++;
		}
	}
	if (built)
		add_finding(OK, "imports", "%s imports %d functions that Femur has", name, built);
	json_decref(imports);
}

/* Adds the code object's target to a JSON object, with the code object's version as its value. */
static void note_code(const char *target, struct femur_bytes code, void *targets)
{
	if (*target)
		json_object_set_new(targets, target, json_integer(femur_code_object_version(code)));
}

/*
 * Finds the code objects in OpenMP's section by their ELF magic. Each names its own target, so the
 * wrappers around them need not be parsed.
 */
static void note_wrapped_code(struct femur_bytes section, json_t *targets)
{
	const char *end = section.data + section.size;
	char target[FEMUR_TARGET_BYTES];

	for (const char *at = section.data; (at = memmem(at, end - at, ELFMAG, SELFMAG)); at++) {
		struct femur_bytes code = { at, end - at };

		if (femur_code_object_target(code, target))
			note_code(target, code, targets);
	}
}

static void examine_fit(const char *name, json_t *targets, const struct femur_device *device)
{
	const char *target, *wanted = device->info.target;
	json_t *version, *best = NULL;
	int best_fit = 0;

	json_object_foreach (targets, target, version) {
		int fit = femur_target_fit(target, wanted);

		if (fit > best_fit) {
			best_fit = fit;
			best = version;
		}
	}
	if (!best) {
		add_finding(ERROR, "code", "%s has no code for device %d, a %s", name,
			    device->ordinal, wanted);
		add_advice("rebuild it with --offload-arch=%.*s%s", (int)strcspn(wanted, ":"),
			   wanted, femur_machine.device_count > 1 ? ", or hide that device" : "");
	} else if (json_integer_value(best) >= 6 && !rocr_is_recent()) {
		add_finding(ERROR, "code",
			    "%s has version 6 code for device %d, which this ROCr refuses", name,
			    device->ordinal);
		add_advice("install ROCr 6.2 or later, or rebuild with -mcode-object-version=5");
	}
}

static void examine_archives(struct femur_bytes marker, const char *path, const char *name)
{
	char file[PATH_MAX];

	for (int i = 0; i < femur_machine.device_count; i++) {
		const struct femur_device *device = femur_device_at(i);
		struct femur_bytes code = { 0 };

		if (femur_kpack_find(marker, realpath(path, file) ?: path, 0, device, &code)) {
			add_finding(ERROR, "code",
				    "no kpack archive of %s has code for device %d, a %s", name, i,
				    device->info.target);
			add_advice(
				"install the package with its code for %.*s; stderr has the paths tried",
				(int)strcspn(device->info.target, ":"), device->info.target);
		} else {
			add_finding(OK, "code", "a kpack archive of %s has code for device %d",
				    name, i);
		}
		free((char *)code.data);
	}
}

/*
 * A binary has a bundle for each source file. Expanding them all would be slow, so only the first
 * is read.
 */
void examine_gpu_code(Elf *elf, const char *path, const char *name)
{
	const struct femur_bytes marker = elf_file_section(elf, ".rocm_kpack_ref");
	const struct femur_bytes hip = elf_file_section(elf, ".hip_fatbin");
	const struct femur_bytes openmp = elf_file_section(
		elf, elf_file_section(elf, GCC_REGIONS).size ? ".data" : ".llvm.offloading");
	char list[1024] = "";
	const char *target;
	json_t *version;

	if (marker.data)
		return examine_archives(marker, path, name);
	if (!hip.data && !openmp.size)
		return;

	json_t *targets = json_object();
	void *expanded = NULL;

	if (hip.data && femur_bundle_walk(hip, note_code, targets, &expanded)) {
		add_finding(ERROR, "code", "the GPU code of %s is damaged, or of an unknown format",
			    name);
		add_advice("rebuild it, without --offload-compress if it had that");
	}
	free(expanded);
	if (openmp.data)
		note_wrapped_code(openmp, targets);
	/* GCC may have built the regions only for other kinds of device, or only for the host. */
	if (!json_object_size(targets) && !hip.data && elf_file_section(elf, GCC_REGIONS).size) {
		add_finding(WARNING, "code", "%s has GCC's regions, but no code for an AMD GPU",
			    name);
		add_advice("rebuild it with -foffload=amdgcn-amdhsa");
		return json_decref(targets);
	}
	json_object_foreach (targets, target, version)
		snprintf(list + strlen(list), sizeof(list) - strlen(list), " %s", target);
	if (*list)
		add_finding(OK, "code", "%s has code for%s", name, list);
	for (int i = 0; i < femur_machine.device_count; i++)
		examine_fit(name, targets, femur_device_at(i));
	json_decref(targets);
}
