/* Lowers the instructions that move data between lanes. */
#ifndef SOFTGPU_WAVE_TRANSLATE_PERMUTE_H
#define SOFTGPU_WAVE_TRANSLATE_PERMUTE_H

#include "block.h"

enum lowering lower_crosslane(struct block *block, struct entry *entry);

/* Applies DPP to one word of a source, and gives the boolean of the lanes that may be written. */
struct node *lower_dpp(struct block *block, const struct inst *inst, struct node *word,
		       struct node **out_enabled);

#endif
