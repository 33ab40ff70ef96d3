/*
 * The harness of every test program that is made of cases, in C, C++, HIP or OpenMP. A program
 * defines its cases with CASE, and its main() returns run_cases(argc, argv).
 *
 *   program                  runs all cases that are not marked when_named
 *   program NAME...          runs those cases
 *   program --peer           runs the cases that are marked everywhere
 *   program --list [--peer]  prints the names of all cases, or of those marked everywhere
 *
 * Cases run in one process, in the order of the source. The first failure ends the program with
 * status 1. A wrong command line gives status 2, before any case has run.
 */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(...) expect_true((bool)(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
/* Compares two integers or two pointers, and shows both values if they differ. */
#define EQUAL(got, wanted) \
	expect_equal((uintmax_t)(got), (uintmax_t)(wanted), #got " == " #wanted, __FILE__, __LINE__)

/* Defines a case, whose body follows. `where` is everywhere, on_femur or when_named. */
#define CASE(where, name) \
	static void name(void); \
	__attribute__((constructor)) static void add_case_##name(void) \
	{ \
		static struct test_case added = { #name, name, runs_##where, __COUNTER__, NULL }; \
		add_case(&added); \
	} \
	static void name(void)

enum runs {
	/* The peer, which is AMD's or LLVM's runtime, passes it too. That checks the case itself.
	 */
	runs_everywhere,
	runs_on_femur,
	/* It needs a process or a setting of its own, which a script gives it. */
	runs_when_named,
};

struct test_case {
	const char *name;
	void (*run)(void);
	enum runs where;
	int position;
	struct test_case *next;
};

static struct test_case *test_cases;
/* main() may set these before it calls run_cases(). None of them runs for --list. */
static void (*before_first_case)(void), (*before_each_case)(void), (*after_each_case)(void);

/* The compiler may run constructors in any order, so this sorts by position in the source. */
static inline void add_case(struct test_case *added)
{
	struct test_case **link = &test_cases;

	while (*link && (*link)->position < added->position)
		link = &(*link)->next;
	added->next = *link;
	*link = added;
}

/* A failure skips the exit handlers, which could wait for a kernel that never ends. */
static inline void expect_true(bool holds, const char *text, const char *file, int line)
{
	if (holds)
		return;
	fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
	_Exit(EXIT_FAILURE);
}

static inline void expect_equal(uintmax_t got, uintmax_t wanted, const char *text, const char *file,
				int line)
{
	if (got != wanted)
		fprintf(stderr, "%jd (%#jx) instead of %jd (%#jx)\n", (intmax_t)got, got,
			(intmax_t)wanted, wanted);
	expect_true(got == wanted, text, file, line);
}

static inline bool command_line_has(int argc, char **argv, const char *word)
{
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], word) == 0)
			return true;
	}
	return false;
}

static inline bool is_case_name(const char *word)
{
	for (const struct test_case *test = test_cases; test; test = test->next) {
		if (strcmp(test->name, word) == 0)
			return true;
	}
	return false;
}

static inline int run_cases(int argc, char **argv)
{
	const bool list = command_line_has(argc, argv, "--list");
	const bool on_peer = command_line_has(argc, argv, "--peer");
	bool named = false;
	int count = 0;

	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--list") == 0 || strcmp(argv[i], "--peer") == 0)
			continue;
		named = true;
		if (!is_case_name(argv[i])) {
			fprintf(stderr, "%s has no case \"%s\"; --list names its cases\n", argv[0],
				argv[i]);
			return 2;
		}
	}
	for (const struct test_case *test = test_cases; test; test = test->next) {
		if (named     ? !command_line_has(argc, argv, test->name)
		    : on_peer ? test->where != runs_everywhere
			      : test->where == runs_when_named && !list)
			continue;
		count++;
		if (list) {
			puts(test->name);
			continue;
		}
		fprintf(stderr, "case %s\n", test->name);
		if (before_first_case && count == 1)
			before_first_case();
		if (before_each_case)
			before_each_case();
		test->run();
		if (after_each_case)
			after_each_case();
	}
	if (!count) {
		fprintf(stderr, "%s: no case was chosen; --list names its cases\n", argv[0]);
		return 2;
	}
	/* AMD's HIP 7.2 can corrupt the heap in its exit handlers. */
	if (on_peer && fflush(stdout) == 0)
		_Exit(EXIT_SUCCESS);
	return EXIT_SUCCESS;
}

#endif
