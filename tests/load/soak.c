/*
 * soak OPERATIONS SEED: threads do a random mix of operations on all GPUs, in ten rounds. After
 * each, they verify their results and the process's holdings are counted.
 */
#include <pthread.h>

#include "../../examples/check.h"
#include "census.h"
#include "operations.h"

enum {
	WORKERS = 16,
	ROUNDS = 10,
	MOST_LATE_ENGINES = 6,
};

/*
 * Caches, pools and queues follow the most work that was ever in flight, so a later round may hold
 * a little more than an earlier one. How much does not depend on the number of operations.
 */
static const struct {
	const char *name;
	long slack;
} holdings[HOLDINGS] = {
	[RESIDENT_KIB] = { "resident KiB", 32768 },
	[HEAP_KIB] = { "heap KiB", 512 },
	[GPU_BLOCKS] = { "GPU blocks", 64 },
	[DESCRIPTORS] = { "descriptors", 0 },
	[SIGNALS] = { "signals", 512 },
	[THREADS] = { "threads", 24 },
	[QUEUES] = { "queues", 16 },
};

static pthread_barrier_t barrier;
static long share, seed; /* A worker's operations in a round. */
static int devices;
static uint64_t argument_wraps[WORKERS];

static void *work(void *argument)
{
	const long index = (long)argument;
	struct worker worker;

	worker_start(&worker, index % devices, (index + 1) % devices, seed * WORKERS + index);
	for (int round = 0; round < ROUNDS; round++) {
		for (long i = 0; i < share; i++)
			worker_operate(&worker);
		argument_wraps[index] = worker_verify(&worker).wraps;
		pthread_barrier_wait(&barrier);
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

/* Workers on one GPU may have seen the same wraps, so each GPU counts with its highest. */
static uint64_t argument_ring_wraps(void)
{
	uint64_t sum = 0;

	for (int device = 0; device < devices; device++) {
		uint64_t most = 0;

		for (int i = device; i < WORKERS; i += devices)
			most = argument_wraps[i] > most ? argument_wraps[i] : most;
		sum += most;
	}
	return sum;
}

/* ROCr takes a MiB of the heap for a DMA engine at its first use, which may be in the second half.
 */
static long kib_for_engines(long counts[ROUNDS][HOLDINGS])
{
	long engines = 0;

	for (int round = ROUNDS / 2; round < ROUNDS; round++) {
		const long step = counts[round][HEAP_KIB] - counts[round - 1][HEAP_KIB];

		engines += step > 0 ? step / 1000 : 0;
	}
	return 1024 * (engines < MOST_LATE_ENGINES ? engines : MOST_LATE_ENGINES);
}

/*
 * A thread that runs far ahead of the GPU just once takes hundreds of signals, which then stay in
 * the pool. A leak shows in every round, so the second half's largest step counts like its second
 * largest.
 */
static long signals_for_one_burst(long counts[ROUNDS][HOLDINGS])
{
	long largest = 0, second = 0;

	for (int round = ROUNDS / 2; round < ROUNDS; round++) {
		const long step = counts[round][SIGNALS] - counts[round - 1][SIGNALS];

		second = step > largest ? largest : step > second ? step : second;
		largest = step > largest ? step : largest;
	}
	return largest - second;
}

/* Compares the peaks of the run's two halves. */
static int count_growing(long counts[ROUNDS][HOLDINGS])
{
	int growing = 0;

	for (int i = 0; i < HOLDINGS; i++) {
		long peaks[2] = { 0 };

		for (int round = 0; round < ROUNDS; round++) {
			long *peak = &peaks[round >= ROUNDS / 2];

			*peak = counts[round][i] > *peak ? counts[round][i] : *peak;
		}
		/* A sanitizer's own records grow with the run. */
		if (i == RESIDENT_KIB && getenv("SANITIZER_LIBRARY"))
			continue;
		if (peaks[1] > peaks[0] + holdings[i].slack +
				       (i == HEAP_KIB ? kib_for_engines(counts) : 0) +
				       (i == SIGNALS ? signals_for_one_burst(counts) : 0)) {
			printf("%s grew from %ld to %ld\n", holdings[i].name, peaks[0], peaks[1]);
			growing++;
		}
	}
	return growing;
}

int main(int argc, char **argv)
{
	long counts[ROUNDS][HOLDINGS];
	pthread_t threads[WORKERS];

	if (argc != 3)
		return 2;
	share = (strtol(argv[1], NULL, 10) + WORKERS * ROUNDS - 1) / (WORKERS * ROUNDS);
	seed = strtol(argv[2], NULL, 10);
	CHECK(hipGetDeviceCount(&devices));
	setlinebuf(stdout);
	printf("%d threads on %d GPUs, from seed %ld\n%13s", WORKERS, devices, seed, "operations");
	for (int i = 0; i < HOLDINGS; i++)
		printf("%13s", holdings[i].name);
	puts("");

	pthread_barrier_init(&barrier, NULL, WORKERS + 1);
	for (long i = 0; i < WORKERS; i++) {
		if (pthread_create(&threads[i], NULL, work, (void *)i))
			abort();
	}
	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&barrier);
		take_census(counts[round]);
		printf("%13ld", (round + 1) * share * WORKERS);
		for (int i = 0; i < HOLDINGS; i++)
			printf("%13ld", counts[round][i]);
		puts("");
		pthread_barrier_wait(&barrier);
	}
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);

	printf("rings of packets wrapped %ld times, and of arguments at least %lu times\n",
	       packet_ring_wraps(), argument_ring_wraps());
	if (count_growing(counts))
		return EXIT_FAILURE;
	puts("every result was right, and nothing grew beyond its allowance");
	return EXIT_SUCCESS;
}
