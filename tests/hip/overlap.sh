#!/usr/bin/env bash
# No work waits for work that it does not depend on.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/hip/overlap-O2
soft --soft=gfx90a,gfx90a tests/hip/overlap-O2
soft --soft=gfx90a,gfx90a tests/hip/random_overlap-O2
GPU_MAX_HW_QUEUES=32 soft --soft=gfx90a,gfx90a tests/hip/random_overlap-O2 with_a_queue_for_every_branch
HSA_ENABLE_SDMA=0 soft --soft=gfx90a,gfx90a tests/hip/overlap-O2 a_copy_that_waits_holds_up_no_other
