/* An AMDGPU code object: an ELF shared object whose notes describe its kernels. */
#ifndef FEMUR_MODULE_CODE_OBJECT_H
#define FEMUR_MODULE_CODE_OBJECT_H

#include "module/bundle.h"
#include "module/metadata.h"

/*
 * In device code a managed variable is a pointer. The symbol with this suffix holds its initial
 * value.
 */
#define FEMUR_MANAGED_SUFFIX ".managed"

struct femur_code_object {
	size_t size; /* The size follows from the ELF headers. */
	int version;
	const char *processor; /* That of the ELF header, or NULL. */
	size_t constant_bytes;
	FEMUR_VECTOR(char *) managed; /* The names of its __managed__ variables. */
	struct femur_metadata metadata;
};

/*
 * Checks the ELF structure, which ROCr's loader would trust, and reads the metadata. Other bytes
 * may follow the code object, and `code` is not needed afterwards. The caller must call
 * femur_code_object_finish, even after a failure.
 */
enum femur_status femur_code_object_read(struct femur_bytes code,
					 struct femur_code_object *out_object);
void femur_code_object_finish(struct femur_code_object *object);

/* Returns the version in the ELF header without checking the rest, or 0 if `code` is too short. */
FEMUR_API int femur_code_object_version(struct femur_bytes code);

/* Gives the target of a code object. For code of another processor, it silently returns false. */
FEMUR_API bool femur_code_object_target(struct femur_bytes code,
					char out_target[FEMUR_TARGET_BYTES]);

#endif
