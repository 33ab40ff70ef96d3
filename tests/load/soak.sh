#!/usr/bin/env bash
# A short run of scripts/soak. With one queue for each GPU, their rings wrap even so.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/load/soak

GPU_MAX_HW_QUEUES=1 OMP_TARGET_OFFLOAD=mandatory \
	succeeds soft --soft=gfx90a,gfx90a,gfx90a,gfx90a tests/load/soak 100000 1
cat "$work/out"
says out '^rings of packets wrapped [1-9][0-9]+ times, and of arguments at least [1-9]'
says out '^every result was right, and nothing grew beyond its allowance$'
