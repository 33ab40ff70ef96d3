/* The address map: from any pointer to the allocation that holds it. */
#ifndef FEMUR_MEMORY_MAP_H
#define FEMUR_MEMORY_MAP_H

#include "device/device.h"
#include "util/vector.h"

#define FEMUR_PAGE_BYTES KIB(4)

enum femur_memory_kind {
	FEMUR_MEMORY_DEVICE,
	FEMUR_MEMORY_DEVICE_FINE,
	FEMUR_MEMORY_DEVICE_UNCACHED,
	FEMUR_MEMORY_DEVICE_CONTIGUOUS, /* Uncached, and in one physical piece. */
	FEMUR_MEMORY_HOST,
	FEMUR_MEMORY_HOST_COARSE,
	FEMUR_MEMORY_HOST_UNCACHED,
	FEMUR_MEMORY_HOST_IO, /* The registers or the memory of another device, pinned. */
	FEMUR_MEMORY_MANAGED, /* The driver moves it where it can; otherwise it is pinned. */
	FEMUR_MEMORY_SIGNAL,  /* The 8 bytes of an HSA signal's value. */
};

enum femur_memory_owner {
	FEMUR_OWNER_PROGRAM,
	FEMUR_OWNER_RUNTIME, /* Staging buffers, and the heap behind malloc in kernels. */
	FEMUR_OWNER_GRAPH,   /* Made by a node of a graph. */
	FEMUR_OWNER_MODULE,  /* A variable, inside a block of ROCr's loader. */
	FEMUR_OWNER_PIN,     /* The program's own pages, pinned. */
	FEMUR_OWNER_ALIAS,   /* The same, under the address that GPUs have for them. */
	FEMUR_OWNER_POOL,    /* A stream-ordered pool's. */
	FEMUR_OWNER_IMPORT,  /* Another process's. */
	FEMUR_OWNER_VIRTUAL, /* Physical memory that the program mapped into a reserved range. */
};

struct femur_allocation {
	char *base;
	size_t size;
	/* What to add to an address in it, for the CPU and for a GPU. Only pinned pages need to. */
	ptrdiff_t cpu_shift, gpu_shift;
	struct femur_device *device;
	const struct femur_host
		*host; /* The NUMA node, unless that is the nearest to the device. */
	enum femur_memory_kind kind;
	enum femur_memory_owner owner;
	unsigned flags; /* The entry layer's. */
	/* Masks of devices: those that can reach it, and those that we have had copy or fill it. */
	_Atomic uint64_t mapped, users;
	uint64_t serial;	 /* No other allocation ever has it. */
	atomic_bool synchronous; /* The program wants blocking copies and fills of it to wait. */
	atomic_bool exported;	 /* Another process may have it open. */
	atomic_bool cached;	 /* It is free, and femur_map_find passes it over. */
	bool movable;	     /* It is only addresses, under which a graph's launch maps pages. */
	hsa_signal_t signal; /* Of FEMUR_MEMORY_SIGNAL. */
	/* What it was cut from, which is not in the map; or NULL. */
	struct femur_allocation *whole;
};

static inline bool femur_allocation_on_host(const struct femur_allocation *allocation)
{
	return allocation->kind >= FEMUR_MEMORY_HOST;
}

/* The block that ROCr knows. */
static inline struct femur_allocation *femur_allocation_whole(struct femur_allocation *allocation)
{
	return allocation->whole ? allocation->whole : allocation;
}

/* NULL for pageable memory and anything else unknown. The result lives until it is freed. */
FEMUR_API struct femur_allocation *femur_map_find(const void *pointer);
struct femur_allocation *femur_map_find_even_cached(const void *pointer);

FEMUR_API FEMUR_COLD bool femur_map_continues(const struct femur_allocation *allocation,
					      size_t bytes);

/* Whether `size` bytes from a pointer into the allocation exist. Virtual mappings may adjoin. */
static inline bool femur_allocation_holds(const struct femur_allocation *allocation,
					  const void *pointer, size_t size)
{
	size_t left = allocation->base + allocation->size - (const char *)pointer;

	return likely(size <= left) || femur_map_continues(allocation, size - left);
}

/* The last allocation that has a byte in the range, or NULL. */
FEMUR_API struct femur_allocation *femur_map_overlap(const void *start, size_t size);
uint64_t femur_map_new_serial(const struct femur_device *device);
/* FEMUR_BAD_VALUE if the range overlaps one in the map. */
enum femur_status femur_map_insert(struct femur_allocation *allocation);
/* Takes out the allocation that starts at `base` and has this owner; NULL if there is none. */
struct femur_allocation *femur_map_remove(const void *base, enum femur_memory_owner owner);
/* Shows a cached as a new allocation, of as many pages. */
void femur_map_restore(struct femur_allocation *cached, size_t size);
void femur_map_remove_cached(const struct femur_allocation *cached);

typedef FEMUR_VECTOR(struct femur_allocation *) femur_allocations;

/* Appends those of a device that have this owner. False if memory ran out. */
bool femur_map_list(const struct femur_device *device, enum femur_memory_owner owner,
		    femur_allocations *list);
/* The allocation stays in the map while `visit` runs, which must not use the map. */
void femur_map_walk(void (*visit)(struct femur_allocation *allocation, void *data), void *data);

#endif
