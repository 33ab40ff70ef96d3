/*
 * scale [TEXT]: what each step costs at a size and at ten times that, for the cases whose names
 * contain the text. Time is the calling thread's CPU time, and memory is what stays resident.
 */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../measure.h"
#include "scale.h"

enum {
	MOST_STEPS = 16,
	RUNS = 3,
};

static const struct scale_case {
	const char *name;
	void (*run)(size_t count);
	size_t count;
} cases[] = {
	{ "kernels in one binary", kernels_in_one_binary, 100000 },
	{ "kernels in binaries of 100", kernels_in_binaries_of_100, 100000 },
	{ "allocations by hipMalloc", device_allocations, 1000000 },
	{ "allocations by hipMallocAsync", pool_allocations, 1000000 },
	{ "nodes in a chain", graph_chain, 100000 },
	{ "nodes side by side", graph_fan, 100000 },
	{ "nodes captured from two streams", graph_captured, 100000 },
	{ "nodes in a child graph", graph_in_a_child, 100000 },
	{ "nodes that are child graphs", graph_of_children, 100000 },
};

/* Shared with the children, which keep the best of their times in it. */
struct figures {
	struct {
		const char *name;
		double ns;
	} steps[MOST_STEPS];
	double peak_bytes;
};

static struct figures *figures;

static double resident_bytes(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	double pages;

	if (!file || fscanf(file, "%*d %lf", &pages) != 1)
		abort();
	fclose(file);
	return pages * getpagesize();
}

void step(const char *name)
{
	static double start, first_bytes;
	static int index;
	const double ns = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start, bytes = resident_bytes();

	if (!name && !index)
		first_bytes = bytes;
	if (bytes - first_bytes > figures->peak_bytes)
		figures->peak_bytes = bytes - first_bytes;
	if (name && (!figures->steps[index].name || ns < figures->steps[index].ns))
		figures->steps[index].ns = ns;
	if (name)
		figures->steps[index++].name = name;
	start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

void *array_of(size_t count, size_t size)
{
	void *array = mmap(NULL, count * size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (array == MAP_FAILED)
		abort();
	return array;
}

void shuffle(void **items, size_t count)
{
	for (; count > 1; count--) {
		void **other = &items[lrand48() % count], *item = *other;

		*other = items[count - 1];
		items[count - 1] = item;
	}
}

static void run_apart(const struct scale_case *what, size_t count, struct figures *out_figures)
{
	int status;

	fflush(stdout);
	if (!fork()) {
		figures = out_figures;
		/* So that a wait for the GPU takes no CPU time. */
		CHECK(hipSetDeviceFlags(hipDeviceScheduleBlockingSync));
		what->run(count);
		_exit(EXIT_SUCCESS);
	}
	if (wait(&status) < 0 || status)
		exit(EXIT_FAILURE);
}

static void print_row(const char *name, const char *unit, double small, double large)
{
	printf("  %-28s %10.2f %10.2f %-3s %6.1f\n", name, small, large, unit, large / small);
}

static void compare(const struct scale_case *what)
{
	struct figures *both = mmap(NULL, 2 * sizeof(*both), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	for (int run = 0; run < RUNS; run++) {
		run_apart(what, what->count / 10, &both[0]);
		run_apart(what, what->count, &both[1]);
	}
	printf("%-31s%10zu %10zu      ratio\n", what->name, what->count / 10, what->count);
	for (int i = 0; both->steps[i].name; i++)
		print_row(both->steps[i].name, "ms", both[0].steps[i].ns / 1e6,
			  both[1].steps[i].ns / 1e6);
	print_row("memory", "MB", both[0].peak_bytes / 1e6, both[1].peak_bytes / 1e6);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (argc < 2 || strstr(cases[i].name, argv[1]))
			compare(&cases[i]);
	}
	return EXIT_SUCCESS;
}
