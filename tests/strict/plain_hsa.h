/* Just enough of a runtime to get things wrong with. A call that fails ends the program. */
#ifndef TESTS_STRICT_PLAIN_HSA_H
#define TESTS_STRICT_PLAIN_HSA_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdbool.h>
#include <stdint.h>

#define CHECK(call) check(call, #call)

#define SCOPES(acquire, release) \
	(HSA_FENCE_SCOPE_##acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | \
	 HSA_FENCE_SCOPE_##release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)
#define IN_ORDER (1 << HSA_PACKET_HEADER_BARRIER)
#define SAFE (IN_ORDER | SCOPES(SYSTEM, SYSTEM))

enum {
	RING_SIZE = 64
};

enum memory {
	HOST_FINE,
	HOST_COARSE,
	DEVICE,
	MEMORIES
};

typedef hsa_kernel_dispatch_packet_t packet_t;

struct arguments {
	volatile void *to;
	uint64_t what;
};

extern hsa_agent_t cpu, gpus[2];
/* The GPU for which queues and packets are made. */
extern int current;
/* Those of the first GPU. */
extern hsa_amd_memory_pool_t pools[MEMORIES];

void check(hsa_status_t status, const char *call);
void start_hsa(const char *code_object);

/* Not initialised, and open to the current GPU. */
uint32_t *allocate(enum memory memory);
uint32_t *host_word(uint32_t value);
hsa_signal_t new_signal(void);
void await(hsa_signal_t signal);
hsa_queue_t *queue_of(hsa_queue_type32_t type);
hsa_queue_t *new_queue(void);
hsa_executable_t load_code(void);

/* Each has a completion signal, and `header` is all of the header but the type. */
packet_t kernel(const char *name, uint16_t header, volatile void *to, uint64_t what);
packet_t barrier(hsa_signal_t dependency);

/* Writes the next packet, without a doorbell, and gives its slot. */
packet_t *publish(hsa_queue_t *queue, packet_t packet);
void ring(hsa_queue_t *queue);
hsa_signal_t submit(hsa_queue_t *queue, packet_t packet);
/* On a queue of the current GPU that is kept for this, and to the end. */
void run(packet_t packet);
uint32_t fetch(const uint32_t *address);

/* Nothing that is submitted after this runs until the signal is set to 0. */
hsa_signal_t close_gate(hsa_queue_t *queue);
/* Returns once every queue has had a turn. */
void let_gpu_look(void);

#endif
