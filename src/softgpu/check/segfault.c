#include "segfault.h"

#include <signal.h>
#include <ucontext.h>

#include "region.h"

/* This bit of a page fault's error code marks a write (Intel SDM, "Page-Fault Exceptions"). */
enum {
	FAULT_WRITES = 2
};

static struct sigaction previous_action;

/*
 * Takes a stack trace that starts at the faulting instruction, without the signal handler's frames.
 */
static void trace_fault(struct stack_trace *trace, u64 pc)
{
	struct stack_trace whole;
	int first = 0;

	stack_trace_take(&whole);
	while (first < TRACE_FRAMES && whole.frames[first] != pc - 1)
		first++;
	*trace = (struct stack_trace){ { pc } };
	for (int i = first + 1; i < TRACE_FRAMES; i++)
		trace->frames[i - first] = whole.frames[i];
}

/* For any other fault, this restores the program's handler, and the fault then happens again. */
static void handle_segfault(int number, siginfo_t *info, void *context)
{
	const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
	const u64 address = (u64)info->si_addr;
	const struct region *region = info->si_code > 0 ? region_find(address) : NULL;
	struct stack_trace trace;
	const struct location location = { .name = "the host's code", .trace = &trace };

	if (region && (region->freed ? !region_borrows_pages(region) : !region_on_host(region))) {
		trace_fault(&trace, registers[REG_RIP]);
		if (report_begin(region->freed ? "use after free" : "host access", &location)) {
			report_text("the host %s %s memory",
				    registers[REG_ERR] & FAULT_WRITES ? "writes" : "reads",
				    region->freed ? "freed" : "device");
			report_location(&location);
			region_report(region, address, 1);
			report_end_program();
		}
	}
	sigaction(number, &previous_action, NULL);
	if (info->si_code <= 0)
		raise(number);
}

void segfault_start(void)
{
	const struct sigaction action = { .sa_sigaction = handle_segfault,
					  .sa_flags = SA_SIGINFO | SA_ONSTACK };

	/* The first stack trace loads the unwinder, which must not happen in a signal handler. */
	stack_trace_take(&(struct stack_trace){ 0 });
	sigaction(SIGSEGV, &action, &previous_action);
}
