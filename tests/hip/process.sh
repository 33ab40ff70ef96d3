#!/usr/bin/env bash
# Errors name their cause and end nothing, and the runtime survives fork, exit and dlclose.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/hip/process-O2
find_amd
program=tests/hip/process-O2

succeeds soft --no-exec $program steady_launches_need_no_allocation_and_no_system_call

if [ ! -e /dev/kfd ]; then
	succeeds env LD_PRELOAD="$sanitizer" LD_LIBRARY_PATH="$BUILDDIR/lib/femur" FEMUR_LOG=1 $program no_gpu
	says err '^femur: hipGetDeviceCount\(.*\) returns hipErrorNoDevice: '
else
	left_out "a machine without a GPU, since this one has /dev/kfd"
fi

# It gets past its query, allocations and copies, and stops at the launch.
exits 1 soft --soft=gfx90a tests/hip/foreign
says err '^femur: the binary has code for gfx1030, gfx906, but device 0 needs gfx90a:'
says err 'hipGetLastError\(\): hipErrorNoBinaryForGpu'
MODULE=src/module/builtin-gfx906.co succeeds soft $program foreign_module
says err '^femur: the binary has code for gfx906, but device 0 needs gfx90a:'

modules=(examples/module-O2.co tests/hip/bare.co)
# hipcc 5.2 cannot compress.
[ "$abi" = 5 ] || modules+=(tests/hip/compressed.co)
for module in "${modules[@]}"; do
	export MODULE=$module SCRATCH_FILE=$work/piece
	succeeds soft $program module_from_a_buffer_that_is_then_overwritten
	succeeds soft $program truncated_modules
done

succeeds soft $program wild_address
says err '^femur: device 0: a kernel touched address 0x12345000'
succeeds soft $program failed_assertion
says err 'value == 1'
succeeds soft $program no_thread_wakes_while_the_program_is_idle
succeeds soft $program forks
says err '^femur: this process was forked'
succeeds soft $program work_at_exit
says out '^worked at exit$'
succeeds soft $program stub
says err '^femur: hipDestroyExternalSemaphore is not supported$'
succeeds soft tests/hip/loader busy tests/hip/plugin.so

other=$((abi == 5 ? 6 : 5))
succeeds env LD_PRELOAD="$sanitizer $BUILDDIR/lib/femur/libamdhip64.so.$other" $program stub
says err "so.$other is loaded beside .*libamdhip64.so.$abi"
