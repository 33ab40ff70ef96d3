#include "util/thread.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "util/lock.h"

enum femur_status femur_thread_start(const char *name, void *(*run)(void *), void *data)
{
	static const int faults[] = { SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP };
	sigset_t all, before;
	pthread_t thread;

	femur_assert_no_spinlock("starts a thread");
	sigfillset(&all);
	/* A thread that faults with the signal blocked is killed, whatever handler there is. */
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&all, faults[i]);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int error = pthread_create(&thread, NULL, run, data);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		return femur_fail(FEMUR_NO_MEMORY, "cannot start a thread: %s", strerror(error));
	pthread_setname_np(thread, name);
	pthread_detach(thread);
	return FEMUR_OK;
}
