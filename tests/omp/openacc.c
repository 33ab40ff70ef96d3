/* OpenACC, which GCC runs through the same plugin as OpenMP. */
#include <acc_prof.h>
#include <openacc.h>

#include "../harness.h"

enum {
	COUNT = 500
};

CASE(everywhere, a_loop_is_shared_among_gangs_and_workers)
{
	int values[COUNT], sum = 0;

#pragma acc parallel loop gang worker vector num_gangs(3) copyout(values) reduction(+ : sum)
	for (int i = 0; i < COUNT; i++)
		sum += values[i] = acc_on_device(acc_device_radeon) ? i : 0;
	EXPECT(sum == COUNT * (COUNT - 1) / 2 && values[COUNT - 1] == COUNT - 1);
}

/* The upload in the second queue has to read what the first queue's download has written. */
CASE(everywhere, a_queue_waits_for_another_and_copies_when_its_turn_comes)
{
	static int first[COUNT], second[COUNT];

	for (int round = 0; round < 3; round++) {
#pragma acc parallel loop num_gangs(2) async(1) wait(2) copyin(second) copyout(first)
		for (int i = 0; i < COUNT; i++)
			first[i] = second[i] + i;
#pragma acc wait(1)
#pragma acc parallel loop num_gangs(2) async(2) copyin(first) copyout(second)
		for (int i = 0; i < COUNT; i++)
			second[i] = first[i] * 2;
#pragma acc wait(2)
	}
	EQUAL(second[7], 14 * 7);
#pragma acc data copyin(first, second)
	{
#pragma acc serial async(1)
		for (int i = 0; i < COUNT; i++)
			first[i] = -i;
#pragma acc update self(first) async(1)
#pragma acc wait(1) async(2)
		acc_memcpy_to_device_async(acc_deviceptr(second), first, sizeof(first), 2);
#pragma acc update self(second) async(2)
		while (!acc_async_test(2))
			continue;
	}
	EQUAL(second[COUNT - 1], 1 - COUNT);
}

static char events[16];

static void note(acc_prof_info *profile, acc_event_info *event, acc_api_info *api)
{
	EXPECT(profile->event_type == event->event_type && api->device_api == acc_device_api_other);
	if (event->event_type == acc_ev_alloc)
		EXPECT(event->data_event.bytes && event->data_event.device_ptr);
	if (event->event_type == acc_ev_enqueue_launch_start) {
		EXPECT(event->launch_event.num_gangs == 5 &&
		       event->launch_event.vector_length == 64);
		EXPECT(strstr(event->launch_event.kernel_name, "a_tool_hears"));
		event->launch_event.tool_info = events;
	}
	if (event->event_type == acc_ev_enqueue_launch_end)
		EQUAL(event->launch_event.tool_info, events);
	events[strlen(events)] = event->event_type;
}

CASE(everywhere, a_tool_hears_of_allocations_and_launches)
{
	const char wanted[] = { acc_ev_alloc, acc_ev_enqueue_launch_start,
				acc_ev_enqueue_launch_end, acc_ev_free, 0 };
	int value = 0;

	for (const char *event = wanted; *event; event++)
		acc_prof_register(*event, note, acc_reg);
#pragma acc parallel num_gangs(5) copyout(value)
	value = 1;
	for (const char *event = wanted; *event; event++)
		acc_prof_unregister(*event, note, acc_reg);
	EXPECT(value && !strcmp(events, wanted));
}

CASE(everywhere, a_device_starts_again_after_a_shutdown)
{
	for (int round = 0; round < 3; round++) {
		int value = round;

#pragma acc serial async copy(value)
		value *= 2;
#pragma acc wait
		EQUAL(value, 2 * round);
		EXPECT(acc_get_property(0, acc_device_radeon, acc_property_memory) >= 1 << 30);
		EXPECT(!strcmp(acc_get_property_string(0, acc_device_radeon, acc_property_vendor),
			       "AMD"));
		acc_shutdown(acc_device_radeon);
		acc_init(acc_device_radeon);
	}
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
