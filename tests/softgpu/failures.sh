#!/usr/bin/env bash
# A kernel that cannot go on ends the run as it would on hardware, or says what is lacking.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

program=$programs/failures-O2
need_built "$program"
aborted=134
faulted=3

# The queue stops with an error. AMD's HIP then aborts, or from version 7 on returns an error.
ends_with "$aborted|1" 'HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION|hipErrorLaunchFailure' "$program" run_nonsense
while read -r kernel problem; do
	ends_with "$aborted|1" "instruction $problem, at 0x[0-9a-f]+ in kernel $kernel\$" "$program" "$kernel"
done <<EOF
run_nonsense 0xffffffff is illegal
return_from_trap s_rfe_b64 is not implemented
use_gds ds_write_b32 with gds is not implemented
EOF
# Femur returns an error, and the program goes on to exit by itself.
exits 1 soft "$program" run_nonsense
says err 'hipErrorLaunchFailure'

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
