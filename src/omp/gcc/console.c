#include "omp/gcc/console.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory/memory.h"
#include "omp/gcc/libgomp.h"

#define ENTRIES 1024
#define RESULT_RETURNED 0xcafe0000u
/* The lowest byte of such a result is the status, and the next is the signal. */
#define RESULT_EXITED 0xffff0000u

enum entry_type {
	ENTRY_INTEGER,
	ENTRY_DOUBLE,
	ENTRY_LINE,
	ENTRY_TEXT,
	ENTRY_REVERSE_OFFLOAD,
};

struct entry {
	atomic_int written;
	char label[128];
	int type;
	union {
		int64_t integer;
		double real;
		char text[128];
		uint64_t words[16];
	};
};

/* The layout is that of GCC's libgomp/config/gcn/libgomp-gcn.h, and of newlib's write. */
struct gcc_console {
	_Atomic uint32_t result, reserved;
	struct entry entries[ENTRIES];
	_Atomic uint32_t consumed;
};

_Thread_local bool gcc_in_reverse_offload;

enum femur_status gcc_console_create(struct femur_device *gpu, struct gcc_console **out_console)
{
	struct femur_allocation *memory;
	const enum femur_status status = femur_memory_allocate(
		gpu, FEMUR_MEMORY_HOST, FEMUR_OWNER_RUNTIME, sizeof(**out_console), &memory);

	if (status)
		return status;
	*out_console = memset(memory->base, 0, memory->size);
	(*out_console)->result = RESULT_RETURNED;
	return FEMUR_OK;
}

void gcc_console_destroy(struct gcc_console *console)
{
	femur_memory_discard(console, FEMUR_OWNER_RUNTIME);
}

static void act_on(const struct entry *entry)
{
	const uint64_t *words = entry->words;

	switch (entry->type) {
	case ENTRY_INTEGER:
		printf("%.128s%" PRId64 "\n", entry->label, entry->integer);
		break;
	case ENTRY_DOUBLE:
		printf("%.128s%f\n", entry->label, entry->real);
		break;
	case ENTRY_LINE:
	case ENTRY_TEXT:
		printf("%.128s%.128s%s", entry->label, entry->text,
		       entry->type == ENTRY_LINE ? "\n" : "");
		break;
	case ENTRY_REVERSE_OFFLOAD:
		gcc_in_reverse_offload = true;
		gcc_libgomp.target_rev(words[0], words[1], words[2], words[3], words[4],
				       (int)words[5], NULL);
		gcc_in_reverse_offload = false;
		break;
	default:
		femur_warn("error: a kernel made a request of type %d, which Femur does not know",
			   entry->type);
		exit(EXIT_FAILURE);
	}
}

/* A wave that has reserved an entry is still writing it, unless the kernel has ended. */
static bool consume(struct gcc_console *console, bool ended)
{
	const uint32_t first = console->consumed, end = console->reserved;
	uint32_t next = first;

	while (next != end) {
		struct entry *entry = &console->entries[next % ENTRIES];

		if (entry->written)
			act_on(entry);
		else if (!ended)
			break;
		entry->written = 0;
		console->consumed = ++next;
	}
	if (next != first)
		fflush(stdout);
	return next != first;
}

bool gcc_console_serve(void *console)
{
	return consume(console, false);
}

void gcc_console_finish(struct gcc_console *console)
{
	const uint32_t result = console->result;

	if (unlikely(consume(console, true)))
		console->reserved = console->consumed = 0;
	if (likely(result >> 16 == RESULT_RETURNED >> 16))
		return;
	if (result >> 8 == RESULT_EXITED >> 8)
		exit(result & 0xff);
	fflush(NULL);
	femur_warn(result >> 16 == RESULT_EXITED >> 16
			   ? "error: device code called abort, or failed an assertion"
			   : "error: device code has overwritten its console");
	abort();
}
