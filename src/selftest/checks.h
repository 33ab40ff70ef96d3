/*
 * The checks. Each returns NULL if it has run, or else the reason why it does not apply to the
 * device. A check that fails ends its process.
 */
#ifndef FEMUR_SELFTEST_CHECKS_H
#define FEMUR_SELFTEST_CHECKS_H

#include "selftest/fixture.h"

/* Each row has the check's function, the name that users see, and what it shows. */
#define CHECKS(X) \
	X(kernel_to_kernel, "kernels", "a kernel sees what the one before it wrote") \
	X(stream_to_stream, "streams", "a kernel sees the work of a queue that it waited for") \
	X(coherent_host, "coherent", "host and kernels share coherent memory") \
	X(noncoherent_host, "noncoherent", "host and kernels share memory that the GPU caches") \
	X(registered_host, "registered", "host and kernels share memory that the program pinned") \
	X(managed_memory, "managed", "host and kernels share managed memory as it moves") \
	X(host_function, "callbacks", "a host function sees and is seen by kernels") \
	X(stream_values, "values", "a word that a stream writes or awaits vouches for data") \
	X(small_copies, "small-copies", "copies by kernel keep their order") \
	X(dma_copies, "dma", "DMA engines and kernels see each other's work") \
	X(pageable_copies, "staging", "copies of pageable memory reuse their buffers safely") \
	X(unaligned_copies, "unaligned", "copies and fills are exact at any alignment") \
	X(peer_access, "peers", "kernels use the memory of another GPU") \
	X(peer_copies, "peer-copies", "copies between GPUs keep their order") \
	X(host_arguments, "host-kernargs", "arguments stay whole as both rings wrap") \
	X(device_arguments, "device-kernargs", \
	  "arguments that are written through the BAR arrive in time") \
	X(graph_replay, "graphs", "a graph keeps its order and takes new arguments") \
	X(code_reload, "reload", "new code at an old address is what runs") \
	X(scratch_memory, "scratch", "stacks grow, and are private to each thread") \
	X(shared_memory, "shared", "the largest block gets all shared memory") \
	X(cooperative_grid, "cooperative", "the largest cooperative grid runs all at once") \
	X(host_atomics, "atomics", "host and GPU add to one word") \
	X(host_calls, "hostcall", "kernels call the host, as printf and malloc do") \
	X(event_times, "timestamps", "events agree with the host's clock") \
	X(wake_up, "interrupts", "a sleeping thread is woken when its work ends")

#define X(function, name, description) const char *function(struct fixture *fixture);
CHECKS(X)
#undef X

#endif
