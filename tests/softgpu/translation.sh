#!/usr/bin/env bash
# Translated code gives the interpreter's bits, with each width of vectors that the host has.
# RANDOM_PROGRAMS is how many pieces of random machine code are tried, and RANDOM_SEED the first seed.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

"$programs/translation" limits
for without in '' -AVX512F; do
	export GLIBC_TUNABLES=glibc.cpu.hwcaps=$without
	"$programs/translation" "${RANDOM_SEED:-0}" "${RANDOM_PROGRAMS:-2000}"
	at_both_levels semantics FEMUR_SOFT_TRANSLATE=' Always,'
	at_both_levels kernels FEMUR_SOFT_TRANSLATE=always
	for name in instructions lanes; do
		preloaded FEMUR_SOFT_TRANSLATE=always "$programs/$name-O2"
	done
done
