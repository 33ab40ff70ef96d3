/* An AMDGPU code object: an ELF shared object whose notes describe its kernels. */
#ifndef FEMUR_MODULE_CODE_OBJECT_H
#define FEMUR_MODULE_CODE_OBJECT_H

#include "module/bundle.h"
#include "module/metadata.h"

/* A managed variable is a pointer; the symbol with this suffix has its size and first value. */
#define FEMUR_MANAGED_SUFFIX ".managed"

struct femur_code_object {
	size_t size; /* By its own headers. */
	int version;
	size_t constant_bytes;
	FEMUR_VECTOR(char *) managed; /* The names of its __managed__ variables. */
	struct femur_metadata metadata;
};

/*
 * Checks the structure, since ROCr's loader trusts it, and reads the metadata. `code` may be
 * followed by other bytes, and is not needed afterwards. The caller finishes the object, on
 * failure too.
 */
enum femur_status femur_code_object_read(struct femur_bytes code,
					 struct femur_code_object *out_object);
void femur_code_object_finish(struct femur_code_object *object);

/* By its first bytes, unchecked; 0 if it is too short. */
FEMUR_API int femur_code_object_version(struct femur_bytes code);

/* The target of a code object. False, silently, for code of another kind of processor. */
FEMUR_API bool femur_code_object_target(struct femur_bytes code,
					char out_target[FEMUR_TARGET_BYTES]);

#endif
