/* Where images come from: the program's own file, its memory, or a file of their own. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "module/loaded.h"

enum femur_status femur_module_load_static(struct femur_device *device, struct femur_bytes image,
					   struct femur_module **out_module)
{
	return femur_module_create(device, image, FEMUR_IMAGE_STATIC, out_module);
}

/*
 * How far the process can read from `start`. The headers of a truncated image point past its end,
 * and this bound keeps that an error instead of a crash.
 */
static size_t readable_bytes(const void *start)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	uintptr_t end = (uintptr_t)start, low, high;
	char readable;

	if (!maps)
		return PTRDIFF_MAX - end;
	while (fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %c%*[^\n]", &low, &high, &readable) == 3 &&
	       low <= end) {
		if (high > end && readable == 'r')
			end = high;
	}
	fclose(maps);
	return end - (uintptr_t)start;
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
		return femur_fail_aloud(FEMUR_BAD_IMAGE, "%s is empty, or no regular file", path);

	enum femur_status status = femur_module_create(
		device, (struct femur_bytes){ image, facts.st_size }, use, out_module);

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
	return femur_module_create(device, (struct femur_bytes){ image, readable_bytes(image) },
				   use, out_module);
}
