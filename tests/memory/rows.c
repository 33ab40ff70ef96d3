/* OpenMP's mappings can use nearly all of a device of 16 GiB, and give their memory back. */
#include <omp.h>
#include <sys/mman.h>

#include "../harness.h"

#define GIBIBYTE ((size_t)1 << 30)

/* No byte of the rows is touched. */
static void map_rows(const char *rows, size_t count, size_t size, bool enter)
{
	for (const char *row = rows; row < rows + count * size; row += size) {
		if (enter) {
#pragma omp target enter data map(alloc : row[:size])
		} else {
#pragma omp target exit data map(delete : row[:size])
		}
	}
}

CASE(on_femur, rows_of_any_size_fill_the_device_and_leave_it_empty)
{
	static const size_t sizes[] = { 270000, 1100000, 2100000, 35000000 };
	const size_t wanted = 16 * GIBIBYTE / 100 * 95;
	char *rows = mmap(NULL, 16 * GIBIBYTE, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	EXPECT(rows != MAP_FAILED);
	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		const size_t count = wanted / sizes[i] + 1;

		map_rows(rows, count, sizes[i], true);
		EXPECT(omp_target_is_present(rows + count * sizes[i] - 1, 0));
		map_rows(rows, count, sizes[i], false);

		void *whole = omp_target_alloc(wanted, 0);

		EXPECT(whole);
		omp_target_free(whole, 0);
	}
}

static long resident_mebibytes(void)
{
	char line[128] = "";
	FILE *file = fopen("/proc/self/statm", "r");

	EXPECT(file && fgets(line, sizeof(line), file) && !fclose(file));
	return strtol(strchr(line, ' '), NULL, 10) / 256;
}

/* The software GPU's memory counts as the process's own. */
CASE(everywhere, unmapped_rows_are_given_back_at_once)
{
	enum {
		COUNT = 800,
		SIZE = 400000
	};
	char *rows = calloc(COUNT, SIZE);
	int word = 0;

#pragma omp target map(word)
	word++;

	const long before = resident_mebibytes();

	for (const char *row = rows; row < rows + (size_t)COUNT * SIZE; row += SIZE) {
#pragma omp target enter data map(to : row[:SIZE])
	}
	map_rows(rows, COUNT, SIZE, false);
	free(rows);
	EXPECT(resident_mebibytes() - before < 100);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
