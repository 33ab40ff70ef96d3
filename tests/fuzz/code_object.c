/* Code objects, and the metadata of each kernel in them. */
#include "module/code_object.h"
#include "module/kernel.h"
#include "target.h"

static void describe(const struct femur_metadata_entry *entry)
{
	struct femur_kernel kernel = { 0 };
	char *symbol = NULL;

	/* A launch follows the steps unchecked. */
	if (!femur_metadata_describe(entry, &kernel, &symbol)) {
		for (uint32_t i = 0; i < kernel.step_count; i++) {
			if ((uint64_t)kernel.steps[i].to + kernel.steps[i].size >
			    kernel.kernarg_bytes)
				abort();
		}
	}
	free(kernel.steps);
	free(kernel.name);
	free(symbol);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct femur_code_object object;

	if (!femur_code_object_read((struct femur_bytes){ (const char *)data, size }, &object)) {
		if (object.size > size)
			abort();
		for (size_t i = 0; i < object.metadata.count; i++)
			describe(&object.metadata.entries[i]);
		femur_metadata_format(&object.metadata, 1);
	}
	femur_code_object_finish(&object);
	return 0;
}
