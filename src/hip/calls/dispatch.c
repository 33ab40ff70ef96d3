#include "hip/calls/dispatch.h"

#include "hip/calls/log.h"
#include "hip/calls/rocprofiler.h"
#include "hip/calls/wrappers.h"

/* As in AMD's runtime, each table is set up at the first call of one of its functions. */
struct table {
	const char *name;
	size_t first_slot, amd_end, end;
	pthread_once_t once;
	bool filled;
};

static struct table compiler = { "hip_compiler",    0,	  RUNTIME_SLOT, RUNTIME_SLOT,
				 PTHREAD_ONCE_INIT, false };
static struct table runtime = { "hip", RUNTIME_SLOT, OWN_SLOT, SLOTS, PTHREAD_ONCE_INIT, false };

static struct femur_mutex lock;
static atomic_bool is_traced;

static void first_call(void);

__attribute__((used)) static void *slots[SLOTS] = { [0 ... SLOTS - 1] = first_call };

/*
 * A trampoline is assembly because in C, gcc would copy the arguments that lie on the stack. None
 * touches the stack, so all share one record for unwinding.
 */
#define EXPORT(symbol) ".globl " symbol "\n.type " symbol ", @function\n"
/* clang-format off */
__asm__(".pushsection .text\n"
	".cfi_startproc\n"
#define TRAMPOLINE(name, slot) \
	EXPORT(#name) ".p2align 4\n" #name ":\n" \
	"endbr64\n" \
	"mov $" #slot ", %r11d\n" \
	"jmp *slots + 8 * " #slot "(%rip)\n" \
	".size " #name ", . - " #name "\n"
#define SYNONYM(name, symbol) EXPORT(#symbol) ".set " #symbol ", " #name "\n"
#include ABI_CALLS
	".cfi_endproc\n"
	".popsection");
/* clang-format on */

#define TRAMPOLINE(name, slot) \
	__attribute__((visibility("hidden"))) void function_##name(void) __asm__("femur_" #name);
#include ABI_CALLS

/* AMD's table has slots for a few functions that its library does not export. */
static hipError_t unexported(void)
{
	return hipErrorNotSupported;
}

static void *function_at(size_t slot)
{
	switch (slot) {
#define TRAMPOLINE(name, its_slot) \
	case its_slot: \
		return function_##name;
#include ABI_CALLS
	default:
		return unexported;
	}
}

/* The caller holds the lock. A slot that a profiler has taken over stays as it is. */
static void fill(const struct table *table)
{
	const bool reports = is_traced || (table == &runtime && femur_any_tool());
	const bool needs_wrappers = reports || slots[table->first_slot + 1] != first_call;

	for (size_t i = table->first_slot + 1; i < table->end; i++) {
		void *const function = function_at(i);
		void *const wrapper = needs_wrappers ? hip_wrapper_at(i) : NULL;

		if (slots[i] == first_call || slots[i] == function || slots[i] == wrapper)
			__atomic_store_n(&slots[i], reports && wrapper ? wrapper : function,
					 __ATOMIC_RELEASE);
	}
}

/* The table works before a profiler gets it, so the profiler may call HIP as it starts. */
static void set_up(struct table *table)
{
	femur_mutex_lock(&lock);
	fill(table);
	table->filled = true;
	femur_mutex_unlock(&lock);
	slots[table->first_slot] = (void *)((table->amd_end - table->first_slot) * sizeof(void *));
	if (ABI_HAS_DISPATCH_TABLES)
		hip_rocprofiler_register(table->name, &slots[table->first_slot]);
}

static void set_up_compiler(void)
{
	set_up(&compiler);
}

static void set_up_runtime(void)
{
	hip_log_subscribe();
	if (ABI_HAS_DISPATCH_TABLES)
		hip_rocprofiler_register_tools_table();
	set_up(&runtime);
}

__attribute__((used)) static void *resolve(size_t slot)
{
	if (slot < RUNTIME_SLOT)
		pthread_once(&compiler.once, set_up_compiler);
	else
		pthread_once(&runtime.once, set_up_runtime);
	return slots[slot];
}

/*
 * Gets the slot in r11, and keeps the registers that carry arguments around `resolve`. No function
 * has more than two floating-point parameters.
 */
__attribute__((naked)) static void first_call(void)
{
	__asm__(".irp register, rdi, rsi, rdx, rcx, r8, r9\n"
		"push %\\register\n"
		".cfi_adjust_cfa_offset 8\n"
		".endr\n"
		"sub $24, %rsp\n"
		".cfi_adjust_cfa_offset 24\n"
		"movq %xmm0, (%rsp)\n"
		"movq %xmm1, 8(%rsp)\n"
		"mov %r11, %rdi\n"
		"call resolve\n"
		"movq (%rsp), %xmm0\n"
		"movq 8(%rsp), %xmm1\n"
		"add $24, %rsp\n"
		".cfi_adjust_cfa_offset -24\n"
		".irp register, r9, r8, rcx, rdx, rsi, rdi\n"
		"pop %\\register\n"
		".cfi_adjust_cfa_offset -8\n"
		".endr\n"
		"jmp *%rax");
}

void hip_dispatch_set_traced(bool traced)
{
	is_traced = traced;
	hip_dispatch_refresh();
}

void hip_dispatch_refresh(void)
{
	femur_mutex_lock(&lock);
	if (compiler.filled)
		fill(&compiler);
	if (runtime.filled)
		fill(&runtime);
	femur_mutex_unlock(&lock);
}
