/*
 * The events that the runtime reports to tools: FEMUR_LOG, `femur trace`, `femur check` and outside
 * profilers. A tool is one struct femur_tool, with a function for each event that it wants. The
 * checker's lives in the software GPU, so this header has no code and includes nothing of the
 * runtime.
 */
#ifndef FEMUR_TOOL_EVENTS_H
#define FEMUR_TOOL_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `femur check` sets these. The first names the folder that the checker writes to. */
#define FEMUR_CHECK_VARIABLE "FEMUR_CHECK"
#define FEMUR_CHECK_LEAKS_VARIABLE "FEMUR_CHECK_LEAKS"
/* The name under which the software GPU exports the checker's struct femur_tool. */
#define FEMUR_CHECK_SYMBOL "femur_softgpu_checker"

struct femur_tool_argument {
	const void *value;
	unsigned char bytes;
	bool is_pointer;
	uint16_t offset; /* Its place in the struct that AMD's tracers have for the function. */
};

/* The program's call of a HIP function, or an OpenMP construct. */
struct femur_tool_call {
	const char *name;
	/*
	 * For a HIP function, the type and the name of each parameter as strings that follow each
	 * other, and then an empty one. For a construct, this and `arguments` are NULL.
	 */
	const char *parameters;
	const struct femur_tool_argument *arguments;
	const void *caller; /* The address to which a HIP function returns. */
	uint32_t id;	    /* The number that AMD's tracers have for the function, or 0. */
	int device;	    /* Only a construct sets this. */
	int result;	    /* The function's error code, once it has returned. */
	const char *error;  /* The code's name, if the function itself has failed. */
	uint64_t begin_ns;  /* Like every time here, it is by CLOCK_MONOTONIC. */
};

enum femur_tool_memory {
	FEMUR_TOOL_DEVICE_MEMORY,
	FEMUR_TOOL_POOL_MEMORY,
	FEMUR_TOOL_GRAPH_MEMORY,
	FEMUR_TOOL_MAPPED_MEMORY, /* The device's copy of a variable that OpenMP maps. */
	FEMUR_TOOL_VIRTUAL_MEMORY,
	FEMUR_TOOL_KERNEL_HEAP, /* A block that `malloc` in a kernel has asked the host for. */
	FEMUR_TOOL_VARIABLE, /* No event has this kind, since code objects list their variables. */
	/* The kinds from here on are in the host's memory. */
	FEMUR_TOOL_PINNED_MEMORY,
	FEMUR_TOOL_MANAGED_MEMORY,
	FEMUR_TOOL_REGISTERED_MEMORY,
	FEMUR_TOOL_MANAGED_VARIABLE,
};

/*
 * Each separate allocation costs up to two of the 65,530 mappings that Linux allows a process by
 * default. So once this many exist, the runtime packs allocations as it usually does.
 */
#define FEMUR_TOOL_MOST_SEPARATE 24000

struct femur_tool_stream {
	uint64_t id;
	int device;
	bool null, blocking;
	bool private; /* The program has no handle of it, and the runtime orders its work itself. */
};

enum femur_tool_work_kind {
	FEMUR_TOOL_KERNEL,
	FEMUR_TOOL_COPY,
	FEMUR_TOOL_FILL,
	/* A stream records an event or waits for one. It has no `submit_begin`. */
	FEMUR_TOOL_BARRIER,
};

struct femur_tool_work {
	enum femur_tool_work_kind kind;
	struct femur_tool_stream stream;
	const char *name; /* The kernel's symbol, or the direction of a copy. */
	uint64_t bytes;	  /* The bytes that are moved, or a kernel's dynamic shared memory. */
	uint32_t blocks[3], threads[3];
	const void *kernel; /* Its struct femur_kernel, which may be gone after the submission. */
	const void *to, *from; /* The ends of a copy. A fill has only the first. */
	/* These describe a copy. It is pageable if either of its ends is. */
	bool from_host, to_host, pageable, pitched;
	uint64_t correlation; /* In `complete`, this identifies the call that submitted the work. */
};

/* What the program says about itself through roctx. */
enum femur_tool_annotation {
	FEMUR_TOOL_MARK,
	/* These ranges nest within a thread. */
	FEMUR_TOOL_RANGE_PUSH,
	FEMUR_TOOL_RANGE_POP,
	/* These have an id, and may overlap or end on another thread. */
	FEMUR_TOOL_RANGE_START,
	FEMUR_TOOL_RANGE_STOP,
	FEMUR_TOOL_THREAD_NAME,
};

/* Any function may be NULL. Each is called on the thread that caused the event. */
struct femur_tool {
	/* Each allocation must have pages of its own, and must not be reused from a cache. */
	bool needs_separate_allocations;
	/* Two nodes of a graph may share a stream only if one depends on the other. */
	bool needs_separate_branches;

	/* The runtime's calls to its own entry points are not reported. */
	void (*call_begin)(const struct femur_tool_call *call);
	void (*call_end)(const struct femur_tool_call *call);
	void (*annotate)(enum femur_tool_annotation kind, uint64_t id, const char *text);

	/* The argument is the handle of an hsa_executable_t. */
	void (*code_load)(uint64_t executable);
	void (*code_unload)(uint64_t executable);
	/* Some of the program's code cannot run on the GPU, for that reason. */
	void (*code_refused)(const char *reason);

	/*
	 * `name` may be NULL. The next two events also occur for memory that this one never
	 * reported.
	 */
	void (*memory_allocate)(const void *base, size_t size, enum femur_tool_memory kind,
				const char *name, int device);
	/* GPUs can now reach memory that is no allocation of the program's, at this address. */
	void (*memory_map)(const void *base, size_t size, enum femur_tool_memory kind);
	/* A graph's node allocates this memory again, in the order of the stream. */
	void (*memory_reuse)(const void *base, const struct femur_tool_stream *stream);
	/* From now on, allocations are not separate: see FEMUR_TOOL_MOST_SEPARATE. */
	void (*memory_packed)(void);
	/* Another process may write the allocation from now on. */
	void (*memory_export)(const void *base);
	/* The allocation is freed in the order of the stream or, if that is NULL, now. */
	void (*memory_free)(const void *base, const struct femur_tool_stream *stream);

	/*
	 * These two surround the submission of work. A nested pair describes a part of the outer
	 * work.
	 */
	void (*submit_begin)(const struct femur_tool_work *work);
	void (*submit_end)(void);
	/* These occur during a submission, just before the GPU gets a kernel or a DMA copy. */
	void (*dispatch)(const void *arguments);
	void (*dma_copy)(const void *to, const void *from, size_t size);
	/* The work has been submitted, and `complete` will get this same pointer. */
	void (*will_complete)(const struct femur_tool_work *work);
	/*
	 * The GPU ran the work in this interval, or `finished` is false and it never ended. Any
	 * thread may report it. The times cost a signal for each kernel, and two for each copy.
	 */
	void (*complete)(const struct femur_tool_work *work, uint64_t begin_ns, uint64_t end_ns,
			 bool finished);

	/*
	 * Marks the work that the stream has so far. `point` is an address that serves as its name.
	 */
	void (*stream_record)(const struct femur_tool_stream *stream, const void *point);
	/*
	 * The stream's later work waits for the marked work. If `stream` is NULL, the host waited
	 * for it.
	 */
	void (*stream_await)(const struct femur_tool_stream *stream, const void *point);
	/* The host has seen the end of all the work of a stream, or of a device. */
	void (*stream_finished)(const struct femur_tool_stream *stream);
	void (*device_finished)(int device);
	/* The program orders its work in a way that these events cannot describe. */
	void (*order_unknown)(void);
};

#endif
