/*
 * Address generation for the memory instructions. Each handler computes an address for each lane,
 * and then accesses one of three kinds of memory: linear, swizzled (scratch) or LDS.
 */
#include <stdatomic.h>

#include "fast_memory.h"
#include "opcodes.h"
#include "resource.h"
#include "softgpu/single_copy.h"
#include "transfer.h"
#include "transpose.h"
#include "units.h"
#include "vreg.h"

/* The most bytes that a lane moves. */
enum {
	MAX_ACCESS_BYTES = 16
};

/* The bitwise OR of a value over all lanes. */
#define OR_OF_LANES(lane, width, value) \
	({ \
		u64 or_ = 0; \
		FOR_HALVES (width) \
			_Pragma("omp simd reduction(| : or_)") for (int lane = half_; \
								    lane < half_ + 32; lane++) \
				or_ |= (value); \
		or_; \
	})

INLINE void begin(struct transfer *transfer, struct wave *wave, const struct inst *inst)
{
	transfer->wave = wave;
	transfer->inst = inst;
	/* These go on from the temporary registers, to LDS or to other lanes. */
	transfer->dst = inst->to_lds || has(inst, TRANSPOSES) ? REG_TEMP : inst->dst;
	transfer->data = inst->src[1].reg;
	transfer->stride = sizeof(u32);
	transfer->consecutive = false;
	wave->polls += inst->coherent || inst->returns;
	/* An atomic load must not overtake an earlier store, as the host would let it. */
	if (inst->coherent)
		atomic_thread_fence(memory_order_seq_cst);
}

#define checker_of(wave) \
	((const struct checker_hooks *)__builtin_expect((long)(wave)->tlb->checker, 0))

INLINE u32 bytes_of(const struct transfer *transfer)
{
	return transfer->inst->opcode->bytes;
}

INLINE enum access access_of(const struct transfer *transfer)
{
	return transfer->inst->opcode->traits & LOADS ? ACCESS_READ : ACCESS_WRITE;
}

/* Scratch memory interleaves the lanes, a dword each. */
INLINE u64 swizzle(u32 offset, u32 lane, u32 width)
{
	return (u64)(offset & ~3u) * width + (lane * 4 + offset % 4);
}

/* Counts the bytes, from the first on, that follow each other in the host's memory. */
static u32 contiguous_bytes(u8 *const pointers[], u32 bytes)
{
	u32 count = 1;

	while (count < bytes && pointers[0] && pointers[count] == pointers[0] + count)
		count++;
	return count;
}

/*
 * Runs one lane's access on a copy of its bytes, each of which has its own host pointer. A byte
 * whose pointer is NULL reads as 0 and is not written.
 */
static void run_scattered(struct transfer *transfer, u32 lane, u8 *const pointers[MAX_ACCESS_BYTES])
{
	_Alignas(16) u8 copy[MAX_ACCESS_BYTES] = { 0 };
	u32 stride = transfer->stride, bytes = bytes_of(transfer);

	for (u32 i = 0, run; i < bytes; i += run) {
		run = contiguous_bytes(pointers + i, bytes - i);
		if (pointers[i])
			single_copy_load(copy + i, pointers[i], run);
	}
	transfer->stride = sizeof(u32);
	transfer_run(transfer, 1ull << lane, (u64)copy - transfer->address[lane]);
	transfer->stride = stride;
	for (u32 i = 0, run; i < bytes && access_of(transfer) == ACCESS_WRITE; i += run) {
		run = contiguous_bytes(pointers + i, bytes - i);
		if (pointers[i])
			single_copy_store(pointers[i], copy + i, run);
	}
}

/*
 * Accesses the first `count` bytes for a lane in which they are not contiguous, because they span
 * two buffers or two dwords of scratch memory. Returns false if the wave has faulted.
 */
static bool run_bytewise(struct transfer *transfer, u32 lane, u32 count, u32 place_in_dword)
{
	u64 first_dword = transfer->address[lane] - place_in_dword;
	u8 *pointers[MAX_ACCESS_BYTES] = { NULL };

	for (u32 i = 0; i < count; i++) {
		u32 place = place_in_dword + i;

		pointers[i] = vm_translate(transfer->wave->tlb,
					   first_dword + place / 4 * transfer->stride + place % 4,
					   1, access_of(transfer));
		if (!pointers[i]) {
			wave_fault(transfer->wave);
			return false;
		}
	}
	run_scattered(transfer, lane, pointers);
	return true;
}

/* A misaligned atomic is a memory violation (AMD's RDNA3 ISA guide, "Alignment"). */
static bool check_alignment(struct transfer *transfer, u64 lanes)
{
	FOR_LANES_IN (lane, lanes) {
		if (transfer->address[lane] % bytes_of(transfer)) {
			transfer->wave->tlb->fault =
				(struct fault){ transfer->address[lane], ACCESS_WRITE, false };
			wave_fault(transfer->wave);
			return false;
		}
	}
	return true;
}

/* Handles all lanes that fall into the same buffer at once. Usually that is all of them. */
INLINE void access_linear(struct transfer *transfer, u64 lanes)
{
	const struct strict_hooks *strict = transfer->wave->tlb->strict;
	const u64 *address = transfer->address;
	u32 bytes = bytes_of(transfer), width = transfer->wave->width;
	u64 span = (bytes - 1) / 4 * transfer->stride + (bytes - 1) % 4 + 1;
	u64 step = transfer->stride == sizeof(u32) ? bytes : sizeof(u32);

	if (transfer->inst->opcode->kind == KIND_ATOMIC && !check_alignment(transfer, lanes))
		return;
	transfer->consecutive =
		address[width - 1] - address[0] == (width - 1) * step &&
		!OR_OF_LANES(lane, width, address[lane] - address[0] - (u64)(u32)lane * (u32)step);
	if (checker_of(transfer->wave))
		lanes = checker_of(transfer->wave)->check_global(transfer, lanes);
	while (lanes) {
		u32 first = __builtin_ctzll(lanes);
		const struct range *range =
			vm_find(transfer->wave->tlb, address[first], access_of(transfer));
		u64 start, room, inside;

		if (!range) {
			wave_fault(transfer->wave);
			return;
		}
		start = range->start;
		room = range->size < span ? 0 : range->size - span + 1;
		if (transfer->consecutive && address[0] - start < room &&
		    address[width - 1] - start < room)
			inside = lanes;
		else
			inside = lanes & LANES_WHERE(lane, width, address[lane] - start < room);

		if (!flag(inside, first))
			inside = 0;
		else if (__builtin_expect(strict != NULL, false))
			inside = strict->run_lanes(transfer, inside, range);
		else
			transfer_run(transfer, inside, range->to_host);
		if (!inside && !run_bytewise(transfer, first, bytes, 0))
			return;
		inside |= 1ull << first;
		lanes &= ~inside;
	}
}
CLONE_FOR_SIMD(access_linear, (struct transfer * transfer, u64 lanes), (transfer, lanes))

/* The low words of the addresses are offsets into each lane's private segment. */
INLINE void access_swizzled(struct transfer *transfer, u64 lanes, u64 base)
{
	u64 *address = transfer->address;
	u32 bytes = bytes_of(transfer), width = transfer->wave->width;
	u64 alignment = MIN(bytes, sizeof(u32)) - 1, bytewise = 0;

	if (checker_of(transfer->wave))
		lanes = checker_of(transfer->wave)->check_scratch(transfer, lanes, base);
	if (transfer->inst->opcode->kind == KIND_ATOMIC)
		bytewise = lanes;
	else if (OR_OF_LANES(lane, width, address[lane]) & alignment)
		bytewise = lanes & LANES_WHERE(lane, width, (address[lane] & alignment) != 0);
	FOR_WAVE_LANES (lane, width)
		address[lane] = base + swizzle(address[lane], lane_numbers[lane], width);
	transfer->stride = width * sizeof(u32);

	FOR_LANES_IN (lane, bytewise) {
		if (!run_bytewise(transfer, lane, bytes, (address[lane] - base) % 4))
			return;
	}
	if (lanes != bytewise)
		BEST(access_linear)(transfer, lanes & ~bytewise);
}
CLONE_FOR_SIMD(access_swizzled, (struct transfer * transfer, u64 lanes, u64 base),
	       (transfer, lanes, base))

/* Beyond the group's allocation, reads give 0 and writes are lost (the ISA, "Out-of-Range"). */
INLINE void access_lds(struct transfer *transfer, u64 lanes)
{
	const struct wave *wave = transfer->wave;
	u64 *address = transfer->address;
	i64 last = (i64)wave->lds_size - bytes_of(transfer);
	u64 outside = 0;

	if (checker_of(wave))
		checker_of(wave)->check_lds(transfer, lanes);
	if (OR_OF_LANES(lane, wave->width, last - address[lane]) >> 63)
		outside = lanes & LANES_WHERE(lane, wave->width, (i64)address[lane] > last);
	if (outside && wave->tlb->strict)
		wave->tlb->strict->lds_out_of_range(transfer, outside);
	transfer_run(transfer, lanes & ~outside, (u64)wave->lds);
	FOR_LANES_IN (lane, outside) {
		u8 *pointers[MAX_ACCESS_BYTES] = { NULL };

		for (u32 i = 0; i < bytes_of(transfer) && address[lane] + i < wave->lds_size; i++)
			pointers[i] = wave->lds + address[lane] + i;
		run_scattered(transfer, lane, pointers);
	}
}
CLONE_FOR_SIMD(access_lds, (struct transfer * transfer, u64 lanes), (transfer, lanes))

INLINE void set_offsets(struct transfer *transfer, u64 base, const u32 *offsets, u32 more)
{
	FOR_WAVE_LANES (lane, transfer->wave->width)
		transfer->address[lane] = base + (u32)(offsets[lane] + more);
}

INLINE void set_pointers(struct transfer *transfer)
{
	const u32 *low = transfer->wave->v[transfer->inst->src[0].reg], *high = low + LANES;
	i64 offset = transfer->inst->offset;

	FOR_WAVE_LANES (lane, transfer->wave->width)
		transfer->address[lane] = join(low[lane], high[lane]) + offset;
}

INLINE u64 flat_scratch(struct wave *wave)
{
	return load_pair(wave_flat_scratch(wave));
}

static const vreg zeros;

/* Returns each lane's offset: from the address register or, for ADDS_LANE, from its number. */
INLINE const u32 *lane_offsets(const struct wave *wave, const struct inst *inst, vreg spare)
{
	if (!has(inst, ADDS_LANE))
		return wave->v[inst->src[0].reg];
	FOR_ALL_LANES (lane)
		spare[lane] = lane * sizeof(u32);
	return spare;
}

INLINE void run_global(struct wave *wave, const struct inst *inst)
{
	struct transfer transfer;
	vreg spare;

	begin(&transfer, wave, inst);
	if (inst->base == NO_BASE)
		set_pointers(&transfer);
	else
		set_offsets(&transfer, load_pair(&wave->s[inst->base]) + inst->offset,
			    lane_offsets(wave, inst, spare), 0);
	BEST(access_linear)(&transfer, wave_exec(wave));
}
CLONE_HANDLER(run_global)

INLINE void run_scratch(struct wave *wave, const struct inst *inst)
{
	struct transfer transfer;

	begin(&transfer, wave, inst);
	set_offsets(&transfer, 0, inst->offset_in_vgpr ? wave->v[inst->src[0].reg] : zeros,
		    (inst->base == NO_BASE ? 0 : wave->s[inst->base]) + inst->offset);
	BEST(access_swizzled)(&transfer, wave_exec(wave), flat_scratch(wave));
}
CLONE_HANDLER(run_scratch)

/* Each lane's address decides which memory it means. */
INLINE void run_flat(struct wave *wave, const struct inst *inst)
{
	u64 exec = wave_exec(wave), shared = 0, private = 0;
	struct transfer transfer;
	u64 *address = transfer.address;

	begin(&transfer, wave, inst);
	set_pointers(&transfer);
	if (OR_OF_LANES(lane, wave->width, address[lane]) >= MIN(LDS_APERTURE, SCRATCH_APERTURE)) {
		shared = exec &
			 LANES_WHERE(lane, wave->width, address[lane] >> 32 == LDS_APERTURE >> 32);
		private = exec & LANES_WHERE(lane, wave->width,
					     address[lane] >> 32 == SCRATCH_APERTURE >> 32);
	}
	if (exec & ~(shared | private))
		BEST(access_linear)(&transfer, exec & ~(shared | private));
	if (shared) {
		FOR_WAVE_LANES (lane, wave->width)
			address[lane] = (u32)address[lane];
		transfer.consecutive = false;
		BEST(access_lds)(&transfer, shared);
	}
	if (private)
		BEST(access_swizzled)(&transfer, private, flat_scratch(wave));
}
CLONE_HANDLER(run_flat)

/* Beyond the buffer's last record, reads give 0 and writes are dropped. */
INLINE void access_records(struct transfer *transfer, const struct resource *resource,
			   const u32 *indices)
{
	const u32 bytes = bytes_of(transfer), width = transfer->wave->width;
	const u32 unit =
		transfer->inst->opcode->kind == KIND_ATOMIC ? bytes : MIN(bytes, sizeof(u32));
	const u64 base = resource->base, stride = resource->stride, records = resource->records;
	u64 exec = wave_exec(transfer->wave), inside = 0, *address = transfer->address;
	u8 rooms[LANES];

	if (resource->bounds == BOUNDS_RAW)
		inside = exec & LANES_WHERE(lane, width, address[lane] + bytes <= records);
	FOR_LANES_IN (lane, exec & ~inside) {
		rooms[lane] = MIN(resource_room(resource, indices[lane], address[lane]), bytes);
		inside |= (u64)(rooms[lane] == bytes) << lane;
	}
	FOR_WAVE_LANES (lane, width)
		address[lane] += base + indices[lane] * stride;
	FOR_LANES_IN (lane, exec & ~inside) {
		if (!run_bytewise(transfer, lane, rooms[lane] - rooms[lane] % unit, 0))
			return;
	}
	BEST(access_linear)(transfer, inside);
}

/* The general layout of a buffer, in which pieces of several records may be interleaved. */
static void access_swizzled_records(struct transfer *transfer, const struct resource *resource,
				    const u32 *indices)
{
	const u64 piece = resource->swizzled, ways = resource->index_stride;

	FOR_LANES_IN (lane, wave_exec(transfer->wave)) {
		const u64 index = indices[lane] + (resource->adds_lane ? lane : 0),
			  first = transfer->address[lane];
		const u64 count =
			resource->bounds == BOUNDS_RAW && piece
				? bytes_of(transfer)
				: MIN(resource_room(resource, index, first), bytes_of(transfer));
		u8 *pointers[MAX_ACCESS_BYTES] = { NULL };

		for (u64 at = first; at < first + count; at++) {
			const u64 offset =
				!piece ? index * resource->stride + at
				       : (index / ways * resource->stride + at / piece * piece) *
							 ways +
						 index % ways * piece + at % piece;

			pointers[at - first] =
				vm_translate(transfer->wave->tlb, resource->base + offset, 1,
					     access_of(transfer));
			if (!pointers[at - first])
				return wave_fault(transfer->wave);
		}
		run_scattered(transfer, lane, pointers);
	}
}

INLINE void run_buffer(struct wave *wave, const struct inst *inst)
{
	const struct resource resource = resource_of(wave, inst);
	u32 reg = inst->src[0].reg;
	struct transfer transfer;

	begin(&transfer, wave, inst);
	set_offsets(&transfer, 0, inst->offset_in_vgpr ? wave->v[reg + inst->indexed] : zeros,
		    inst->offset);
	if (!resource.swizzled && !resource.adds_lane)
		access_records(&transfer, &resource, inst->indexed ? wave->v[reg] : zeros);
	else if (resource_is_scratch(wave, inst, &resource))
		BEST(access_swizzled)(&transfer, wave_exec(wave), resource.base);
	else
		access_swizzled_records(&transfer, &resource, inst->indexed ? wave->v[reg] : zeros);
}
CLONE_HANDLER(run_buffer)

INLINE void run_lds(struct wave *wave, const struct inst *inst)
{
	u32 base = has(inst, ADDS_LANE) ? field(wave->s[REG_M0], 15, 0) : 0;
	struct transfer transfer;
	vreg spare;

	begin(&transfer, wave, inst);
	set_offsets(&transfer, 0, lane_offsets(wave, inst, spare), base + inst->offset);
	BEST(access_lds)(&transfer, wave_exec(wave));
}
CLONE_HANDLER(run_lds)

INLINE void run_lds_pair(struct wave *wave, const struct inst *inst)
{
	struct transfer transfers[2];

	/* The first load may overwrite the addresses, so both sets are taken before it. */
	for (u32 i = 0; i < 2; i++) {
		begin(&transfers[i], wave, inst);
		transfers[i].dst += i * inst->opcode->bytes / sizeof(u32);
		transfers[i].data = inst->src[1 + i].reg;
		set_offsets(&transfers[i], 0, wave->v[inst->src[0].reg], lds_offset(inst, i));
	}
	for (u32 i = 0; i < 2; i++)
		BEST(access_lds)(&transfers[i], wave_exec(wave));
}
CLONE_HANDLER(run_lds_pair)

/* Both old values are read before either is replaced, and may go to the registers of the data. */
static void run_lds_exchange_pair(struct wave *wave, const struct inst *inst)
{
	const u32 dwords = inst->opcode->bytes / sizeof(u32);
	const bool same_place = lds_offset(inst, 0) == lds_offset(inst, 1);
	struct inst copy = *inst;

	copy.src[2].reg = REG_TEMP;
	for (u32 i = 0; i < dwords; i++)
		vreg_copy(wave->v[REG_TEMP + i], wave->v[inst->src[2].reg + i], wave->width);
	BEST(run_lds_pair)(wave, &copy);
	for (u32 i = 0; same_place && i < dwords; i++)
		vreg_merge(wave->v[inst->dst + dwords + i], wave->v[inst->dst + i], UINT32_MAX,
			   wave_exec(wave), wave->width);
}

/* Sets up an access that the whole wave makes once. Its data is in lane 0 of the temporaries. */
static void begin_single(struct transfer *transfer, struct wave *wave, const struct inst *inst,
			 u64 address)
{
	begin(transfer, wave, inst);
	transfer->data = REG_TEMP;
	transfer->dst = REG_TEMP + (inst->opcode->kind == KIND_ATOMIC ? 4 : 0);
	FOR_ALL_LANES (lane)
		transfer->address[lane] = address;
}

static void run_lds_counter(struct wave *wave, const struct inst *inst)
{
	struct transfer transfer;

	begin_single(&transfer, wave, inst, field(wave->s[REG_M0], 15, 0) + inst->offset);
	wave->v[transfer.data][0] = __builtin_popcountll(wave_exec(wave));
	BEST(access_lds)(&transfer, 1);
	FOR_LANES_IN (lane, wave_exec(wave))
		wave->v[inst->dst][lane] = wave->v[transfer.dst][0];
}

/* Returns the address of a scalar access, and cuts *bytes down to what is within its buffer. */
static u64 locate_scalar(const struct wave *wave, const struct inst *inst, u64 *bytes)
{
	const u64 offset = scalar_offset(wave, inst), unit = MIN(*bytes, sizeof(u32));
	u64 base = load_pair(&wave->s[inst->base]);

	if (inst->space == SPACE_BUFFER) {
		struct resource resource = resource_of(wave, inst);
		u64 size = (u64)resource.records * MAX(resource.stride, 1);

		base = resource.base;
		*bytes = offset < size ? MIN(*bytes, (size - offset) & -unit) : 0;
	} else if (inst->space == SPACE_SCRATCH) {
		/* Here the register's offset counts in units of 64 bytes. */
		base += 63 * wave_scalar(wave, &inst->scalar_offset, false);
	}
	return (base + offset) & -unit;
}

/* Scalar stores, atomics and loads of less than a dword run as one lane's access. */
static void run_scalar_as_lane(struct wave *wave, const struct inst *inst)
{
	const u32 dwords = DIV_ROUND_UP(inst->opcode->bytes, sizeof(u32));
	u64 bytes = inst->opcode->bytes;
	struct transfer transfer;

	begin_single(&transfer, wave, inst, locate_scalar(wave, inst, &bytes));
	for (u32 i = 0; i < 4; i++)
		wave->v[transfer.data + i][0] = wave->s[inst->dst + i];
	if (bytes == inst->opcode->bytes)
		BEST(access_linear)(&transfer, 1);
	else
		run_bytewise(&transfer, 0, bytes, 0);
	for (u32 i = 0; i < dwords && returns_data(inst); i++)
		wave->s[inst->dst + i] = wave->v[transfer.dst + i][0];
}

static void run_scalar_load(struct wave *wave, const struct inst *inst)
{
	u64 bytes = inst->opcode->bytes;
	const u64 base = locate_scalar(wave, inst, &bytes);
	u32 *to = &wave->s[inst->dst];

	memset((u8 *)to + bytes, 0, inst->opcode->bytes - bytes);
	if (checker_of(wave) && !checker_of(wave)->check_scalar(wave, inst, base, bytes))
		memset(to, 0, bytes);
	else if (!vm_read(wave->tlb, base, to, bytes))
		wave_fault(wave);
}

/* These two fast paths are for accesses in which all lanes have the same offset, such as spills. */
static void fast_scratch(struct wave *wave, const struct inst *inst)
{
	u32 offset = (inst->base == NO_BASE ? 0 : wave->s[inst->base]) + inst->offset;

	if (offset % 4 ||
	    !fast_path_scratch(wave, inst, flat_scratch(wave) + swizzle(offset, 0, wave->width)))
		BEST(run_scratch)(wave, inst);
}

static void fast_buffer(struct wave *wave, const struct inst *inst)
{
	const struct resource resource = resource_of(wave, inst);

	if (!resource_is_scratch(wave, inst, &resource) || inst->offset % 4 ||
	    !fast_path_scratch(wave, inst, resource.base + swizzle(inst->offset, 0, wave->width)))
		BEST(run_buffer)(wave, inst);
}

static inst_handler *handler_of_space(const struct inst *inst)
{
	if (inst->encoding == ENC_DS)
		return BEST(run_lds);
	switch (inst->space) {
	case SPACE_FLAT:
		return BEST(run_flat);
	case SPACE_SCRATCH:
		return BEST(run_scratch);
	case SPACE_GLOBAL:
		return BEST(run_global);
	default:
		return BEST(run_buffer);
	}
}

static void run_to_lds(struct wave *wave, const struct inst *inst)
{
	handler_of_space(inst)(wave, inst);
	FOR_LANES_IN (lane, wave_exec(wave)) {
		for (u32 i = 0; i * sizeof(u32) < inst->opcode->bytes; i++)
			put_in_lds(wave, lds_destination(wave, inst, lane) + i * sizeof(u32),
				   wave->v[REG_TEMP + i][lane]);
	}
}

/* The data comes from where a load into LDS would put it. */
void store_from_lds(struct wave *wave, const struct inst *inst)
{
	struct inst store = *inst;

	store.id = OP_store_dword;
	store.opcode = &opcodes[store.id];
	store.src[1].reg = REG_TEMP;
	FOR_LANES_IN (lane, wave_exec(wave)) {
		const u64 address = lds_destination(wave, inst, lane);

		wave->v[REG_TEMP][lane] = 0;
		if (address + sizeof(u32) <= wave->lds_size)
			memcpy(&wave->v[REG_TEMP][lane], wave->lds + address, sizeof(u32));
	}
	BEST(run_buffer)(wave, &store);
}

/* Unless EXEC is 0, every lane takes part. On RDNA 4, only the first 32 have addresses. */
static void run_transposing(struct wave *wave, const struct inst *inst)
{
	const u64 exec = wave_exec(wave);

	if (!exec)
		return;
	wave_set_mask(wave, REG_EXEC, is_rdna(wave->family) ? UINT32_MAX : ALL_LANES);
	handler_of_space(inst)(wave, inst);
	wave_set_mask(wave, REG_EXEC, exec);
	transpose_loaded(wave, inst);
}

static void run_block(struct wave *wave, const struct inst *inst)
{
	const u32 address = REG_TEMP;
	struct inst single = *inst;

	/* A load may overwrite the address. */
	single.src[0].reg = address;
	for (u32 i = 0; i < 2; i++)
		vreg_copy(wave->v[address + i], wave->v[inst->src[0].reg + i], wave->width);
	FOR_LANES_IN (i, wave->s[REG_M0]) {
		single.dst = inst->dst + i;
		single.src[1].reg = inst->src[1].reg + i;
		single.offset = inst->offset + i * sizeof(u32);
		handler_of_space(inst)(wave, &single);
	}
}

static inst_handler *slow_handler(const struct inst *inst)
{
	if (inst->encoding == ENC_SMEM)
		return has(inst, LOADS) && inst->opcode->bytes >= sizeof(u32) ? run_scalar_load
									      : run_scalar_as_lane;
	if (has(inst, PAIR))
		return has(inst, RETURNS) ? run_lds_exchange_pair : BEST(run_lds_pair);
	if (has(inst, COUNTS_LANES))
		return run_lds_counter;
	if (has(inst, TRANSPOSES))
		return run_transposing;
	if (has(inst, BLOCK))
		return run_block;
	return inst->to_lds ? run_to_lds : handler_of_space(inst);
}

inst_handler *memory_handler(struct inst *inst)
{
	inst->slow_path = slow_handler(inst);
	if (!fast_path_applies(inst))
		return inst->slow_path;
	if (inst->encoding == ENC_SMEM || inst->encoding == ENC_DS || inst->space == SPACE_FLAT ||
	    inst->space == SPACE_GLOBAL)
		return fast_path_handler(inst);
	if (inst->offset_in_vgpr)
		return inst->slow_path;
	return inst->space == SPACE_SCRATCH ? fast_scratch : fast_buffer;
}
