#!/usr/bin/env bash
# Every copy and fill, values in streams and cooperative launches work on a GPU for which Femur has no built-in kernels.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/copy/copies-O2
find_amd
mkdir -p "$work/lib"
cp -r bin "$work"
cp -r lib/femur "$work/lib"
cp tests/copy/no_builtins.so "$work/lib/femur/libfemur.so.0"
BUILDDIR=$work

succeeds launch doctor --soft
says out '^warning .* no kernels of its own for device 0'
for program in tests/copy/{copies-O2,boxes,arrays}; do
	soft --soft=gfx90a,gfx90a "$program"
done
soft --soft=gfx90a:pcie:small-bar,gfx90a:pcie:small-bar tests/copy/boxes
soft --soft=gfx90a,gfx90a tests/graph/nodes-O2 a_copy_node_takes_a_run_of_bytes_or_a_box \
	copy_nodes_reach_variables a_fill_node_fills_rows_of_elements
soft --soft=gfx90a,gfx90a tests/hip/streams-O2 an_event_orders_two_processes_and_outlives_one \
	a_stream_waits_until_another_writes_a_word_that_meets_its_condition
FEMUR_SOFT_STRICT=1 soft --soft=gfx90a,gfx90a tests/strict/ordering-O2 \
	the_host_waits_for_the_device_word_that_it_has_asked_for \
	a_kernel_sees_what_came_before_another_process_s_event \
	a_kernel_acquires_what_came_before_a_word_that_was_waited_for
soft --soft=gfx90a,gfx90a tests/hip/after_7_2 an_indirect_copy_reads_its_addresses_when_its_turn_comes
if [ "$abi" != 5 ]; then
	soft --soft=gfx90a,gfx90a tests/memory/virtual-O2 adjacent_chunks_are_one_range
	# The GPUs that some clang lacks all have their barrier in memory, as this one has.
	soft --soft=gfx942,gfx942 tests/module/cooperative-O2
fi
