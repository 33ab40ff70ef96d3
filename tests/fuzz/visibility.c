/* Lists of visible devices. */
#include <stdio.h>

#include "device/visibility.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char uuids[3][FEMUR_UUID_BYTES] = { "GPU-aaaa000000000001", "GPU-aaab000000000002",
						   "GPU-XX" };
	static char variable[4096];
	unsigned seen = 0;
	int order[3];

	/* setenv would keep every value. */
	snprintf(variable, sizeof(variable), "HIP_VISIBLE_DEVICES=%.*s", (int)size,
		 size ? (const char *)data : "");
	putenv(variable);
	for (int i = femur_visible_devices(uuids, 3, order); i--; seen |= 1u << order[i]) {
		if (order[i] < 0 || order[i] > 2 || seen >> order[i] & 1)
			abort();
	}
	return 0;
}
