/*
 * The host's side of the calls that LLVM's C library for GPUs makes: printing, malloc, assert and
 * calls of host functions. The thread that waits for a kernel serves it, so there is no thread of
 * ours.
 */
#ifndef FEMUR_OMP_RPC_H
#define FEMUR_OMP_RPC_H

#include "stream/stream.h"

struct offload_rpc;

/* The start of the device's rpc::Client (LLVM, libc/shared/rpc.h). */
struct offload_rpc_client {
	uint32_t port_count;
	_Atomic uint32_t *host_turns, *device_turns;
	struct offload_rpc_header *headers;
	uint64_t (*slots)[8]; /* For each port, one for each lane. */
};

/* `old` is for clang 19, whose operations have 16-bit numbers. */
enum femur_status offload_rpc_create(struct femur_device *gpu, bool old,
				     struct offload_rpc **out_rpc,
				     struct offload_rpc_client *out_client);
/* NULL is allowed. */
void offload_rpc_destroy(struct offload_rpc *rpc);

/* Serves calls until the stream is idle. */
enum femur_status offload_rpc_serve(struct offload_rpc *rpc, struct femur_stream *stream);

#endif
