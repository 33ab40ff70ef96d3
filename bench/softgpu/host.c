/* The algorithms of kernels.h as one would write them for one core of the host. */
#include "problems.h"

/* As for a kernel, the compiler does not know the size. */
#define FUNCTION(name, type) \
	__attribute__((noinline)) void name(type *restrict out, const type *restrict a, \
					    const type *restrict b, int n)

FUNCTION(triad, double)
{
	for (int i = 0; i < n; i++)
		out[i] = a[i] + 3 * b[i];
}

FUNCTION(blur, float)
{
	for (int y = RADIUS; y < n - RADIUS; y++) {
		for (int x = RADIUS; x < n - RADIUS; x++) {
			float sum = 0;

			for (int down = -RADIUS; down <= RADIUS; down++) {
				for (int right = -RADIUS; right <= RADIUS; right++)
					sum += a[(y + down) * n + x + right];
			}
			out[y * n + x] = sum * 0.04f;
		}
	}
}

#define FOR_TILES(top, left, n) \
	for (int top = 0; top < (n); top += TILE) \
		for (int left = 0; left < (n); left += TILE)
#define FOR_TILE(y, x) \
	for (int y = 0; y < TILE; y++) \
		for (int x = 0; x < TILE; x++)

FUNCTION(transpose, float)
{
	FOR_TILES(top, left, n)
	{
		float tile[TILE][TILE + 1];

		FOR_TILE(y, x)
		tile[y][x] = a[(top + y) * n + left + x];
		FOR_TILE(y, x)
		out[(left + y) * n + top + x] = tile[x][y];
	}
}

FUNCTION(multiply, float)
{
	FOR_TILES(top, start, n)
	{
		float sums[TILE][TILE] = { 0 }, left[TILE][TILE], right[TILE][TILE];

		for (int k = 0; k < n; k += TILE) {
			FOR_TILE(y, x)
			{
				left[y][x] = a[(top + y) * n + k + x];
				right[y][x] = b[(k + y) * n + start + x];
			}
			FOR_TILE(y, x)
			{
				for (int i = 0; i < TILE; i++)
					sums[y][x] += left[y][i] * right[i][x];
			}
		}
		FOR_TILE(y, x)
		out[(top + y) * n + start + x] = sums[y][x];
	}
}

FUNCTION(reduce, float)
{
	for (int first = 0; first < n; first += GROUP) {
		float sums[GROUP];

		for (int own = 0; own < GROUP; own++)
			sums[own] = a[first + own] * b[first + own];
		for (int step = GROUP / 2; step; step /= 2) {
			for (int own = 0; own < step; own++)
				sums[own] += sums[own + step];
		}
		out[first / GROUP] = sums[0];
	}
}

FUNCTION(scan, float)
{
	for (int first = 0; first < n; first += GROUP) {
		float before[GROUP], *sums = out + first;

		memcpy(sums, a + first, sizeof(before));
		for (int step = 1; step < GROUP; step *= 2) {
			memcpy(before, sums, sizeof(before));
			for (int own = step; own < GROUP; own++)
				sums[own] += before[own - step];
		}
	}
}

FUNCTION(histogram, unsigned)
{
	const int part = n / HISTOGRAMS;

	for (int first = 0; first < n; first += part, out += GROUP) {
		memset(out, 0, GROUP * sizeof(*out));
		for (int i = 0; i < part; i++)
			out[a[first + i] % GROUP]++;
	}
}

FUNCTION(hash, unsigned)
{
	for (int i = 0; i < n; i++) {
		unsigned value = a[i];

		for (int round = 0; round < HASH_ROUNDS; round++) {
			value += round;
			MIX(value);
		}
		out[i] = value;
	}
}

FUNCTION(mandelbrot, unsigned)
{
	for (int row = 0; row < n; row++) {
		for (int column = 0; column < n; column++) {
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
	}
}

FUNCTION(attract, float)
{
	const struct body *all = (const struct body *)a;

	for (int i = 0; i < n; i++) {
		struct body pull = { 0 };

		for (int j = 0; j < n; j++) {
			const float x = all[j].x - all[i].x, y = all[j].y - all[i].y,
				    z = all[j].z - all[i].z;
			const float inverse = 1 / sqrtf(x * x + y * y + z * z + SOFTENING);
			const float strength = all[j].mass * inverse * inverse * inverse;

			pull.x += x * strength;
			pull.y += y * strength;
			pull.z += z * strength;
		}
		((struct body *)out)[i] = pull;
	}
}

FUNCTION(gather, unsigned)
{
	for (int row = 0; row < n; row++) {
		unsigned sum = 0;

		for (int k = 0; k < ROW_LENGTH; k++) {
			const unsigned element = a[k * n + row];

			sum += (element >> 24) * b[element & (n - 1)];
		}
		out[row] = sum;
	}
}

FUNCTION(price, float)
{
	for (int i = 0; i < n; i++) {
		const float spot = 0.5f + a[i], years = b[i], spread = VOLATILITY * sqrtf(years);
		const float d =
			(logf(spot) + (RATE + VOLATILITY * VOLATILITY / 2) * years) / spread;

		out[i] = spot * NORMAL(d) - expf(-RATE * years) * NORMAL(d - spread);
	}
}

#define MEASURE_PROBLEM(name, function, type, size, inputs, results, x, y) \
	if (wanted(name)) { \
		type *a = malloc((inputs) * sizeof(type)), *b = malloc((inputs) * sizeof(type)); \
		type *out = calloc(results, sizeof(type)); \
		volatile int n = size; \
\
		FILL(type, a, inputs, 0) \
		FILL(type, b, inputs, 1) \
		ROW(name, function(out, a, b, n), , out, results, 0); \
		free(a); \
		free(b); \
		free(out); \
	}

int main(void)
{
	PROBLEMS(MEASURE_PROBLEM)
	return 0;
}
