#!/usr/bin/env bash
# The decoder agrees with LLVM's disassembler, over every opcode with seeded random fields.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_commands llvm-mc-19
# Most candidates are no instruction, which llvm-mc warns of and counts as a failure.
"$programs/decoder" candidates |
	{ llvm-mc-19 -disassemble -show-encoding -triple=amdgcn-amd-amdhsa -mcpu=gfx90a 2>/dev/null || true; } |
	"$programs/decoder" compare
