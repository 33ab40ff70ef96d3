#!/usr/bin/env bash
# The decoder agrees with LLVM's disassembler, over every opcode with seeded random fields.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

# agrees ARCH LLVM_VERSION [OPTION...]
agrees() {
	# Most candidates are no instruction, which llvm-mc warns of and counts as a failure.
	"$programs/candidates" "$1" | { disassemble "$@" 2>/dev/null || true; } | "$programs/decoder" "$1"
}

# LLVM 21 knows gfx950 too, but crashes on many words that are no instruction.
if command -v llvm-mc-22 >/dev/null; then
	agrees gfx950 22
	agrees gfx1201 22 -mattr=+real-true16
else
	need_commands llvm-mc-19
	left_out "gfx950, which LLVM 19 does not know"
fi
if command -v llvm-mc-19 >/dev/null; then
	for arch in gfx90a gfx942 gfx1030 gfx1100 gfx1151 gfx1201; do
		agrees $arch 19
	done
fi
