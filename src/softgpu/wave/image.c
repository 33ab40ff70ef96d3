/* The ISA, "Image Memory". Descriptors are laid out as in ROCr's resource_*.h. */
#include "image.h"

#include "fp_small.h"
#include "opcodes.h"
#include "resource.h"
#include "texel.h"
#include "transfer.h"

enum {
	IMAGE_1D = 8,
	IMAGE_2D = 9,
	IMAGE_3D = 10,
	IMAGE_1D_ARRAY = 12,
	IMAGE_2D_ARRAY = 13,
};

/* The sampler's address modes, which say what a coordinate beyond the edge means. */
enum {
	ADDRESS_WRAP = 0,
	ADDRESS_MIRROR = 1,
	ADDRESS_CLAMP = 2,
	ADDRESS_BORDER = 6
};

enum {
	AXES = 3,
	/* The sampler rounds a coordinate to this many fraction bits of a texel. */
	FRACTION_BITS = 8
};

/* The layers of an array lie along the last axis. A null descriptor gives an image of size 0. */
struct image {
	u64 base;
	struct format format;
	u32 texel_size;
	u32 size[AXES];
	/* The distances between rows and between slices, in texels. */
	u32 pitch;
	u64 slice_pitch;
	u32 dimensions;
	bool layered;
	bool tiled;
};

struct sampler {
	u32 address_modes[AXES];
	bool linear;
	bool normalized;
	enum border border;
	/* A comparison passes if its bit is set here: for less, for equal, and for greater. */
	u32 passing;
	/* What the lane in hand compares texels with, if the instruction does. */
	bool compares;
	f32 reference;
};

/* The two texels between which a point lies on one axis, and the weight of the second. */
struct span {
	u32 places[2];
	f32 weight;
};

static u32 pad_row(const struct image *image, u32 bytes)
{
	const u32 unit = MAX(bytes / MAX(texel_size(&image->format), 1), 1);

	return DIV_ROUND_UP(image->size[0], unit) * unit;
}

/*
 * RDNA stores a pitch only for a plain image, and pads other rows to 256 bytes. RDNA 4 pads them to
 * 128, but keeps the slices as far apart as before (ROCr's addrlib, Gfx12Lib::GetMipOffset).
 */
static void read_rdna_fields(const u32 *words, enum softgpu_family family, struct image *image)
{
	const bool stacked = image->layered || image->dimensions == AXES,
		   rdna4 = family == FAMILY_RDNA4;
	const u32 top = rdna4 ? 15 : 13;

	image->format = texel_format(
		family, rdna4 ? field(words[1], 24, 17) : field(words[1], 27, 20), words[3]);
	image->size[0] = (field(words[1], 31, 30) | field(words[2], top - 2, 0) << 2) + 1;
	if (image->dimensions > 1)
		image->size[1] = field(words[2], 14 + top, 14) + 1;
	image->pitch = MAX(stacked ? 0 : field(words[4], top, 0) + 1, image->size[0]);
	image->slice_pitch = (u64)image->pitch * image->size[1];
	if (stacked && !image->tiled) {
		image->pitch = pad_row(image, rdna4 ? 128 : 256);
		image->slice_pitch = (u64)pad_row(image, 256) * image->size[1];
	}
}

/* Reads the image descriptor. Returns false if the wave has stopped. */
static bool read_image(struct wave *wave, const struct inst *inst, struct image *image)
{
	static const u8 dimensions[16] = { [IMAGE_1D] = 1,
					   [IMAGE_2D] = 2,
					   [IMAGE_3D] = 3,
					   [IMAGE_1D_ARRAY] = 1,
					   [IMAGE_2D_ARRAY] = 2 };
	u32 words[8] = { 0 }, type, first_layer;

	memcpy(words, &wave->s[inst->base], sizeof(words) >> inst->short_descriptor);
	type = field(words[3], 31, 28);
	first_layer = is_rdna(wave->family) ? field(words[4], 28, 16) : field(words[5], 12, 0);
	*image = (struct image){ 0 };
	if (type < IMAGE_1D || !wave_exec(wave))
		return true;
	*image = (struct image){
		.base = join(words[0], field(words[1], 7, 0)) << 8,
		.format = { field(words[1], 25, 20), field(words[1], 29, 26), words[3] },
		.size = { field(words[2], 13, 0) + 1,
			  dimensions[type] > 1 ? field(words[2], 27, 14) + 1 : 1,
			  type >= IMAGE_3D ? field(words[4], 12, 0) + 1 : 1 },
		.pitch = field(words[4], 28, 13) + 1,
		.dimensions = dimensions[type],
		.layered = type >= IMAGE_1D_ARRAY,
		.tiled = field(words[3], 24, 20),
	};
	image->slice_pitch = (u64)image->pitch * image->size[1];
	if (is_rdna(wave->family))
		read_rdna_fields(words, wave->family, image);
	image->texel_size = texel_size(&image->format);
	if (!image->texel_size)
		wave_unimplemented(wave, inst, "that format");
	else if (!image->dimensions || field(words[3], 19, 12) || first_layer)
		wave_unimplemented(wave, inst,
				   "mipmaps, a cube, several samples or a range of layers");
	return wave->state != WAVE_STOPPED;
}

/* Returns NULL if the wave has faulted. */
static void *translate(struct wave *wave, u64 address, u32 size, enum access access)
{
	void *texel = vm_translate(wave->tlb, address, size, access);

	if (!texel)
		wave_fault(wave);
	return texel;
}

/*
 * Only the GPU knows where a tiled image's texels are, so any order will do. Rows run backwards,
 * so that code which takes such an image for a linear one goes wrong here too.
 */
static void *translate_texel(struct wave *wave, const struct image *image, const u32 place[AXES],
			     enum access access)
{
	u64 row = place[2] * image->slice_pitch + (u64)place[1] * image->pitch;
	u64 column = image->tiled ? image->pitch - 1 - place[0] : place[0];

	for (int axis = 0; axis < AXES; axis++) {
		if (place[axis] >= image->size[axis])
			return NULL;
	}
	return translate(wave, image->base + (row + column) * image->texel_size, image->texel_size,
			 access);
}

/* With d16, the data has components of 16 bits, two in a register. */
static bool is_d16(const struct inst *inst)
{
	return inst->src[1].type == TYPE_f16x2;
}

static void write_component(struct wave *wave, const struct inst *inst, u32 lane, u32 index,
			    u32 component, bool integer)
{
	u32 *word = &wave->v[inst->dst + (index >> is_d16(inst))][lane];
	u32 half = integer ? component : to_half(as_f32(component));

	if (!is_d16(inst))
		*word = component;
	else if (index % 2 || has(inst, HIGH_HALF))
		*word = pack(*word, half);
	else
		*word = pack(half, is_rdna(wave->family) ? *word >> 16 : 0);
}

static u32 read_component(const struct wave *wave, const struct inst *inst, u32 lane, u32 index,
			  const struct format *format)
{
	u32 word = wave->v[inst->dst + (index >> is_d16(inst))][lane];

	return is_d16(inst) ? texel_widen(format, word >> 16 * (index % 2 || has(inst, HIGH_HALF)))
			    : word;
}

/* The components that the instruction names follow each other in the registers. */
static void write_components(struct wave *wave, const struct inst *inst, u32 lane,
			     const u32 *components, bool integer)
{
	for (u32 i = 0, index = 0; i < COMPONENTS; i++) {
		if (flag(inst->components, i))
			write_component(wave, inst, lane, index++, components[i], integer);
	}
}

static enum access access_of(const struct inst *inst)
{
	return inst->opcode->traits & LOADS ? ACCESS_READ : ACCESS_WRITE;
}

static void load_or_store(struct wave *wave, const struct inst *inst, u32 lane,
			  const struct format *format, void *texel)
{
	u32 components[COMPONENTS];

	if (access_of(inst) == ACCESS_READ) {
		if (has(inst, RAW))
			texel_load_packed(format, texel, has(inst, EXTENDS_SIGN), components);
		else
			texel_unpack(format, texel, components);
		if (inst->to_lds)
			put_in_lds(wave, lds_destination(wave, inst, lane), components[0]);
		else
			write_components(wave, inst, lane, components, texel_is_integer(format));
	} else if (texel) {
		for (u32 i = 0, index = 0; i < COMPONENTS; i++)
			components[i] = flag(inst->components, i)
						? read_component(wave, inst, lane, index++, format)
						: 0;
		(has(inst, RAW) ? texel_store_packed : texel_pack)(format, components, texel);
	}
}

/* A typed access has its format in the instruction, and takes the channels in their order. */
static struct format buffer_format(const struct wave *wave, const struct inst *inst, u32 word)
{
	const bool typed = inst->encoding == ENC_MTBUF;
	const u32 in_order = 4 | 5 << 3 | 6 << 6 | 7 << 9;

	if (is_rdna(wave->family))
		return texel_format(wave->family, typed ? inst->format : field(word, 18, 12),
				    typed ? in_order : word);
	if (typed)
		return (struct format){ field(inst->format, 3, 0), field(inst->format, 6, 4),
					in_order };
	return (struct format){ field(word, 18, 15), field(word, 14, 12), word };
}

void formatted_access(struct wave *wave, const struct inst *inst)
{
	const u32 *words = &wave->s[inst->base];
	struct resource resource = resource_of(wave, inst);
	struct format format = buffer_format(wave, inst, words[3]);
	u32 size = texel_size(&format), reg = inst->src[0].reg;

	if (wave_exec(wave) &&
	    ((format.data && !size) || resource.swizzled || resource.adds_lane)) {
		wave_unimplemented(wave, inst, "that format or swizzle");
		return;
	}
	FOR_LANES_IN (lane, wave_exec(wave)) {
		u64 index = inst->indexed ? wave->v[reg][lane] : 0;
		u64 offset = inst->offset +
			     (inst->offset_in_vgpr ? wave->v[reg + inst->indexed][lane] : 0);
		void *texel = NULL;

		if (size && resource_room(&resource, index, offset) >= size)
			texel = translate(wave, resource.base + index * resource.stride + offset,
					  size, access_of(inst));
		load_or_store(wave, inst, lane, &format, texel);
	}
}

/* With A16, a register holds two coordinates, which are floats if the instruction has a sampler. */
static u32 read_coordinate(const struct wave *wave, const struct inst *inst, u32 lane, u32 index)
{
	const bool a16 = inst->src[0].type == TYPE_f16x2;
	const u32 word = wave->v[inst->coordinates[inst->first_coordinate + (index >> a16)]][lane];
	const u16 half = word >> 16 * (index % 2);

	if (!a16)
		return word;
	return inst->id == OP_image_sample || inst->id == OP_image_gather4_lz
		       ? bits_of_f32(from_half(half))
		       : half;
}

/* The registers hold the coordinates, the layer if the instruction says so, and then the level. */
static u32 read_place(const struct wave *wave, const struct inst *inst, const struct image *image,
		      u32 lane, u32 place[AXES])
{
	u32 index = 0;

	for (u32 axis = 0; axis < image->dimensions; axis++)
		place[axis] = read_coordinate(wave, inst, lane, index++);
	if (inst->layered && image->dimensions < AXES)
		place[2] = read_coordinate(wave, inst, lane, index++) * image->layered;
	return has(inst, MIP) ? read_coordinate(wave, inst, lane, index) : 0;
}

void image_access(struct wave *wave, const struct inst *inst)
{
	struct image image;

	if (!read_image(wave, inst, &image))
		return;
	FOR_LANES_IN (lane, wave_exec(wave)) {
		u32 place[AXES] = { 0 }, level = read_place(wave, inst, &image, lane, place);

		load_or_store(wave, inst, lane, &image.format,
			      level ? NULL : translate_texel(wave, &image, place, access_of(inst)));
	}
}

/* The data's registers receive the old value. Outside the image, that is 0. */
void image_atomic(struct wave *wave, const struct inst *inst)
{
	static const u16 operations[][2] = {
#define IMAGE_ATOMIC(name, narrow, wide) \
	[OP_image_atomic_##name - OP_image_atomic_swap] = { OP_atomic_##narrow, OP_atomic_##wide },
#include "isa_rows.h"
	};
	const u16 *ids = operations[inst->id - OP_image_atomic_swap];
	const bool wide = flag(inst->components, opcodes[ids[0]].traits & TWO_DATA ? 2 : 1);
	struct inst plain = *inst;
	const struct transfer transfer = { wave, &plain, .dst = inst->dst, .data = inst->dst };
	struct image image;

	if (!read_image(wave, inst, &image))
		return;
	plain.id = ids[wide];
	plain.opcode = &opcodes[plain.id];
	plain.src[2].reg = inst->dst + plain.opcode->bytes / sizeof(u32);
	FOR_LANES_IN (lane, wave_exec(wave)) {
		u32 place[AXES] = { 0 };
		u64 nowhere = 0;
		void *texel = NULL;

		read_place(wave, inst, &image, lane, place);
		if (image.texel_size == plain.opcode->bytes)
			texel = translate_texel(wave, &image, place, ACCESS_WRITE);
		transfer_run(&transfer, 1ull << lane, (u64)(texel ?: &nowhere));
	}
}

/* image_get_resinfo returns the width, height, depth or layers, and the number of levels. */
void image_describe(struct wave *wave, const struct inst *inst)
{
	struct image image;
	u32 info[COMPONENTS];

	if (!read_image(wave, inst, &image))
		return;
	memcpy(info, image.size, sizeof(image.size));
	if (image.layered)
		info[image.dimensions] = image.size[2];
	info[3] = image.dimensions != 0;
	FOR_LANES_IN (lane, wave_exec(wave))
		write_components(wave, inst, lane, info, true);
}

/*
 * Reads the sampler descriptor. Returns false if the wave has stopped. Integers are not filtered.
 */
static bool read_sampler(struct wave *wave, const struct inst *inst, const struct image *image,
			 struct sampler *sampler)
{
	const u32 *words = &wave->s[inst->sampler];
	bool known = field(words[3], 31, 30) != BORDER_FROM_TABLE;

	sampler->border = field(words[3], 31, 30);
	sampler->passing = field(words[0], 14, 12);
	sampler->compares = inst->compares;
	sampler->linear = flag(words[2], 20) && !texel_is_integer(&image->format);
	sampler->normalized = !inst->unnormalized && !flag(words[0], 15);
	for (u32 axis = 0; axis < AXES; axis++) {
		sampler->address_modes[axis] = field(words[0], 3 * axis + 2, 3 * axis);
		known &= sampler->address_modes[axis] <= ADDRESS_CLAMP ||
			 sampler->address_modes[axis] == ADDRESS_BORDER;
	}
	if (!known && image->dimensions)
		wave_unimplemented(wave, inst, "that address mode or border colour");
	/* AMD's HIP refuses this on gfx90a, which cannot do it. */
	if (sampler->linear && image->dimensions == AXES && !is_rdna(wave->family))
		wave_unimplemented(wave, inst, "a linear filter in three dimensions");
	return wave->state != WAVE_STOPPED;
}

/* Applies an address mode. Any result outside the image stands for the border. */
static u32 apply_address_mode(i64 place, i64 size, u32 mode)
{
	i64 turn = (place % (2 * size) + 2 * size) % (2 * size);

	switch (mode) {
	case ADDRESS_WRAP:
		return turn % size;
	case ADDRESS_MIRROR:
		return turn < size ? turn : 2 * size - 1 - turn;
	case ADDRESS_CLAMP:
		return MIN(MAX(place, 0), size - 1);
	default:
		return MIN(MAX(place, -1), size);
	}
}

static struct span span_at(f64 point, i32 offset, u32 size, const struct sampler *sampler, u32 axis)
{
	const i64 unit = 1 << FRACTION_BITS;
	f64 scaled = isnan(point) ? 0 : point * unit * (sampler->normalized ? size : 1);
	i64 fixed = llrint(fmin(fmax(scaled, -0x1p60), 0x1p60));
	struct span span = { 0 };

	if (sampler->linear) {
		fixed -= unit / 2;
		span.weight = (f32)(fixed & (unit - 1)) / unit;
	}
	for (int i = 0; i < 2; i++)
		span.places[i] = apply_address_mode((fixed >> FRACTION_BITS) + offset + i, size,
						    sampler->address_modes[axis]);
	return span;
}

static void fetch_texel(struct wave *wave, const struct image *image, const struct sampler *sampler,
			const u32 place[AXES], u32 components[COMPONENTS])
{
	const void *texel = translate_texel(wave, image, place, ACCESS_READ);

	if (texel)
		texel_unpack(&image->format, texel, components);
	else
		texel_of_border(&image->format, sampler->border, components);
	if (sampler->compares) {
		const f32 reference = sampler->reference, depth = as_f32(components[0]);
		const bool passes =
			flag(sampler->passing, (reference >= depth) + (reference > depth));

		for (u32 i = 0; i < COMPONENTS; i++)
			components[i] = bits_of_f32(passes);
	}
}

/* Filters linearly. A texel with all of the weight is copied bit for bit, even if it is a NaN. */
static void filter(struct wave *wave, const struct image *image, const struct sampler *sampler,
		   const struct span spans[AXES], u32 components[COMPONENTS])
{
	f64 sums[COMPONENTS] = { 0 };

	for (u32 corner = 0; corner < 1 << AXES; corner++) {
		u32 place[AXES];
		f64 weight = 1;

		for (u32 axis = 0; axis < AXES; axis++) {
			place[axis] = spans[axis].places[flag(corner, axis)];
			weight *= flag(corner, axis) ? spans[axis].weight : 1 - spans[axis].weight;
		}
		if (weight == 0)
			continue;
		fetch_texel(wave, image, sampler, place, components);
		if (weight == 1)
			return;
		for (u32 i = 0; i < COMPONENTS; i++)
			sums[i] += weight * as_f32(components[i]);
	}
	for (u32 i = 0; i < COMPONENTS; i++)
		components[i] = bits_of_f32(sums[i]);
}

/* An offset has six bits for each axis, in a byte each. This also sets the sampler's reference. */
static void locate(const struct wave *wave, const struct inst *inst, const struct image *image,
		   struct sampler *sampler, u32 lane, struct span spans[AXES])
{
	const u32 offsets = inst->has_offset ? wave->v[inst->coordinates[0]][lane] : 0;
	u32 point[AXES] = { 0 };

	sampler->reference = as_f32(wave->v[inst->coordinates[inst->compared]][lane]);
	read_place(wave, inst, image, lane, point);
	for (u32 axis = 0; axis < image->dimensions; axis++)
		spans[axis] =
			span_at(as_f32(point[axis]), signed_field(offsets, 8 * axis + 5, 8 * axis),
				image->size[axis], sampler, axis);
	if (image->layered)
		spans[2].places[0] = MIN(to_u32(rintf(as_f32(point[2]))), image->size[2] - 1);
}

/* An image has one mipmap level, so the instruction's level and gradients do not matter. */
void image_sample(struct wave *wave, const struct inst *inst)
{
	struct sampler sampler;
	struct image image;

	if (!read_image(wave, inst, &image) || !read_sampler(wave, inst, &image, &sampler))
		return;
	FOR_LANES_IN (lane, wave_exec(wave)) {
		struct span spans[AXES] = { 0 };
		u32 components[COMPONENTS];

		locate(wave, inst, &image, &sampler, lane, spans);
		filter(wave, &image, &sampler, spans, components);
		write_components(wave, inst, lane, components, texel_is_integer(&image.format));
	}
}

/* The four texels of a bilinear filter, anticlockwise from the lower left. */
static void locate_square(const struct wave *wave, const struct inst *inst,
			  const struct image *image, struct sampler *sampler, u32 lane,
			  u32 places[4][AXES])
{
	struct span spans[AXES] = { 0 };

	sampler->linear = true;
	locate(wave, inst, image, sampler, lane, spans);
	for (u32 corner = 0; corner < 4; corner++) {
		places[corner][0] = spans[0].places[corner == 1 || corner == 2];
		places[corner][1] = spans[1].places[corner < 2];
		places[corner][2] = spans[2].places[0];
	}
}

/*
 * Four texels of the nearest row: the two of a linear filter, and one on each side. The ISA guides
 * do not say which; the AnyPS5 project measured these for the packed form of the instruction.
 */
static void locate_row(const struct wave *wave, const struct inst *inst, const struct image *image,
		       struct sampler *sampler, u32 lane, u32 places[4][AXES])
{
	const f32 x = as_f32(read_coordinate(wave, inst, lane, 0));
	struct span spans[AXES] = { 0 };

	sampler->linear = false;
	locate(wave, inst, image, sampler, lane, spans);
	sampler->linear = true;
	for (i32 column = 0; column < 4; column++) {
		places[column][0] = span_at(x, column - 1, image->size[0], sampler, 0).places[0];
		places[column][1] = spans[1].places[0];
		places[column][2] = spans[2].places[0];
	}
}

/* Returns one component of four texels. The result may overwrite the coordinates. */
void image_gather(struct wave *wave, const struct inst *inst)
{
	const bool horizontal = !strcmp(inst->name, "image_gather4h");
	u32 component = __builtin_ctz(inst->components | 8);
	struct sampler sampler;
	struct image image;

	if (!read_image(wave, inst, &image) || !read_sampler(wave, inst, &image, &sampler))
		return;
	FOR_LANES_IN (lane, wave_exec(wave)) {
		u32 components[COMPONENTS], places[4][AXES];

		(horizontal ? locate_row : locate_square)(wave, inst, &image, &sampler, lane,
							  places);
		for (u32 i = 0; i < 4; i++) {
			fetch_texel(wave, &image, &sampler, places[i], components);
			write_component(wave, inst, lane, i, components[component],
					texel_is_integer(&image.format));
		}
	}
}
