/* What the self-test's kernels and its host code agree on. Both C and OpenCL read this. */
#ifndef FEMUR_SELFTEST_KERNELS_H
#define FEMUR_SELFTEST_KERNELS_H

#define BLOCK_THREADS 256
#define LARGEST_BLOCK_THREADS 1024
#define ARGUMENT_WORDS 60
#define INCREMENTS 64
/*
 * A kernel has this constant in an instruction. The check of reloading replaces it with other
 * values.
 */
#define STAMP 0x5e1f7e57u

/* The word at `index` of a buffer that was written with `key`. */
#define PATTERN(key, index) ((unsigned)(key)*0x9e3779b1u + (unsigned)(index)*0x85ebca6bu)

/* Kernels count their runs and the wrong values that they read here, in device memory. */
struct counters {
	unsigned runs, errors;
};

/*
 * Two flags in coherent host memory. The GPU sets `reached`, and then waits until the host sets
 * `open`.
 */
struct gate {
	unsigned reached, open;
};

struct argument_words {
	unsigned words[ARGUMENT_WORDS];
};

#endif
