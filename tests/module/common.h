/* For the programs in C, which run in the build folder. */
#ifndef TESTS_MODULE_COMMON_H
#define TESTS_MODULE_COMMON_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#define assert_ok(call) assert_int_equal(call, 0)

#define MODULE "tests/module/module.co"

/* The next call overwrites the result. */
static inline char *read_file(const char *path)
{
	static char image[1 << 20];
	FILE *file = fopen(path, "r");

	assert_non_null(file);
	assert_in_range(fread(image, 1, sizeof(image), file), 1, sizeof(image) - 1);
	assert_ok(fclose(file));
	return image;
}

#endif
