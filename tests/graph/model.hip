/*
 * Random programs on the streams of two GPUs, against a model of the ordering rules. A program uses
 * a cell only where the rules order that use after all that conflict with it, so there is one right
 * result, and the model gets it by running the steps one by one.
 */
#include <array>
#include <bitset>
#include <map>
#include <random>

#include "helpers.h"

constexpr int programs = 24, length = 96, cell_count = 12, event_count = 6;
/* Steps compute with the first words of a cell. A copy of all of it goes to a DMA engine. */
constexpr size_t words = 64, cell_bytes = 128 << 10;

/* A set of a program's steps, by number. */
using steps = std::bitset<length>;
using contents = std::array<uint32_t, words>;

__host__ __device__ uint32_t mixed(uint32_t old, uint32_t other, uint32_t salt)
{
	return (old * 31 + other) * 2654435761u + salt;
}

/* The delay lets a later step overtake it, if nothing holds that back. */
__global__ void mix(uint32_t *to, const uint32_t *from, uint32_t salt, int delay)
{
	uint32_t other = from[threadIdx.x];

	for (int i = 0; i < delay; i++)
		asm volatile("s_nop 0");
	to[threadIdx.x] = mixed(to[threadIdx.x], other ^ from[threadIdx.x] * 3, salt);
}

static void mix_on_host(uint32_t *to, const uint32_t *from, uint32_t salt)
{
	for (size_t i = 0; i < words; i++)
		to[i] = mixed(to[i], from[i] ^ from[i] * 3, salt);
}

struct lane {
	int device;
	enum {
		independent,
		blocking,
		null
	} kind;
	int priority;
	hipStream_t stream;
};

/* There are more of them than a device has queues. A capture begins on the first. */
static lane lanes[] = {
	{ 0, lane::blocking, 0 },    { 0, lane::blocking, 0 },	  { 0, lane::independent, 0 },
	{ 0, lane::independent, 0 }, { 0, lane::independent, 0 }, { 0, lane::independent, -1 },
	{ 1, lane::independent, 0 }, { 1, lane::blocking, 0 },	  { 0, lane::null, 0 },
};
constexpr int lane_count = std::size(lanes), null_lane = lane_count - 1;

static uint32_t *cells[cell_count];
static hipEvent_t events[2][event_count];

static bool on_host(int cell)
{
	return cell % 3 == 2;
}

struct step {
	enum {
		launch,
		copy,
		fill,
		call,
		record,
		wait
	} kind;
	int lane, to, from; /* An event has its device in `to`, and its number in `from`. */
	uint32_t salt;
	steps after; /* All that it follows by the rules. */
};

class generator
{
	std::mt19937 random;
	steps behind[lane_count], marks[2][event_count];
	/* For each cell, its last write, and that with the reads since. */
	steps written[cell_count], used[cell_count];
	std::vector<std::pair<int, int>> recorded;

	/* A null stream follows the blocking streams of its device, and they follow it. */
	void apply_null_rule(const step &next)
	{
		const lane &own = lanes[next.lane];

		for (int i = 0; i < lane_count; i++) {
			if (lanes[i].device == own.device && own.kind != lane::independent &&
			    lanes[i].kind != lane::independent && lanes[i].kind != own.kind)
				behind[next.lane] |= behind[i];
		}
	}

	/* Of the cells that it may use, the one used last, since that depends on the most. */
	int choose(const step &next, const steps *conflicts, int other_than)
	{
		int best = -1;

		for (int tries = 0; tries < cell_count; tries++) {
			int cell = random() % cell_count;

			if (cell != other_than && (conflicts[cell] & ~behind[next.lane]).none() &&
			    (next.kind != step::call || on_host(cell)) &&
			    (best < 0 || conflicts[cell].to_string() > conflicts[best].to_string()))
				best = cell;
		}
		return best;
	}

	bool place_work(step &next, size_t number)
	{
		steps before = behind[next.lane];

		apply_null_rule(next);
		next.to = choose(next, used, -1);
		next.from = choose(next, written, next.to);
		if (next.to < 0 || next.from < 0) {
			behind[next.lane] = before;
			return false;
		}
		next.after = behind[next.lane];
		behind[next.lane].set(number);
		used[next.to] = written[next.to] = steps().set(number);
		if (next.kind != step::fill)
			used[next.from].set(number);
		return true;
	}

	bool place(step &next, size_t number)
	{
		if (next.kind == step::record) {
			apply_null_rule(next);
			next.to = lanes[next.lane].device;
			next.from = random() % event_count;
			marks[next.to][next.from] = behind[next.lane];
			recorded.emplace_back(next.to, next.from);
			return true;
		}
		if (next.kind != step::wait)
			return place_work(next, number);
		if (recorded.empty())
			return false;
		std::tie(next.to, next.from) =
			recorded.rbegin()[random() % std::min<size_t>(recorded.size(), 3)];
		behind[next.lane] |= marks[next.to][next.from];
		return true;
	}

      public:
	std::vector<step> program;

	generator(unsigned seed, int usable_lanes) : random(seed)
	{
		const decltype(step::kind) kinds[] = { step::launch, step::launch, step::launch,
						       step::copy,   step::copy,   step::fill,
						       step::call,   step::record, step::record,
						       step::wait,   step::wait,   step::wait };

		while (program.size() < length) {
			step next = { kinds[random() % std::size(kinds)],
				      int(random() % usable_lanes) };

			/* A wait or a piece of work is most telling right after the other. */
			if (!program.empty() && random() % 2 &&
			    (program.back().kind == step::wait || next.kind == step::record))
				next.lane = program.back().lane;
			next.salt = random();
			if (place(next, program.size()))
				program.push_back(next);
		}
	}
};

static void run_call(void *data)
{
	const step *call = static_cast<const step *>(data);

	mix_on_host(cells[call->to], cells[call->from], call->salt);
}

static void submit(const step &next)
{
	hipStream_t stream = lanes[next.lane].stream;

	OK(hipSetDevice(lanes[next.lane].device));
	switch (next.kind) {
	case step::launch:
		mix<<<1, words, 0, stream>>>(cells[next.to], cells[next.from], next.salt,
					     next.salt % 4 ? 0 : 5000);
		return OK(hipGetLastError());
	case step::copy:
		return OK(hipMemcpyAsync(cells[next.to], cells[next.from],
					 next.salt % 2 ? cell_bytes : sizeof(contents),
					 hipMemcpyDefault, stream));
	case step::fill:
		return OK(hipMemsetD32Async(cells[next.to], next.salt, words, stream));
	case step::call:
		if (hipLaunchHostFunc)
			return OK(hipLaunchHostFunc(stream, run_call, const_cast<step *>(&next)));
		return OK(hipStreamAddCallback(
			stream, [](hipStream_t, hipError_t, void *data) { run_call(data); },
			const_cast<step *>(&next), 0));
	case step::record:
		return OK(hipEventRecord(events[next.to][next.from], stream));
	case step::wait:
		return OK(hipStreamWaitEvent(stream, events[next.to][next.from], 0));
	}
}

static contents model[cell_count];

static void run_model(const std::vector<step> &program)
{
	for (const step &next : program) {
		if (next.kind == step::launch || next.kind == step::call)
			mix_on_host(model[next.to].data(), model[next.from].data(), next.salt);
		else if (next.kind == step::copy)
			model[next.to] = model[next.from];
		else if (next.kind == step::fill)
			model[next.to].fill(next.salt);
	}
}

static void compare_with_model(unsigned seed)
{
	for (int cell = 0; cell < cell_count; cell++) {
		contents found;

		OK(hipMemcpy(found.data(), cells[cell], sizeof(found), hipMemcpyDefault));
		if (found != model[cell])
			fprintf(stderr, "seed %u, cell %d\n", seed, cell);
		EXPECT(found == model[cell]);
	}
}

static void set_up()
{
	if (cells[0])
		return;
	for (int device : { 1, 0 }) {
		OK(hipSetDevice(device));
		OK(hipDeviceEnablePeerAccess(1 - device, 0));
		for (int i = 0; i < event_count; i++)
			OK(hipEventCreateWithFlags(&events[device][i],
						   i % 2 ? hipEventDisableTiming : 0));
	}
	for (int i = 0; i < null_lane; i++) {
		OK(hipSetDevice(lanes[i].device));
		OK(hipStreamCreateWithPriority(&lanes[i].stream, lanes[i].kind == lane::independent,
					       lanes[i].priority));
	}
	for (int cell = 0; cell < cell_count; cell++) {
		OK(hipSetDevice(cell % 3 == 1));
		OK(on_host(cell) ? hipHostMalloc(&cells[cell], cell_bytes)
				 : hipMalloc(&cells[cell], cell_bytes));
		model[cell].fill(cell);
		OK(hipMemcpy(cells[cell], &model[cell], sizeof(contents), hipMemcpyDefault));
	}
}

CASE(everywhere, random_programs_keep_the_order_of_streams_and_events)
{
	set_up();
	for (unsigned seed = 0; seed < programs; seed++) {
		const std::vector<step> program = generator(seed, lane_count).program;

		for (const step &next : program)
			submit(next);
		for (int device : { 1, 0 }) {
			OK(hipSetDevice(device));
			OK(hipDeviceSynchronize());
		}
		run_model(program);
		compare_with_model(seed);
	}
}

static void follow(int later, int earlier)
{
	hipEvent_t event = events[lanes[earlier].device][0];

	OK(hipEventRecord(event, lanes[earlier].stream));
	OK(hipStreamWaitEvent(lanes[later].stream, event, 0));
}

/* Each node has to follow exactly what its step does by the rules. */
static hipGraph_t capture(const std::vector<step> &program)
{
	std::map<hipGraphNode_t, steps> up_to;

	return captured(lanes[0].stream, [&] {
		for (int i = 1; i < null_lane; i++)
			follow(i, 0);
		for (size_t i = 0; i < program.size(); i++) {
			submit(program[i]);
			if (program[i].kind >= step::record)
				continue;

			hipGraphNode_t node = tips_of(lanes[program[i].lane].stream).at(0);
			steps after;

			for (hipGraphNode_t earlier : listed(hipGraphNodeGetDependencies, node))
				after |= up_to.at(earlier);
			EXPECT(after == program[i].after);
			up_to[node] = after.set(i);
		}
		for (int i = 1; i < null_lane; i++)
			follow(0, i);
	});
}

/* No launch waits for the one before, and all but the first two are of an updated graph. */
CASE(on_femur, random_programs_keep_that_order_in_a_graph)
{
	set_up();
	for (unsigned seed = programs; seed < 2 * programs; seed++) {
		std::vector<step> first = generator(seed, null_lane).program, second = first;
		hipStream_t last = lanes[(seed + 3) % null_lane].stream;

		for (step &next : second)
			next.salt = mixed(next.salt, 0, seed);

		hipGraph_t graphs[] = { capture(first), capture(second) };
		hipGraphExec_t exec = instantiated(graphs[0]);

		OK(hipGraphLaunch(exec, lanes[0].stream));
		OK(hipGraphLaunch(exec, lanes[0].stream));
		update(exec, graphs[1]);
		OK(hipGraphLaunch(exec, lanes[0].stream));
		OK(hipGraphLaunch(exec, last));
		OK(hipGraphExecDestroy(exec));
		for (hipGraph_t graph : graphs)
			OK(hipGraphDestroy(graph));
		OK(hipStreamSynchronize(last));
		for (const std::vector<step> *program : { &first, &first, &second, &second })
			run_model(*program);
		compare_with_model(seed);
	}
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
