#!/usr/bin/env bash
# Memory that is not in use is there for the next allocation, through every allocator.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/memory/capacity-O2
# Strict mode would write to every page of every allocation.
FEMUR_SOFT_STRICT='' TEST_SECONDS=600 soft tests/memory/capacity-O2
soft tests/memory/capacity-O2 graphs_share_the_pages_of_their_temporaries
HIP_MEM_POOL_USE_VM=0 soft tests/memory/capacity-O2 graphs_share_the_pages_of_their_temporaries

need_built tests/memory/rows
FEMUR_SOFT_STRICT='' soft tests/memory/rows
