/* Chooses the instructions of a block, and lowers them into the intermediate representation. */
#ifndef SOFTGPU_WAVE_TRANSLATE_LOWER_H
#define SOFTGPU_WAVE_TRANSLATE_LOWER_H

#include "emit.h"

/*
 * Takes a block that has just begun at the entry. Fills in the outline, except for the sites. The
 * block has at least one instruction.
 */
void lower_block(struct block *block, struct decoded_cache *decoded, struct liveness *liveness,
		 struct entry *entry, struct outline *outline);

#endif
