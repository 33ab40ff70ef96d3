#!/usr/bin/env bash
# Every copy and fill works on a GPU for which Femur has no built-in kernels.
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
[ "$abi" = 5 ] || soft --soft=gfx90a,gfx90a tests/memory/virtual-O2 adjacent_chunks_are_one_range
