/*
 * The libc calls through which ROCr drives the kernel driver. Every process under the
 * preload passes through here, so a call that is not ours costs a comparison or two and no set-up.
 */

/* These macros would rename or wrap the functions that this file defines. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "gem.h"
#include "interpose.h"
#include "kfd.h"
#include "render.h"
#include "softgpu/check/check.h"
#include "softgpu/strict/strict.h"
#include "storage.h"
#include "svm.h"

EXPORT int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	void *argument;
	int error;

	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	if (kfd_owns(request))
		error = kfd_ioctl(request, argument);
	else if (gem_owns(fd, request))
		error = gem_ioctl(argument);
	else if (render_owns(fd, request))
		error = render_ioctl(fd, request, argument);
	else
		return NEXT(ioctl)(fd, request, argument);
	if (!error)
		return 0;
	errno = error;
	return -1;
}

/*
 * We do not see the munmap calls that libc makes internally, so an SVM range can outlive its pages.
 * A new mapping at the same address ends the range.
 */
EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if ((u64)offset >= STORAGE_FOREIGN)
		storage_locate(&fd, &offset);
	address = NEXT(mmap)(address, size, protection, flags, fd, offset);
	if (address != MAP_FAILED && svm_forget((u64)address, size))
		vm_expire_tlbs();
	return address;
}
ALSO_AS(mmap64, mmap);

EXPORT int munmap(void *address, size_t size)
{
	if (svm_forget((u64)address, size)) {
		vm_shoot_down_tlbs();
		for (unsigned int i = 0; i < machine.gpu_count && machine.strict; i++)
			strict_forget_pages(&machine.gpus[i], (u64)address, size);
	}
	if (machine.check && check_keeps_addresses((u64)address, size))
		return 0;
	return NEXT(munmap)(address, size);
}

/* rocminfo 5.2 gives up unless this command prints something. */
EXPORT FILE *popen(const char *command, const char *mode)
{
	return NEXT(popen)(strcmp(command, "lsmod | grep amdgpu") == 0 ? "echo amdgpu" : command,
			   mode);
}

/*
 * If it gets this semaphore, libhsakmt 5.2 leaves files in /dev/shm that are shared by the whole
 * machine. It works without them.
 */
EXPORT sem_t *sem_open(const char *name, int flags, ...)
{
	unsigned int value = 0;
	mode_t mode = 0;

	if (strcmp(name, "hsakmt_semaphore") == 0) {
		errno = EACCES;
		return SEM_FAILED;
	}
	if (flags & O_CREAT) {
		va_list arguments;

		va_start(arguments, flags);
		mode = va_arg(arguments, mode_t);
		value = va_arg(arguments, unsigned int);
		va_end(arguments);
	}
	return NEXT(sem_open)(name, flags, mode, value);
}
