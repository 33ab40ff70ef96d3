/* What the kernels and the host's versions of them have in common. */
#ifndef BENCH_SOFTGPU_CONSTANTS_H
#define BENCH_SOFTGPU_CONSTANTS_H

enum {
	/* The threads of a group, and the side of a square one. */
	GROUP = 256,
	TILE = 16,
	RADIUS = 2,
	HISTOGRAMS = 64,
	HASH_ROUNDS = 16,
	MAX_ITERATIONS = 128,
	ROW_LENGTH = 16
};

#define SOFTENING 0.01f
#define RATE 0.02f
#define VOLATILITY 0.3f

struct body {
	float x, y, z, mass;
};

/* The last step of MurmurHash3, on a variable. */
#define MIX(x) \
	((x) ^= (x) >> 16, (x) *= 0x85ebca6b, (x) ^= (x) >> 13, (x) *= 0xc2b2ae35, (x) ^= (x) >> 16)

/* Approximates the normal distribution function by a logistic one. */
#define NORMAL(x) (1 / (1 + expf(-1.702f * (x))))

#endif
