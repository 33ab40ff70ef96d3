#include "transpose.h"

#include "integer.h"

static u32 element_bits(enum opcode_id id)
{
	switch (id) {
	case OP_ds_read_b64_tr_b4:
		return 4;
	case OP_ds_read_b96_tr_b6:
		return 6;
	case OP_ds_read_b64_tr_b8:
	case OP_load_tr_b64:
		return 8;
	default:
		return 16;
	}
}

/*
 * A group of lanes, 16 on CDNA and 8 on RDNA, has loaded a matrix row by row, with a column for
 * each lane. Each lane gets its column. In RDNA's wave64, lanes from 32 up get the second half of
 * it.
 */
void transpose_loaded(struct wave *wave, const struct inst *inst)
{
	const u32 bits = element_bits(inst->id), loaded = inst->opcode->bytes * 8 / bits;
	const u32 columns = is_rdna(wave->family) ? 8 : 16,
		  sources = is_rdna(wave->family) ? 32 : LANES;
	const u32 count = loaded * sources / wave->width;

	for (u32 lane = 0; lane < wave->width; lane++) {
		u32 words[5] = { 0 };

		for (u32 i = 0; i < count; i++) {
			const u32 place = (lane / sources * count + i) * columns + lane % columns;
			const u32 source = lane % sources / columns * columns + place / loaded;
			const u32 bit = place % loaded * bits, reg = REG_TEMP + bit / 32;
			const u64 element =
				funnel(wave->v[reg + 1][source], wave->v[reg][source], bit % 32) &
				ones(bits);

			store_pair(&words[i * bits / 32],
				   load_pair(&words[i * bits / 32]) | element << i * bits % 32);
		}
		for (u32 i = 0; i < count * bits / 32; i++)
			wave->v[inst->dst + i][lane] = words[i];
	}
}
