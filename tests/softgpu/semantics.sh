#!/usr/bin/env bash
# The same source gives the same results on the software GPU and on the CPU.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

at_both_levels semantics
# The wave machine has code for each level of the host's vector unit.
for without in -AVX512F -AVX2; do
	preloaded GLIBC_TUNABLES=glibc.cpu.hwcaps=$without "$programs/semantics-O2"
done
