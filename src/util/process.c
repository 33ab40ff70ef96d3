#include "util/process.h"

#include <stdatomic.h>
#include <sys/random.h>
#include <unistd.h>

uint32_t femur_process_number(void)
{
	static _Atomic uint32_t number;
	uint32_t none = 0, drawn = 0;

	if (!number) {
		if (getrandom(&drawn, sizeof(drawn), GRND_NONBLOCK) < 0 || !drawn)
			drawn = getpid();
		atomic_compare_exchange_strong(&number, &none, drawn);
	}
	return number;
}
