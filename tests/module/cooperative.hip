/* Grids whose blocks wait for each other, on one device and on two. */
#include <unistd.h>

#include "../hip/gpu.h"

#include <hip/hip_cooperative_groups.h>

namespace groups = cooperative_groups;

/* In each round, every thread takes the value of one in another block. */
template <typename Group> __device__ void rotate(Group group, unsigned int *values, int rounds)
{
	const unsigned int own = group.thread_rank();

	for (int i = 0; i < rounds; i++) {
		const unsigned int next = values[(own + 65) % group.size()];

		group.sync();
		values[own] = next + 1;
		group.sync();
	}
}

__global__ void rotate_in_grid(unsigned int *values, int rounds)
{
	if (groups::this_grid().is_valid())
		rotate(groups::this_grid(), values, rounds);
}

__global__ void rotate_in_team(unsigned int *values, int rounds)
{
	rotate(groups::this_multi_grid(), values, rounds);
}

__global__ void tell_rank(unsigned int *ranks, int)
{
	groups::multi_grid_group team = groups::this_multi_grid();

	ranks[team.thread_rank()] = 10 * team.num_grids() + team.grid_rank();
	team.sync();
}

__global__ void count_from_zero(unsigned int *values, int count)
{
	for (int i = 0; i < count; i++)
		values[i] = i;
}

__global__ void wait_for_host(volatile unsigned int *open, int)
{
	while (!*open)
		__builtin_amdgcn_s_sleep(1);
}

static bool rotated(const unsigned int *values, unsigned int count, unsigned int rounds)
{
	for (unsigned int i = 0; i < count; i++) {
		if (values[i] != (i + 65 * rounds) % count + rounds)
			return false;
	}
	return true;
}

static hipError_t launch_rotation(unsigned int *values, int rounds, dim3 grid, dim3 block,
				  hipStream_t stream, unsigned int shared_bytes = 0)
{
	void *arguments[] = { &values, &rounds };

	return hipLaunchCooperativeKernel(rotate_in_grid, grid, block, arguments, shared_bytes,
					  stream);
}

static int resident_blocks(int threads, size_t shared_bytes = 0)
{
	int each, multiprocessors;

	OK(hipDeviceGetAttribute(&multiprocessors, hipDeviceAttributeMultiprocessorCount, 0));
	OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, rotate_in_grid, threads,
							shared_bytes));
	return each * multiprocessors;
}

CASE(everywhere, the_device_says_that_it_can)
{
	hipDeviceProp_t device;

	OK(hipGetDeviceProperties(&device, 1));
	EXPECT(device.cooperativeLaunch && device.cooperativeMultiDeviceLaunch);
	EXPECT(device.cooperativeMultiDeviceUnmatchedGridDim);
}

CASE(everywhere, the_largest_grid_that_occupancy_allows_meets_at_its_barrier)
{
	const int blocks = resident_blocks(256), count = blocks * 256;
	unsigned int *values = shared<unsigned int>(count);

	count_from_zero<<<1, 1>>>(values, count);
	OK(launch_rotation(values, 3, blocks, 256, nullptr));
	OK(hipStreamSynchronize(nullptr));
	EXPECT(blocks > 1 && rotated(values, count, 3));
}

CASE(on_femur, a_grid_that_could_not_all_run_at_once_is_refused)
{
	GIVES(hipErrorCooperativeLaunchTooLarge,
	      launch_rotation(nullptr, 1, resident_blocks(256) + 1, 256, nullptr));
	GIVES(hipErrorCooperativeLaunchTooLarge,
	      launch_rotation(nullptr, 1, dim3(1, resident_blocks(64, 40000), 2), 64, nullptr,
			      40000));
	GIVES(hipErrorCooperativeLaunchTooLarge,
	      launch_rotation(nullptr, 1, 1, 1, nullptr, lds_per_block() + 1));
	GIVES(hipErrorCooperativeLaunchTooLarge,
	      launch_rotation(nullptr, 1, dim3(1 << 16, 1 << 16, 1), 1, nullptr));
	GIVES(hipErrorInvalidConfiguration,
	      launch_rotation(nullptr, 1, (1 << 26) + 1, 64, nullptr));
	OK(hipDeviceSynchronize());
}

/* The grids differ in size, so each needs the barrier set up anew. */
CASE(everywhere, launches_of_several_streams_keep_their_places)
{
	unsigned int *values[3], *copies = shared<unsigned int>(3 * 512);
	hipStream_t streams[3];

	for (int i = 0; i < 3; i++) {
		OK(hipStreamCreateWithFlags(&streams[i], hipStreamNonBlocking));
		OK(hipMalloc(&values[i], 512 * sizeof(int)));
		count_from_zero<<<1, 1, 0, streams[i]>>>(values[i], 512);
	}
	for (int i = 0; i < 12; i++)
		OK(launch_rotation(values[i % 3], 1, dim3(1, 2 + i % 3), dim3(8, 8),
				   streams[i % 3]));
	for (int i = 0; i < 3; i++) {
		OK(hipMemcpyAsync(copies + 512 * i, values[i], 512 * sizeof(int),
				  hipMemcpyDeviceToHost, streams[i]));
		OK(hipStreamSynchronize(streams[i]));
		EXPECT(rotated(copies + 512 * i, 64 * (2 + i), 4));
	}
}

/* Two launches, the first of them on device 1, with unlike shapes. */
struct team {
	static constexpr int threads = 3 * 64 + 2 * 100;
	unsigned int *values = shared<unsigned int>(threads);
	int number;
	void *arguments[2] = { &values, &number };
	hipLaunchParams parts[2];

	team(void (*kernel)(unsigned int *, int), int number) : number(number)
	{
		for (int i = 0; i < 2; i++) {
			parts[i] = { reinterpret_cast<void *>(kernel), i ? 2 : 3, i ? 100 : 64,
				     arguments };
			OK(hipSetDevice(1 - i));
			OK(hipStreamCreate(&parts[i].stream));
		}
	}

	void finish() const
	{
		for (const hipLaunchParams &part : parts)
			OK(hipStreamSynchronize(part.stream));
	}
};

CASE(everywhere, the_grids_of_two_devices_meet_at_one_barrier)
{
	team both(rotate_in_team, 2);

	/* AMD's 7.2 wants the devices in order, and the shapes alike. */
	std::swap(both.parts[0], both.parts[1]);
	for (hipLaunchParams &part : both.parts) {
		part.gridDim = 2;
		part.blockDim = team::threads / 4;
	}
	count_from_zero<<<1, 1, 0, both.parts[0].stream>>>(both.values, team::threads);
	for (int i = 0; i < 3; i++)
		OK(hipLaunchCooperativeKernelMultiDevice(both.parts, 2, 0));
	both.finish();
	EXPECT(rotated(both.values, team::threads, 6));
}

CASE(on_femur, ranks_follow_the_order_of_the_list)
{
	team both(tell_rank, 0);

	OK(hipLaunchCooperativeKernelMultiDevice(
		both.parts, 2,
		hipCooperativeLaunchMultiDeviceNoPreSync |
			hipCooperativeLaunchMultiDeviceNoPostSync));
	both.finish();
	for (int i = 0; i < team::threads; i++)
		EXPECT(both.values[i] == (i < 3 * 64 ? 20 : 21));
}

CASE(on_femur, one_bad_part_keeps_all_from_running)
{
	team both(tell_rank, 0);
	const hipLaunchParams good = both.parts[1];

	GIVES(hipErrorInvalidValue, hipLaunchCooperativeKernelMultiDevice(both.parts, 3, 0));
	GIVES(hipErrorInvalidValue, hipLaunchCooperativeKernelMultiDevice(both.parts, 2, 4));
	both.parts[1].stream = both.parts[0].stream;
	GIVES(hipErrorInvalidDevice, hipLaunchCooperativeKernelMultiDevice(both.parts, 2, 0));
	both.parts[1] = good;
	both.parts[1].gridDim = 10000;
	GIVES(hipErrorCooperativeLaunchTooLarge,
	      hipLaunchCooperativeKernelMultiDevice(both.parts, 2, 0));
	both.finish();
	EXPECT(both.values[0] == 0);
}

CASE(on_femur, flags_decide_whether_the_streams_of_a_team_wait_for_each_other)
{
	for (unsigned int flags = 0; flags < 4; flags++) {
		unsigned int *open = shared<unsigned int>();
		team both(count_from_zero, 2);

		wait_for_host<<<1, 1, 0, both.parts[1].stream>>>(open, 0);
		OK(hipExtLaunchMultiKernelMultiDevice(both.parts, 2, flags));
		if (flags & hipCooperativeLaunchMultiDeviceNoPreSync) {
			while (!__atomic_load_n(&both.values[1], __ATOMIC_ACQUIRE))
				usleep(100);
		}
		if (flags == 3) {
			OK(hipStreamSynchronize(both.parts[0].stream));
		} else {
			usleep(30000);
			GIVES(hipErrorNotReady, hipStreamQuery(both.parts[0].stream));
		}
		EXPECT(both.values[1] == (flags & hipCooperativeLaunchMultiDeviceNoPreSync));
		__atomic_store_n(open, 1, __ATOMIC_RELEASE);
		both.finish();
		EXPECT(both.values[1] == 1);
	}
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
