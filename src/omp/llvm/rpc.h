/*
 * The host's side of the calls that LLVM's C library for GPUs makes: printing, malloc, assert and
 * calls of host functions. The thread that waits for a kernel serves it, so there is no thread of
 * ours.
 */
#ifndef FEMUR_OMP_LLVM_RPC_H
#define FEMUR_OMP_LLVM_RPC_H

#include "stream/stream.h"

struct offload_rpc;

/* The start of the device's rpc::Client (LLVM, libc/shared/rpc.h). */
struct offload_rpc_client {
	uint32_t port_count;
	_Atomic uint32_t *host_outboxes, *host_inboxes;
	struct offload_rpc_header *headers;
	uint64_t (*buffers)[8]; /* Each port has one for each lane. */
};

/* Returns zeroed memory for the client's doorbell. A client rings none whose first word is 0. */
void *offload_rpc_doorbell(const struct offload_rpc *rpc);

/* `short_opcodes` is for clang 19, whose opcodes have 16 bits. */
enum femur_status offload_rpc_create(struct femur_device *gpu, bool short_opcodes,
				     struct offload_rpc **out_rpc,
				     struct offload_rpc_client *out_client);
/* `rpc` may be NULL. */
void offload_rpc_destroy(struct offload_rpc *rpc);

/* Serves calls until the stream is idle. */
enum femur_status offload_rpc_serve(struct offload_rpc *rpc, struct femur_stream *stream);

#endif
