/* Random copies and fills through every entry point, against the same done by the CPU. */
#include <err.h>

#include "support.h"

#define SEED 11
#define ROUNDS 12
#define ELEMENT sizeof(uint32_t)

enum kind {
	PAGEABLE = 1,
	PINNED = 2,
	DEVICE = 4,
	ARRAY = 8,
	HOST = PAGEABLE | PINNED,
	POINTER = HOST | DEVICE,
	ON_GPU = DEVICE | ARRAY,
	ANY = POINTER | ARRAY,
};

/* Some memory, and what it should hold. */
struct space {
	enum kind kind;
	int device;
	size_t pitch, rows, slices;
	unsigned array_flags;
	uint8_t *memory, *model;
	hipArray_t array;
};

struct end {
	struct space *space;
	hipPos at; /* x counts bytes. */
};

struct job {
	struct end to, from;
	hipExtent size;
};

static struct space spaces[] = {
	{ PAGEABLE, 0, 301, 9, 4 }, { PAGEABLE, 0, 64, 8, 3 },
	{ PINNED, 0, 277, 7, 5 },   { PINNED, 1, 64, 8, 3 },
	{ DEVICE, 0, 512, 70, 3 },  { DEVICE, 0, 64, 8, 3 },
	{ DEVICE, 1, 131, 90, 4 },  { ARRAY, 0, 64, 8, 3 },
	{ ARRAY, 0, 300, 11, 1 },   { ARRAY, 1, 100, 5, 4, hipArrayLayered },
};
static hipStream_t stream;

static size_t below(size_t limit)
{
	return (size_t)lrand48() % limit;
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static size_t size_of(const struct space *space)
{
	return space->pitch * space->rows * space->slices;
}

static size_t offset_of(struct end end, size_t y, size_t z)
{
	return ((end.at.z + z) * end.space->rows + end.at.y + y) * end.space->pitch + end.at.x;
}

static hipPitchedPtr pitched(const struct space *space, void *memory)
{
	return (hipPitchedPtr){ memory, space->pitch, space->pitch, space->rows };
}

/* Between all of a space and pageable memory of the same shape. */
static void move_all(const struct space *space, void *memory, bool inward)
{
	hipMemcpy3DParms copy = { .extent = { space->pitch / ELEMENT, space->rows, space->slices },
				  .kind = hipMemcpyDefault };

	*(inward ? &copy.dstArray : &copy.srcArray) = space->array;
	*(inward ? &copy.srcPtr : &copy.dstPtr) = pitched(space, memory);
	OK(space->array
		   ? hipMemcpy3D(&copy)
		   : hipMemcpy(inward ? space->memory : memory, inward ? memory : space->memory,
			       size_of(space), hipMemcpyDefault));
}

static void create(struct space *space)
{
	const size_t size = size_of(space);

	OK(hipSetDevice(space->device));
	if (space->kind == ARRAY)
		space->array = new_array(space->pitch / ELEMENT, space->rows,
					 space->slices > 1 ? space->slices : 0, space->array_flags);
	else if (space->kind == PINNED)
		OK(hipHostMalloc((void **)&space->memory, size, 0));
	else
		space->memory = space->kind == DEVICE ? on_device(size) : malloc(size);
	space->model = malloc(size);
	for (size_t i = 0; i < size; i++)
		space->model[i] = below(256);
	move_all(space, space->model, true);
	OK(hipDeviceSynchronize());
	OK(hipSetDevice(0));
}

static void check(const struct space *space, const char *call)
{
	uint8_t *found = malloc(size_of(space));

	OK(hipDeviceSynchronize());
	move_all(space, found, false);

	bool same = !memcmp(found, space->model, size_of(space));

	free(found);
	if (!same)
		errx(EXIT_FAILURE, "wrong bytes after %s", call);
}

static struct space *pick_space(enum kind kinds, const struct space *other)
{
	for (;;) {
		struct space *space = &spaces[below(COUNT_OF(spaces))];

		if (space->kind & kinds && space != other)
			return space;
	}
}

/* Often all there is, since rows and slices without gaps are joined. */
static size_t pick_count(size_t limit)
{
	return below(3) ? 1 + below(limit) : limit;
}

/* A call can reach into an array only along as many axes as it has. */
static struct end pick_end(struct space *space, hipExtent size, size_t unit, int axes)
{
	return (struct end){ space,
			     { below((space->pitch - size.width) / unit + 1) * unit,
			       axes > 1 || !space->array ? below(space->rows - size.height + 1) : 0,
			       axes > 2 || !space->array ? below(space->slices - size.depth + 1)
							 : 0 } };
}

static struct job pick_job(struct space *to, struct space *from, size_t unit, int axes)
{
	struct job job = { .size = { 0, 1, 1 } };

	job.size.width = pick_count(least(to->pitch, from->pitch) / unit) * unit;
	if (axes > 1)
		job.size.height = pick_count(least(to->rows, from->rows));
	if (axes > 2)
		job.size.depth = pick_count(least(to->slices, from->slices));
	job.to = pick_end(to, job.size, unit, axes);
	job.from = pick_end(from, job.size, unit, axes);
	return job;
}

static void *pointer_of(struct end end)
{
	return end.space->array ? NULL : end.space->memory + offset_of(end, 0, 0);
}

static size_t unit_of(const struct space *one, const struct space *other)
{
	return one->array || other->array ? ELEMENT : 1;
}

static hipPos position_of(struct end end)
{
	return (hipPos){ end.at.x / unit_of(end.space, end.space), end.at.y, end.at.z };
}

static hipMemoryType type_of(const struct space *space)
{
	if (space->array)
		return hipMemoryTypeArray;
	if (!below(4))
		return hipMemoryTypeUnified;
	return space->kind == DEVICE ? hipMemoryTypeDevice : hipMemoryTypeHost;
}

/* A batch knows no position in a pointer, and counts its rows in elements. */
static hipMemcpy3DOperand operand_of(struct end end, size_t unit)
{
	const hipPos at = position_of(end);

	if (end.space->array)
		return (hipMemcpy3DOperand){ hipMemcpyOperandTypeArray,
					     .op.array = { end.space->array,
							   { at.x, at.y, at.z } } };
	return (hipMemcpy3DOperand){ hipMemcpyOperandTypePointer,
				     .op.ptr = { pointer_of(end), end.space->pitch / unit,
						 end.space->rows } };
}

#define DRIVER_END(side, end, start) \
	.side##XInBytes = (end).at.x, .side##Y = (end).at.y, \
	.side##MemoryType = type_of((end).space), .side##Host = (start), .side##Device = (start), \
	.side##Array = (end).space->array, .side##Pitch = (end).space->pitch

static void *slice_of(struct end end)
{
	return pointer_of((struct end){ end.space, { 0, 0, end.at.z } });
}

/* The axes of a call, what it copies to, what it copies from, and the call. */
#define COPIES(X) \
	X(1, POINTER, POINTER, hipMemcpy(to, from, width, any)) \
	X(1, POINTER, POINTER, hipMemcpy_spt(to, from, width, any)) \
	X(1, POINTER, POINTER, hipMemcpyAsync(to, from, width, any, stream)) \
	X(1, POINTER, POINTER, hipMemcpyAsync_spt(to, from, width, any, NULL)) \
	X(1, POINTER, POINTER, hipMemcpyWithStream(to, from, width, any, stream)) \
	X(1, POINTER, POINTER, \
	  hipMemcpyBatchAsync(&to, &from, &width, 1, NULL, NULL, 0, NULL, stream)) \
	X(1, DEVICE, HOST, hipMemcpyHtoD(to, from, width)) \
	X(1, DEVICE, HOST, hipMemcpyHtoDAsync(to, from, width, stream)) \
	X(1, HOST, DEVICE, hipMemcpyDtoH(to, from, width)) \
	X(1, HOST, DEVICE, hipMemcpyDtoHAsync(to, from, width, stream)) \
	X(1, DEVICE, DEVICE, hipMemcpyDtoD(to, from, width)) \
	X(1, DEVICE, DEVICE, hipMemcpyDtoDAsync(to, from, width, stream)) \
	X(1, DEVICE, DEVICE, hipMemcpyPeer(to, t->device, from, f->device, width)) \
	X(1, DEVICE, DEVICE, hipMemcpyPeerAsync(to, t->device, from, f->device, width, stream)) \
	X(1, ARRAY, POINTER, hipMemcpyToArray(t->array, tx, ty, from, width, any)) \
	X(1, POINTER, ARRAY, hipMemcpyFromArray(to, f->array, fx, fy, width, any)) \
	X(1, POINTER, ARRAY, hipMemcpyFromArray_spt(to, f->array, fx, fy, width, any)) \
	X(1, ARRAY, HOST, hipMemcpyHtoA(t->array, tx, from, width)) \
	X(1, ARRAY, HOST, hipMemcpyHtoAAsync(t->array, tx, from, width, stream)) \
	X(1, HOST, ARRAY, hipMemcpyAtoH(to, f->array, fx, width)) \
	X(1, HOST, ARRAY, hipMemcpyAtoHAsync(to, f->array, fx, width, stream)) \
	X(1, ARRAY, DEVICE, hipMemcpyDtoA(t->array, tx, from, width)) \
	X(1, DEVICE, ARRAY, hipMemcpyAtoD(to, f->array, fx, width)) \
	X(1, ARRAY, ARRAY, hipMemcpyAtoA(t->array, tx, f->array, fx, width)) \
	X(2, POINTER, POINTER, hipMemcpy2D(ROWS(to, t), ROWS(from, f), AREA)) \
	X(2, POINTER, POINTER, hipMemcpy2D_spt(ROWS(to, t), ROWS(from, f), AREA)) \
	X(2, POINTER, POINTER, hipMemcpy2DAsync(ROWS(to, t), ROWS(from, f), AREA, stream)) \
	X(2, POINTER, POINTER, hipMemcpy2DAsync_spt(ROWS(to, t), ROWS(from, f), AREA, NULL)) \
	X(2, ARRAY, POINTER, hipMemcpy2DToArray(PLACE(t), ROWS(from, f), AREA)) \
	X(2, ARRAY, POINTER, hipMemcpy2DToArray_spt(PLACE(t), ROWS(from, f), AREA)) \
	X(2, ARRAY, POINTER, hipMemcpy2DToArrayAsync(PLACE(t), ROWS(from, f), AREA, stream)) \
	X(2, ARRAY, POINTER, hipMemcpy2DToArrayAsync_spt(PLACE(t), ROWS(from, f), AREA, NULL)) \
	X(2, POINTER, ARRAY, hipMemcpy2DFromArray(ROWS(to, t), PLACE(f), AREA)) \
	X(2, POINTER, ARRAY, hipMemcpy2DFromArray_spt(ROWS(to, t), PLACE(f), AREA)) \
	X(2, POINTER, ARRAY, hipMemcpy2DFromArrayAsync(ROWS(to, t), PLACE(f), AREA, stream)) \
	X(2, POINTER, ARRAY, hipMemcpy2DFromArrayAsync_spt(ROWS(to, t), PLACE(f), AREA, NULL)) \
	X(2, ARRAY, ARRAY, hipMemcpy2DArrayToArray(PLACE(t), PLACE(f), AREA)) \
	X(2, ANY, ANY, hipMemcpyParam2D(&flat)) \
	X(2, ANY, ANY, hipMemcpyParam2DAsync(&flat, stream)) \
	X(2, ANY, ANY, hipDrvMemcpy2DUnaligned(&flat)) \
	X(3, ANY, ANY, hipDrvMemcpy3D(&driver)) \
	X(3, ANY, ANY, hipDrvMemcpy3DAsync(&driver, stream)) \
	X(3, ANY, ANY, hipMemcpy3D(&box)) \
	X(3, ANY, ANY, hipMemcpy3D_spt(&box)) \
	X(3, ANY, ANY, hipMemcpy3DAsync(&box, stream)) \
	X(3, ANY, ANY, hipMemcpy3DAsync_spt(&box, NULL)) \
	X(3, ON_GPU, ON_GPU, hipMemcpy3DPeer(&peer)) \
	X(3, ON_GPU, ON_GPU, hipMemcpy3DPeerAsync(&peer, stream)) \
	X(3, ARRAY, ARRAY, hipMemcpy3DBatchAsync(1, &batch, NULL, 0, stream)) \
	X(3, POINTER, POINTER, hipMemcpy3DBatchAsync(1, &batch, NULL, 0, stream))
#define ROWS(pointer, space) pointer, (space)->pitch
#define PLACE(space) (space)->array, space##x, space##y
#define AREA width, height, any

/* The axes of a call, the size of its elements, and the call. */
#define FILLS(X) \
	X(1, 1, hipMemset(to, value, count)) \
	X(1, 1, hipMemset_spt(to, value, count)) \
	X(1, 1, hipMemsetAsync(to, value, count, stream)) \
	X(1, 1, hipMemsetAsync_spt(to, value, count, NULL)) \
	X(1, 1, hipMemsetD8(to, value, count)) \
	X(1, 1, hipMemsetD8Async(to, value, count, stream)) \
	X(1, 2, hipMemsetD16(to, value, count)) \
	X(1, 2, hipMemsetD16Async(to, value, count, stream)) \
	X(1, 4, hipMemsetD32(to, value, count)) \
	X(1, 4, hipMemsetD32Async(to, value, count, stream)) \
	X(2, 1, hipMemset2D(to, pitch, value, count, height)) \
	X(2, 1, hipMemset2D_spt(to, pitch, value, count, height)) \
	X(2, 1, hipMemset2DAsync(to, pitch, value, count, height, stream)) \
	X(2, 1, hipMemset2DAsync_spt(to, pitch, value, count, height, NULL)) \
	X(2, 1, hipMemsetD2D8(to, pitch, value, count, height)) \
	X(2, 1, hipMemsetD2D8Async(to, pitch, value, count, height, stream)) \
	X(2, 2, hipMemsetD2D16(to, pitch, value, count, height)) \
	X(2, 2, hipMemsetD2D16Async(to, pitch, value, count, height, stream)) \
	X(2, 4, hipMemsetD2D32(to, pitch, value, count, height)) \
	X(2, 4, hipMemsetD2D32Async(to, pitch, value, count, height, stream)) \
	X(3, 1, hipMemset3D(box, value, job->size)) \
	X(3, 1, hipMemset3D_spt(box, value, job->size)) \
	X(3, 1, hipMemset3DAsync(box, value, job->size, stream)) \
	X(3, 1, hipMemset3DAsync_spt(box, value, job->size, NULL))

/* Evaluates to the result of the call whose place in its list is `form`. */
#define COPY_IF_CHOSEN(axes, to, from, call) !form-- ? (call):
#define FILL_IF_CHOSEN(axes, unit, call) !form-- ? (call):

static hipError_t call_copy(size_t form, const struct job *job)
{
	const struct space *t = job->to.space, *f = job->from.space;
	const size_t tx = job->to.at.x, ty = job->to.at.y, fx = job->from.at.x, fy = job->from.at.y;
	const size_t unit = unit_of(t, f);
	const hipMemcpyKind any = hipMemcpyDefault;
	const hipExtent extent = { job->size.width / unit, job->size.height, job->size.depth };
	void *to = pointer_of(job->to), *from = pointer_of(job->from);
	size_t width = job->size.width, height = job->size.height;
	const hip_Memcpy2D flat = { DRIVER_END(src, job->from, slice_of(job->from)),
				    DRIVER_END(dst, job->to, slice_of(job->to)),
				    .WidthInBytes = width, .Height = height };
	const HIP_MEMCPY3D driver = { DRIVER_END(src, job->from, f->memory),
				      DRIVER_END(dst, job->to, t->memory),
				      .srcZ = job->from.at.z,
				      .srcHeight = f->rows,
				      .dstZ = job->to.at.z,
				      .dstHeight = t->rows,
				      .WidthInBytes = width,
				      .Height = height,
				      .Depth = extent.depth };
	const hipMemcpy3DParms box = { f->array,
				       position_of(job->from),
				       pitched(f, f->memory),
				       t->array,
				       position_of(job->to),
				       pitched(t, t->memory),
				       extent,
				       any };
	hipMemcpy3DPeerParms peer = { f->array,	  box.srcPos, box.srcPtr, f->device, t->array,
				      box.dstPos, box.dstPtr, t->device,  extent };
	hipMemcpy3DBatchOp batch = { operand_of(job->from, unit), operand_of(job->to, unit), extent,
				     hipMemcpySrcAccessOrderStream, 0 };

	return COPIES(COPY_IF_CHOSEN) hipErrorUnknown;
}

static hipError_t call_fill(size_t form, const struct job *job, int value, size_t count)
{
	void *to = pointer_of(job->to);
	const size_t pitch = job->to.space->pitch, height = job->size.height;
	const hipPitchedPtr box = pitched(job->to.space, to);

	return FILLS(FILL_IF_CHOSEN) hipErrorUnknown;
}

static void copy_and_check(size_t form, const struct job *job, const char *call)
{
	if (call_copy(form, job))
		errx(EXIT_FAILURE, "%s from %s", hipGetErrorName(hipGetLastError()), call);
	for (size_t z = 0; z < job->size.depth; z++) {
		for (size_t y = 0; y < job->size.height; y++)
			memcpy(job->to.space->model + offset_of(job->to, y, z),
			       job->from.space->model + offset_of(job->from, y, z),
			       job->size.width);
	}
	check(job->to.space, call);
}

static const struct copy_form {
	int axes;
	enum kind to, from;
	const char *call;
} copy_forms[] = {
#define FORM(axes, to, from, call) { axes, to, from, #call },
	COPIES(FORM)
#undef FORM
};

CASE(on_femur, a_copy_moves_just_its_box)
{
	for (size_t i = 0; i < ROUNDS * COUNT_OF(copy_forms); i++) {
		const struct copy_form *form = &copy_forms[i % COUNT_OF(copy_forms)];
		struct space *to = pick_space(form->to, NULL), *from = pick_space(form->from, to);
		const struct job job = pick_job(to, from, unit_of(to, from), form->axes);

		copy_and_check(form - copy_forms, &job, form->call);
	}
}

CASE(on_femur, a_fill_writes_just_its_box)
{
	static const struct fill_form {
		int axes;
		size_t unit;
		const char *call;
	} forms[] = {
#define FORM(axes, unit, call) { axes, unit, #call },
		FILLS(FORM)
#undef FORM
	};

	for (size_t i = 0; i < ROUNDS * COUNT_OF(forms); i++) {
		const struct fill_form *form = &forms[i % COUNT_OF(forms)];
		struct space *to = pick_space(PINNED | DEVICE, NULL);
		const struct job job = pick_job(to, to, form->unit, form->axes);
		const int value = (int)mrand48();

		OK(call_fill(form - forms, &job, value, job.size.width / form->unit));
		for (size_t row = 0; row < job.size.depth * job.size.height; row++) {
			uint8_t *start = to->model + offset_of(job.to, row % job.size.height,
							       row / job.size.height);

			for (size_t x = 0; x < job.size.width; x += form->unit)
				memcpy(start + x, &value, form->unit);
		}
		check(to, form->call);
	}
}

/* Pageable memory passes through buffers of 2 MiB, in parts of rows, rows or slices. */
CASE(on_femur, a_large_box_arrives_in_pieces)
{
	static const hipExtent shapes[] = { { 2200000, 2, 1 }, { 4096, 550, 2 }, { 4096, 200, 3 } };
	static struct space pairs[COUNT_OF(shapes)][2];
	size_t form = 0;

	while (copy_forms[form].axes < 3)
		form++;
	for (size_t i = 0; i < COUNT_OF(shapes); i++) {
		const hipExtent size = shapes[i];

		for (int side = 0; side < 2; side++) {
			pairs[i][side] =
				(struct space){ side ? DEVICE : PAGEABLE, 0, size.width + 32,
						size.height + (i > 0), size.depth };
			create(&pairs[i][side]);
		}

		const struct end host = { &pairs[i][0], { 5, 0, 0 } };

		copy_and_check(form,
			       &(struct job){ { &pairs[i][1], { 16, i > 0, 0 } }, host, size },
			       "a copy to the GPU");
		copy_and_check(form, &(struct job){ host, { &pairs[i][1], { 0, 0, 0 } }, size },
			       "a copy from the GPU");
	}
}

static void set_up(void)
{
	srand48(SEED);
	for (size_t i = 0; i < COUNT_OF(spaces); i++)
		create(&spaces[i]);
	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
}

int main(int argc, char **argv)
{
	before_first_case = set_up;
	return run_cases(argc, argv);
}
