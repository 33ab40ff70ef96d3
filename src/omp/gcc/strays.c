#include "omp/gcc/strays.h"

#include <immintrin.h>

#include "memory/managed.h"

/* libgomp gathers small variables into buffers of up to this size. What is larger is an array. */
#define MAX_SEARCHED_BYTES KIB(32)
#define WORDS_AT_A_TIME 32

typedef uintptr_t unaligned_word __attribute__((aligned(1), may_alias));
typedef uintptr_t four_words __attribute__((vector_size(32), aligned(1), may_alias));

static uintptr_t page_start(uintptr_t address)
{
	return address / FEMUR_PAGE_BYTES * FEMUR_PAGE_BYTES;
}

/* Returns the range that has the address, with its start as the key and its end as the value. */
static struct femur_pair range_at(const struct femur_ordered *ranges, uintptr_t address)
{
	const struct femur_pair range = femur_ordered_at_most(ranges, address);

	return address < (uintptr_t)range.value ? range : (struct femur_pair){ 0 };
}

/* Ranges that touch become one. If memory runs out, they are forgotten. */
static void add_range(struct femur_ordered *ranges, uintptr_t start, uintptr_t end)
{
	for (struct femur_pair other;
	     (other = femur_ordered_at_most(ranges, end)).key && (uintptr_t)other.value >= start;) {
		if (other.key <= start && (uintptr_t)other.value >= end)
			return;
		femur_ordered_remove(ranges, other.key);
		start = MIN(start, other.key);
		end = MAX(end, (uintptr_t)other.value);
	}
	femur_ordered_set(ranges, start, (void *)end);
}

/* The pages may have been unmapped since, and the driver then refuses them. */
static FEMUR_NOINLINE void follow(struct gcc_device *device, uintptr_t word)
{
	struct gcc_sources *sources = &device->sources;
	const struct femur_pair source = range_at(&sources->uploaded, word);
	const size_t size = (uintptr_t)source.value - source.key;

	if (!source.key || range_at(&sources->opened, word).value >= source.value)
		return;
	add_range(&sources->opened, source.key, source.key + size);
	if (!femur_map_overlap((void *)source.key, size))
		femur_range_advise((void *)source.key, size, FEMUR_ACCESSED_IN_PLACE, true,
				   device->gpu->ordinal);
}

/* Returns how many words can be passed over. The sign bits of two differences say where each lies.
 */
__attribute__((target("avx2"))) static size_t skip(const struct gcc_sources *sources,
						   const unaligned_word *words, size_t count)
{
	size_t skipped = 0;

	for (; count - skipped >= WORDS_AT_A_TIME; skipped += WORDS_AT_A_TIME) {
		const four_words *fours = (const four_words *)(words + skipped);
		four_words inside = { 0 };

#pragma GCC unroll 8
		for (size_t i = 0; i < WORDS_AT_A_TIME / 4; i++)
			inside |= (fours[i] - sources->highest) & ~(fours[i] - sources->lowest);
		if (_mm256_movemask_pd((__m256d)inside))
			break;
	}
	return skipped;
}

static void search(struct gcc_device *device, const unaligned_word *words, size_t count)
{
	const struct gcc_sources *sources = &device->sources;

	for (size_t i = 0; i < count;) {
		if (__builtin_cpu_supports("avx2"))
			i += skip(sources, words + i, count - i);
		for (const size_t end = MIN(i + WORDS_AT_A_TIME, count); i < end; i++) {
			if (words[i] >= sources->lowest && words[i] < sources->highest)
				follow(device, words[i]);
		}
	}
}

/* With XNACK every page is accessible. The checker is to report such a pointer. */
void gcc_note_upload(struct gcc_device *device, const void *from, size_t size)
{
	struct gcc_sources *sources = &device->sources;
	const uintptr_t start = page_start((uintptr_t)from);
	const uintptr_t end = ROUND_UP((uintptr_t)from + size, FEMUR_PAGE_BYTES);

	if (!size || !start || !device->gpu->info.svm || device->gpu->info.svm_by_default ||
	    femur_tools.need_separate_allocations)
		return;
	femur_mutex_lock(&sources->lock);
	if (size <= MAX_SEARCHED_BYTES)
		search(device, from, size / sizeof(uintptr_t));
	add_range(&sources->uploaded, start, end);
	sources->lowest = MIN(sources->lowest ?: start, start);
	sources->highest = MAX(sources->highest, end);
	femur_mutex_unlock(&sources->lock);
}
