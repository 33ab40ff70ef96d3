#!/usr/bin/env bash
# Launches, copies, graphs and hostcalls are right on queues that a profiler intercepts.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

find_amd
programs=(tests/hip/random_overlap-O2 tests/graph/nodes-O2)
if [ "$abi" = 5 ]; then
	left_out "full rings, on which the intercepted queue of ROCr 5.2 fails an assertion of its own"
else
	programs+=(tests/graph/capture-O2 tests/hip/streams-O2 tests/module/kernels-O2)
fi
need_built examples/matmul-O2 tests/profilers/intercept.so "${programs[@]}"

# Femur rings a doorbell itself only where nobody could be waiting for the call into ROCr.
FEMUR_LOG=1 succeeds soft examples/matmul-O2
says err 'queue 0, whose doorbell Femur rings'
for watcher in HSA_TOOLS_LIB="$BUILDDIR/tests/profilers/intercept.so" FEMUR_SAFE=1; do
	FEMUR_LOG=1 succeeds soft env "$watcher" examples/matmul-O2
	says err 'queue 0, whose doorbell ROCr rings'
done

for program in "${programs[@]}"; do
	HSA_TOOLS_LIB=$BUILDDIR/tests/profilers/intercept.so succeeds soft --soft=gfx90a,gfx90a "$program"
	grep -qE '^intercepted [1-9][0-9]+ packets$' "$work/err" || fail "$program: $(cat "$work/err")"
done
