/* Packet layouts are those of sdma_registers.h in ROCr, for SDMA versions 4 to 7. */
#include "sdma.h"

#include <inttypes.h>
#include <string.h>

#include "softgpu/driver/event.h"
#include "softgpu/host.h"
#include "softgpu/record.h"

enum {
	POLL_EQUAL = 3,
	ATOMIC_ADD_64 = 47,
	FILL_DWORDS = 2,
	GCR_INVALIDATES_L2 = 30,
	GCR_WRITES_BACK_L2 = 31
};

/* A queue yields to the other queues after this many bytes. */
enum {
	BYTES_PER_POLL = 1 << 20
};

struct sdma_context {
	struct queue *queue;
	struct tlb *tlb;
	u64 bytes_moved;
};

static _Noreturn void unimplemented(const u32 *packet)
{
	host_abort("the SDMA packet with header %#010x is not implemented", packet[0]);
}

static u64 address_at(const u32 *words)
{
	return join(words[0], words[1]);
}

static void *translate(struct sdma_context *context, const u32 *address, u64 size,
		       enum access access)
{
	return queue_translate(context->queue, context->tlb, address_at(address), size, access);
}

static void *translate_part(struct sdma_context *context, u64 address, u64 *size,
			    enum access access)
{
	void *pointer = vm_translate_part(context->tlb, address, size, access);

	if (!pointer)
		queue_fault(context->queue, &context->tlb->fault);
	return pointer;
}

static bool move(struct sdma_context *context, u64 to, u64 from, u64 size)
{
	for (u64 done = 0, part; done < size; done += part) {
		const void *source;
		void *target;

		part = size - done;
		source = translate_part(context, from + done, &part, ACCESS_READ);
		target = source ? translate_part(context, to + done, &part, ACCESS_WRITE) : NULL;
		if (!target)
			return false;
		memmove(target, source, part);
	}
	context->bytes_moved += size;
	return true;
}

static bool copy(struct sdma_context *context, u64 to, u64 from, u64 size)
{
	bool done;

	if (!hooks.begin_copy)
		return move(context, to, from, size);
	done = !hooks.begin_copy(context->tlb, to, from, size) || move(context, to, from, size);
	hooks.end_copy();
	return done;
}

/* Each function below runs one kind of packet, and returns whether it is complete. */

static bool copy_linear(struct sdma_context *context, const u32 *packet)
{
	return copy(context, address_at(packet + 5), address_at(packet + 3),
		    field(packet[1], 29, 0) + 1);
}

/* Where a rectangle copy's fields end, and where its pitch begins. SDMA 7 has wider ones. */
struct rectangle_fields {
	u8 x_top, z_top, pitch_bottom, slice_top;
};

/* One side of a rectangle copy is an address, then x and y, z and pitch, and slice pitch. */
static u64 row_address(struct rectangle_fields fields, const u32 *side, unsigned int element_shift,
		       u64 y, u64 z)
{
	u64 element = field(side[2], fields.x_top, 0) +
		      (y + field(side[2], 16 + fields.x_top, 16)) *
			      (field(side[3], 31, fields.pitch_bottom) + 1) +
		      (z + field(side[3], fields.z_top, 0)) *
			      (field(side[4], fields.slice_top, 0) + 1ull);

	return address_at(side) + (element << element_shift);
}

static bool copy_rectangle(struct sdma_context *context, const u32 *packet)
{
	const struct rectangle_fields fields =
		context->queue->gpu->profile->family == FAMILY_RDNA4
			? (struct rectangle_fields){ 15, 13, 16, 31 }
			: (struct rectangle_fields){ 13, 10, 13, 27 };
	unsigned int shift = field(packet[0], 31, 29);
	u64 row_size = (field(packet[11], fields.x_top, 0) + 1) << shift;

	for (u32 z = 0; z <= field(packet[12], fields.z_top, 0); z++) {
		for (u32 y = 0; y <= field(packet[11], 16 + fields.x_top, 16); y++) {
			if (!copy(context, row_address(fields, packet + 6, shift, y, z),
				  row_address(fields, packet + 1, shift, y, z), row_size))
				return false;
		}
	}
	return true;
}

static bool fill(struct sdma_context *context, const u32 *packet)
{
	u64 count = field(packet[4], 21, 0) / sizeof(u32) + 1;
	u32 *target;

	if (field(packet[0], 31, 30) != FILL_DWORDS)
		unimplemented(packet);
	target = translate(context, packet + 1, count * sizeof(u32), ACCESS_WRITE);
	for (u64 i = 0; target && i < count; i++)
		target[i] = packet[3];
	context->bytes_moved += count * sizeof(u32);
	return target != NULL;
}

static bool fence(struct sdma_context *context, const u32 *packet)
{
	u32 *target = translate(context, packet + 1, sizeof(*target), ACCESS_WRITE);

	if (target)
		__atomic_store_n(target, packet[3], __ATOMIC_RELEASE);
	return target != NULL;
}

static bool trap(struct sdma_context *context, const u32 *packet)
{
	(void)context;
	event_interrupt(field(packet[1], 27, 0));
	return true;
}

static bool poll(struct sdma_context *context, const u32 *packet)
{
	const u32 *word;

	/* Without this bit it addresses a register, as in ROCr's flush of the host data path. */
	if (!flag(packet[0], 31))
		return true;
	if (field(packet[0], 30, 28) != POLL_EQUAL)
		unimplemented(packet);
	word = translate(context, packet + 1, sizeof(*word), ACCESS_READ);
	return word && (__atomic_load_n(word, __ATOMIC_ACQUIRE) & packet[4]) == packet[3];
}

static bool atomic(struct sdma_context *context, const u32 *packet)
{
	u64 *target;

	if (field(packet[0], 31, 25) != ATOMIC_ADD_64)
		unimplemented(packet);
	target = translate(context, packet + 1, sizeof(*target), ACCESS_WRITE);
	if (target && hooks.sdma_atomic)
		hooks.sdma_atomic(context->queue, address_at(packet + 1), *target);
	if (target)
		__atomic_fetch_add(target, join(packet[3], packet[4]), __ATOMIC_ACQ_REL);
	return target != NULL;
}

static bool timestamp(struct sdma_context *context, const u32 *packet)
{
	u64 *target = translate(context, packet + 1, sizeof(*target), ACCESS_WRITE);

	if (target)
		__atomic_store_n(target, host_gpu_ticks(), __ATOMIC_RELEASE);
	return target != NULL;
}

/* From SDMA 5 on, ROCr asks for L2 to be written back before a copy and invalidated after it. */
static bool maintain_caches(struct sdma_context *context, const u32 *packet)
{
	if (hooks.sdma_maintain_caches)
		hooks.sdma_maintain_caches(context->queue->gpu, flag(packet[2], GCR_WRITES_BACK_L2),
					   flag(packet[2], GCR_INVALIDATES_L2));
	return true;
}

static const struct command {
	const char *name;
	u8 op;
	u8 sub_op;
	u8 dwords;
	bool (*run)(struct sdma_context *context, const u32 *packet);
} commands[] = {
	{ "copy_linear", 1, 0, 7, copy_linear },
	{ "copy_rectangle", 1, 4, 13, copy_rectangle },
	{ "fence", 5, 0, 4, fence },
	{ "trap", 6, 0, 2, trap },
	{ "poll", 8, 0, 6, poll },
	{ "atomic", 10, 0, 8, atomic },
	{ "fill", 11, 0, 5, fill },
	{ "timestamp", 13, 2, 3, timestamp },
	{ "maintain_caches", 17, 1, 5, maintain_caches },
};

/* Returns the dwords consumed, or 0 if the packet must wait. ROCr never wraps a packet around. */
static u32 run_packet(struct sdma_context *context, const u32 *packet, u64 dwords_left)
{
	u32 op = field(packet[0], 7, 0), sub_op = field(packet[0], 15, 8);

	if (op == 0)
		return 1 + field(packet[0], 29, 16);
	for (const struct command *c = commands; c < commands + ARRAY_SIZE(commands); c++) {
		u64 before = context->bytes_moved;

		if (c->op != op || c->sub_op != sub_op || c->dwords > dwords_left)
			continue;
		if (!c->run(context, packet))
			return 0;
		if (record_is_on())
			record_line("sdma gpu=%u queue=%u type=%s bytes=%" PRIu64,
				    context->queue->gpu->index, context->queue->id, c->name,
				    context->bytes_moved - before);
		return c->dwords;
	}
	unimplemented(packet);
}

bool sdma_advance(struct queue *queue, struct tlb *tlb)
{
	const u32 *ring =
		queue_translate(queue, tlb, queue->ring_address, queue->ring_size, ACCESS_READ);
	u64 *read_pointer =
		queue_translate(queue, tlb, queue->read_pointer_address, sizeof(u64), ACCESS_WRITE);
	struct sdma_context context = { queue, tlb, 0 };
	const u64 first = queue->read;

	while (queue->read < queue->write && !queue->halted &&
	       context.bytes_moved < BYTES_PER_POLL) {
		u64 offset = queue->read & (queue->ring_size - 1);
		u32 dwords = run_packet(&context, ring + offset / sizeof(u32),
					(queue->ring_size - offset) / sizeof(u32));

		if (!dwords)
			break;
		queue->read += dwords * sizeof(u32);
		__atomic_store_n(read_pointer, queue->read, __ATOMIC_RELEASE);
	}
	return queue->read != first;
}
