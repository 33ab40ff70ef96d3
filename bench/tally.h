/* What tally.so and calls.so offer a program that preloads them. Otherwise these are null. */
#ifndef BENCH_TALLY_H
#define BENCH_TALLY_H

#ifdef __cplusplus
extern "C" {
#endif

/* Whether it counts. If not, it makes the GPU seem to take no time. */
__attribute__((weak)) int tally_counts(void);
/* How long this thread has waited for the GPU since it last asked, in nanoseconds. */
__attribute__((weak)) double tally_waited(void);

/* What follows, up to the next mark, is so many steps of the row; with 0, it is not counted. */
__attribute__((weak)) void tally_mark(const char *row, int steps);
/* Keeps doorbells back until tally_ring, so that the GPU seems busy whatever the timing. */
__attribute__((weak)) void tally_stall(void);
__attribute__((weak)) void tally_ring(void);

/*
 * How long this thread has been inside HIP's functions since it last asked, in nanoseconds. With
 * calls.so, a row's cost is that time alone.
 */
__attribute__((weak)) double calls_spent(void);

#ifdef __cplusplus
}
#endif

#endif
