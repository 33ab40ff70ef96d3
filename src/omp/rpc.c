#include "omp/rpc.h"

#include <string.h>
#include <unistd.h>

#include "hostcall/printf.h"
#include "memory/memory.h"
#include "omp/report.h"
#include "util/vector.h"

/* A wave that finds no port free tries again, so there need not be one for each. */
#define PORTS 256
#define MAX_LANES 64
#define SLOT_BYTES 64

/* LLVM, libc/shared/rpc_opcodes.h. From clang 20 on, a library's letter is in the top byte. */
#define LIBC ('c' << 24)
#define OFFLOAD_HOST_CALL ('o' << 24)
enum operation {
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
	uint32_t operation;
};

struct offload_rpc {
	struct offload_rpc_client shared;
	struct femur_device *gpu;
	bool old;
	struct femur_mutex lock;
};

/* Bytes from one lane, with a zero behind them. */
struct text {
	char *bytes;
	size_t size;
};

/* A call under way. The slots are ours while the two turn counters of the port differ. */
struct call {
	struct offload_rpc *rpc;
	_Atomic uint32_t *our_turn, *their_turn;
	uint64_t lanes;
	uint64_t (*slots)[8];
	bool holding; /* We have read the slots, and not yet handed them back. */
};

#define EACH_LANE(lane, call) \
	for (uint64_t rest = (call)->lanes, lane; rest && (lane = __builtin_ctzll(rest), true); \
	     rest &= rest - 1)

static void *need(void *memory)
{
	if (!memory)
		offload_check(NULL, FEMUR_NO_MEMORY, "serving a kernel's call");
	return memory;
}

static void await_slots(const struct call *call)
{
	struct femur_backoff backoff = femur_device_backoff(call->rpc->gpu);

	while (*call->our_turn == *call->their_turn) {
		offload_check(NULL, femur_device_fault(call->rpc->gpu), "serving a kernel's call");
		femur_backoff_pause(&backoff);
	}
}

/* After await_slots or receive: hands over what the slots now hold. */
static void send(struct call *call)
{
	*call->our_turn = !*call->our_turn;
	call->holding = false;
}

static void receive(struct call *call)
{
	if (call->holding)
		send(call);
	await_slots(call);
	call->holding = true;
}

/* The first slot has the length and the first bytes; further slots have the rest. */
static void receive_texts(struct call *call, struct text *texts)
{
	size_t longest = 0, done = 0, skip = sizeof(uint64_t);

	do {
		receive(call);
		EACH_LANE (lane, call) {
			struct text *text = &texts[lane];

			if (!done) {
				text->size = call->slots[lane][0];
				text->bytes = need(calloc(1, MAX(text->size, text->size + 1)));
				longest = MAX(longest, text->size);
			}
			if (done < text->size)
				memcpy(text->bytes + done, (char *)call->slots[lane] + skip,
				       MIN(text->size - done, SLOT_BYTES - skip));
		}
		done += SLOT_BYTES - skip;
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
		call->slots[lane][0] = fwrite(texts[lane].bytes, 1, texts[lane].size, stream);
		free(texts[lane].bytes);
	}
	send(call);
}

/* One lane's printf, on its way into the form that femur_printf_format takes. */
struct printing {
	FEMUR_VECTOR(uint64_t) words;
	char *kinds;
	size_t next, offset; /* In `kinds`, and in the block of arguments. */
};

static void push_word(struct printing *printing, uint64_t word)
{
	need(FEMUR_PUSH(printing->words, word) ? printing : NULL);
}

static void push_string(struct printing *printing, const char *string)
{
	size_t size = strlen(string) + 1;

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, string + at, MIN(size - at, sizeof(word)));
		push_word(printing, word);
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
static uint64_t take_arguments(struct printing *printing, struct text block, bool packed)
{
	for (char kind; printing->kinds && (kind = printing->kinds[printing->next]);) {
		size_t place = place_argument(&printing->offset, kind, packed);
		uint64_t value = 0;

		printing->next++;
		if (printing->offset <= block.size)
			memcpy(&value, block.bytes + place, printing->offset - place);
		if (kind != 's')
			push_word(printing, value);
		else if (value)
			return value;
		else
			push_string(printing, "(null)");
	}
	return 0;
}

/* We say how long the arguments are, and then ask for one string of each lane at a time. */
static void serve_printf(struct call *call, FILE *stream, bool packed)
{
	struct printing printings[MAX_LANES] = { 0 };
	struct text texts[MAX_LANES], blocks[MAX_LANES];
	uint64_t asking;

	receive_texts(call, texts);
	EACH_LANE (lane, call) {
		struct printing *printing = &printings[lane];
		size_t size = 0;

		printing->kinds = need(malloc(texts[lane].size + 1));
		femur_printf_list_arguments(texts[lane].bytes, printing->kinds);
		push_string(printing, texts[lane].bytes);
		free(texts[lane].bytes);
		for (const char *kind = printing->kinds; *kind; kind++)
			place_argument(&size, *kind, packed);
		call->slots[lane][0] = size;
	}
	send(call);
	receive_texts(call, blocks);
	for (;;) {
		asking = 0;
		EACH_LANE (lane, call) {
			call->slots[lane][1] =
				take_arguments(&printings[lane], blocks[lane], packed);
			asking |= (uint64_t)(call->slots[lane][1] != 0) << lane;
		}
		if (!asking)
			break;
		send(call);
		receive_texts(call, texts);
		EACH_LANE (lane, call) {
			if (asking >> lane & 1)
				push_string(&printings[lane], texts[lane].bytes);
			free(texts[lane].bytes);
		}
	}
	EACH_LANE (lane, call) {
		call->slots[lane][0] = femur_printf_format(stream, printings[lane].words.items,
							   printings[lane].words.count);
		free(printings[lane].words.items);
		free(printings[lane].kinds);
		free(blocks[lane].bytes);
	}
	send(call);
}

static void serve_host_call(struct call *call)
{
	struct text arguments[MAX_LANES];

	receive_texts(call, arguments);
	receive(call);
	EACH_LANE (lane, call) {
		uint64_t *slot = call->slots[lane];

		slot[0] = ((uint64_t(*)(void *))slot[0])(arguments[lane].bytes);
		free(arguments[lane].bytes);
	}
	send(call);
}

static void serve_memory(struct call *call, bool allocating)
{
	receive(call);
	EACH_LANE (lane, call) {
		uint64_t *slot = call->slots[lane];
		struct femur_allocation *block;

		if (allocating)
			slot[0] =
				femur_memory_allocate(call->rpc->gpu, FEMUR_MEMORY_DEVICE,
						      FEMUR_OWNER_RUNTIME, MAX(slot[0], 1), &block)
					? 0
					: (uintptr_t)block->base;
		else if (slot[0])
			femur_memory_discard((void *)slot[0], FEMUR_OWNER_RUNTIME);
	}
}

static void serve_call(struct call *call, uint32_t number)
{
	const uint32_t operation = call->rpc->old		 ? (uint16_t)number
				   : number == OFFLOAD_HOST_CALL ? HOST_CALL
								 : number - LIBC;

	switch (operation) {
	case NOTHING:
		receive(call);
		break;
	case WRITE_STDOUT:
	case WRITE_STDERR:
	case WRITE_LINE:
		serve_write(call, operation == WRITE_STDERR ? stderr : stdout,
			    operation == WRITE_LINE);
		break;
	case PRINTF_STDOUT:
	case PRINTF_STDOUT_PACKED:
		serve_printf(call, stdout, operation == PRINTF_STDOUT_PACKED);
		break;
	case PRINTF_STDERR:
	case PRINTF_STDERR_PACKED:
		serve_printf(call, stderr, operation == PRINTF_STDERR_PACKED);
		break;
	case FLUSH:
		receive(call);
		EACH_LANE (lane, call)
			call->slots[lane][0] = fflush(NULL);
		break;
	case MALLOC:
	case FREE:
		serve_memory(call, operation == MALLOC);
		break;
	case HOST_CALL:
		serve_host_call(call);
		break;
	case EXIT:
		receive(call);
		receive(call);
		fflush(NULL);
		_exit((int)call->slots[__builtin_ctzll(call->lanes)][0]);
	case ABORT:
		offload_terminate(NULL, "device code called abort, or failed an assertion");
	default:
		offload_terminate(NULL, "device code made host call %#x; Femur has none for files",
				  number);
	}
	if (call->holding)
		send(call);
}

/* Returns whether there was anything to do. */
static bool serve_ports(struct offload_rpc *rpc)
{
	const struct offload_rpc_client *shared = &rpc->shared;
	const uint32_t lanes = rpc->gpu->info.wave_size;
	bool served = false;

	if (!memcmp((void *)shared->host_turns, (void *)shared->device_turns,
		    PORTS * sizeof(uint32_t)) ||
	    !femur_mutex_try_lock(&rpc->lock))
		return false;
	for (int port = 0; port < PORTS; port++) {
		if (shared->host_turns[port] == shared->device_turns[port])
			continue;
		serve_call(&(struct call){ rpc, &shared->host_turns[port],
					   &shared->device_turns[port],
					   shared->headers[port].lanes & UINT64_MAX >> (64 - lanes),
					   &shared->slots[port * lanes], false },
			   shared->headers[port].operation);
		served = true;
	}
	femur_mutex_unlock(&rpc->lock);
	return served;
}

enum femur_status offload_rpc_serve(struct offload_rpc *rpc, struct femur_stream *stream)
{
	struct femur_backoff backoff = femur_device_backoff(rpc->gpu);

	for (;;) {
		/* A kernel need not wait for its last call, so the ports are read after its end. */
		enum femur_status status = femur_stream_finish(stream, false);

		if (serve_ports(rpc))
			backoff = femur_device_backoff(rpc->gpu);
		if (status != FEMUR_NOT_READY)
			return status;
		femur_backoff_pause(&backoff);
	}
}

enum femur_status offload_rpc_create(struct femur_device *gpu, bool old,
				     struct offload_rpc **out_rpc,
				     struct offload_rpc_client *out_client)
{
	const size_t turn_bytes = 2 * PORTS * sizeof(uint32_t);
	const size_t header_bytes = PORTS * sizeof(struct offload_rpc_header);
	struct offload_rpc *rpc = malloc(sizeof(*rpc));
	struct femur_allocation *memory;

	if (!rpc || femur_memory_allocate(gpu, FEMUR_MEMORY_HOST, FEMUR_OWNER_RUNTIME,
					  turn_bytes + header_bytes +
						  PORTS * gpu->info.wave_size * SLOT_BYTES,
					  &memory)) {
		free(rpc);
		return FEMUR_NO_MEMORY;
	}

	_Atomic uint32_t *turns = memset(memory->base, 0, turn_bytes);

	*out_client =
		(struct offload_rpc_client){ PORTS, turns, turns + PORTS,
					     (void *)(memory->base + turn_bytes),
					     (void *)(memory->base + turn_bytes + header_bytes) };
	*rpc = (struct offload_rpc){ *out_client, gpu, old, FEMUR_LOCK(OPENMP_DEVICE) };
	*out_rpc = rpc;
	return FEMUR_OK;
}

void offload_rpc_destroy(struct offload_rpc *rpc)
{
	if (rpc)
		femur_memory_discard((void *)rpc->shared.host_turns, FEMUR_OWNER_RUNTIME);
	free(rpc);
}
