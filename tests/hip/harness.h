/* A program runs its cases in order, or only those that its arguments name. */
#ifndef TESTS_HIP_HARNESS_H
#define TESTS_HIP_HARNESS_H

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include <hip/hip_runtime.h>

#define EXPECT(...) expect(bool(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define GIVES(code, ...) gives(code, __VA_ARGS__, #__VA_ARGS__, __LINE__)
#define OK(...) GIVES(hipSuccess, __VA_ARGS__)

enum class runs {
	everywhere, /* AMD's runtime passes it too, which checks the case itself. */
	on_femur,
	when_named,
};

#define CASE(where, name) \
	static void name(); \
	static const test_case case_##name(#name, name, runs::where); \
	static void name()

struct test_case {
	static inline std::vector<const test_case *> all;
	const char *name;
	void (*run)();
	runs where;

	test_case(const char *name, void (*run)(), runs where) : name(name), run(run), where(where)
	{
		all.push_back(this);
	}
};

inline void expect(bool holds, const char *text, int line)
{
	if (holds)
		return;
	fprintf(stderr, "line %d: not true: %s\n", line, text);
	_Exit(EXIT_FAILURE);
}

inline void gives(hipError_t wanted, hipError_t got, const char *text, int line)
{
	if (got != wanted)
		fprintf(stderr, "%s instead of %s\n", hipGetErrorName(got),
			hipGetErrorName(wanted));
	expect(got == wanted, text, line);
}

/* Zeroed memory that both the host and kernels can use, kept until the program ends. */
template <typename T> T *shared(size_t count = 1)
{
	T *memory = nullptr;

	OK(hipHostMalloc(&memory, count * sizeof(T)));
	memset(memory, 0, count * sizeof(T));
	return memory;
}

inline int run_cases(int argc, char **argv)
{
	const std::vector<std::string> words(argv + 1, argv + argc);
	const bool on_peer = words == std::vector<std::string>{ "--peer" };
	int count = 0;

	for (const test_case *test : test_case::all) {
		if (on_peer ? test->where != runs::everywhere
		    : words.empty()
			    ? test->where == runs::when_named
			    : std::find(words.begin(), words.end(), test->name) == words.end())
			continue;
		fprintf(stderr, "case %s\n", test->name);
		test->run();
		count++;
	}
	/* AMD's 7.2 can corrupt the heap as it exits. */
	if (on_peer && !fflush(stdout))
		_Exit(!count);
	return count ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
