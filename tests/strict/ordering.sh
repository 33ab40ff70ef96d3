#!/usr/bin/env bash
# The waits and fences that only these cases depend on.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/strict/ordering-O2
strict=--strict=${FEMUR_SOFT_STRICT:-2}
soft --soft=gfx90a,gfx90a,gfx90a:pcie:small-bar,gfx90a:pcie:small-bar "$strict" tests/strict/ordering-O2
if [ -e tests/strict/ordering_omp ]; then
	FEMUR_SOFT_RECORD=$work/record soft "$strict" tests/strict/ordering_omp
else
	left_out "OpenMP's waits, for lack of its compiler"
fi

# No GPU here can miss the fences that order writes through a BAR, so the code itself is read.
# body FUNCTION: its fences, and its accesses to what its first argument points at.
body() {
	objdump --no-show-raw-insn --disassemble="$1" lib/femur/libfemur.so.0 |
		sed -nE 's/.*([sm]fence).*/\1/p; s/.*mov.*,\(%rdi\)$/write/p; s/.*mov.* \(%rdi\),.*/read/p' |
		tr '\n' ' '
}

[ -z "${INSTRUMENTED-}" ] || { left_out "the flush of arguments, whose code is instrumented" && exit 0; }
need_commands objdump
[ "$(body femur_kernarg_flush)" = 'sfence write mfence read ' ] ||
	fail "arguments are flushed by: $(body femur_kernarg_flush)"
