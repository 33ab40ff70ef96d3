/*
 * The __managed__ variables of the program's binaries. The host may use one from the moment that it
 * is registered, which is before main, so it gets its final address without the GPU.
 */
#ifndef FEMUR_RUNTIME_MANAGED_VARIABLE_H
#define FEMUR_RUNTIME_MANAGED_VARIABLE_H

#include "memory/map.h"

struct femur_managed_variable;

/*
 * Copies the variable from `home`, the program's own storage for it, to pages of its own, and
 * points
 * `*pointer` there. Without SVM in the driver, only ROCr can provide such pages, so the runtime
 * must have started.
 */
enum femur_status femur_managed_variable_create(void **pointer, void *home, size_t size,
						struct femur_managed_variable **out_variable);
/* Moves the variable back, since destructors that run later may still read it. */
void femur_managed_variable_destroy(struct femur_managed_variable *variable);
/* Returns NULL if the driver has refused the pages. */
struct femur_allocation *
femur_managed_variable_memory(const struct femur_managed_variable *variable);

/* The runtime is starting. This opens the variables that exist to the GPUs. */
void femur_managed_variables_open(void);

#endif
