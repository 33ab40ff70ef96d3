/*
 * A program runs the case that its argument names. A comment "NAME: KIND" marks each line on which
 * that case must have a fault, and a case without one must have none.
 */
#ifndef TESTS_CHECK_CASES_H
#define TESTS_CHECK_CASES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) \
	static void name(void); \
	__attribute__((constructor)) static void add_##name(void) \
	{ \
		cases[case_count].label = #name; \
		cases[case_count++].run = name; \
	} \
	static __attribute__((noinline)) void name(void)

static struct {
	const char *label;
	void (*run)(void);
} cases[256];
static int case_count;

#define MUST(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), exit(3)))

/* Without an argument, it lists the cases. */
int main(int count, char **words)
{
	for (int i = 0; i < case_count; i++) {
		if (count < 2) {
			puts(cases[i].label);
		} else if (!strcmp(words[1], cases[i].label)) {
			cases[i].run();
			return 0;
		}
	}
	return count < 2 ? 0 : 2;
}

#endif
