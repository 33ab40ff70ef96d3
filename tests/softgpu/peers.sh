#!/usr/bin/env bash
# Several GPUs have memory of their own, and reach each other's once it is shared.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_built "$programs/modes-O2"
preloaded FEMUR_SOFT=gfx90a,gfx90a,gfx90a "$programs/modes-O2" peers
preloaded FEMUR_SOFT=gfx90a,gfx90a HSA_ENABLE_SDMA=0 "$programs/modes-O2" peers
