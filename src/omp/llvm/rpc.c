#include "omp/llvm/rpc.h"

#include <string.h>
#include <unistd.h>

#include "hostcall/printf.h"
#include "memory/memory.h"
#include "omp/llvm/report.h"
#include "omp/streams.h"
#include "util/vector.h"

/* A wave that finds no port free tries again, so there need not be one for each. */
#define PORTS 256
#define MAX_LANES 64
#define BUFFER_BYTES 64
#define DOORBELL_BYTES 64

/* These are from LLVM, libc/shared/rpc_opcodes.h. Since clang 20, the top byte names a library. */
#define LIBC ('c' << 24)
#define OFFLOAD_HOST_CALL ('o' << 24)
enum opcode {
	NOTHING = 0,
	EXIT = 1,
	WRITE_STDOUT = 2,
	WRITE_STDERR = 3,
	WRITE_LINE = 5,
	MALLOC = 10,
	FREE = 11,
	HOST_CALL = 12,
	ABORT = 13,
	FLUSH = 19,
	PRINTF_STDOUT = 21,
	PRINTF_STDERR = 22,
	PRINTF_STDOUT_PACKED = 24,
	PRINTF_STDERR_PACKED = 25,
};

struct offload_rpc_header {
	uint64_t lanes;
	uint32_t opcode;
};

struct offload_rpc {
	struct offload_rpc_client shared;
	struct femur_device *gpu;
	bool short_opcodes;
	struct femur_mutex lock;
};

/* The bytes that one lane has sent. A zero follows them. */
struct text {
	char *bytes;
	size_t size;
};

/* A call that is being served. We own the port's buffers while its inbox and outbox differ. */
struct call {
	struct offload_rpc *rpc;
	_Atomic uint32_t *outbox, *inbox;
	uint64_t lanes;
	uint64_t (*buffers)[8];
	bool received; /* We have read the buffers, and not yet handed them back. */
};

#define EACH_LANE(lane, call) \
	for (uint64_t rest = (call)->lanes, lane; rest && (lane = __builtin_ctzll(rest), true); \
	     rest &= rest - 1)

static void *require_memory(void *memory)
{
	if (!memory)
		offload_check(NULL, FEMUR_NO_MEMORY, "serving a kernel's call");
	return memory;
}

static void await_buffers(const struct call *call)
{
	struct femur_backoff backoff = femur_device_backoff(call->rpc->gpu);

	while (*call->outbox == *call->inbox) {
		offload_check(NULL, femur_device_fault(call->rpc->gpu), "serving a kernel's call");
		femur_backoff_pause(&backoff);
	}
}

/* Hands the buffers back to the device. We must own them. */
static void send(struct call *call)
{
	*call->outbox = !*call->outbox;
	call->received = false;
}

static void receive(struct call *call)
{
	if (call->received)
		send(call);
	await_buffers(call);
	call->received = true;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it does not know that a call's lanes stay the same. */

/* A text arrives one buffer at a time. The first has its length and its first bytes. */
static void receive_texts(struct call *call, struct text *texts)
{
	size_t longest = 0, done = 0, skip = sizeof(uint64_t);

	do {
		receive(call);
		EACH_LANE (lane, call) {
			struct text *text = &texts[lane];

			if (!done) {
				text->size = call->buffers[lane][0];
				text->bytes =
					require_memory(calloc(1, MAX(text->size, text->size + 1)));
				longest = MAX(longest, text->size);
			}
			if (done < text->size)
				memcpy(text->bytes + done, (char *)call->buffers[lane] + skip,
				       MIN(text->size - done, BUFFER_BYTES - skip));
		}
		done += BUFFER_BYTES - skip;
		skip = 0;
	} while (done < longest);
}

static void serve_write(struct call *call, FILE *stream, bool line)
{
	struct text texts[MAX_LANES];

	receive_texts(call, texts);
	EACH_LANE (lane, call) {
		if (line)
			texts[lane].bytes[texts[lane].size++] = '\n';
		call->buffers[lane][0] = fwrite(texts[lane].bytes, 1, texts[lane].size, stream);
		free(texts[lane].bytes);
	}
	send(call);
}

/* One lane's printf call, while it is converted to the words that femur_printf_format takes. */
struct printf_call {
	FEMUR_VECTOR(uint64_t) words;
	char *kinds;
	size_t next, offset; /* The positions in `kinds` and in the block of arguments. */
};

static void push_word(struct printf_call *print, uint64_t word)
{
	require_memory(FEMUR_PUSH(print->words, word) ? print : NULL);
}

static void push_string(struct printf_call *print, const char *string)
{
	size_t size = strlen(string) + 1;

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, string + at, MIN(size - at, sizeof(word)));
		push_word(print, word);
	}
}

/* Returns where the next argument lies in the block, and moves past it. */
static size_t place_argument(size_t *offset, char kind, bool packed)
{
	size_t size = kind == '4' ? 4 : 8, place = packed ? *offset : ROUND_UP(*offset, size);

	*offset = place + size;
	return place;
}

/* Takes arguments up to the next string, and returns that string's address on the device, or 0. */
static uint64_t take_arguments(struct printf_call *print, struct text block, bool packed)
{
	for (char kind; print->kinds && (kind = print->kinds[print->next]);) {
		size_t place = place_argument(&print->offset, kind, packed);
		uint64_t value = 0;

		print->next++;
		if (print->offset <= block.size)
			memcpy(&value, block.bytes + place, print->offset - place);
		if (kind != 's')
			push_word(print, value);
		else if (value)
			return value;
		else
			push_string(print, "(null)");
	}
	return 0;
}

/* We tell the device how long the arguments are, and then ask for their strings one at a time. */
static void serve_printf(struct call *call, FILE *stream, bool packed)
{
	struct printf_call prints[MAX_LANES] = { 0 };
	struct text texts[MAX_LANES], blocks[MAX_LANES];
	uint64_t asking;

	receive_texts(call, texts);
	EACH_LANE (lane, call) {
		struct printf_call *print = &prints[lane];
		size_t size = 0;

		print->kinds = require_memory(malloc(texts[lane].size + 1));
		femur_printf_list_arguments(texts[lane].bytes, print->kinds);
		push_string(print, texts[lane].bytes);
		free(texts[lane].bytes);
		for (const char *kind = print->kinds; *kind; kind++)
			place_argument(&size, *kind, packed);
		call->buffers[lane][0] = size;
	}
	send(call);
	receive_texts(call, blocks);
	for (;;) {
		asking = 0;
		EACH_LANE (lane, call) {
			call->buffers[lane][1] =
				take_arguments(&prints[lane], blocks[lane], packed);
			asking |= (uint64_t)(call->buffers[lane][1] != 0) << lane;
		}
		if (!asking)
			break;
		send(call);
		receive_texts(call, texts);
		EACH_LANE (lane, call) {
			if (asking >> lane & 1)
				push_string(&prints[lane], texts[lane].bytes);
			free(texts[lane].bytes);
		}
	}
	EACH_LANE (lane, call) {
		call->buffers[lane][0] = femur_printf_format(stream, prints[lane].words.items,
							     prints[lane].words.count);
		free(prints[lane].words.items);
		free(prints[lane].kinds);
		free(blocks[lane].bytes);
	}
	send(call);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

static void serve_host_call(struct call *call)
{
	struct text arguments[MAX_LANES];

	receive_texts(call, arguments);
	receive(call);
	EACH_LANE (lane, call) {
		uint64_t *buffer = call->buffers[lane];

		buffer[0] = ((uint64_t(*)(void *))buffer[0])(arguments[lane].bytes);
		free(arguments[lane].bytes);
	}
	send(call);
}

static void serve_memory(struct call *call, bool allocating)
{
	receive(call);
	EACH_LANE (lane, call) {
		uint64_t *buffer = call->buffers[lane];
		struct femur_allocation *block;

		if (allocating)
			buffer[0] = femur_memory_allocate(call->rpc->gpu, FEMUR_MEMORY_DEVICE,
							  FEMUR_OWNER_RUNTIME, MAX(buffer[0], 1),
							  &block)
					    ? 0
					    : (uintptr_t)block->base;
		else if (buffer[0])
			femur_memory_discard((void *)buffer[0], FEMUR_OWNER_RUNTIME);
	}
}

static void serve_call(struct call *call, uint32_t number)
{
	const uint32_t opcode = call->rpc->short_opcodes      ? (uint16_t)number
				: number == OFFLOAD_HOST_CALL ? HOST_CALL
							      : number - LIBC;

	switch (opcode) {
	case NOTHING:
		receive(call);
		break;
	case WRITE_STDOUT:
	case WRITE_STDERR:
	case WRITE_LINE:
		serve_write(call, opcode == WRITE_STDERR ? stderr : stdout, opcode == WRITE_LINE);
		break;
	case PRINTF_STDOUT:
	case PRINTF_STDOUT_PACKED:
		serve_printf(call, stdout, opcode == PRINTF_STDOUT_PACKED);
		break;
	case PRINTF_STDERR:
	case PRINTF_STDERR_PACKED:
		serve_printf(call, stderr, opcode == PRINTF_STDERR_PACKED);
		break;
	case FLUSH:
		receive(call);
		EACH_LANE (lane, call)
			call->buffers[lane][0] = fflush(NULL);
		break;
	case MALLOC:
	case FREE:
		serve_memory(call, opcode == MALLOC);
		break;
	case HOST_CALL:
		serve_host_call(call);
		break;
	case EXIT:
		receive(call);
		receive(call);
		fflush(NULL);
		_exit((int)call->buffers[__builtin_ctzll(call->lanes)][0]);
	case ABORT:
		offload_abort(NULL, "device code called abort, or failed an assertion");
	default:
		offload_terminate(
			NULL,
			"device code made host call %#x; Femur has none for files or for Fortran's I/O",
			number);
	}
	if (call->received)
		send(call);
}

/* Returns whether there was anything to do. */
static bool serve_ports(void *data)
{
	struct offload_rpc *rpc = data;
	const struct offload_rpc_client *shared = &rpc->shared;
	const uint32_t lanes = rpc->gpu->info.wave_size;
	bool served = false;

	if (!memcmp((void *)shared->host_outboxes, (void *)shared->host_inboxes,
		    PORTS * sizeof(uint32_t)) ||
	    !femur_mutex_try_lock(&rpc->lock))
		return false;
	for (int port = 0; port < PORTS; port++) {
		if (shared->host_outboxes[port] == shared->host_inboxes[port])
			continue;
		serve_call(&(struct call){ rpc, &shared->host_outboxes[port],
					   &shared->host_inboxes[port],
					   shared->headers[port].lanes & UINT64_MAX >> (64 - lanes),
					   &shared->buffers[port * lanes], false },
			   shared->headers[port].opcode);
		served = true;
	}
	femur_mutex_unlock(&rpc->lock);
	return served;
}

enum femur_status offload_rpc_serve(struct offload_rpc *rpc, struct femur_stream *stream)
{
	struct femur_fence *end;

	return femur_stream_fence(stream, &end)
		       ?: offload_stream_serve(stream, end, serve_ports, rpc);
}

enum femur_status offload_rpc_create(struct femur_device *gpu, bool short_opcodes,
				     struct offload_rpc **out_rpc,
				     struct offload_rpc_client *out_client)
{
	const size_t mailbox_bytes = 2 * PORTS * sizeof(uint32_t) + DOORBELL_BYTES;
	const size_t header_bytes = PORTS * sizeof(struct offload_rpc_header);
	struct offload_rpc *rpc = malloc(sizeof(*rpc));
	struct femur_allocation *memory;

	if (!rpc || femur_memory_allocate(gpu, FEMUR_MEMORY_HOST, FEMUR_OWNER_RUNTIME,
					  mailbox_bytes + header_bytes +
						  PORTS * gpu->info.wave_size * BUFFER_BYTES,
					  &memory)) {
		free(rpc);
		return FEMUR_NO_MEMORY;
	}

	_Atomic uint32_t *mailboxes = memset(memory->base, 0, mailbox_bytes);

	*out_client = (struct offload_rpc_client){
		PORTS, mailboxes, mailboxes + PORTS, (void *)(memory->base + mailbox_bytes),
		(void *)(memory->base + mailbox_bytes + header_bytes)
	};
	*rpc = (struct offload_rpc){ *out_client, gpu, short_opcodes, FEMUR_LOCK(OPENMP_DEVICE) };
	*out_rpc = rpc;
	return FEMUR_OK;
}

void *offload_rpc_doorbell(const struct offload_rpc *rpc)
{
	return (void *)(rpc->shared.host_inboxes + PORTS);
}

void offload_rpc_destroy(struct offload_rpc *rpc)
{
	if (rpc)
		femur_memory_discard((void *)rpc->shared.host_outboxes, FEMUR_OWNER_RUNTIME);
	free(rpc);
}
