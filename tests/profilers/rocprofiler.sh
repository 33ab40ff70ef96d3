#!/usr/bin/env bash
# A profiler gets the dispatch tables through the real rocprofiler-register, in the header's order.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

find_amd
need_commands g++
header=/usr/include/hip/amd_detail/hip_api_trace.hpp
[[ -f $header && $(g++ -print-file-name=librocprofiler-register.so.0) = /* ]] ||
	skip "rocprofiler-register is not installed; Debian has it with ROCm 7"

awk '/^struct HipCompilerDispatchTable/ { table = "compiler" }
	/^struct HipDispatchTable/ { table = "runtime" }
	/^struct HipToolsDispatchTable/ { exit }
	table && sub(/_fn;$/, "") { print "SLOT(" table ", " $NF ")" }' $header >"$work/slots.inc"
for library in WITHOUT WITH; do
	g++ -D__HIP_PLATFORM_AMD__ -D${library}_THE_LIBRARY -I"$work" -rdynamic -o "$work/tables" \
		"$SRCDIR/tests/profilers/tables.cc" -lamdhip64
	succeeds soft --soft=gfx90a,gfx90a "$work/tables"
	says err '^femur' 0
done

# With the library switched off, the profiler gets nothing.
ROCPROFILER_REGISTER_ENABLED=0 exits 1 soft "$work/tables" the_profiler_sees_even_the_first_call
says err 'bytes_allocated'
