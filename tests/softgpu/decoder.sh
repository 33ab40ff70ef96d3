#!/usr/bin/env bash
# The decoder agrees with LLVM's disassembler, over every opcode with seeded random fields.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_commands llvm-mc-19
for arch in "${architectures[@]}"; do
	# Most candidates are no instruction, which llvm-mc warns of and counts as a failure.
	"$programs/candidates" "$arch" | { disassemble "$arch" 2>/dev/null || true; } |
		"$programs/decoder" "$arch"
done
