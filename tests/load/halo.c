/*
 * A stencil on a torus, whose rows are shared out among MPI's ranks. In each step a rank trades its
 * first and last row with its neighbours, while its GPU works on the rows between them.
 */
#include <string.h>

#include <mpi.h>

#include "../../examples/check.h"
#include "kernels.h"

enum {
	ROWS = 24,
	STEPS = 50,
};

typedef uint32_t row[COLUMNS];

static int rank, ranks;

/* On the device, rows 1 to `count` are the rank's own. Fills the one before and the one after. */
static void trade(row *rows, int count, row *pinned, hipStream_t stream)
{
	const int up = (rank + ranks - 1) % ranks, down = (rank + 1) % ranks;

	CHECK(hipMemcpyAsync(pinned[0], rows[1], sizeof(row), hipMemcpyDefault, stream));
	CHECK(hipMemcpyAsync(pinned[1], rows[count], sizeof(row), hipMemcpyDefault, stream));
	CHECK(hipStreamSynchronize(stream));
	MPI_Sendrecv_replace(pinned[0], COLUMNS, MPI_UINT32_T, up, 0, down, 0, MPI_COMM_WORLD,
			     MPI_STATUS_IGNORE);
	MPI_Sendrecv_replace(pinned[1], COLUMNS, MPI_UINT32_T, down, 1, up, 1, MPI_COMM_WORLD,
			     MPI_STATUS_IGNORE);
	CHECK(hipMemcpyAsync(rows[count + 1], pinned[0], sizeof(row), hipMemcpyDefault, stream));
	CHECK(hipMemcpyAsync(rows[0], pinned[1], sizeof(row), hipMemcpyDefault, stream));
}

static void solve_on_gpu(row *own, int count)
{
	hipStream_t edges, inside;
	row *grids[2], *pinned;

	CHECK(hipStreamCreate(&edges));
	CHECK(hipStreamCreate(&inside));
	CHECK(hipHostMalloc((void **)&pinned, 2 * sizeof(row), 0));
	for (int i = 0; i < 2; i++)
		CHECK(hipMalloc((void **)&grids[i], (count + 2) * sizeof(row)));
	CHECK(hipMemcpy(grids[0][1], own, count * sizeof(row), hipMemcpyDefault));
	for (int step = 0; step < STEPS; step++) {
		row *from = grids[step % 2], *to = grids[(step + 1) % 2];

		launch_relax(to[2], from[2], count - 2, inside);
		trade(from, count, pinned, edges);
		launch_relax(to[1], from[1], 1, edges);
		launch_relax(to[count], from[count], 1, edges);
		CHECK(hipDeviceSynchronize());
	}
	CHECK(hipMemcpy(own, grids[STEPS % 2][1], count * sizeof(row), hipMemcpyDefault));
}

static void solve_on_cpu(row *grid)
{
	static uint32_t old[(ROWS + 2) * COLUMNS];

	for (int step = 0; step < STEPS; step++) {
		for (int y = 0; y < ROWS + 2; y++)
			memcpy(old + y * COLUMNS, grid[(y + ROWS - 1) % ROWS], sizeof(row));
		for (int y = 0; y < ROWS; y++) {
			for (int x = 0; x < COLUMNS; x++)
				grid[y][x] = RELAX(old + (y + 1) * COLUMNS, x);
		}
	}
}

int main(int argc, char **argv)
{
	static row grid[ROWS], own[ROWS], result[ROWS];
	uint64_t noise = 0, digest = 0;
	int devices;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	CHECK(hipGetDeviceCount(&devices));
	CHECK(hipSetDevice(rank % devices));

	const int count = ROWS / ranks;

	for (int i = 0; i < ROWS * COLUMNS; i++)
		grid[i / COLUMNS][i % COLUMNS] = (noise = STIR(noise, 1)) >> 32;
	memcpy(own, grid[rank * count], count * sizeof(row));
	solve_on_gpu(own, count);
	MPI_Gather(own, count * COLUMNS, MPI_UINT32_T, result, count * COLUMNS, MPI_UINT32_T, 0,
		   MPI_COMM_WORLD);
	MPI_Finalize();
	if (rank)
		return EXIT_SUCCESS;

	solve_on_cpu(grid);
	for (int i = 0; i < ROWS * COLUMNS; i++)
		digest = STIR(digest, result[i / COLUMNS][i % COLUMNS]);
	printf("%d ranks: %016lx %s the CPU\n", ranks, digest,
	       memcmp(grid, result, sizeof(grid)) ? "differs from" : "agrees with");
	return EXIT_SUCCESS;
}
