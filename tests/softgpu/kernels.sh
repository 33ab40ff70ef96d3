#!/usr/bin/env bash
# Grids, memory spaces, barriers, atomics, calls, copies and forward progress.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

at_both_levels kernels
# ROCr then copies with shaders of its own.
preloaded HSA_ENABLE_SDMA=0 "$programs/kernels-O2" copies_are_exact
preloaded GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 "$programs/kernels-O2" lanes_reach_memory_in_any_pattern
# What waits for something else must finish on one core too.
preloaded taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" "$programs/kernels-O2"
ends_with 0 '^lane 65 has 2\.5 and text$' "$programs/kernels-O0" prints
ends_with 0 '^lane 65 has 2\.5 and text$' "$programs/kernels-O2" prints
