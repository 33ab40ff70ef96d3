/* The hooks through which texture references learn of a reset or an unload. */
#ifndef FEMUR_HIP_LEGACY_TEXTURE_REFERENCE_H
#define FEMUR_HIP_LEGACY_TEXTURE_REFERENCE_H

#include "hip/entry.h"
#include "runtime/loader.h"

/* The device is about to be reset, which destroys the textures that references are bound to. */
void hip_unbind_references(const struct femur_device *device);
/* The module is about to be unloaded, and its references end with it. */
void hip_forget_references(const struct femur_module *module);

/* The compiler passes further arguments to these two, which only repeat what the variable says. */
FEMUR_API void __hipRegisterTexture(void *binary, const void *shadow, const char *host_name,
				    const char *name);
FEMUR_API void __hipRegisterSurface(void *binary, const void *shadow, const char *host_name,
				    const char *name);

#endif
