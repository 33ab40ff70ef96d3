/* As ordering.hip, for the waits of the OpenMP layer. */
#include <dlfcn.h>
#include <omp.h>
#include <unistd.h>

#include "../harness.h"

enum {
	THREADS = 3,
	WORDS = 1 << 16
};

static int count_packets(FILE *record)
{
	char line[4096];
	int count = 0;

	clearerr(record);
	while (fgets(line, sizeof(line), record))
		count += strncmp(line, "packet ", strlen("packet ")) == 0;
	return count;
}

/* It comes first, since the first use of a device loads the code. Any stream may run it next. */
CASE(on_femur, an_image_is_ready_once_it_is_loaded)
{
	EXPECT(!omp_target_is_present(&(int){ 0 }, 0));

	FILE *record = fopen(getenv("FEMUR_SOFT_RECORD"), "r");

	EXPECT(record && count_packets(record) > 0);
	usleep(100000);
	EXPECT(count_packets(record) == 0);
	fclose(record);
}

CASE(on_femur, threads_find_data_there_that_another_has_mapped)
{
	static int words[WORDS];

	for (int round = 1; round <= 20; round++) {
		words[WORDS - 1] = round;
#pragma omp parallel num_threads(THREADS)
		{
			int seen = 0;

#pragma omp barrier
#pragma omp target map(to : words) map(from : seen)
			seen = words[WORDS - 1];
			EXPECT(seen == round);
		}
	}
}

static void set_late(void *flag)
{
	usleep(100000);
	*(volatile int *)flag = 1;
}

CASE(on_femur, using_an_interop_object_waits_for_its_stream)
{
	void *hip = dlopen("libamdhip64.so.7", RTLD_LAZY);
	int (*call)(void *, void (*)(void *), void *) =
		hip ? dlsym(hip, "hipLaunchHostFunc") : NULL;
	omp_interop_t object = omp_interop_none;
	static int flag;

#pragma omp interop init(targetsync : object)
	EXPECT(call &&
	       !call(omp_get_interop_ptr(object, omp_ipr_targetsync, NULL), set_late, &flag));
#pragma omp interop use(object)
	EXPECT(flag);
#pragma omp interop destroy(object)
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
