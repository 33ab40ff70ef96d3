/*
 * Each fence that Femur relies on. The reader has always read the old value in the round before,
 * so a cache that was not dropped, or not written back, shows as an old pattern.
 */
#include <stdlib.h>
#include <string.h>

#include "selftest/checks.h"

#define PAGE_BYTES 4096
/* Femur stages pageable memory in pieces of 2 MiB, through two buffers. */
#define STAGED_WORDS (20 * MANY_WORDS)

const char *kernel_to_kernel(struct rig *rig)
{
	struct buffer one = rig_device_buffer(MANY_WORDS), other = rig_device_buffer(MANY_WORDS);

	rig_relay(rig, NULL, &one);
	while (rig_round(rig)) {
		for (int i = 0; i < 4; i++) {
			rig_relay(rig, &one, &other);
			rig_relay(rig, &other, &one);
		}
		CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}

const char *stream_to_stream(struct rig *rig)
{
	struct buffer buffers[] = { rig_device_buffer(MANY_WORDS), rig_device_buffer(MANY_WORDS) };
	hipStream_t streams[] = { rig->stream, rig_new_stream() };

	rig_relay(rig, NULL, &buffers[0]);
	while (rig_round(rig)) {
		for (int i = 0; i < 8; i++) {
			rig_follow(streams[!(i % 2)], rig->device, rig->stream);
			rig->stream = streams[!(i % 2)];
			rig_relay(rig, &buffers[i % 2], &buffers[!(i % 2)]);
		}
		CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}

static const char *take_turns(struct rig *rig, struct buffer in, struct buffer out)
{
	while (rig_round(rig)) {
		rig_write(rig, &in);
		rig_relay(rig, &in, &out);
		CALL(hipStreamSynchronize(rig->stream));
		rig_read(&out);
	}
	return NULL;
}

const char *coherent_host(struct rig *rig)
{
	return take_turns(rig, rig_host_buffer(FEW_WORDS, hipHostMallocCoherent),
			  rig_host_buffer(FEW_WORDS, hipHostMallocCoherent));
}

const char *noncoherent_host(struct rig *rig)
{
	return take_turns(rig, rig_host_buffer(FEW_WORDS, hipHostMallocNonCoherent),
			  rig_host_buffer(FEW_WORDS, hipHostMallocNonCoherent));
}

static struct buffer pageable_buffer(unsigned count)
{
	struct buffer buffer = { aligned_alloc(PAGE_BYTES, count * sizeof(unsigned)), count, 0 };

	if (!buffer.words)
		rig_fail("the host is out of memory");
	return buffer;
}

const char *registered_host(struct rig *rig)
{
	struct buffer host[2], gpu[2];

	for (int i = 0; i < 2; i++) {
		gpu[i] = host[i] = pageable_buffer(FEW_WORDS);
		CALL(hipHostRegister(host[i].words, FEW_WORDS * sizeof(unsigned), 0));
		CALL(hipHostGetDevicePointer((void **)&gpu[i].words, host[i].words, 0));
	}
	while (rig_round(rig)) {
		rig_write(rig, &host[0]);
		gpu[0].key = host[0].key;
		rig_relay(rig, &gpu[0], &gpu[1]);
		CALL(hipStreamSynchronize(rig->stream));
		host[1].key = gpu[1].key;
		rig_read(&host[1]);
	}
	return NULL;
}

const char *managed_memory(struct rig *rig)
{
	const size_t bytes = 2 * sizeof(unsigned) * FEW_WORDS;
	struct buffer in = { .count = FEW_WORDS }, out = in;

	CALL(hipMallocManaged((void **)&in.words, bytes, hipMemAttachGlobal));
	out.words = in.words + FEW_WORDS;
	while (rig_round(rig)) {
		rig_write(rig, &in);
		if (rig->rounds & 1)
			CALL(hipMemPrefetchAsync(in.words, bytes, rig->device, rig->stream));
		rig_relay(rig, &in, &out);
		if (rig->rounds & 2)
			CALL(hipMemPrefetchAsync(in.words, bytes, hipCpuDeviceId, rig->stream));
		CALL(hipStreamSynchronize(rig->stream));
		rig_read(&out);
	}
	return NULL;
}

/* The host's part between two kernels that are both enqueued already. */
struct turn {
	struct buffer from_gpu, to_gpu;
};

static struct turn new_turn(void)
{
	return (struct turn){ rig_host_buffer(FEW_WORDS, hipHostMallocNonCoherent),
			      rig_host_buffer(FEW_WORDS, hipHostMallocNonCoherent) };
}

static void echo(void *data)
{
	const struct turn *turn = data;

	rig_read(&turn->from_gpu);
	memcpy(turn->to_gpu.words, turn->from_gpu.words, FEW_WORDS * sizeof(unsigned));
}

/* The first kernel reads the old words after the last acquire that a round begins with. */
static void begin_turn(struct rig *rig, struct turn *turn)
{
	rig_relay(rig, turn->to_gpu.key ? &turn->to_gpu : NULL, &turn->from_gpu);
	turn->to_gpu.key = turn->from_gpu.key;
}

const char *host_function(struct rig *rig)
{
	struct turn turn = new_turn();

	while (rig_round(rig)) {
		begin_turn(rig, &turn);
		CALL(hipLaunchHostFunc(rig->stream, echo, &turn));
		rig_relay(rig, &turn.to_gpu, NULL);
		CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}

const char *stream_values(struct rig *rig)
{
	struct gate *gate = rig_coherent_memory(sizeof(*gate));
	struct turn turn = new_turn();

	while (rig_round(rig)) {
		begin_turn(rig, &turn);
		CALL(hipStreamWriteValue32(rig->stream, &gate->reached, rig->rounds, 0));
		CALL(hipStreamWaitValue32(rig->stream, &gate->open, rig->rounds,
					  hipStreamWaitValueEq, UINT32_MAX));
		rig_relay(rig, &turn.to_gpu, NULL);
		rig_await(rig, &gate->reached, rig->rounds);
		echo(&turn);
		__atomic_store_n(&gate->open, rig->rounds, __ATOMIC_RELEASE);
		CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}

/* Out to the host and back, twice over with no wait, so that the first pass fills the caches. */
static const char *round_trips(struct rig *rig, struct buffer host)
{
	struct buffer out = rig_device_buffer(host.count), back = rig_device_buffer(host.count);

	rig_relay(rig, NULL, &out);
	while (rig_round(rig)) {
		for (int i = 0; i < 2; i++) {
			rig_copy(rig, &out, &host);
			rig_copy(rig, &host, &back);
			rig_relay(rig, &back, &out);
		}
		CALL(hipStreamSynchronize(rig->stream));
		rig_read(&host);
	}
	return NULL;
}

const char *small_copies(struct rig *rig)
{
	return round_trips(rig, rig_host_buffer(FEW_WORDS, hipHostMallocNonCoherent));
}

const char *dma_copies(struct rig *rig)
{
	return round_trips(rig, rig_host_buffer(MANY_WORDS, hipHostMallocDefault));
}

const char *pageable_copies(struct rig *rig)
{
	struct buffer host = pageable_buffer(STAGED_WORDS), back = pageable_buffer(STAGED_WORDS);
	struct buffer device = rig_device_buffer(STAGED_WORDS);

	while (rig_round(rig)) {
		/* The small ones travel among a kernel's arguments. */
		host.count = back.count = device.count = rig->rounds % 2 ? FEW_WORDS : STAGED_WORDS;
		rig_write(rig, &host);
		rig_copy(rig, &host, &device);
		memset(host.words, 0, host.count * sizeof(unsigned));
		rig_relay(rig, &(struct buffer){ device.words, FEW_WORDS, device.key }, NULL);
		rig_copy(rig, &device, &back);
		CALL(hipStreamSynchronize(rig->stream));
		rig_read(&back);
	}
	free(host.words);
	free(back.words);
	return NULL;
}

const char *unaligned_copies(struct rig *rig)
{
	const size_t bytes = FEW_WORDS * sizeof(unsigned), half = bytes / 2;
	struct buffer host = rig_host_buffer(FEW_WORDS, 0), device = rig_device_buffer(FEW_WORDS);
	char *model = (char *)host.words, *real = (char *)device.words;
	char *result = rig_coherent_memory(bytes);

	while (rig_round(rig)) {
		unsigned round = rig->rounds;
		size_t from = round % 17, to = half + round % 19,
		       size = 1 + round * 131 % (half / 2);

		rig_write(rig, &host);
		rig_copy(rig, &host, &device);
		CALL(hipMemcpyAsync(real + to, real + from, size, hipMemcpyDefault, rig->stream));
		CALL(hipMemsetAsync(real + from, (char)round, size, rig->stream));
		CALL(hipMemcpyAsync(result, real, bytes, hipMemcpyDefault, rig->stream));
		CALL(hipStreamSynchronize(rig->stream));
		memcpy(model + to, model + from, size);
		memset(model + from, (char)round, size);
		if (memcmp(model, result, bytes) != 0)
			rig_fail("a copy or a fill of %zu bytes at %zu and %zu went wrong", size,
				 from, to);
	}
	return NULL;
}

/* Each device is tried with the next. False if it is the only one. */
static bool start_next(const struct rig *rig, struct rig *peer)
{
	int count;

	CALL(hipGetDeviceCount(&count));
	if (count > 1)
		rig_start(peer, (rig->device + 1) % count);
	return count > 1;
}

/* This device writes to `theirs` by way of `ours`, or directly, and the peer reads it. */
static void hand_over(struct rig *rig, struct rig *peer, struct buffer *ours, struct buffer *theirs)
{
	for (int i = 0; i < 2; i++) {
		rig_follow(rig->stream, peer->device, peer->stream);
		CALL(hipSetDevice(rig->device));
		rig_relay(rig, NULL, ours);
		if (ours != theirs)
			rig_copy(rig, ours, theirs);
		rig_follow(peer->stream, rig->device, rig->stream);
		CALL(hipSetDevice(peer->device));
		rig_relay(peer, theirs, NULL);
	}
	CALL(hipStreamSynchronize(peer->stream));
}

const char *peer_access(struct rig *rig)
{
	struct rig peer;
	int reaches;

	if (!start_next(rig, &peer))
		return "there is only one GPU";
	CALL(hipDeviceCanAccessPeer(&reaches, rig->device, peer.device));
	if (!reaches)
		return "it cannot reach the next GPU";

	struct buffer theirs = rig_device_buffer(FEW_WORDS);

	CALL(hipSetDevice(rig->device));
	CALL(hipDeviceEnablePeerAccess(peer.device, 0));
	while (rig_round(rig)) {
		hand_over(rig, &peer, &theirs, &theirs);
		/* And the other way: this device reads what the peer wrote at home. */
		hand_over(&peer, rig, &theirs, &theirs);
	}
	rig_settle(&peer);
	return NULL;
}

const char *peer_copies(struct rig *rig)
{
	struct buffer ours = rig_device_buffer(MANY_WORDS);
	struct rig peer;

	if (!start_next(rig, &peer))
		return "there is only one GPU";

	struct buffer theirs = rig_device_buffer(MANY_WORDS);

	while (rig_round(rig)) {
		ours.count = theirs.count = rig->rounds % 2 ? FEW_WORDS : MANY_WORDS;
		hand_over(rig, &peer, &ours, &theirs);
	}
	rig_settle(&peer);
	return NULL;
}
