/* A program runs all its cases, or the one that is named. --list names those for LLVM's runtime. */
#ifndef TESTS_OMP_HARNESS_H
#define TESTS_OMP_HARNESS_H

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(...) expect(!!(__VA_ARGS__), #__VA_ARGS__, __LINE__)

enum runs {
	EVERYWHERE,
	ON_FEMUR,
	WHEN_NAMED
};

struct test_case {
	const char *name;
	void (*run)(void);
	enum runs where;
};

#define CASE(where, name) \
	{ \
#name, name, where \
	}

static inline void expect(int holds, const char *text, int line)
{
	if (holds)
		return;
	fprintf(stderr, "line %d: not true: %s\n", line, text);
	_Exit(EXIT_FAILURE);
}

/* `cases` ends with an empty one. */
static inline int run_cases(const struct test_case *cases, const char *word)
{
	int count = 0;

	for (; cases->name; cases++) {
		if (word && strcmp(word, "--list") == 0 && cases->where == EVERYWHERE)
			count += puts(cases->name) >= 0;
		if (word ? strcmp(word, cases->name) != 0 : cases->where == WHEN_NAMED)
			continue;
		fprintf(stderr, "case %s\n", cases->name);
		cases->run();
		count++;
	}
	return count ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
