/*
 * Checks a program: where it is, which libraries it loads, and whether Femur can stand in for them.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/binary.h"
#include "cli/doctor/doctor.h"

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static bool is_runtime(const char *library)
{
	return starts_with(library, HIP_LIBRARY) || starts_with(library, OPENMP_LIBRARY);
}

static void note_library(const char *name, const char *path, void *libraries)
{
	json_object_set_new_nocheck(libraries, name,
				    path ? json_string_nocheck(path) : json_null());
}

/*
 * Returns an object that maps the name of each library that the program would load under `femur
 * run` to its path, or to null if it is not found.
 */
static json_t *list_libraries(const char *path)
{
	json_t *libraries = json_object();

	visit_libraries(path, note_library, libraries);
	return libraries;
}

/* If Femur has a library of that name, this adds its exports to `runtimes`. */
static void examine_runtime(const char *library, const char *own_folder, json_t *runtimes)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", own_folder, library);

	Elf *elf = elf_file_open(path);

	if (!elf) {
		add_finding(ERROR, "abi", "it needs %s, and Femur has no such version", library);
		add_advice(starts_with(library, HIP_LIBRARY) ? "rebuild it with ROCm 5, 6 or 7"
							     : "rebuild it with LLVM 19 to 24");
		return;
	}
	add_finding(OK, "abi", "it needs %s, which Femur has", library);
	json_object_set_new(runtimes, library, elf_file_exports(elf));
	elf_end(elf);
}

/* Returns whether this libgomp takes Femur's plugin. Many programs use it only for the host. */
static bool examine_libgomp(const char *path)
{
	Elf *elf = elf_file_open(path);
	json_t *exports = elf ? elf_file_exports(elf) : NULL;
	const bool recent = json_object_get(exports, "GOMP_target_map_indirect_ptr");

	add_finding(OK, "abi", "it needs a libgomp that %s",
		    recent ? "takes Femur's plugin"
			   : "is older than GCC 14, so regions of GCC's would not run on Femur");
	json_decref(exports);
	elf_end(elf);
	return recent;
}

/* HIP's name without a version is a link to the file that has one. */
static const char *versioned_name(const char *library, const char *file, char path[PATH_MAX])
{
	if (strcmp(library, HIP_LIBRARY) != 0 || !file || !realpath(file, path))
		return library;

	char *name = basename(path);

	if (starts_with(name, HIP_LIBRARY "."))
		name[sizeof(HIP_LIBRARY) + strcspn(name + sizeof(HIP_LIBRARY), ".")] = '\0';
	return name;
}

static json_t *examine_libraries(json_t *libraries, const char *own_folder)
{
	json_t *runtimes = json_object(), *file;
	int count = 0, hip_count = 0;
	const char *library;

	json_object_foreach (libraries, library, file) {
		if (is_runtime(library)) {
			char name[PATH_MAX];

			examine_runtime(versioned_name(library, json_string_value(file), name),
					own_folder, runtimes);
			hip_count += starts_with(library, HIP_LIBRARY);
			count++;
		} else if (json_is_null(file)) {
			add_finding(ERROR, "libraries", "it needs %s, which is not found", library);
			add_advice("install it, or add its folder to LD_LIBRARY_PATH");
		} else if (starts_with(library, GCC_LIBRARY)) {
			count += examine_libgomp(json_string_value(file));
		} else if (starts_with(library, "libhsa-runtime64.so")) {
			examine_programs_rocr(json_string_value(file));
		}
	}
	if (hip_count > 1) {
		add_finding(ERROR, "abi",
			    "its parts need different versions of " HIP_LIBRARY
			    ", and all calls would go to the first");
		add_advice("use libraries of one ROCm release");
	}
	if (!count) {
		add_finding(WARNING, "abi", "it links neither " HIP_LIBRARY " nor " OPENMP_LIBRARY);
		add_advice(
			"if it opens its GPU library as it runs, give that library to femur doctor");
	}
	return runtimes;
}

static void examine_binary(const char *path, const char *name, const json_t *runtimes)
{
	Elf *elf = elf_file_open(path);

	if (!elf)
		return;
	examine_imports(elf, name, runtimes);
	examine_gpu_code(elf, path, name);
	elf_end(elf);
}

/* Checks what kind of file this is. Returns whether it is linked dynamically, for x86-64. */
static bool examine_kind(const char *path)
{
	Elf *elf = elf_file_open(path);
	GElf_Ehdr header;
	struct stat file_info;
	bool native = gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64;
	bool dynamic = native && elf_file_section(elf, ".dynsym").size > sizeof(Elf64_Sym);

	elf_end(elf);
	if (!native) {
		add_finding(ERROR, "program", "%s is no readable program or library for x86-64",
			    path);
		add_advice("for a script, name the program or the library that uses the GPU");
	} else if (!dynamic) {
		add_finding(ERROR, "program",
			    "%s is not linked dynamically, so Femur cannot stand in", path);
		add_advice("link it against the shared " HIP_LIBRARY " or " OPENMP_LIBRARY);
	} else if (!stat(path, &file_info) && file_info.st_mode & (S_ISUID | S_ISGID)) {
		add_finding(WARNING, "program",
			    "%s changes its user or group, and so ignores femur run", path);
		add_advice("run \"chmod ug-s\" on it, or link it against Femur");
	}
	return dynamic;
}

void examine_program(const char *name, const char *own_folder)
{
	char path[PATH_MAX];

	if (!locate_program(name, path)) {
		add_finding(ERROR, "program", "there is no file or command \"%s\"", name);
		add_advice("give its path");
		return;
	}
	if (!examine_kind(path))
		return;

	json_t *libraries = list_libraries(path), *file;
	json_t *runtimes = examine_libraries(libraries, own_folder);
	const char *library;

	examine_binary(path, basename(path), runtimes);
	json_object_foreach (libraries, library, file) {
		if (json_is_string(file) && !is_runtime(library))
			examine_binary(json_string_value(file), library, runtimes);
	}
	json_decref(runtimes);
	json_decref(libraries);
}
