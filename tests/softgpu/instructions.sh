#!/usr/bin/env bash
# Instructions and modifiers that C does not reach do what the ISA says.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_built "$programs/instructions-O2"
# The wave machine has code for each level of the host's vector unit.
for without in '' -AVX512F -AVX2; do
	preloaded GLIBC_TUNABLES=glibc.cpu.hwcaps=$without "$programs/instructions-O2"
	preloaded GLIBC_TUNABLES=glibc.cpu.hwcaps=$without "$programs/lanes-O2"
	preloaded GLIBC_TUNABLES=glibc.cpu.hwcaps=$without "$programs/matrices-O2"
done
