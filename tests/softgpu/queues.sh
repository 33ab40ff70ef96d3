#!/usr/bin/env bash
# Queues, signals and events, driven through plain HSA.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

preloaded "$programs/queues"
