/* For the programs in C, which run in the build folder. */
#ifndef TESTS_MODULE_SUPPORT_H
#define TESTS_MODULE_SUPPORT_H

#include "../harness.h"

#define MODULE "tests/module/module.co"

/* The next call overwrites the result. */
static inline char *read_file(const char *path)
{
	static char image[1 << 20];
	FILE *file = fopen(path, "r");
	size_t size;

	EXPECT(file);
	size = fread(image, 1, sizeof(image), file);
	EXPECT(size > 0 && size < sizeof(image));
	EQUAL(fclose(file), 0);
	return image;
}

#endif
