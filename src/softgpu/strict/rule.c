#include "rule.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

#include "softgpu/host.h"
#include "softgpu/queue/diagnose.h"

struct actor rule_actor;

static atomic_bool broken;

static _Noreturn void end(void)
{
	if (ftrylockfile(stdout) == 0)
		fflush(stdout);
	_exit(EX_SOFTWARE);
}

static void *name_kernel(void *kernel_object)
{
	host_report("  its kernel is %s", diagnose_kernel_name((u64)kernel_object));
	end();
}

__attribute__((format(printf, 3, 0))) static void report(const char *who, const char *rule,
							 const char *format, va_list arguments)
{
	char detail[1024];

	broken = true;
	vsnprintf(detail, sizeof(detail), format, arguments);
	host_report("with --strict=%u, %s breaks the rule \"%s\": %s", machine.seed, who, rule,
		    detail);
}

void rule_broken(const char *rule, const char *format, ...)
{
	va_list arguments;
	char who[96];

	snprintf(who, sizeof(who), ACTOR_FORMAT, ACTOR_FIELDS(&rule_actor));
	va_start(arguments, format);
	report(who, rule, format, arguments);
	va_end(arguments);
	/* The name may never come: a thread may hold the loader's lock and wait for the GPU. */
	if (rule_actor.kernel_object) {
		host_start_thread(name_kernel, (void *)rule_actor.kernel_object);
		sleep(2);
	}
	end();
}

void rule_broken_by_host(const char *rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report("the host", rule, format, arguments);
	va_end(arguments);
	end();
}

/* A program that is not waiting for the GPU must not get away with a status of its own. */
__attribute__((destructor)) static void end_if_broken(void)
{
	if (broken)
		end();
}
