/*
 * Checks accesses to a thread's stack. Stack memory that was never written counts as defined, as
 * registers do.
 */
#include <inttypes.h>

#include "shadow.h"
#include "softgpu/host.h"
#include "softgpu/wave/vreg.h"

static u64 stack_base(const struct wave *wave)
{
	const struct group *group = wave->shadow->group_shadow->group;
	const struct launch *launch = group->launch;
	const u32 threads = launch->packet.workgroup_size_x * launch->packet.workgroup_size_y *
			    launch->packet.workgroup_size_z;
	const u64 place =
		(u64)group->slot * DIV_ROUND_UP(threads, wave->width) + wave->shadow->index;

	return launch->scratch.address + place * launch->scratch.bytes_per_wave;
}

/*
 * Handles lanes that are beyond their stack. A write ends the program, because skipping it would
 * lose a return address or other data that the thread needs later.
 */
static void handle_overrun(const struct transfer *transfer, u64 lanes, u32 frame, u32 size)
{
	const u32 lane = __builtin_ctzll(lanes), offset = frame + transfer->address[lane];
	const struct location location = shadow_location(transfer->wave, transfer->inst, lane);

	if (has(transfer->inst, LOADS)) {
		transfer_skip(transfer, lanes);
		marks_load_undefined(
			transfer, lanes,
			(struct origin){ .kind = BEYOND_STACK, .address = offset, .limit = size });
	} else if (report_begin("stack overrun", &location)) {
		report_access_size(access_name(transfer->inst), transfer->inst->opcode->bytes);
		report_location(&location);
		report_text("\n  it is at offset %d, and the thread's stack has %u bytes",
			    (i32)offset, size);
		report_end_program();
	}
}

static void move_marks(const struct transfer *transfer, u64 lanes, u32 frame)
{
	const u32 bytes = transfer->inst->opcode->bytes;
	struct shadow *shadow = transfer->wave->shadow;

	FOR_LANES_IN (lane, lanes) {
		u16 *cell =
			&shadow->stack[(u32)(frame + transfer->address[lane]) / 4 * LANES + lane];

		for (u32 i = 0; i * sizeof(u32) < bytes; i++, cell += LANES) {
			u16 mark = shadow_mark(shadow, transfer->data + i, lane);

			if (has(transfer->inst, LOADS))
				shadow_taint(transfer->wave, transfer->dst + i,
					     (u64)(*cell != 0) << lane, *cell);
			else if (mark == MARK_DEFINED)
				*cell = 0;
			else if (bytes >= sizeof(u32))
				*cell = mark;
		}
	}
}

u64 stack_check(const struct transfer *transfer, u64 lanes, u64 base)
{
	const struct wave *wave = transfer->wave;
	struct shadow *shadow = wave->shadow;
	const u32 size = shadow->group_shadow->group->launch->packet.private_segment_size;
	const u32 frame = (base - stack_base(wave)) / wave->width;
	const bool loads = has(transfer->inst, LOADS);
	const u64 needed = loads ? 1 : transfer->inst->opcode->bytes,
		  room = DIV_ROUND_UP(size, 4) * 4;
	u64 outside = lanes & LANES_WHERE(lane, wave->width,
					  (u32)(frame + transfer->address[lane]) + needed > room);

	shadow->group_shadow->active |= !loads;
	if (outside)
		handle_overrun(transfer, outside, frame, size);
	lanes &= ~outside;
	/*
	 * The marks have room for four more dwords, since a load may reach that far past the end.
	 */
	if (!shadow->stack && !loads && lanes & shadow_stored(transfer))
		shadow->stack = host_allocate_small((room / 4 + 4) * LANES * sizeof(u16));
	if (shadow->stack)
		move_marks(transfer, lanes, frame);
	return lanes;
}
