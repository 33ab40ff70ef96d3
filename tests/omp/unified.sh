#!/usr/bin/env bash
# With XNACK, kernels of HIP and of OpenMP work on the host's ordinary memory.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/memory/pageable-O2
find_amd
ulimit -c 0
export OMP_TARGET_OFFLOAD=mandatory LD_LIBRARY_PATH=${OMP_LIBDIR:-/nonexistent}
hip=tests/memory/pageable-O2

HSA_XNACK=1 cases $hip
succeeds soft --soft=gfx90a:xnack+ $hip
HSA_XNACK=0 exits 1 soft --soft=gfx90a:xnack+ $hip
for name in a_page_without_access_faults a_write_to_a_constant_faults another_gpus_memory_faults; do
	HSA_XNACK=1 succeeds soft --soft=gfx90a,gfx90a $hip $name
done
if [ "$abi" != 5 ]; then
	HSA_XNACK=1 succeeds soft --soft=mi300a,mi300a $hip --peer
	succeeds soft --soft=mi300a $hip an_mi300a_is_integrated_and_coherent
	! with_peers || HSA_XNACK=1 succeeds peer --soft=mi300a $hip --peer
fi

if [ ! -e tests/omp/unified ]; then
	left_out "OpenMP, for lack of its compiler"
	exit 0
fi

# in_place ARG...: the regions work in place, on Femur and on LLVM's runtime.
in_place() {
	HSA_XNACK=1 succeeds soft "$@"
	! with_peers || HSA_XNACK=1 succeeds peer "$@"
}

in_place tests/omp/unified-required
exits 1 soft tests/omp/unified-required
says err 'requires unified_shared_memory, which needs a GPU that runs with HSA_XNACK=1'
OMPX_APU_MAPS=1 in_place --soft=gfx90a tests/omp/unified
HSA_XNACK=1 exits 1 soft --soft=gfx90a tests/omp/unified a_map_clause_makes_no_copy
says err 'not true: place'
[ "$abi" != 5 ] || exit 0
in_place --soft=mi300a tests/omp/unified
for setting in 'HSA_XNACK=0 mi300a' 'HSA_XNACK=1 gfx942'; do
	exits 1 soft --soft="${setting#* }" env "${setting% *}" tests/omp/unified a_map_clause_makes_no_copy
	says err 'not true: place'
done
