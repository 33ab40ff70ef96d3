/* The software GPU's instruction decoder. The first byte chooses the GPU. */
#include "softgpu/profile.h"
#include "softgpu/wave/decode.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	u32 words[INST_WORDS] = { 0 };
	char name[INST_NAME_SIZE];
	struct inst inst[2];

	if (!size || size - 1 > sizeof(words))
		return 0;
	memcpy(words, data + 1, size - 1);
	for (u32 i = inst_decode(inst, softgpu_profiles[data[0] % softgpu_profile_count].family,
				 words);
	     i--;) {
		inst_name(&inst[i], name);
		if (!inst[i].size || inst[i].size > sizeof(words))
			abort();
	}
	return 0;
}
