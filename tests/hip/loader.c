/*
 * loader which LIBRARY: opens it, and prints the file from which its hipMalloc comes.
 * loader plugin LIBRARY: opens, uses and closes it, several times.
 * loader busy LIBRARY: the same, and then exits while a kernel of the library's runs.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *find(const char *library, const char *name, void **out_handle)
{
	*out_handle = dlopen(library, RTLD_NOW);

	void *symbol = *out_handle ? dlsym(*out_handle, name) : NULL;

	if (!symbol) {
		fprintf(stderr, "%s\n", dlerror());
		exit(EXIT_FAILURE);
	}
	return symbol;
}

/* The loader's own name for a library is not always that of the file which it mapped. */
static int print_file_at(const void *address)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096];
	void *low, *high;

	while (maps && fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%p-%p", &low, &high) == 2 && low <= address && address < high)
			fputs(strchr(line, '/'), stdout);
	}
	return !maps || fclose(maps);
}

int main(int argc, char **argv)
{
	void *handle;

	if (argc != 3)
		return EXIT_FAILURE;
	if (!strcmp(argv[1], "which"))
		return print_file_at(find(argv[2], "hipMalloc", &handle));
	for (int i = 1; i <= 20; i++) {
		int (*twice)(int) = (int (*)(int))find(argv[2], "twice_on_gpu", &handle);

		if (twice(i) != 2 * i || dlclose(handle))
			return EXIT_FAILURE;
	}
	if (!strcmp(argv[1], "busy"))
		return ((int (*)(void))find(argv[2], "keep_gpu_busy", &handle))();
	return EXIT_SUCCESS;
}
