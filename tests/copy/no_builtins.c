/* A core that is linked with this is as one built by a clang that knows none of the GPUs. */
#include <stddef.h>

const void *__wrap_femur_embedded_choose(void)
{
	return NULL;
}
