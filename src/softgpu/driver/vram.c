/*
 * Each process shows its share as the length of a read lock on /dev/null, with a byte for each MiB.
 * The lock's offset stands for the machine, the GPU and the process. Linux drops the lock however
 * the process ends, and there is no file to clean up.
 */
#include "vram.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "softgpu/config.h"

enum {
	MIB_BITS = 20,
	SHARE_BITS = 19,
	PROCESS_BITS = 22,
	GPU_BITS = 3,
	MACHINE_BITS = 18,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static u64 used[SOFTGPU_MAX_GPUS];
static bool joined;
static int file = -1; /* It stays -1 if the process has the machine to itself. */
static off_t machine_number;

static void join_machine(void)
{
	const char *name = getenv(SOFTGPU_ENV_MACHINE);
	u32 hash = 0;

	joined = true;
	if (!name || !*name)
		return;
	for (; *name; name++)
		hash = (hash + (u8)*name) * 0x9e3779b1u;
	machine_number = hash >> (32 - MACHINE_BITS);
	file = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static off_t start_of(const struct gpu *gpu, off_t process)
{
	return (((machine_number << GPU_BITS | gpu->index) << PROCESS_BITS) + process)
	       << SHARE_BITS;
}

/* Sums the locks of other processes in a range. Linux names any one of them at a time. */
static u64 locked_between(off_t start, off_t end)
{
	struct flock found = { .l_type = F_WRLCK, .l_start = start, .l_len = end - start };

	if (start >= end || fcntl(file, F_OFD_GETLK, &found) || found.l_type == F_UNLCK ||
	    found.l_start < start || !found.l_len)
		return 0;
	return locked_between(start, found.l_start) + found.l_len +
	       locked_between(found.l_start + found.l_len, end);
}

static u64 used_by_all(const struct gpu *gpu)
{
	const u64 others =
		file < 0 ? 0 : locked_between(start_of(gpu, 0), start_of(gpu, 1 << PROCESS_BITS));

	return used[gpu->index] + (others << MIB_BITS);
}

static void set_used(const struct gpu *gpu, u64 bytes)
{
	const off_t before = used[gpu->index] >> MIB_BITS, after = bytes >> MIB_BITS;

	used[gpu->index] = bytes;
	if (file >= 0 && before != after)
		fcntl(file, F_OFD_SETLK,
		      &(struct flock){ .l_type = after > before ? F_RDLCK : F_UNLCK,
				       .l_start = start_of(gpu, getpid()) + MIN(before, after),
				       .l_len = llabs(after - before) });
}

static void enter(void)
{
	pthread_mutex_lock(&lock);
	if (!joined)
		join_machine();
}

/* The share is shown before the others are summed, so two processes cannot both take the last. */
bool vram_reserve(const struct gpu *gpu, u64 size)
{
	enter();

	const u64 before = used[gpu->index];
	bool fits = size <= gpu->profile->vram_bytes - before;

	if (fits)
		set_used(gpu, before + size);
	if (fits && !(fits = used_by_all(gpu) <= gpu->profile->vram_bytes))
		set_used(gpu, before);
	pthread_mutex_unlock(&lock);
	return fits;
}

void vram_release(const struct gpu *gpu, u64 size)
{
	enter();
	set_used(gpu, used[gpu->index] - size);
	pthread_mutex_unlock(&lock);
}

u64 vram_available(const struct gpu *gpu)
{
	enter();

	const u64 in_use = used_by_all(gpu);

	pthread_mutex_unlock(&lock);
	return gpu->profile->vram_bytes - MIN(in_use, gpu->profile->vram_bytes);
}

void vram_abandon(void)
{
	if (file >= 0)
		close(file);
	file = -1;
}
