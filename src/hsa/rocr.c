/*
 * ROCr is linked rather than opened at first use: it is then mapped before the program's static
 * constructors run, so its own destructors run after the program's.
 */
#include "hsa/table.h"

/*
 * The newer functions are weak, and have C names of our own that clash with none of ROCr's headers.
 */
#define X(name, ...) \
	hsa_status_t newer_##name(__VA_ARGS__) __asm__("hsa_" #name) __attribute__((weak));
FEMUR_HSA_NEWER_FUNCTIONS(X)
#undef X

#define ALWAYS(name) .name = hsa_##name,
#define NEWER(name, ...) .name = newer_##name,

const struct femur_hsa femur_hsa = { FEMUR_HSA_FUNCTIONS(ALWAYS) FEMUR_HSA_NEWER_FUNCTIONS(NEWER) };
