#include "omp/llvm/strides.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "omp/llvm/report.h"
#include "omp/llvm/settings.h"

#define UNKNOWN_STEP 0
#define FIRST_RELEASE_WITH_BYTE_OFFSETS 23

/* The subscripts at the end of a list item's text, each with the step that it shows. */
struct subscripts {
	int count;
	uint64_t steps[MAX_SECTION_DIMENSIONS];
	bool strided;
};

static _Noreturn void refuse(const struct source_location *where, const char *name,
			     const char *missing)
{
	offload_terminate(where,
			  "the compiler does not pass %s of %s, so its update would move the wrong "
			  "data; use omp_target_memcpy_rect, or a newer compiler",
			  missing, offload_describe_item(name).text);
}

/* `text` follows a '['. Returns the position of the matching ']', or of the end of the text. */
static const char *read_subscript(const char *text, struct subscripts *found)
{
	const char *parts[3] = { text }, *at = text;
	int depth = 0, colons = 0, conditions = 0;

	for (; *at && *at != ';' && (depth || *at != ']'); at++) {
		depth += !!strchr("[(", *at) - !!strchr("])", *at);
		conditions += !depth && *at == '?';
		if (depth || *at != ':')
			continue;
		/* Neither C++'s scopes nor conditional expressions divide a section. */
		if (at[1] == ':' && (isalpha((unsigned char)at[2]) || at[2] == '_'))
			at++;
		else if (conditions)
			conditions--;
		else if (colons < 2)
			parts[++colons] = at + 1;
	}

	char *end;
	uint64_t step = parts[2] && parts[2] != at ? strtoull(parts[2], &end, 0) : 1;

	if (parts[2] && parts[2] != at && end != at)
		step = UNKNOWN_STEP;
	found->strided |= step != 1 && strncmp(parts[1], "1:", 2) != 0;
	if (found->count < MAX_SECTION_DIMENSIONS)
		found->steps[found->count++] = step;
	return at;
}

static struct subscripts read_subscripts(const char *name)
{
	struct subscripts found = { 0 };

	for (const char *at = name && *name ? name + 1 : ""; *at && *at != ';'; at += !!*at) {
		if (*at == '[')
			at = read_subscript(at + 1, &found);
		else
			found.count = 0;
	}
	return found;
}

void offload_refuse_lost_stride(const struct source_location *where, const char *name)
{
	const char *colon = strchr(name, ':');

	if (colon && strchr(colon + 1, ':') && read_subscripts(name).strided)
		refuse(where, name, "the stride");
}

/*
 * The item's size should count the dimensions, and one more that describes an element. If the last
 * length is not a constant, clang 22 and older leave that dimension's bytes there instead.
 */
static int count_dimensions(const struct dimension *dimensions, uint64_t size)
{
	for (int count = 1; size && count <= MAX_SECTION_DIMENSIONS; count++) {
		const struct dimension *element = &dimensions[count];

		if (!element->offset && (element->count == 1 || element->stride_bytes == 1) &&
		    (size == (uint64_t)count + 1 ||
		     size == element[-1].count * element->count * element->stride_bytes))
			return count;
	}
	return 0;
}

/* From LLVM 23 on, an element is described as so many single bytes. */
static bool has_byte_offsets(const struct dimension *element)
{
	return element->count != 1 || (element->stride_bytes == 1 &&
				       offload_llvm_release >= FIRST_RELEASE_WITH_BYTE_OFFSETS);
}

/* Whether a step other than 1 could give that stride, with rows of at least `least` bytes. */
static bool allows_other_step(uint64_t stride, uint64_t least, uint64_t unit)
{
	for (uint64_t step = 2, units = stride / unit; step * step <= units || step == 2; step++) {
		if (units % step == 0)
			return stride / step >= least;
	}
	return stride > unit && unit >= least;
}

/*
 * Before LLVM 23, an offset counts rows, but the stride is the size of a row times the step. The
 * step is known from the item's text, or if a smaller row could not hold the inner dimensions.
 */
static uint64_t offset_from_rows(const struct source_location *where, const char *name,
				 const struct section *section)
{
	static atomic_flag warned = ATOMIC_FLAG_INIT;
	const struct subscripts text = read_subscripts(name);
	const struct dimension *last = &section->dimensions[section->dimension_count - 1];
	uint64_t offset = last->offset * section->element_bytes;
	uint64_t inner_bytes =
		offset + (last->count - 1) * last->stride_bytes + section->element_bytes;

	for (int i = section->dimension_count - 2; i >= 0; i--) {
		const struct dimension *outer = &section->dimensions[i];
		uint64_t step =
			text.count == section->dimension_count ? text.steps[i] : UNKNOWN_STEP;

		if (step == UNKNOWN_STEP && outer->offset &&
		    allows_other_step(outer->stride_bytes, inner_bytes, section->element_bytes)) {
			if (text.strided || last->stride_bytes != section->element_bytes)
				refuse(where, name, "the size of a row");
			if (!atomic_flag_test_and_set(&warned))
				femur_warn(
					"%s: the compiler does not pass the stride of the rows that an "
					"update moves, so it is taken to be 1; -g would tell",
					offload_describe_location(where).text);
		}

		const uint64_t start = outer->offset * (outer->stride_bytes / (step ?: 1));

		offset += start;
		/* Without the step, an offset says little about how large the rows outside are. */
		inner_bytes += (step ? start : 0) + (outer->count - 1) * outer->stride_bytes;
	}
	return offset;
}

/* A member's offsets start at the member, whose place is known only if it is the one item of its
 * struct. */
static uintptr_t first_of_member(const struct source_location *where, const struct clauses *clauses,
				 int count, int index)
{
	const int parent = MAP_PARENT(clauses->types[index]);

	for (int i = 0; i < count; i++) {
		if (i != index && MAP_PARENT(clauses->types[i]) == parent)
			refuse(where, clauses->names ? clauses->names[index] : NULL,
			       "the place in the struct");
	}
	return (uintptr_t)clauses->begins[parent];
}

struct section offload_section_read(const struct source_location *where,
				    const struct clauses *clauses, int count, int index)
{
	const char *name = clauses->names ? clauses->names[index] : NULL;
	const int64_t type = clauses->types[index];
	const struct dimension *dimensions = clauses->begins[index];
	const int dimension_count = count_dimensions(dimensions, clauses->sizes[index]);
	const struct dimension *element = &dimensions[dimension_count];
	struct section section = { (uintptr_t)clauses->bases[index], 0, dimension_count,
				   dimensions };

	if (!dimension_count)
		refuse(where, name, "the shape");
	section.element_bytes = element->count * element->stride_bytes;
	for (int i = 0; i < dimension_count; i++) {
		if (!dimensions[i].count)
			return section;
	}
	if (read_subscripts(name).count > dimension_count)
		refuse(where, name, "the first subscripts");
	if (type & MAP_POINTER_AND_OBJECT) {
		section.first = *(uintptr_t *)section.first;
	} else if (MAP_PARENT(type) >= 0) {
		section.first = first_of_member(where, clauses, count, index);
		return section;
	}
	if (!has_byte_offsets(element))
		section.first += offset_from_rows(where, name, &section);
	for (int i = 0; has_byte_offsets(element) && i < dimension_count; i++)
		section.first += dimensions[i].offset;
	return section;
}
