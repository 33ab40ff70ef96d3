#!/usr/bin/env bash
# Allocations, pools and virtual memory.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

cases tests/memory/{allocations,pools,virtual}-O2
succeeds soft tests/memory/allocations-O2 registered_pages_that_are_gone_fault
succeeds soft tests/memory/pools-O2 a_pool_makes_room_for_code
succeeds soft tests/memory/pools-O2 a_pool_makes_room_for_a_kernels_malloc
