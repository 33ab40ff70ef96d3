#!/usr/bin/env bash
# The system's libgomp runs kernels through Femur's plugin, if it is new enough for that.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/omp/libgomp
export FEMUR_SOFT=gfx90a,gfx90a
ulimit -c 0
program=tests/omp/libgomp

if ! grep -q GOMP_5.1.2 "$(gcc -print-file-name=libgomp.so.1)"; then
	succeeds soft $program counting_devices
	says err 'libgomp|femur' 0
	left_out "GCC's kernels, for lack of the libgomp of GCC 14"
	exit 0
fi

succeeds launch trace --soft -o "$work/trace.json" $program
grep -q '"describe"' "$work/trace.json" || fail "the trace has no kernel"
HIP_VISIBLE_DEVICES=1 succeeds soft $program counting_devices
says out '^1 devices$'
succeeds soft $program printing
diff "$work/out" <(printf 'n%d\n' {0..1099} 0 1)
exits 42 soft $program exiting
exits 134 soft $program aborting
says err 'error: device code called abort'
GCN_DEBUG=1 GCN_NUM_TEAMS=7 GCN_NUM_WORKERS=5 exits 42 soft $program exiting
says err '^femur: device 0: launching end with 7 teams of 5 threads$'
GCN_NUM_GANGS=2 GCN_NUM_THREADS=3 GCN_TEAM_ARENA_SIZE=4000 GCN_STACK_SIZE=5000 GCN_HEAP_SIZE=6000 \
	GOMP_GCN_LOWLAT_POOL=7000 GCN_SUPPORT_CPU_DEVICES=1 succeeds soft $program describing
says out '^2 3 4000 5000 6000 77 7000$'
says err '^femur: GCN_SUPPORT_CPU_DEVICES is not supported'
GCN_STACK_SIZE=2000000000 GCN_NUM_TEAMS=1000 exits 1 soft $program exiting
says err "error: allocating the stacks of a kernel's threads failed for lack of memory"
HIP_VISIBLE_DEVICES=-1 GCN_SUPPRESS_HOST_FALLBACK=1 HSA_RUNTIME_LIB=x exits 1 soft $program counting_devices
says err 'GCN_SUPPRESS_HOST_FALLBACK is set, and no GPU|HSA_RUNTIME_LIB is not supported' 2
