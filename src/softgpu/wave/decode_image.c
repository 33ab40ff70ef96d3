/*
 * The encodings of the image instructions, among which are those for ray tracing. TFE and LWE have
 * no effect, since they report on pages that are not resident, and KFD maps none as such.
 */
#include <string.h>

#include "bvh.h"
#include "decoder.h"

/* RDNA's DIM field. The shapes that follow these have several samples. */
enum {
	DIM_1D,
	DIM_2D,
	DIM_3D,
	DIM_CUBE,
	DIM_1D_ARRAY,
	DIM_2D_ARRAY
};

/* The registers that an instruction names for its address. The last has the rest after it. */
struct names {
	u8 registers[13];
	u32 count;
};

static bool traces_rays(const struct inst *inst)
{
	return inst->id >= OP_image_bvh_intersect_ray && inst->id <= OP_image_bvh8_intersect_ray;
}

/*
 * A name stands for one register. But from RDNA 3 on, it stands for a whole operand of a ray: the
 * pointer, the extent, the origin, the direction, and then its inverse or the nodes.
 */
static void set_address(struct decoder *decoder, const struct names *names, bool a16)
{
	struct inst *inst = decoder->inst;
	const u8 sizes[] = { inst->id == OP_image_bvh_intersect_ray ? 1 : 2,
			     bvh_is_wide(inst) ? 2 : 1, 3, 3 };
	const bool grouped =
		traces_rays(inst) && names->count > 1 && decoder->family != FAMILY_RDNA2;

	set_register(&inst->src[0], OPERAND_VGPR, names->registers[0]);
	for (u32 i = 0, name = 0, place = 0; i < ARRAY_SIZE(inst->coordinates); i++) {
		inst->coordinates[i] = names->registers[name] + place++;
		if (name + 1 < names->count && place == (grouped ? sizes[name] : 1)) {
			name++;
			place = 0;
		}
	}
	inst->interleaved = a16 && grouped;
	inst->src[0].type = a16 ? TYPE_f16x2 : TYPE_none;
	if (a16 && bvh_is_wide(inst))
		inst->unsupported = "a16";
}

/* Returns whether the mnemonic has a part such as "_c" or "_g16". */
static bool has_part(const struct inst *inst, const char *part)
{
	for (const char *at = inst->name; (at = strstr(at, part));) {
		at += strlen(part);
		if (*at == '_' || !*at)
			return true;
	}
	return false;
}

/*
 * Before a sample's coordinates may come an offset, a bias, a value to compare with, and gradients.
 * With one mipmap level, the bias and the gradients do not matter, nor does a level after them.
 */
static void set_shape(struct inst *inst, u32 shape)
{
	const u32 axes = shape == DIM_CUBE ? 2 : shape % 4 + 1;

	inst->layered = shape >= DIM_CUBE;
	if (shape > DIM_2D_ARRAY && !traces_rays(inst))
		inst->unsupported = "several samples";
	inst->has_offset = has_part(inst, "_o");
	inst->compares = has_part(inst, "_c");
	inst->compared = inst->has_offset + has_part(inst, "_b");
	inst->first_coordinate = inst->compared + inst->compares;
	if (has_part(inst, "_d") || has_part(inst, "_cd"))
		inst->first_coordinate +=
			2 * (has_part(inst, "_g16") ? DIV_ROUND_UP(axes, 2) : axes);
}

/* VSAMPLE differs from VIMAGE by a sampler in the place of a fifth register's name. */
void decode_vimage(struct decoder *decoder)
{
	const u32 first = decoder->words[0], second = decoder->words[1], third = decoder->words[2];
	const bool samples = flag(first, 29);
	const struct names names = { { third, third >> 8, third >> 16, third >> 24, second >> 24 },
				     samples ? 4 : 5 };
	struct inst *inst = decoder->inst;

	inst->size = 12;
	if (!decode_opcode(decoder, ENC_MIMG, field(first, 21, 14)))
		return;
	inst->dst = field(second, 7, 0);
	inst->base = field(second, 15, 9);
	inst->short_descriptor = flag(first, 4);
	inst->sampler = field(second, 29, 23);
	inst->components = field(first, 25, 22);
	inst->unnormalized = samples && flag(first, 13);
	inst->returns = strstr(inst->name, "atomic") && flag(second, 20);
	set_shape(inst, field(first, 2, 0));
	set_address(decoder, &names, flag(first, 6));
	if (flag(first, 5))
		inst->src[1].type = TYPE_f16x2;
}

/* RDNA says what shape it expects, and can have more words with names of registers. */
static void decode_rdna_address(struct decoder *decoder)
{
	const u32 first = decoder->words[0], second = decoder->words[1];
	const bool rdna3 = is_rdna3(decoder);
	const u32 more_words = rdna3 ? flag(first, 0) : field(first, 2, 1);
	struct names names = { { second }, 1 + 4 * more_words };

	memcpy(names.registers + 1, &decoder->words[2], more_words * sizeof(u32));
	decoder->inst->size += more_words * sizeof(u32);
	decoder->inst->short_descriptor = flag(first, 15);
	set_shape(decoder->inst, rdna3 ? field(first, 4, 2) : field(first, 5, 3));
	set_address(decoder, &names, rdna3 ? flag(first, 16) : flag(second, 30));
}

void decode_mimg(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	bool rdna3 = is_rdna3(decoder);
	u32 number = field(first, 24, 18) | (rdna3 ? flag(first, 25) : flag(first, 0)) << 7;
	struct inst *inst = decoder->inst;

	if (!decode_opcode(decoder, ENC_MIMG, number))
		return;
	inst->dst = register_file(decoder, flag(first, 16)) + field(second, 15, 8);
	inst->base = 4 * field(second, 20, 16);
	inst->sampler = 4 * (rdna3 ? field(second, 30, 26) : field(second, 25, 21));
	inst->components = field(first, 11, 8);
	inst->unnormalized = flag(first, rdna3 ? 7 : 12);
	inst->layered = flag(first, 14);
	inst->returns = strstr(inst->name, "atomic") && flag(first, rdna3 ? 14 : 13);
	if (is_rdna(decoder->family))
		decode_rdna_address(decoder);
	else
		set_address(decoder, &(struct names){ { second }, 1 }, flag(first, 15));
	if (rdna3 ? flag(first, 17) : flag(second, 31))
		inst->src[1].type = TYPE_f16x2;
}
