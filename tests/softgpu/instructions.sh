#!/usr/bin/env bash
# Instructions and modifiers that C does not reach do what the ISA says.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need "$programs/instructions-O2"
soft "$programs/instructions-O2"
soft "$programs/lanes-O2"
