#include "rule.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

#include "softgpu/host.h"
#include "softgpu/queue/diagnose.h"

struct packet_ref current_packet;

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

	snprintf(who, sizeof(who), PACKET_REF_FORMAT, PACKET_REF_FIELDS(&current_packet));
	va_start(arguments, format);
	report(who, rule, format, arguments);
	va_end(arguments);
	/*
	 * Another thread looks up the kernel's name, and gets two seconds to do so. The lookup
	 * needs the loader's lock, which a thread that is waiting for the GPU may hold for ever.
	 */
	if (current_packet.kernel_object) {
		host_start_thread(name_kernel, (void *)current_packet.kernel_object);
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

/* If the program exits while a report is being written, it must still get strict mode's status. */
__attribute__((destructor)) static void end_if_broken(void)
{
	if (broken)
		end();
}
