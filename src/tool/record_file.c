#include "tool/record_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/lock.h"
#include "util/status.h"

#define HEADER_BYTES offsetof(struct femur_record, text)
#define ROOM (FEMUR_CHUNK_BYTES - sizeof(struct femur_record_chunk))
#define KNOWN_NAMES 2048

static char *file_path;
static struct femur_record_file *file;
static struct femur_mutex lock;
static struct femur_record_chunk *chunk;
static bool failed;
static _Atomic uint64_t known_names[KNOWN_NAMES];
static _Thread_local pid_t thread;

/*
 * The file is opened each time, since a program may close descriptors that it does not know. Its
 * blocks are allocated first, so that a full disk is an error here and not a SIGBUS later.
 */
static void *map_chunk(uint64_t index)
{
	const off_t offset = (off_t)index * FEMUR_CHUNK_BYTES;
	const int descriptor = open(file_path, O_RDWR | O_CLOEXEC);
	void *mapped = MAP_FAILED;

	if (descriptor < 0)
		return NULL;
	if (!index || !(errno = posix_fallocate(descriptor, offset, FEMUR_CHUNK_BYTES)))
		mapped = mmap(NULL, FEMUR_CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
			      descriptor, offset);
	close(descriptor);
	return mapped == MAP_FAILED ? NULL : mapped;
}

static FEMUR_COLD void take_new_chunk(void)
{
	const int error = errno;

	if (chunk) {
		chunk->closed = true;
		munmap(chunk, FEMUR_CHUNK_BYTES);
	}
	chunk = map_chunk(++file->chunks);
	if (chunk)
		chunk->process = getpid();
	else
		femur_warn("the trace ends here: %s: %s", file_path, strerror(errno));
	failed = !chunk;
	errno = error;
}

void femur_record_append(const struct femur_record *record, const void *details, size_t bytes)
{
	bytes = MIN(bytes, FEMUR_MAX_RECORD_TEXT);

	const size_t padded = ROUND_UP(HEADER_BYTES + bytes, sizeof(uint64_t));

	femur_mutex_lock(&lock);
	if (chunk ? chunk->used + padded > ROOM : !failed)
		take_new_chunk();
	if (chunk) {
		const uint32_t used = chunk->used;
		char *start = (char *)(chunk + 1) + used;
		struct femur_record *copy = memcpy(start, record, HEADER_BYTES);

		copy->bytes = HEADER_BYTES + bytes;
		copy->thread = thread ?: (thread = gettid());
		memcpy(start + HEADER_BYTES, details, bytes);
		atomic_store_explicit(&chunk->used, used + padded, memory_order_release);
	}
	femur_mutex_unlock(&lock);
}

bool femur_record_has_name(uint64_t name)
{
	return known_names[name % KNOWN_NAMES] == name;
}

void femur_record_add_name(uint64_t name, const char *text)
{
	femur_record_append(&(struct femur_record){ FEMUR_RECORD_NAME, .name = name }, text,
			    strlen(text));
	known_names[name % KNOWN_NAMES] = name;
}

/* The chunk is the parent's, and another thread of the parent may have held the lock. */
static void on_fork_in_child(void)
{
	lock = (struct femur_mutex){ 0 };
	chunk = NULL;
	thread = 0;
	for (size_t i = 0; i < KNOWN_NAMES; i++)
		known_names[i] = 0;
}

bool femur_records_open(const char *path)
{
	if (!(file_path = strdup(path)) || !(file = map_chunk(0)))
		return false;
	pthread_atfork(NULL, NULL, on_fork_in_child);
	return true;
}
