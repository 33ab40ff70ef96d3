/* The execution units. Each returns the handler for a decoded instruction of its kind. */
#ifndef SOFTGPU_WAVE_UNITS_H
#define SOFTGPU_WAVE_UNITS_H

#include "wave.h"

inst_handler *scalar_handler(const struct inst *inst);
inst_handler *crosslane_handler(const struct inst *inst);
inst_handler *matrix_handler(const struct inst *inst);
/* All conversions have the same one. */
inst_handler convert_elements;
/* buffer_store_lds_dword */
inst_handler store_from_lds;

/* These two also prepare the instruction for its handler, and may set inst->unsupported. */
inst_handler *vector_handler(struct inst *inst);
inst_handler *memory_handler(struct inst *inst);

#endif
