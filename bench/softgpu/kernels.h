/* Twelve kernels as a textbook has them. device.hip defines what makes this OpenCL C into HIP. */
#include "constants.h"

#ifdef __OPENCL_C_VERSION__
#define expf exp
#define logf log
#define sqrtf sqrt
#define rsqrtf rsqrt
#endif

#define KERNEL(name, type) \
	kernel void name(__global type *out, __global const type *a, __global const type *b, int n)
#define SYNCHRONIZE() barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(triad, double)
{
	const int i = get_global_id(0);

	if (i < n)
		out[i] = a[i] + 3 * b[i];
}

KERNEL(blur, float)
{
	const int x = get_global_id(0), y = get_global_id(1);
	float sum = 0;

	if (x < RADIUS || y < RADIUS || x >= n - RADIUS || y >= n - RADIUS)
		return;
	for (int down = -RADIUS; down <= RADIUS; down++) {
		for (int right = -RADIUS; right <= RADIUS; right++)
			sum += a[(y + down) * n + x + right];
	}
	out[y * n + x] = sum * 0.04f;
}

KERNEL(transpose, float)
{
	local float tile[TILE][TILE + 1];
	const int x = get_local_id(0), y = get_local_id(1);
	const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

	tile[y][x] = a[(top + y) * n + left + x];
	SYNCHRONIZE();
	out[(left + y) * n + top + x] = tile[x][y];
}

KERNEL(multiply, float)
{
	local float left[TILE][TILE], right[TILE][TILE];
	const int x = get_local_id(0), y = get_local_id(1);
	const int column = get_global_id(0), row = get_global_id(1);
	float sum = 0;

	for (int k = 0; k < n; k += TILE) {
		left[y][x] = a[row * n + k + x];
		right[y][x] = b[(k + y) * n + column];
		SYNCHRONIZE();
		for (int i = 0; i < TILE; i++)
			sum += left[y][i] * right[i][x];
		SYNCHRONIZE();
	}
	out[row * n + column] = sum;
}

KERNEL(reduce, float)
{
	local float sums[GROUP];
	const int own = get_local_id(0), i = get_global_id(0);

	sums[own] = a[i] * b[i];
	for (int step = GROUP / 2; step; step /= 2) {
		SYNCHRONIZE();
		if (own < step)
			sums[own] += sums[own + step];
	}
	if (own == 0)
		out[get_group_id(0)] = sums[0];
}

/* Hillis and Steele's scan, within each group. */
KERNEL(scan, float)
{
	local float sums[2][GROUP];
	const int own = get_local_id(0), i = get_global_id(0);
	float sum = a[i];

	for (int step = 1, side = 0; step < GROUP; step *= 2, side ^= 1) {
		sums[side][own] = sum;
		SYNCHRONIZE();
		if (own >= step)
			sum += sums[side][own - step];
	}
	out[i] = sum;
}

/* Each group has a histogram of its own part of the input. */
KERNEL(histogram, unsigned)
{
	local unsigned counts[GROUP];
	const int own = get_local_id(0), part = n / get_num_groups(0),
		  first = get_group_id(0) * part;

	counts[own] = 0;
	SYNCHRONIZE();
	for (int i = own; i < part; i += GROUP)
		atomic_add(&counts[a[first + i] % GROUP], 1);
	SYNCHRONIZE();
	out[get_global_id(0)] = counts[own];
}

KERNEL(hash, unsigned)
{
	const int i = get_global_id(0);
	unsigned value = a[i];

	for (int round = 0; round < HASH_ROUNDS; round++) {
		value += round;
		MIX(value);
	}
	out[i] = value;
}

KERNEL(mandelbrot, unsigned)
{
	const int column = get_global_id(0), row = get_global_id(1);
	const float real = 3.0f * column / n - 2, imaginary = 3.0f * row / n - 1.5f;
	float x = 0, y = 0;
	unsigned count = 0;

	for (; count < MAX_ITERATIONS && x * x + y * y < 4; count++) {
		const float next = x * x - y * y + real;

		y = 2 * x * y + imaginary;
		x = next;
	}
	out[row * n + column] = count;
}

KERNEL(attract, float)
{
	__global const struct body *all = (__global const struct body *)a;
	const int i = get_global_id(0);
	const struct body own = all[i];
	struct body pull = { 0 };

	for (int j = 0; j < n; j++) {
		const float x = all[j].x - own.x, y = all[j].y - own.y, z = all[j].z - own.z;
		const float inverse = rsqrtf(x * x + y * y + z * z + SOFTENING);
		const float strength = all[j].mass * inverse * inverse * inverse;

		pull.x += x * strength;
		pull.y += y * strength;
		pull.z += z * strength;
	}
	((__global struct body *)out)[i] = pull;
}

/* The matrix is in the ELLPACK format. Each element has its column, and its value in the top bits.
 */
KERNEL(gather, unsigned)
{
	const int row = get_global_id(0);
	unsigned sum = 0;

	for (int k = 0; k < ROW_LENGTH; k++) {
		const unsigned element = a[k * n + row];

		sum += (element >> 24) * b[element & (n - 1)];
	}
	out[row] = sum;
}

/* Black and Scholes's price of a call. */
KERNEL(price, float)
{
	const int i = get_global_id(0);
	const float spot = 0.5f + a[i], years = b[i], spread = VOLATILITY * sqrtf(years);
	const float d = (logf(spot) + (RATE + VOLATILITY * VOLATILITY / 2) * years) / spread;

	out[i] = spot * NORMAL(d) - expf(-RATE * years) * NORMAL(d - spread);
}
