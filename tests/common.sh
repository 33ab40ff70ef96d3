# shellcheck shell=bash
# Sourced by the shell tests, which run in the build folder.
set -euo pipefail
export LC_ALL=C

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

skip() {
	echo "skipped: $*"
	exit 77
}

# left_out WHAT...: says that a part of this test cannot run here. scripts/test repeats the line.
left_out() {
	echo "left out: $*"
}

fail() {
	echo "$*" >&2
	exit 1
}

need_commands() {
	local command

	for command; do
		command -v "$command" >/dev/null || skip "$command is not installed"
	done
}

# Sets abi and amd_library from the HIP that the compiler finds by itself.
find_amd() {
	local release

	need_commands gcc
	release=$(echo HIP_VERSION_MAJOR HIP_VERSION_MINOR |
		gcc -E -P -imacros hip/hip_version.h - 2>/dev/null | awk 'NF { print $1 "." $2 }') ||
		skip "AMD's HIP headers are not installed"
	case $release in
	5.2 | 6.4 | 7.2) abi=${release%.*} ;;
	*) skip "the installed HIP is $release, and Femur's ABIs are those of 5.2, 6.4 and 7.2" ;;
	esac

	amd_library=$(gcc -print-file-name="libamdhip64.so.$abi")
	[[ $amd_library = /* ]] || amd_library=$(PATH=$PATH:/sbin ldconfig -p |
		awk -v name="libamdhip64.so.$abi" '$1 == name && !found++ { print $NF }')
	[ -f "$amd_library" ] || skip "AMD's libamdhip64.so.$abi is not installed"
}

# Sets include to a folder with Femur's headers as they are installed, the generated one too.
gather_headers() {
	cp -r --no-preserve=mode "$SRCDIR/include" "$work"
	cp "$BUILDDIR/include/hip/api/prototypes.h" "$work/include/hip/api"
	# shellcheck disable=SC2034 # For the caller.
	include=$work/include
}

need_built() {
	local file

	for file; do
		[ -e "$file" ] || skip "$file was not built, for lack of its compiler or library"
	done
}

# Under scripts/test-sanitizers, the library that has to come first in a process that loads Femur.
sanitizer=${SANITIZER_LIBRARY-}

# Peers check the tests and not Femur, so an instrumented build leaves them out where it can.
with_peers() {
	[ -z "${INSTRUMENTED-}" ]
}

# A shell crashes if ThreadSanitizer is preloaded into it.
with_shells() {
	[ "${INSTRUMENTED-}" != thread ]
}

# launch ARG...: the femur command, which is ended if it hangs.
launch() {
	local preload=()

	[ -z "$sanitizer" ] || preload=(env LD_PRELOAD="$sanitizer ${LD_PRELOAD-}")
	timeout "${TEST_SECONDS:-120}" "${preload[@]}" "$BUILDDIR/bin/femur" "$@"
}

# soft [OPTION...] PROGRAM [ARG...]: runs it on the software GPU.
soft() {
	launch run --soft "$@"
}

# succeeds COMMAND...: keeps its output in $work/out and $work/err.
succeeds() {
	"$@" >"$work/out" 2>"$work/err" || fail "status $? from: $* $(cat "$work/out" "$work/err")"
}

# exits STATUS COMMAND...: the same, for one that should end with that status.
exits() {
	local status=0

	"${@:2}" >"$work/out" 2>"$work/err" || status=$?
	[ $status = "$1" ] || fail "status $status, not $1, from: ${*:2} $(cat "$work/err")"
}

# says out|err PATTERN [COUNT]: that many lines of the last output match; by default, one.
says() {
	[ "$(grep -cE -- "$2" "$work/$1")" = "${3:-1}" ] ||
		fail "not ${3:-1} line(s) like '$2' in: $(cat "$work/$1")"
}

# peer [OPTION...] PROGRAM [ARG...]: as soft, on AMD's or LLVM's runtime. That checks the test and
# not the runtime, so it is never strict: both break rules (docs/reference/strict.md).
peer() {
	FEMUR_SOFT_STRICT='' soft --runtime=system "$@"
}

# cases PROGRAM...: each passes on two GPUs, and AMD's runtime passes those cases that it should.
cases() {
	local program

	need_built "$@"
	for program; do
		echo "$program"
		soft --soft=gfx90a,gfx90a "$program"
		! with_peers || peer --soft=gfx90a,gfx90a "$program" --peer
	done
}
