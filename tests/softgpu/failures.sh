#!/usr/bin/env bash
# A kernel that cannot go on ends the run as it would on hardware, or says what is lacking.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

program=$programs/failures-O2
need "$program"
aborted=134

ends_with $aborted 'instruction v_mfma_f32_4x4x1f32 is not implemented; kernel multiply_matrices ' \
	"$program" multiply_matrices
ends_with $aborted 'instruction 0xffffffff is not implemented; kernel run_nonsense ' "$program" run_nonsense
ends_with $aborted 'instruction ds_write_b32 with gds is not implemented; kernel use_gds ' "$program" use_gds
ends_with $aborted 'instruction v_add_f32 with a rounding mode .* kernel round_upward ' "$program" round_upward

ends_with $aborted 'Memory access fault .* address 0x123456000\. Reason: Page not present' "$program" store_wildly
for mistake in jump_wildly read_freed read_pageable; do
	ends_with $aborted 'Memory access fault by GPU node-1 ' "$program" $mistake
done
ends_with $aborted 'Memory access fault by GPU node-2 ' FEMUR_SOFT=gfx90a,gfx90a "$program" read_unshared_peer
ends_with $aborted 'Memory access fault by GPU node-1 ' "$program" overflow_stack
ends_with $aborted 'HSA_STATUS_ERROR_EXCEPTION' "$program" trap
