# shellcheck shell=bash
# Shared by the software GPU's tests. They run AMD's own runtimes on it, never Femur's.
set -euo pipefail
ulimit -c 0
unset FEMUR_SOFT FEMUR_SOFT_NO_EXEC

programs=$BUILDDIR/tests/softgpu

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# Skips the test unless all of these commands exist.
need() {
	local command

	for command; do
		command -v "$command" >/dev/null || { echo "skipped: $command is not installed" && exit 77; }
	done
}

# soft [VARIABLE=VALUE...] COMMAND...: runs it on the software GPU. The limit only ends a hang.
soft() {
	timeout 100 env LD_PRELOAD="$BUILDDIR/lib/femur/libfemur-softgpu.so" "$@"
}

# at_both_levels NAME [VARIABLE=VALUE...]
at_both_levels() {
	need "$programs/$1-O0" "$programs/$1-O2"
	soft "${@:2}" "$programs/$1-O0"
	soft "${@:2}" "$programs/$1-O2"
}

# ends_with STATUS PATTERN [VARIABLE=VALUE...] COMMAND...: the pattern must match a line of output.
ends_with() {
	local output status=0

	output=$(soft "${@:3}" 2>&1) || status=$?
	if [[ ! $status =~ ^($1)$ ]] || ! grep -Eq -- "$2" <<<"$output"; then
		fail "${*:3}: wanted status $1 and /$2/, but got status $status and:"$'\n'"$output"
	fi
}
