/*
 * The checks of each fence that Femur relies on. The reader has always read the buffer in the round
 * before. So a cache that was not invalidated, or not written back, shows as an old pattern.
 */
#include <stdlib.h>
#include <string.h>

#include "selftest/checks.h"

#define PAGE_BYTES 4096
/* Femur stages pageable memory in pieces of 2 MiB, through two buffers. */
#define STAGED_WORDS (20 * MANY_WORDS)

const char *kernel_to_kernel(struct fixture *fixture)
{
	struct buffer one = fixture_device_buffer(MANY_WORDS),
		      other = fixture_device_buffer(MANY_WORDS);

	fixture_check_and_write(fixture, NULL, &one);
	while (fixture_round(fixture)) {
		for (int i = 0; i < 4; i++) {
			fixture_check_and_write(fixture, &one, &other);
			fixture_check_and_write(fixture, &other, &one);
		}
		CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}

const char *stream_to_stream(struct fixture *fixture)
{
	struct buffer buffers[] = { fixture_device_buffer(MANY_WORDS),
				    fixture_device_buffer(MANY_WORDS) };
	hipStream_t streams[] = { fixture->stream, fixture_new_stream() };

	fixture_check_and_write(fixture, NULL, &buffers[0]);
	while (fixture_round(fixture)) {
		for (int i = 0; i < 8; i++) {
			fixture_order_after(streams[!(i % 2)], fixture->device, fixture->stream);
			fixture->stream = streams[!(i % 2)];
			fixture_check_and_write(fixture, &buffers[i % 2], &buffers[!(i % 2)]);
		}
		CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}

static const char *alternate_with_host(struct fixture *fixture, struct buffer in, struct buffer out)
{
	while (fixture_round(fixture)) {
		fixture_write(fixture, &in);
		fixture_check_and_write(fixture, &in, &out);
		CALL(hipStreamSynchronize(fixture->stream));
		fixture_verify(&out);
	}
	return NULL;
}

const char *coherent_host(struct fixture *fixture)
{
	return alternate_with_host(fixture, fixture_host_buffer(FEW_WORDS, hipHostMallocCoherent),
				   fixture_host_buffer(FEW_WORDS, hipHostMallocCoherent));
}

const char *noncoherent_host(struct fixture *fixture)
{
	return alternate_with_host(fixture,
				   fixture_host_buffer(FEW_WORDS, hipHostMallocNonCoherent),
				   fixture_host_buffer(FEW_WORDS, hipHostMallocNonCoherent));
}

static struct buffer pageable_buffer(unsigned count)
{
	struct buffer buffer = { aligned_alloc(PAGE_BYTES, count * sizeof(unsigned)), count, 0 };

	if (!buffer.words)
		fixture_fail("the host is out of memory");
	return buffer;
}

const char *registered_host(struct fixture *fixture)
{
	struct buffer host[2], gpu[2];

	for (int i = 0; i < 2; i++) {
		gpu[i] = host[i] = pageable_buffer(FEW_WORDS);
		CALL(hipHostRegister(host[i].words, FEW_WORDS * sizeof(unsigned), 0));
		CALL(hipHostGetDevicePointer((void **)&gpu[i].words, host[i].words, 0));
	}
	while (fixture_round(fixture)) {
		fixture_write(fixture, &host[0]);
		gpu[0].key = host[0].key;
		fixture_check_and_write(fixture, &gpu[0], &gpu[1]);
		CALL(hipStreamSynchronize(fixture->stream));
		host[1].key = gpu[1].key;
		fixture_verify(&host[1]);
	}
	return NULL;
}

const char *managed_memory(struct fixture *fixture)
{
	const size_t bytes = 2 * sizeof(unsigned) * FEW_WORDS;
	struct buffer in = { .count = FEW_WORDS }, out = in;

	CALL(hipMallocManaged((void **)&in.words, bytes, hipMemAttachGlobal));
	out.words = in.words + FEW_WORDS;
	while (fixture_round(fixture)) {
		fixture_write(fixture, &in);
		if (fixture->rounds & 1)
			CALL(hipMemPrefetchAsync(in.words, bytes, fixture->device, fixture->stream));
		fixture_check_and_write(fixture, &in, &out);
		if (fixture->rounds & 2)
			CALL(hipMemPrefetchAsync(in.words, bytes, hipCpuDeviceId, fixture->stream));
		CALL(hipStreamSynchronize(fixture->stream));
		fixture_verify(&out);
	}
	return NULL;
}

/*
 * The buffers that the host works on between two kernels, both of which have already been
 * submitted.
 */
struct exchange {
	struct buffer from_gpu, to_gpu;
};

static struct exchange new_exchange(void)
{
	return (struct exchange){ fixture_host_buffer(FEW_WORDS, hipHostMallocNonCoherent),
				  fixture_host_buffer(FEW_WORDS, hipHostMallocNonCoherent) };
}

static void echo(void *data)
{
	const struct exchange *exchange = data;

	fixture_verify(&exchange->from_gpu);
	memcpy(exchange->to_gpu.words, exchange->from_gpu.words, FEW_WORDS * sizeof(unsigned));
}

/*
 * Submits the first kernel. It reads the old contents of `to_gpu`, so that they are in the caches
 * when the second kernel wants the new ones.
 */
static void begin_exchange(struct fixture *fixture, struct exchange *exchange)
{
	fixture_check_and_write(fixture, exchange->to_gpu.key ? &exchange->to_gpu : NULL,
				&exchange->from_gpu);
	exchange->to_gpu.key = exchange->from_gpu.key;
}

const char *host_function(struct fixture *fixture)
{
	struct exchange exchange = new_exchange();

	while (fixture_round(fixture)) {
		begin_exchange(fixture, &exchange);
		CALL(hipLaunchHostFunc(fixture->stream, echo, &exchange));
		fixture_check_and_write(fixture, &exchange.to_gpu, NULL);
		CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}

const char *stream_values(struct fixture *fixture)
{
	struct gate *gate = fixture_coherent_memory(sizeof(*gate));
	struct exchange exchange = new_exchange();

	while (fixture_round(fixture)) {
		begin_exchange(fixture, &exchange);
		CALL(hipStreamWriteValue32(fixture->stream, &gate->reached, fixture->rounds, 0));
		CALL(hipStreamWaitValue32(fixture->stream, &gate->open, fixture->rounds,
					  hipStreamWaitValueEq, UINT32_MAX));
		fixture_check_and_write(fixture, &exchange.to_gpu, NULL);
		fixture_await(fixture, &gate->reached, fixture->rounds);
		echo(&exchange);
		__atomic_store_n(&gate->open, fixture->rounds, __ATOMIC_RELEASE);
		CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}

/*
 * Copies to the host and back. It does so twice without a wait, so that the first pass fills the
 * caches.
 */
static const char *round_trips(struct fixture *fixture, struct buffer host)
{
	struct buffer out = fixture_device_buffer(host.count),
		      back = fixture_device_buffer(host.count);

	fixture_check_and_write(fixture, NULL, &out);
	while (fixture_round(fixture)) {
		for (int i = 0; i < 2; i++) {
			fixture_copy(fixture, &out, &host);
			fixture_copy(fixture, &host, &back);
			fixture_check_and_write(fixture, &back, &out);
		}
		CALL(hipStreamSynchronize(fixture->stream));
		fixture_verify(&host);
	}
	return NULL;
}

const char *small_copies(struct fixture *fixture)
{
	return round_trips(fixture, fixture_host_buffer(FEW_WORDS, hipHostMallocNonCoherent));
}

const char *dma_copies(struct fixture *fixture)
{
	return round_trips(fixture, fixture_host_buffer(MANY_WORDS, hipHostMallocDefault));
}

const char *pageable_copies(struct fixture *fixture)
{
	struct buffer host = pageable_buffer(STAGED_WORDS), back = pageable_buffer(STAGED_WORDS);
	struct buffer device = fixture_device_buffer(STAGED_WORDS);

	while (fixture_round(fixture)) {
		/*
		 * Femur passes the data of a small copy among a kernel's arguments, so the rounds
		 * alternate between two sizes.
		 */
		host.count = back.count = device.count =
			fixture->rounds % 2 ? FEW_WORDS : STAGED_WORDS;
		fixture_write(fixture, &host);
		fixture_copy(fixture, &host, &device);
		memset(host.words, 0, host.count * sizeof(unsigned));
		fixture_check_and_write(
			fixture, &(struct buffer){ device.words, FEW_WORDS, device.key }, NULL);
		fixture_copy(fixture, &device, &back);
		CALL(hipStreamSynchronize(fixture->stream));
		fixture_verify(&back);
	}
	free(host.words);
	free(back.words);
	return NULL;
}

const char *unaligned_copies(struct fixture *fixture)
{
	const size_t bytes = FEW_WORDS * sizeof(unsigned), half = bytes / 2;
	struct buffer host = fixture_host_buffer(FEW_WORDS, 0),
		      device = fixture_device_buffer(FEW_WORDS);
	char *model = (char *)host.words, *real = (char *)device.words;
	char *result = fixture_coherent_memory(bytes);

	while (fixture_round(fixture)) {
		unsigned round = fixture->rounds;
		size_t from = round % 17, to = half + round % 19,
		       size = 1 + round * 131 % (half / 2);

		fixture_write(fixture, &host);
		fixture_copy(fixture, &host, &device);
		CALL(hipMemcpyAsync(real + to, real + from, size, hipMemcpyDefault, fixture->stream));
		CALL(hipMemsetAsync(real + from, (char)round, size, fixture->stream));
		CALL(hipMemcpyAsync(result, real, bytes, hipMemcpyDefault, fixture->stream));
		CALL(hipStreamSynchronize(fixture->stream));
		memcpy(model + to, model + from, size);
		memset(model + from, (char)round, size);
		if (memcmp(model, result, bytes) != 0)
			fixture_fail("a copy or a fill of %zu bytes at %zu and %zu went wrong",
				     size, from, to);
	}
	return NULL;
}

/*
 * Each device is tested with the next one, which this starts. Returns false if there is only one.
 */
static bool start_next(const struct fixture *fixture, struct fixture *peer)
{
	int count;

	CALL(hipGetDeviceCount(&count));
	if (count > 1)
		fixture_start(peer, (fixture->device + 1) % count);
	return count > 1;
}

/*
 * This device writes `ours` and copies it to `theirs`, unless the two are the same. The peer then
 * reads `theirs`.
 */
static void pass_to_peer(struct fixture *fixture, struct fixture *peer, struct buffer *ours,
			 struct buffer *theirs)
{
	for (int i = 0; i < 2; i++) {
		fixture_order_after(fixture->stream, peer->device, peer->stream);
		CALL(hipSetDevice(fixture->device));
		fixture_check_and_write(fixture, NULL, ours);
		if (ours != theirs)
			fixture_copy(fixture, ours, theirs);
		fixture_order_after(peer->stream, fixture->device, fixture->stream);
		CALL(hipSetDevice(peer->device));
		fixture_check_and_write(peer, theirs, NULL);
	}
	CALL(hipStreamSynchronize(peer->stream));
}

const char *peer_access(struct fixture *fixture)
{
	struct fixture peer;
	int reaches;

	if (!start_next(fixture, &peer))
		return "there is only one GPU";
	CALL(hipDeviceCanAccessPeer(&reaches, fixture->device, peer.device));
	if (!reaches)
		return "it cannot reach the next GPU";

	struct buffer theirs = fixture_device_buffer(FEW_WORDS);

	CALL(hipSetDevice(fixture->device));
	CALL(hipDeviceEnablePeerAccess(peer.device, 0));
	while (fixture_round(fixture)) {
		pass_to_peer(fixture, &peer, &theirs, &theirs);
		/*
		 * In the other direction, this device reads what the peer wrote to its own memory.
		 */
		pass_to_peer(&peer, fixture, &theirs, &theirs);
	}
	fixture_finish(&peer);
	return NULL;
}

const char *peer_copies(struct fixture *fixture)
{
	struct buffer ours = fixture_device_buffer(MANY_WORDS);
	struct fixture peer;

	if (!start_next(fixture, &peer))
		return "there is only one GPU";

	struct buffer theirs = fixture_device_buffer(MANY_WORDS);

	while (fixture_round(fixture)) {
		ours.count = theirs.count = fixture->rounds % 2 ? FEW_WORDS : MANY_WORDS;
		pass_to_peer(fixture, &peer, &ours, &theirs);
	}
	fixture_finish(&peer);
	return NULL;
}
