/* The core starts once in a process, so each test runs in a child of its own. */
#ifndef TESTS_UNIT_HARNESS_H
#define TESTS_UNIT_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <hip/hip_runtime_api.h>

#include "mock_hsa.h"

struct isolated {
	void (*test)(void);
	int gpu_count;
};

/* A test on a machine with the first `count` of mock_gpus. */
#define ON_GPUS(count, test) \
	{ \
		.name = #test " (GPUs: " #count ")", .test_func = run_isolated, \
		.initial_state = &(struct isolated){ test, count }, \
	}

#define assert_ok(call) assert_int_equal(call, 0)
/* That `call` succeeds and leaves `expected` in `result`. */
#define assert_gives(result, expected, call) \
	do { \
		assert_ok(call); \
		assert_int_equal(result, expected); \
	} while (0)

/*
 * What the main() of a unit test returns. With no argument it runs all tests, with --list it prints
 * their names, and with names it runs those. A name without its " (GPUs: N)" stands for every N.
 */
int run_unit_tests(const struct CMUnitTest *tests, size_t count, int argc, char **argv);

void run_isolated(void **state);
/* Runs `test` in a child. True if it called exit(1) to say that there is no more to try. */
bool in_child(void (*test)(void));

/* What has been written to stderr since the last call. */
const char *errors_said(void);

/* The built-in kernels for a target, as a code object that the caller may change. */
char *read_code_object(const char *target, size_t *out_size);

/* Launches the built-in fill, whose first argument then holds `mark`. */
hipError_t launch_marked(hipStream_t stream, uint64_t mark);

static inline int type_of(const struct mock_record *record)
{
	return record->packet.dispatch.header & 0xff;
}

#endif
