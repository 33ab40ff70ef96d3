/* What a kernel's printf sends: as the pieces of a hostcall, and as one message. */
#include "hostcall/printf.h"
#include "target.h"

#define SLOT_WORDS 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t count = size / sizeof(uint64_t);
	uint64_t *words =
		memcpy(malloc(count * sizeof(*words) + !count), data, count * sizeof(*words));
	char *format = strndup((const char *)data, size), *kinds = malloc(strlen(format) + 1);

	femur_printf_format(stdout, words, count);
	femur_printf_list_arguments(format, kinds);
	for (size_t i = 0; i + SLOT_WORDS <= count; i += SLOT_WORDS)
		femur_printf_receive(&words[i]);
	free(kinds);
	free(format);
	free(words);
	return 0;
}
