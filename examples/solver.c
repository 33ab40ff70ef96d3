/* Conjugate gradients with OpenMP offloading: the data stays on the GPU, and only sums return. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	SIDE = 48,
	CELLS = SIDE * SIDE,
	MAX_STEPS = 200
};

/* One row of a shifted Laplacian on a square grid, times `v`. */
#pragma omp declare target
static double apply(const double *v, int cell)
{
	const int x = cell % SIDE, y = cell / SIDE;

	return 5 * v[cell] - (x > 0 ? v[cell - 1] : 0) - (x < SIDE - 1 ? v[cell + 1] : 0) -
	       (y > 0 ? v[cell - SIDE] : 0) - (y < SIDE - 1 ? v[cell + SIDE] : 0);
}
#pragma omp end declare target

/* Solves for `x`, which starts as zero; `r` starts as the right-hand side. Returns the steps. */
static int solve(double *x, double *r)
{
	static double p[CELLS], q[CELLS];
	double norm = 0;
	int step = 0;

#pragma omp target data map(tofrom : x[:CELLS]) map(to : r[:CELLS]) map(alloc : p, q)
	{
#pragma omp target teams distribute parallel for reduction(+ : norm)
		for (int i = 0; i < CELLS; i++) {
			p[i] = r[i];
			norm += r[i] * r[i];
		}
		for (; step < MAX_STEPS && norm > 1e-20; step++) {
			double curvature = 0, next_norm = 0;

#pragma omp target teams distribute parallel for reduction(+ : curvature)
			for (int i = 0; i < CELLS; i++) {
				q[i] = apply(p, i);
				curvature += p[i] * q[i];
			}
#pragma omp target teams distribute parallel for reduction(+ : next_norm)
			for (int i = 0; i < CELLS; i++) {
				x[i] += norm / curvature * p[i];
				r[i] -= norm / curvature * q[i];
				next_norm += r[i] * r[i];
			}
#pragma omp target teams distribute parallel for
			for (int i = 0; i < CELLS; i++)
				p[i] = r[i] + next_norm / norm * p[i];
			norm = next_norm;
		}
	}
	return step;
}

int main(void)
{
	static double truth[CELLS], x[CELLS], b[CELLS];
	int on_host = 1;

#pragma omp target map(from : on_host)
	on_host = omp_is_initial_device();

	for (int i = 0; i < CELLS; i++)
		truth[i] = sin(i * 0.01) + i % 7;
	for (int i = 0; i < CELLS; i++)
		b[i] = apply(truth, i);

	const int steps = solve(x, b);

	for (int i = 0; i < CELLS; i++) {
		if (!(fabs(x[i] - truth[i]) < 1e-8)) {
			printf("solver: unknown %d is %g, not %g\n", i, x[i], truth[i]);
			return EXIT_FAILURE;
		}
	}
	printf("solver: %d unknowns after %d steps on the %s: the result agrees with the CPU\n",
	       CELLS, steps, on_host ? "host" : "GPU");
	return EXIT_SUCCESS;
}
