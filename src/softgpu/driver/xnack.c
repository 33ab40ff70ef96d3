#include "xnack.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* This is negative until the process has chosen. */
static _Atomic int mode = -1;

bool xnack_is_on(void)
{
	return mode < 0 ? machine.xnack_by_default : mode;
}

/* A negative mode is a query. From gfx10.3 on, no GPU can retry (kfd_process.c). */
int xnack_set_mode(struct kfd_ioctl_set_xnack_mode_args *args)
{
	for (unsigned int i = 0; args->xnack_enabled > 0 && i < machine.gpu_count; i++) {
		if (!softgpu_is_cdna(machine.gpus[i].profile))
			return EPERM;
	}
	if (args->xnack_enabled >= 0)
		mode = args->xnack_enabled > 0;
	args->xnack_enabled = xnack_is_on();
	return 0;
}

/*
 * Has the kernel touch the page, which fails where the process would get a signal. These two futex
 * calls read a word, or atomically leave it as it is.
 */
static bool process_may(enum access access, u64 page)
{
	u32 unused = 0;
	const long result =
		access == ACCESS_WRITE
			? syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0L, page,
				  FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0x7ff))
			: syscall(SYS_futex, page, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &unused, 0);

	return result >= 0 || errno == EAGAIN;
}

bool xnack_find(u64 address, enum access access, struct range *out)
{
	const u64 page = address - address % PAGE_SIZE;

	if (!xnack_is_on())
		return false;

	const bool writable = access == ACCESS_WRITE && process_may(ACCESS_WRITE, page);

	*out = (struct range){ .start = page,
			       .size = PAGE_SIZE,
			       .allowed = writable ? ACCESS_READ | ACCESS_WRITE : ACCESS_READ,
			       .user_pages = true };
	return writable || process_may(ACCESS_READ, page);
}
