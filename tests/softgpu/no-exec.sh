#!/usr/bin/env bash
# With FEMUR_SOFT_NO_EXEC, kernels complete without running, while code loads and copies work.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_built "$programs/modes-O2"
# Otherwise HIP 6 and 7 do small copies with kernels, which are the program's like any other.
export GPU_FORCE_BLIT_COPY_SIZE=0
ends_with 0 '^initial 7, copied 42, after the kernels 42$' FEMUR_SOFT_NO_EXEC=1 "$programs/modes-O2" count
ends_with 0 '^initial 7, copied 42, after the kernels 20042$' FEMUR_SOFT_NO_EXEC=0 "$programs/modes-O2" count
