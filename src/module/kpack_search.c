#include "module/kpack_search.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "module/kpack.h"
#include "module/target.h"
#include "util/lock.h"
#include "util/vector.h"

#define PLACEHOLDER "@GFXARCH@"

/* An archive stays mapped and parsed for good, since every source file of a library needs it. */
struct open_archive {
	struct femur_kpack archive;
	struct stat file;
	struct open_archive *next;
};

static struct femur_mutex lock;
static struct open_archive *open_archives;

struct candidate {
	char *path;
	const struct femur_kpack *archive; /* It is NULL if the file cannot be used. */
	const char *problem;
};

struct search {
	char targets[FEMUR_MAX_TARGET_CHOICES][FEMUR_TARGET_BYTES];
	size_t target_count;
	FEMUR_VECTOR(struct candidate) candidates;
};

static bool is_on(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value && *value != '0';
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       !memcmp(&a->st_mtim, &b->st_mtim, sizeof(a->st_mtim));
}

/* Caller holds the lock. */
static enum femur_status map_archive(int descriptor, const struct stat *file,
				     const struct femur_kpack **out_archive)
{
	struct open_archive *known = open_archives;

	while (known && !is_same(&known->file, file))
		known = known->next;
	if (known) {
		*out_archive = &known->archive;
		return FEMUR_OK;
	}

	void *bytes = mmap(NULL, file->st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);

	if (bytes == MAP_FAILED)
		return errno == ENOMEM ? FEMUR_NO_MEMORY : FEMUR_BAD_IMAGE;

	struct femur_kpack archive;
	enum femur_status status =
		femur_kpack_read((struct femur_bytes){ bytes, file->st_size }, &archive);

	if (status || !(known = malloc(sizeof(*known)))) {
		msgpack_zone_free(archive.zone);
		munmap(bytes, file->st_size);
		return status ?: FEMUR_NO_MEMORY;
	}
	*known = (struct open_archive){ archive, *file, open_archives };
	open_archives = known;
	*out_archive = &known->archive;
	return FEMUR_OK;
}

/* Returns false only if memory ran out. */
static bool open_candidate(struct candidate *candidate)
{
	const int descriptor = open(candidate->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	enum femur_status status = FEMUR_BAD_IMAGE;
	struct stat file;

	if (descriptor < 0) {
		candidate->problem = strerror(errno);
		return true;
	}
	femur_mutex_lock(&lock);
	if (!fstat(descriptor, &file))
		status = map_archive(descriptor, &file, &candidate->archive);
	femur_mutex_unlock(&lock);
	close(descriptor);
	candidate->problem =
		status ? "it is damaged, or no kpack archive of version 1" : "it has no such entry";
	return status != FEMUR_NO_MEMORY;
}

/* Takes over the path, which is NULL if memory ran out. */
static bool add_candidate(struct search *search, char *path)
{
	struct candidate candidate = { .path = path };

	if (path && open_candidate(&candidate) && FEMUR_PUSH(search->candidates, candidate))
		return true;
	free(path);
	return false;
}

static bool add_list(struct search *search, const char *list)
{
	for (size_t length; list && *list; list += length + (list[length] == ':')) {
		length = strcspn(list, ":");
		if (length && !add_candidate(search, strndup(list, length)))
			return false;
	}
	return true;
}

/* A relative path starts at the binary's folder, and each target takes the placeholder's place. */
static bool add_pattern(struct search *search, msgpack_object_str pattern, const char *binary)
{
	const char *end = pattern.ptr + pattern.size;
	const char *hole = memmem(pattern.ptr, pattern.size, PLACEHOLDER, strlen(PLACEHOLDER));
	const char *rest = hole ? hole + strlen(PLACEHOLDER) : end;
	const int folder = pattern.size && *pattern.ptr == '/' ? 0 : basename(binary) - binary;

	for (size_t i = 0; i < (hole ? search->target_count : 1); i++) {
		char *path;

		if (asprintf(&path, "%.*s%.*s%s%.*s", folder, binary,
			     (int)((hole ?: end) - pattern.ptr), pattern.ptr,
			     hole ? search->targets[i] : "", (int)(end - rest), rest) < 0 ||
		    !add_candidate(search, path))
			return false;
	}
	return true;
}

static bool add_candidates(struct search *search, msgpack_object_array patterns, const char *binary)
{
	if (!add_list(search, secure_getenv("ROCM_KPACK_PATH")))
		return false;
	if (search->candidates.count)
		return true;

	bool done = add_list(search, secure_getenv("ROCM_KPACK_PATH_PREFIX"));

	for (uint32_t i = 0; done && i < patterns.size; i++)
		done = add_pattern(search, patterns.ptr[i].via.str, binary);
	return done;
}

/* A closer target wins over an earlier archive. */
static enum femur_status extract(const struct search *search, const char *key,
				 struct femur_bytes *out_code)
{
	for (size_t i = 0; i < search->target_count; i++) {
		for (size_t j = 0; j < search->candidates.count; j++) {
			const struct candidate *candidate = &search->candidates.items[j];
			const char *target = search->targets[i];
			const enum femur_status status =
				candidate->archive ? femur_kpack_extract(candidate->archive, key,
									 target, out_code)
						   : FEMUR_NO_BINARY;

			if (status == FEMUR_BAD_IMAGE)
				femur_warn("the entry %s for %s in %s is damaged, over a limit, or "
					   "compressed in an unknown way",
					   key, target, candidate->path);
			if (!status)
				(is_on("ROCM_KPACK_DEBUG") ? femur_warn : femur_log)(
					"kpack: %s for %s is in %s", key, target, candidate->path);
			if (status != FEMUR_NO_BINARY)
				return status;
		}
	}
	return FEMUR_NO_BINARY;
}

static void explain(const struct search *search, const char *key, const char *binary,
		    const struct femur_device *device)
{
	femur_warn("%s keeps its GPU code in kpack archives, and none has %s for device %d, a %s; "
		   "install the package with its code for %.*s",
		   binary, key, device->ordinal, device->info.target,
		   (int)strcspn(device->info.target, ":"), device->info.target);
	for (size_t i = 0; i < search->candidates.count; i++)
		femur_warn("  tried %s: %s", search->candidates.items[i].path,
			   search->candidates.items[i].problem);
}

static enum femur_status search_for(const struct femur_kpack_marker *marker, const char *binary,
				    uint32_t index, const struct femur_device *device,
				    struct femur_bytes *out_code)
{
	struct search search = { 0 };
	char *key;

	if (asprintf(&key, "%.*s#%u", (int)marker->name.size, marker->name.ptr, index) < 0)
		return FEMUR_NO_MEMORY;
	search.target_count = femur_target_choices(device->info.target, search.targets);

	enum femur_status status = add_candidates(&search, marker->paths, binary)
					   ? extract(&search, key, out_code)
					   : FEMUR_NO_MEMORY;

	if (status == FEMUR_NO_BINARY)
		explain(&search, key, binary, device);
	for (size_t i = 0; i < search.candidates.count; i++)
		free(search.candidates.items[i].path);
	free(search.candidates.items);
	free(key);
	return status;
}

enum femur_status femur_kpack_find(struct femur_bytes bytes, const char *path, uint32_t index,
				   const struct femur_device *device, struct femur_bytes *out_code)
{
	struct femur_kpack_marker marker;

	if (is_on("ROCM_KPACK_DISABLE"))
		return femur_fail_and_warn(
			FEMUR_NO_BINARY,
			"%s keeps its GPU code in kpack archives, and ROCM_KPACK_DISABLE is set",
			path);

	enum femur_status status = femur_kpack_read_marker(bytes, &marker);

	if (status == FEMUR_BAD_IMAGE)
		femur_warn("the kpack marker of %s is damaged, or longer than 64 KiB", path);
	if (!status)
		status = search_for(&marker, path, index, device, out_code);
	msgpack_zone_free(marker.zone);
	return status;
}
