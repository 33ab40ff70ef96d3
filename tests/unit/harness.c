#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hip/compiler.h"

static int error_file;
static off_t errors_read;

const char *errors_said(void)
{
	static char text[1 << 16];
	ssize_t length = pread(error_file, text, sizeof(text) - 1, errors_read);

	length = MAX(length, 0);
	errors_read += length;
	text[length] = '\0';
	return text;
}

bool in_child(void (*test)(void))
{
	const char *seconds = getenv("TEST_SECONDS");
	int status, outer_file = error_file;

	error_file = memfd_create("stderr", 0);
	errors_read = 0;
	fflush(NULL);
	if (!fork()) {
		/* CMocka would otherwise jump back into the child's copy of the runner. */
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		dup2(error_file, STDERR_FILENO);
		alarm(seconds ? strtoul(seconds, NULL, 10) : 60);
		test();
		_exit(0);
	}
	wait(&status);

	bool passed = WIFEXITED(status) && WEXITSTATUS(status) <= 1;

	if (!passed)
		fprintf(stderr, "%s\n", errors_said());
	close(error_file);
	error_file = outer_file;
	assert_true(passed);
	return WEXITSTATUS(status);
}

void run_isolated(void **state)
{
	const struct isolated *isolated = *state;

	mock.gpu_count = isolated->gpu_count;
	assert_false(in_child(isolated->test));
}

static bool has_name(const struct CMUnitTest *test, const char *name)
{
	const size_t length = strlen(name);

	return strncmp(test->name, name, length) == 0 &&
	       (!test->name[length] || strncmp(test->name + length, " (", 2) == 0);
}

int run_unit_tests(const struct CMUnitTest *tests, size_t count, int argc, char **argv)
{
	bool named[count];
	size_t chosen_count = 0;

	if (argc == 2 && strcmp(argv[1], "--list") == 0) {
		for (size_t i = 0; i < count; i++)
			puts(tests[i].name);
		return EXIT_SUCCESS;
	}
	memset(named, argc == 1, sizeof(named));
	for (char **name = argv + 1; *name; name++) {
		bool found = false;

		for (size_t i = 0; i < count; i++) {
			if (has_name(&tests[i], *name))
				found = named[i] = true;
		}
		if (!found) {
			fprintf(stderr, "%s has no case \"%s\"; --list names its cases\n", argv[0],
				*name);
			return 2;
		}
	}

	/* CMocka takes the number of tests from the size of the array, and skips empty entries. */
	struct CMUnitTest chosen[count];

	memset(chosen, 0, sizeof(chosen));
	for (size_t i = 0; i < count; i++) {
		if (named[i])
			chosen[chosen_count++] = tests[i];
	}
	return cmocka_run_group_tests(chosen, NULL, NULL) ? EXIT_FAILURE : EXIT_SUCCESS;
}

char *read_code_object(const char *target, size_t *out_size)
{
	static char images[8][1 << 16];
	static unsigned count;
	char path[64], *image = images[count++ % COUNT_OF(images)];

	snprintf(path, sizeof(path), "src/module/builtin-%.*s.co", (int)strcspn(target, ":"),
		 target);

	FILE *file = fopen(path, "r");

	assert_non_null(file);
	*out_size = fread(image, 1, sizeof(images[0]), file);
	fclose(file);
	return image;
}

hipError_t launch_marked(hipStream_t stream, uint64_t mark)
{
	static const char stubs[COUNT_OF(mock_gpus)];
	static bool registered[COUNT_OF(mock_gpus)];
	int device = hipGetStreamDeviceId(stream);
	uint64_t zero = 0;

	if (device < 0)
		return hipErrorInvalidHandle;
	if (!registered[device]) {
		size_t size;
		struct hip_fat_binary binary = { HIP_FAT_BINARY_MAGIC, 1,
						 read_code_object(mock_gpus[device].isa, &size) };

		__hipRegisterFunction(__hipRegisterFatBinary(&binary), &stubs[device], "",
				      "femur_fill");
		registered[device] = true;
	}
	return hipLaunchKernel(&stubs[device], (dim3){ 2, 3, 4 }, (dim3){ 8, 4, 2 },
			       (void *[]){ &mark, &zero, &zero, &zero }, 48, stream);
}
