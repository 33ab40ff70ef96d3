/* The algorithms of device.hip as one would write them for the host, with a thread on each core. */
#include "problems.h"

static double a[TRIAD_LENGTH], b[TRIAD_LENGTH], c[TRIAD_LENGTH];
static float left[MATRIX_SIZE * MATRIX_SIZE], right[MATRIX_SIZE * MATRIX_SIZE],
	product[MATRIX_SIZE * MATRIX_SIZE];
static float bodies[4 * BODIES], pulls[4 * BODIES];

static void triad(void)
{
#pragma omp parallel for
	for (int i = 0; i < TRIAD_LENGTH; i++)
		a[i] = b[i] + 3 * c[i];
}

static void multiply_tile(int top, int start)
{
	float sums[TILE][TILE] = { 0 }, left_tile[TILE][TILE], right_tile[TILE][TILE];

	for (int k = 0; k < MATRIX_SIZE; k += TILE) {
		for (int y = 0; y < TILE; y++) {
			for (int x = 0; x < TILE; x++) {
				left_tile[y][x] = left[(top + y) * MATRIX_SIZE + k + x];
				right_tile[y][x] = right[(k + y) * MATRIX_SIZE + start + x];
			}
		}
		for (int y = 0; y < TILE; y++) {
			for (int x = 0; x < TILE; x++) {
				for (int i = 0; i < TILE; i++)
					sums[y][x] += left_tile[y][i] * right_tile[i][x];
			}
		}
	}
	for (int y = 0; y < TILE; y++) {
		for (int x = 0; x < TILE; x++)
			product[(top + y) * MATRIX_SIZE + start + x] = sums[y][x];
	}
}

static void multiply(void)
{
#pragma omp parallel for
	for (int top = 0; top < MATRIX_SIZE; top += TILE) {
		for (int start = 0; start < MATRIX_SIZE; start += TILE)
			multiply_tile(top, start);
	}
}

static void attract(const struct body *all, struct body *out)
{
#pragma omp parallel for
	for (int i = 0; i < BODIES; i++) {
		struct body pull = { 0 };

		for (int j = 0; j < BODIES; j++) {
			float x = all[j].x - all[i].x, y = all[j].y - all[i].y,
			      z = all[j].z - all[i].z;
			float inverse = 1 / sqrtf(x * x + y * y + z * z + SOFTENING);
			float strength = all[j].mass * inverse * inverse * inverse;

			pull.x += x * strength;
			pull.y += y * strength;
			pull.z += z * strength;
		}
		out[i] = pull;
	}
}

int main(void)
{
	FILL(b, TRIAD_LENGTH);
	FILL(c, TRIAD_LENGTH);
	ROW("stream triad", triad(), a, TRIAD_LENGTH, 0);
	FILL(left, MATRIX_SIZE * MATRIX_SIZE);
	FILL(right, MATRIX_SIZE * MATRIX_SIZE);
	ROW("tiled matrix multiply", multiply(), product, MATRIX_SIZE * MATRIX_SIZE, 0);
	FILL(bodies, 4 * BODIES);
	ROW("n-body", attract((struct body *)bodies, (struct body *)pulls), pulls, 4 * BODIES, 0);
	return 0;
}
