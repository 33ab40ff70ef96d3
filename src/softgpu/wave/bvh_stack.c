/*
 * The ISA, "DS Stack Operations for Ray Tracing", with the details of GPURT's emulation. A lane's
 * stack is a ring, whose entries lie 32 dwords apart. When it has lost entries, a kernel walks back
 * up the hierarchy, and names the child that it has come from: only those after it are pushed.
 */
#include "bvh.h"
#include "ray.h"
#include "wave.h"

/* The pop from an empty stack that has lost nothing gives this. */
#define LAST_NODE 0xfffffffeu

struct operands {
	struct wave *wave;
	u32 state;
	u32 last_visited;
	/* The nearest first. */
	u32 children[8];
};

/* Beyond the group's allocation, reads give 0 and writes are lost. */
static u32 exchange(struct wave *wave, u32 base, u32 index, const u32 *value)
{
	const u32 address = (base + 32 * index) * sizeof(u32);
	u32 old = 0;

	if (address >= wave->lds_size)
		return 0;
	memcpy(&old, wave->lds + address, sizeof(old));
	if (value)
		memcpy(wave->lds + address, value, sizeof(*value));
	return old;
}

/* RDNA 3's state has the base above a count of the entries. A lost entry pops as NO_NODE. */
static u32 run_rdna3(struct operands *in, u32 size)
{
	const u32 base = in->state >> 18, most = (1u << 18) - 1;
	u32 count = in->state & most, first = 0, next;

	if (in->last_visited != NO_NODE) {
		for (first = 4; first && in->children[first - 1] != in->last_visited;)
			first--;
		first = first ?: 4;
	}
	for (u32 i = 3; i >= MAX(first, 1); i--) {
		if (in->children[i] == NO_NODE)
			continue;
		exchange(in->wave, base, count % size, &in->children[i]);
		count += count < most;
	}
	if (!first && in->children[0] != NO_NODE)
		next = in->children[0];
	else if (count)
		next = exchange(in->wave, base, --count % size, &(u32){ NO_NODE });
	else
		next = LAST_NODE;
	in->state = base << 18 | count;
	return next;
}

/* RDNA 4's state. An instance leads from the top hierarchy into another. */
struct ring {
	struct wave *wave;
	u32 size;
	u32 entries, entries_above_top, next, base;
	bool has_top_entries, has_overflowed, has_left_instance;
};

static void push(struct ring *ring, u32 node)
{
	exchange(ring->wave, ring->base, ring->next, &node);
	ring->next = (ring->next + 1) % ring->size;
	ring->has_overflowed |= ring->entries == ring->size;
	ring->has_top_entries &= ring->entries_above_top != ring->size;
	ring->entries = MIN(ring->entries + 1, ring->size);
	ring->entries_above_top = MIN(ring->entries_above_top + 1, ring->size);
}

static u32 peek(const struct ring *ring)
{
	return exchange(ring->wave, ring->base, (ring->next + ring->size - 1) % ring->size, NULL);
}

static u32 take(struct ring *ring)
{
	const u32 node = peek(ring);

	ring->next = (ring->next + ring->size - 1) % ring->size;
	ring->entries--;
	ring->entries_above_top -= ring->entries_above_top != 0;
	return node;
}

/* The state has room for one level of instances, so a second one loses the entries of the first. */
static u32 pop(struct ring *ring)
{
	u32 node;

	ring->has_left_instance =
		ring->entries && ring->has_top_entries && !ring->entries_above_top;
	ring->has_top_entries &= ring->entries && ring->entries_above_top;
	if (!ring->entries)
		return ring->has_overflowed ? NO_NODE : LAST_NODE;
	node = take(ring);
	if (node_type(node) != NODE_INSTANCE)
		return node;
	if (ring->has_top_entries) {
		ring->entries = ring->entries_above_top;
		ring->has_overflowed = true;
	}
	ring->has_top_entries = true;
	ring->entries_above_top = 0;
	return node;
}

/* Two nodes are tested with one ray, so the second pop may neither enter nor leave an instance. */
static void pop_two(struct ring *ring, bool splits_pairs, u32 out[2])
{
	const u32 first = pop(ring);

	out[1] = first;
	if (splits_pairs && node_type(first) == 1)
		out[0] = first - 1;
	else if (ring->entries && !(ring->has_top_entries && !ring->entries_above_top) &&
		 node_type(peek(ring)) != NODE_INSTANCE)
		out[0] = take(ring);
	else
		memcpy(out, (u32[]){ first, NO_NODE }, 2 * sizeof(u32));
}

/* The highest eight values are no nodes, but tell the instruction what to do. */
static bool is_command(u32 pointer)
{
	return pointer >= NO_NODE - 7;
}

/* Pushes the pair of triangles that follows another, as the lowest bits of the command say. */
static void push_next_pair(struct ring *ring, u32 pair, u32 command)
{
	if (flag(command, 1) || is_command(pair))
		return;
	push(ring, flag(command, 0) ? (pair | 15) + 1 : pair % 16 == 3 ? pair + 5 : pair + 1);
}

/* With ranges of triangles, which sort first, all triangles count as visited in a walk back. */
static bool was_visited(const struct operands *in, bool has_ranges, u32 child)
{
	return !is_command(in->last_visited) &&
	       (child == in->last_visited ||
		(has_ranges && node_type(child) <= NODE_LAST_TRIANGLE));
}

/* A command among the children skips the rest of the upper four, of the lower four, or of both. */
static void push_children(struct ring *ring, const struct operands *in, bool has_ranges)
{
	bool is_placed = is_command(in->last_visited) ||
			 (has_ranges && node_type(in->last_visited) <= NODE_LAST_TRIANGLE);
	bool skips[2] = { false, false };

	for (u32 i = 0; i < 8; i++)
		is_placed |= was_visited(in, has_ranges, in->children[i]);
	for (u32 i = 8; is_placed && i-- && !was_visited(in, has_ranges, in->children[i]);) {
		const u32 child = in->children[i];

		if (skips[i / 4])
			continue;
		if (is_command(child)) {
			skips[0] |= !flag(child, 1);
			skips[1] |= !flag(child, 2);
		} else {
			push(ring, child);
		}
	}
}

static void run_rdna4(struct operands *in, const struct inst *inst, u32 out[2])
{
	const bool has_ranges = flag(inst->offset, 9);
	const u32 state = in->state;
	struct ring ring = { .wave = in->wave,
			     .size = field(inst->offset, 4, 0) ?: 1,
			     .entries = field(state, 4, 0),
			     .entries_above_top = field(state, 9, 5),
			     .next = field(state, 14, 10),
			     .base = field(state, 28, 15),
			     .has_top_entries = flag(state, 29),
			     .has_overflowed = flag(state, 30) };

	if (has_ranges && is_command(in->last_visited) && !flag(in->last_visited, 2))
		push_next_pair(&ring, in->children[7], in->last_visited);
	else
		push_children(&ring, in, has_ranges);
	if (inst->id == OP_ds_bvh_stack_push8_pop2_rtn_b64)
		pop_two(&ring, flag(inst->offset, 8), out);
	else
		out[0] = pop(&ring);
	in->state = ring.entries | ring.entries_above_top << 5 | ring.next << 10 | ring.base << 15 |
		    (ring.has_top_entries ? 1u << 29 : 0) | (ring.has_overflowed ? 1u << 30 : 0) |
		    (ring.has_left_instance ? 1u << 31 : 0);
}

void bvh_stack(struct wave *wave, const struct inst *inst)
{
	const u32 count = inst->id == OP_ds_bvh_stack_rtn_b32 ? 4 : 8;

	FOR_LANES_IN (lane, wave_exec(wave)) {
		struct operands in = { .wave = wave,
				       .state = wave->v[inst->src[0].reg][lane],
				       .last_visited = wave->v[inst->src[1].reg][lane] };
		u32 next[2] = { 0 };

		for (u32 i = 0; i < ARRAY_SIZE(in.children); i++)
			in.children[i] = i < count ? wave->v[inst->src[2].reg + i][lane] : NO_NODE;
		if (wave->family == FAMILY_RDNA4)
			run_rdna4(&in, inst, next);
		else
			next[0] = run_rdna3(&in, 8 << field(inst->offset, 13, 12));
		wave->v[inst->src[0].reg][lane] = in.state;
		wave->v[inst->dst][lane] = next[0];
		if (inst->id == OP_ds_bvh_stack_push8_pop2_rtn_b64)
			wave->v[inst->dst + 1][lane] = next[1];
	}
}
