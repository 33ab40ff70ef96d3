/*
 * RCCL's collectives against the CPU: "collectives one|several GPUS". With "several", each GPU has
 * a process of its own. The values are small integers, so a sum is exact in any order.
 */
#include <rccl/rccl.h>
#include <sys/wait.h>

#include "../hip/harness.h"

#define MAX_RANKS 8
/* RCCL has different protocols for small and for large messages. */
static const size_t counts[] = { 1, 1000, 70001 };

enum collective {
	ALL_REDUCE,
	ALL_GATHER,
	SEND_TO_NEXT,
	COLLECTIVES
};

static struct rank {
	ncclComm_t communicator;
	hipStream_t stream;
	float *input, *output;
} ranks[MAX_RANKS];
static int rank_count;

static float value_of(int rank, size_t i)
{
	return (rank + 1) * 1000 + (i * 7 + rank) % 997;
}

static float expected(enum collective which, int rank, size_t count, size_t i)
{
	float sum = 0;

	if (which == ALL_GATHER)
		return value_of(i / count, i % count);
	if (which == SEND_TO_NEXT)
		return value_of((rank + rank_count - 1) % rank_count, i);
	for (int other = 0; other < rank_count; other++)
		sum += value_of(other, i);
	return sum;
}

static void prepare(int rank, size_t count)
{
	struct rank *own = &ranks[rank];
	float *values = calloc(count, sizeof(float));

	for (size_t i = 0; i < count; i++)
		values[i] = value_of(rank, i);
	OK(hipSetDevice(rank));
	OK(hipStreamCreate(&own->stream));
	OK(hipMalloc((void **)&own->input, count * sizeof(float)));
	OK(hipMalloc((void **)&own->output, rank_count * count * sizeof(float)));
	OK(hipMemcpy(own->input, values, count * sizeof(float), hipMemcpyHostToDevice));
	free(values);
}

static void start(enum collective which, int rank, size_t count)
{
	const struct rank *own = &ranks[rank];

	if (which == ALL_REDUCE) {
		EQUAL(ncclAllReduce(own->input, own->output, count, ncclFloat, ncclSum,
				    own->communicator, own->stream),
		      ncclSuccess);
	} else if (which == ALL_GATHER) {
		EQUAL(ncclAllGather(own->input, own->output, count, ncclFloat, own->communicator,
				    own->stream),
		      ncclSuccess);
	} else {
		EQUAL(ncclSend(own->input, count, ncclFloat, (rank + 1) % rank_count,
			       own->communicator, own->stream),
		      ncclSuccess);
		EQUAL(ncclRecv(own->output, count, ncclFloat, (rank + rank_count - 1) % rank_count,
			       own->communicator, own->stream),
		      ncclSuccess);
	}
}

static void verify(enum collective which, int rank, size_t count)
{
	const size_t total = which == ALL_GATHER ? rank_count * count : count;
	float *values = calloc(total, sizeof(float));

	OK(hipSetDevice(rank));
	OK(hipStreamSynchronize(ranks[rank].stream));
	OK(hipMemcpy(values, ranks[rank].output, total * sizeof(float), hipMemcpyDeviceToHost));
	for (size_t i = 0; i < total; i++)
		EQUAL((long)values[i], (long)expected(which, rank, count, i));
	printf("rank %d: collective %d of %zu values is right\n", rank, which, count);
	fflush(stdout);
	free(values);
}

/* Runs everything on this process's ranks, which are those from `first` to before `end`. */
static void run(int first, int end)
{
	const size_t sizes = sizeof(counts) / sizeof(*counts);

	for (int rank = first; rank < end; rank++)
		prepare(rank, counts[sizes - 1]);
	for (size_t step = 0; step < sizes * COLLECTIVES; step++) {
		EQUAL(ncclGroupStart(), ncclSuccess);
		for (int rank = first; rank < end; rank++)
			start(step % COLLECTIVES, rank, counts[step / COLLECTIVES]);
		EQUAL(ncclGroupEnd(), ncclSuccess);
		for (int rank = first; rank < end; rank++)
			verify(step % COLLECTIVES, rank, counts[step / COLLECTIVES]);
	}
	for (int rank = first; rank < end; rank++)
		EQUAL(ncclCommDestroy(ranks[rank].communicator), ncclSuccess);
}

static void run_in_one_process(void)
{
	ncclComm_t communicators[MAX_RANKS];

	EQUAL(ncclCommInitAll(communicators, rank_count, NULL), ncclSuccess);
	for (int rank = 0; rank < rank_count; rank++)
		ranks[rank].communicator = communicators[rank];
	run(0, rank_count);
}

/* The processes are forked before any has used a GPU, and rank 0 tells the others its address. */
static void run_in_several_processes(void)
{
	int channel[2], rank = rank_count - 1, status;
	ncclUniqueId id;

	EQUAL(pipe(channel), 0);
	for (pid_t child; rank && (child = fork()); rank--)
		EXPECT(child > 0);
	if (rank)
		EQUAL(read(channel[0], &id, sizeof(id)), sizeof(id));
	else
		EQUAL(ncclGetUniqueId(&id), ncclSuccess);
	for (int other = 1; !rank && other < rank_count; other++)
		EQUAL(write(channel[1], &id, sizeof(id)), sizeof(id));
	OK(hipSetDevice(rank));
	EQUAL(ncclCommInitRank(&ranks[rank].communicator, rank_count, id, rank), ncclSuccess);
	run(rank, rank + 1);
	while (wait(&status) > 0)
		EQUAL(status, 0);
}

int main(int argc, char **argv)
{
	EQUAL(argc, 3);
	rank_count = atoi(argv[2]);
	EXPECT(rank_count > 1 && rank_count <= MAX_RANKS);
	if (!strcmp(argv[1], "one"))
		run_in_one_process();
	else
		run_in_several_processes();
}
