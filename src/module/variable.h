/* A module's variables: those in its own segments, and the managed ones that it points to. */
#ifndef FEMUR_MODULE_VARIABLE_H
#define FEMUR_MODULE_VARIABLE_H

#include "memory/map.h"
#include "module/loaded.h"

/* Gives the address and the size of a data symbol. A mere label has the size 0. */
FEMUR_API enum femur_status femur_module_locate(const struct femur_module *module, const char *name,
						char **out_base, uint32_t *out_size);
FEMUR_API enum femur_status femur_module_variable(struct femur_module *module, const char *name,
						  struct femur_allocation **out_variable);
/* As femur_module_variable, for a variable with no symbol, whose address came from device code. */
FEMUR_API enum femur_status femur_module_range(struct femur_module *module, char *base, size_t size,
					       struct femur_allocation **out_variable);
/* Tells the module's code that one of its managed variables lives at *memory. */
enum femur_status femur_module_bind(struct femur_module *module, const char *name,
				    char *const *memory);
/*
 * Points the module's managed variables to those of `first`. If `first` is the module itself, it
 * allocates them.
 */
enum femur_status femur_module_create_variables(struct femur_module *module,
						struct femur_module *first);
void femur_module_destroy_variables(struct femur_module *module);

#endif
