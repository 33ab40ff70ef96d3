#!/usr/bin/env bash
# A kernel that cannot go on ends the run as it would on hardware, or says what is lacking.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

program=$programs/failures-O2
need_built "$program"
aborted=134
faulted=3

ends_with $aborted 'instruction s_setvskip is not implemented; kernel skip_vectors ' "$program" skip_vectors
ends_with $aborted 'instruction 0xffffffff is not implemented; kernel run_nonsense ' "$program" run_nonsense
ends_with $aborted 'instruction ds_write_b32 with gds is not implemented; kernel use_gds ' "$program" use_gds

# Reason 1 is a page that is not present.
for mistake in store_wildly jump_wildly read_freed free_under_kernel read_pageable; do
	ends_with $faulted '^fault: node 1, reasons 0x1, at that page' "$program" $mistake
done
ends_with $faulted '^fault: node 2, reasons 0x1, at that page' FEMUR_SOFT=gfx90a,gfx90a \
	"$program" read_unshared_peer
# Strict mode would stop it before the fault.
ends_with $faulted '^fault: node 1, reasons 0x1' FEMUR_SOFT_STRICT= "$program" overflow_stack

# HIP 7 returns an error, where earlier versions abort.
ends_with "$aborted|1" 'HSA_STATUS_ERROR_EXCEPTION|hipErrorLaunchFailure' "$program" trap
