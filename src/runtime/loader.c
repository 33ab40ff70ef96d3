#include "runtime/loader.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launch/launch.h"
#include "mempool/reclaim.h"
#include "module/kpack_search.h"
#include "queue/wait.h"

static enum femur_status run_if_there(struct femur_module *module, const char *name)
{
	struct femur_kernel *kernel;

	if (!femur_metadata_find(&module->object->metadata, name))
		return FEMUR_OK;
	return femur_module_kernel(module, name, &kernel)
		       ?: femur_launch_and_wait((struct femur_launch){
				  kernel, .blocks = { 1, 1, 1 }, .threads = { 1, 1, 1 } });
}

/* The compiler makes one kernel for all constructors (LLVM, AMDGPUCtorDtorLowering.cpp). */
enum femur_status femur_module_construct(struct femur_module *module)
{
	enum femur_status status = run_if_there(module, "amdgcn.device.init");

	module->constructed = !status;
	return status;
}

/* Given a library, this loads its image on a further device, where it shares managed variables. */
static enum femur_status create(struct femur_device *device, struct femur_bytes image,
				enum femur_image_use use, struct femur_module *library,
				struct femur_module **out_module)
{
	struct femur_module *module;
	enum femur_status status = femur_module_create(device, image, use, &module);

	if (status)
		return status;
	if (library)
		status = femur_module_create_variables(module, library);
	if (!status && (library || use != FEMUR_IMAGE_STATIC))
		status = femur_module_construct(module);
	if (status) {
		femur_module_destroy(module);
		return status;
	}
	femur_handle_publish(&module->handle);
	*out_module = module;
	return FEMUR_OK;
}

static enum femur_status load(struct femur_device *device, struct femur_bytes image,
			      enum femur_image_use use, struct femur_module *library,
			      struct femur_module **out_module)
{
	return FEMUR_RETRY_AFTER_RECLAIM(device, create(device, image, use, library, out_module));
}

enum femur_status femur_module_load_static(struct femur_device *device, struct femur_bytes image,
					   struct femur_module **out_module)
{
	return load(device, image, FEMUR_IMAGE_STATIC, NULL, out_module);
}

/*
 * How far the process can read from `start`. The headers of a truncated image point past its end,
 * and this bound keeps that an error instead of a crash. If a file is mapped at `start`, its path
 * goes to `out_path`.
 */
static size_t readable_bytes(const void *start, char out_path[PATH_MAX])
{
	FILE *maps = fopen("/proc/self/maps", "re");
	uintptr_t end = (uintptr_t)start, low, high;
	char readable, rest[PATH_MAX];

	if (!maps)
		return PTRDIFF_MAX - end;
	while (fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %c%4095[^\n]%*[^\n]", &low, &high, &readable,
		      rest) == 4 &&
	       low <= end) {
		if (high <= end || readable != 'r')
			continue;
		if (end == (uintptr_t)start && out_path && strchr(rest, '/'))
			snprintf(out_path, PATH_MAX, "%s", strchr(rest, '/'));
		end = high;
	}
	fclose(maps);
	return end - (uintptr_t)start;
}

/* The dynamic loader's own name for a binary may be relative, or that of a link. */
enum femur_status femur_kpack_find_mapped(const void *marker, uint32_t index,
					  const struct femur_device *device,
					  struct femur_bytes *out_code)
{
	char path[PATH_MAX] = "the program";
	const struct femur_bytes bytes = { marker, readable_bytes(marker, path) };

	return femur_kpack_find(bytes, path, index, device, out_code);
}

static enum femur_status load_file(struct femur_device *device, const char *path,
				   enum femur_image_use use, struct femur_module **out_module)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	void *image = MAP_FAILED;
	struct stat facts;

	if (file < 0)
		return femur_fail(FEMUR_NO_FILE, "cannot open %s: %s", path, strerror(errno));
	if (!fstat(file, &facts))
		image = mmap(NULL, facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
	close(file);
	if (image == MAP_FAILED)
		return femur_fail_and_warn(FEMUR_BAD_IMAGE, "%s is empty, or no regular file",
					   path);

	enum femur_status status =
		load(device, (struct femur_bytes){ image, facts.st_size }, use, NULL, out_module);

	munmap(image, facts.st_size);
	return status;
}

enum femur_status femur_module_load(struct femur_device *device, const char *path,
				    const void *image, bool as_library,
				    struct femur_module **out_module)
{
	enum femur_image_use use = as_library ? FEMUR_IMAGE_LIBRARY : FEMUR_IMAGE_MODULE;

	if (!image)
		return load_file(device, path, use, out_module);
	return load(device, (struct femur_bytes){ image, readable_bytes(image, NULL) }, use, NULL,
		    out_module);
}

enum femur_status femur_module_unload(struct femur_module *module)
{
	enum femur_status status = FEMUR_OK;

	if (!module)
		return FEMUR_BAD_HANDLE;
	/* A wait may need memory. Without it, the caller keeps the module and can try again. */
	for (const struct femur_module *part = module; part && !status; part = part->next_sibling)
		status = femur_device_finish(part->device, true);
	if (status == FEMUR_NO_MEMORY)
		return status;
	if (!femur_handle_revoke(&module->handle))
		return FEMUR_BAD_HANDLE;
	if (!status && module->next_sibling)
		status = femur_module_unload(module->next_sibling);
	if (!status && module->constructed)
		status = run_if_there(module, "amdgcn.device.fini");
	/* If we cannot know that its kernels have ended, their code has to stay. */
	if (!status)
		femur_module_destroy(module);
	return status;
}

static struct femur_module *find_sibling(struct femur_module *library,
					 const struct femur_device *device)
{
	struct femur_module *module = library;

	while (module && module->device != device)
		module = module->next_sibling;
	return module;
}

enum femur_status femur_library_module(struct femur_module *library, struct femur_device *device,
				       struct femur_module **out_module)
{
	static struct femur_mutex lock = FEMUR_LOCK(LOADER);
	struct femur_module *module = find_sibling(library, device);
	enum femur_status status = FEMUR_OK;

	if (!module) {
		femur_mutex_lock(&lock);
		module = find_sibling(library, device);
		if (!module && !(status = load(device, femur_library_image(library),
					       FEMUR_IMAGE_STATIC, library, &module))) {
			module->library = library;
			module->next_sibling = library->next_sibling;
			library->next_sibling = module;
		}
		femur_mutex_unlock(&lock);
	}
	*out_module = module;
	return status;
}

enum femur_status femur_library_kernel(struct femur_module *library, struct femur_device *device,
				       const char *name, struct femur_kernel **out_kernel)
{
	struct femur_module *module;

	return femur_library_module(library, device, &module)
		       ?: femur_module_kernel(module, name, out_kernel);
}
