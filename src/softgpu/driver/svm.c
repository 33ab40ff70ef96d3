/* Pages never migrate: a location is only recorded. */
#include "svm.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "buffer.h"
#include "xnack.h"

#define ATTRIBUTE(name) KFD_IOCTL_SVM_ATTR_##name
#define NOWHERE KFD_IOCTL_SVM_LOCATION_UNDEFINED

enum {
	MAX_SPANS = 1 << 16,
	MAX_GRANULARITY = 0x3f
};

struct attributes {
	u32 preferred, prefetched, flags, granularity;
	u32 accessible, in_place; /* Masks of GPUs. */
};

struct span {
	u64 start, end;
	struct attributes attributes;
};

/* With XNACK, every GPU has access to a new range. */
static struct attributes defaults(void)
{
	return (struct attributes){
		.preferred = NOWHERE,
		.prefetched = NOWHERE,
		.flags = KFD_IOCTL_SVM_FLAG_HOST_ACCESS | KFD_IOCTL_SVM_FLAG_COHERENT,
		.granularity = 9,
		.accessible = xnack_is_on() ? (1u << machine.gpu_count) - 1 : 0,
	};
}

/*
 * The spans are sorted by address. An allocator may call munmap, which takes the lock, so nothing
 * may be allocated while it is held.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct span spans[MAX_SPANS];
static _Atomic u32 count;

/* The index of the first span that ends after the address. */
static u32 search(u64 address)
{
	u32 low = 0, high = count;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (spans[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static bool insert(u32 index, struct span span)
{
	if (count == MAX_SPANS)
		return false;
	memmove(&spans[index + 1], &spans[index], (count++ - index) * sizeof(span));
	spans[index] = span;
	return true;
}

static void erase(u32 first, u32 end)
{
	memmove(&spans[first], &spans[end], (count - end) * sizeof(*spans));
	count -= end - first;
}

/* Makes sure that no span lies on both sides of the address. */
static bool split_at(u64 address)
{
	u32 index = search(address);

	if (index == count || spans[index].start >= address)
		return true;
	if (!insert(index, spans[index]))
		return false;
	spans[index].end = spans[index + 1].start = address;
	return true;
}

static u32 mask_of(u32 gpu_id)
{
	const struct gpu *gpu = machine_find_gpu(gpu_id);

	return gpu ? 1u << gpu->index : 0;
}

static bool is_access(u32 type)
{
	return type == ATTRIBUTE(ACCESS) || type == ATTRIBUTE(ACCESS_IN_PLACE) ||
	       type == ATTRIBUTE(NO_ACCESS);
}

static bool is_valid(struct kfd_ioctl_svm_attribute attribute, bool setting)
{
	if (is_access(attribute.type))
		return mask_of(attribute.value);
	if (setting && attribute.type <= ATTRIBUTE(PREFETCH_LOC))
		return attribute.value == KFD_IOCTL_SVM_LOCATION_SYSMEM ||
		       mask_of(attribute.value) ||
		       (attribute.value == NOWHERE && attribute.type == ATTRIBUTE(PREFERRED_LOC));
	return attribute.type <= ATTRIBUTE(GRANULARITY);
}

static void apply(struct attributes *attributes, struct kfd_ioctl_svm_attribute attribute)
{
	if (is_access(attribute.type)) {
		attributes->accessible &= ~mask_of(attribute.value);
		attributes->in_place &= ~mask_of(attribute.value);
	}
	switch (attribute.type) {
	case ATTRIBUTE(PREFERRED_LOC):
		attributes->preferred = attribute.value;
		break;
	case ATTRIBUTE(PREFETCH_LOC):
		attributes->prefetched = attribute.value;
		break;
	case ATTRIBUTE(ACCESS):
		attributes->accessible |= mask_of(attribute.value);
		break;
	case ATTRIBUTE(ACCESS_IN_PLACE):
		attributes->in_place |= mask_of(attribute.value);
		break;
	case ATTRIBUTE(SET_FLAGS):
		attributes->flags |= attribute.value;
		break;
	case ATTRIBUTE(CLR_FLAGS):
		attributes->flags &= ~attribute.value;
		break;
	case ATTRIBUTE(GRANULARITY):
		attributes->granularity = MIN(attribute.value, MAX_GRANULARITY);
		break;
	default:
		break;
	}
}

/* Merges the span into the one before it, if they are adjacent and have the same attributes. */
static bool merge(u32 index)
{
	if (!index || index >= count || spans[index - 1].end != spans[index].start ||
	    memcmp(&spans[index - 1].attributes, &spans[index].attributes,
		   sizeof(struct attributes)) != 0)
		return false;
	spans[index - 1].end = spans[index].end;
	erase(index, index + 1);
	return true;
}

static int set(const struct kfd_ioctl_svm_args *args)
{
	u64 at = args->start_addr, end = at + args->size;
	u32 index;

	if (!split_at(at) || !split_at(end))
		return ENOMEM;
	for (index = search(at); at < end; index += !merge(index)) {
		u64 next = index < count ? MIN(spans[index].start, end) : end;

		if (at < next && !insert(index, (struct span){ at, next, defaults() }))
			return ENOMEM;
		for (u32 i = 0; i < args->nattr; i++)
			apply(&spans[index].attributes, args->attrs[i]);
		at = spans[index].end;
	}
	merge(index);
	return 0;
}

static void answer(struct kfd_ioctl_svm_attribute *attribute, const struct attributes *all,
		   u32 any_flags)
{
	const u32 values[] = {
		[ATTRIBUTE(PREFERRED_LOC)] = all->preferred,
		[ATTRIBUTE(PREFETCH_LOC)] = all->prefetched,
		[ATTRIBUTE(SET_FLAGS)] = all->flags,
		[ATTRIBUTE(CLR_FLAGS)] = ~any_flags,
		[ATTRIBUTE(GRANULARITY)] = all->granularity,
	};

	if (!is_access(attribute->type))
		attribute->value = values[attribute->type];
	else if (all->accessible & mask_of(attribute->value))
		attribute->type = ATTRIBUTE(ACCESS);
	else if (all->in_place & mask_of(attribute->value))
		attribute->type = ATTRIBUTE(ACCESS_IN_PLACE);
	else
		attribute->type = ATTRIBUTE(NO_ACCESS);
}

/* Returns the attributes that all spans in the range share. As in Linux, gaps are ignored. */
static int get(struct kfd_ioctl_svm_args *args)
{
	u64 end = args->start_addr + args->size;
	u32 index = search(args->start_addr);
	struct attributes all =
		index < count && spans[index].start < end ? spans[index].attributes : defaults();
	u32 any_flags = all.flags;

	for (; index < count && spans[index].start < end; index++) {
		const struct attributes *attributes = &spans[index].attributes;

		if (all.preferred != attributes->preferred)
			all.preferred = NOWHERE;
		if (all.prefetched != attributes->prefetched)
			all.prefetched = NOWHERE;
		all.granularity = MIN(all.granularity, attributes->granularity);
		all.accessible &= attributes->accessible;
		all.in_place &= attributes->in_place;
		all.flags &= attributes->flags;
		any_flags |= attributes->flags;
	}
	for (u32 i = 0; i < args->nattr; i++)
		answer(&args->attrs[i], &all, any_flags);
	return 0;
}

int svm_validate(const struct kfd_ioctl_svm_args *args)
{
	bool setting = args->op == KFD_IOCTL_SVM_OP_SET_ATTR;

	if (!args->start_addr || !args->size || (args->start_addr | args->size) % PAGE_SIZE ||
	    (!setting && args->op != KFD_IOCTL_SVM_OP_GET_ATTR))
		return EINVAL;
	for (u32 i = 0; i < args->nattr; i++) {
		if (!is_valid(args->attrs[i], setting))
			return EINVAL;
	}
	return buffer_host_range_exists(args->start_addr, args->size) ? 0 : EFAULT;
}

int svm_run(struct kfd_ioctl_svm_args *args)
{
	int error;

	pthread_mutex_lock(&lock);
	error = args->op == KFD_IOCTL_SVM_OP_SET_ATTR ? set(args) : get(args);
	pthread_mutex_unlock(&lock);
	return error;
}

bool svm_find(const struct gpu *gpu, u64 address, struct range *out)
{
	const struct span *span;
	bool found;

	pthread_mutex_lock(&lock);
	span = &spans[search(address)];
	found = span < spans + count && span->start <= address &&
		flag(span->attributes.accessible | span->attributes.in_place, gpu->index);
	if (found) {
		*out = (struct range){ .start = span->start,
				       .size = span->end - span->start,
				       .allowed = ACCESS_READ,
				       .user_pages = true };
		out->coarse = !(span->attributes.flags & KFD_IOCTL_SVM_FLAG_COHERENT);
		if (!(span->attributes.flags & KFD_IOCTL_SVM_FLAG_GPU_RO))
			out->allowed |= ACCESS_WRITE;
	}
	pthread_mutex_unlock(&lock);
	return found;
}

bool svm_has_attributes(u64 address)
{
	pthread_mutex_lock(&lock);

	const u32 index = search(address);
	const bool found = index < count && spans[index].start <= address;

	pthread_mutex_unlock(&lock);
	return found;
}

bool svm_forget(u64 start, u64 size)
{
	u64 end = start + DIV_ROUND_UP(size, PAGE_SIZE) * PAGE_SIZE;
	u32 first, last;

	if (!count || start % PAGE_SIZE || end <= start)
		return false;
	pthread_mutex_lock(&lock);
	/* If there is no room to split a span, the whole span is dropped. */
	split_at(start);
	split_at(end);
	first = last = search(start);
	while (last < count && spans[last].start < end)
		last++;
	if (first != last)
		erase(first, last);
	pthread_mutex_unlock(&lock);
	return first != last;
}

void svm_abandon(void)
{
	count = 0;
}
