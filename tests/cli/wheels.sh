#!/usr/bin/env bash
# A program gets the ROCr that AMD's libamdhip64 would have loaded, and no second one. The wheels
# here have the system's ROCr; those of scripts/test-apps also have rocBLAS and all that it needs.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands gcc bwrap
rocr=$(ldd lib/femur/libfemur.so.0 | awk '/libhsa-runtime64/ { print $3 }')
rocr=$(realpath "$rocr")
prefix="$(realpath "$work")/an env [1]"
packages=$prefix/lib/python3.12/site-packages
unset VIRTUAL_ENV CONDA_PREFIX

# library FILE SONAME RPATH NEEDED...: an empty library. Each name in NEEDED is recorded as it is.
library() {
	local name stubs=()

	mkdir -p "${1%/*}"
	for name in "${@:4}"; do
		gcc -shared -x c /dev/null -Wl,-soname,"$name" -o "$work/$name.stub"
		stubs+=("$work/$name.stub")
	done
	gcc -shared -x c /dev/null -x none -o "$1" -Wl,--no-as-needed,"${TAGS:---disable-new-dtags}" \
		-Wl,-soname,"$2" -Wl,-rpath,"$3" "${stubs[@]}"
}

gcc -x c - -o "$work/open" <<'END'
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	int count = 0, letter;

	for (int i = 1; i < argc; i++) {
		if (!dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL))
			return puts(dlerror()), 1;
	}
	((int (*)(int *))dlsym(RTLD_DEFAULT, "hipGetDeviceCount"))(&count);
	for (FILE *maps = fopen("/proc/self/maps", "r"); (letter = getc(maps)) != EOF;)
		putchar(letter);
	return count != 1;
}
END

# maps ABI ROCR COMMAND...: the process has found a GPU, and has mapped those two and no others.
maps() {
	succeeds "${@:3}"
	diff <(grep -oE '/.*/lib(amdhip64|hsa-runtime64)[^/]*$' "$work/out" | sort -u) \
		<(printf '%s\n' "$(realpath "$BUILDDIR")/lib/femur/libamdhip64.so.$1" "$2" | sort)
}

# PyTorch's own layout: file names and DT_NEEDED have no version, and sonames have.
torch=$packages/torch/lib
# shellcheck disable=SC2016 # The loader expands it.
origin='$ORIGIN'
library "$torch/libamdhip64.so" libamdhip64.so.6 "$origin" libhsa-runtime64.so
library "$torch/libtorch_hip.so" libtorch_hip.so "$origin" libamdhip64.so
library "$torch/librccl.so" librccl.so.1 "$origin" libamdhip64.so libhsa-runtime64.so
cp "$rocr" "$torch/libhsa-runtime64.so"
maps 6 "$torch/libhsa-runtime64.so" soft "$work/open" "$torch"/lib{torch_hip,rccl}.so
maps 6 "$torch/libhsa-runtime64.so" soft "$work/open" "$torch"/lib{rccl,torch_hip}.so
maps 6 "$torch/libhsa-runtime64.so" soft "$work/open" "$torch/libamdhip64.so"

# AMD's layout: each file has its soname for a name.
core=$packages/_rocm_sdk_core/lib
blas=$packages/_rocm_sdk_libraries/lib/librocblas.so.5
library "$core/libamdhip64.so.7" libamdhip64.so.7 "$origin/llvm/lib:$origin" libhsa-runtime64.so.1
library "$blas" librocblas.so.5 "$origin/../../_rocm_sdk_core/lib" libamdhip64.so.7
cp "$rocr" "$core/libhsa-runtime64.so.1"
maps 7 "$core/libhsa-runtime64.so.1" soft "$work/open" "$core/libamdhip64.so.7" "$blas"
maps 7 "$core/libhsa-runtime64.so.1" soft "$work/open" "$blas"

# LD_LIBRARY_PATH comes after an RPATH, and before a RUNPATH, which AMD's tarballs have.
other=$prefix/other
tarball=$prefix/rocm/lib
TAGS=--enable-new-dtags library "$tarball/libamdhip64.so.7" libamdhip64.so.7 "\${ORIGIN}" \
	libhsa-runtime64.so.1
mkdir "$other"
cp "$rocr" "$other/libhsa-runtime64.so.1"
cp "$rocr" "$tarball/libhsa-runtime64.so.1"
maps 7 "$tarball/libhsa-runtime64.so.1" soft "$work/open" "$tarball/libamdhip64.so.7"
LD_LIBRARY_PATH=$other maps 7 "$other/libhsa-runtime64.so.1" soft "$work/open" "$tarball/libamdhip64.so.7"
LD_LIBRARY_PATH=$other maps 7 "$core/libhsa-runtime64.so.1" soft "$work/open" "$blas"

# An active environment decides for Femur's commands, but not for a program of the system's.
VIRTUAL_ENV=$prefix succeeds launch info --soft
grep -qF "$core/libhsa-runtime64.so.1" "$work/out" || fail "not the wheel's ROCr: $(cat "$work/out")"
VIRTUAL_ENV=$prefix maps 7 "$rocr" soft "$work/open" libamdhip64.so.7
succeeds launch doctor --soft "$blas"
says out 'it would use the ROCr in .*/_rocm_sdk_core/lib/libhsa-runtime64.so.1'

# bare COMMAND...: runs Femur's command where the system has no ROCr and no libamdhip64.
bare() {
	local file libraries=${rocr%/*} binds=()

	for file in "$libraries"/*.so*; do
		[[ $file =~ lib(hsa-runtime64|amdhip64) ]] ||
			{ [ -L "$file" ] && binds+=(--symlink "$(readlink "$file")" "$file"); } ||
			binds+=(--symlink "$work/system/${file##*/}" "$file")
	done
	bwrap --dev-bind / / --bind "$libraries" "$work/system" --tmpfs "$libraries" "${binds[@]}" \
		--ro-bind /dev/null /etc/ld.so.cache timeout 60 "$BUILDDIR/bin/femur" "$@"
}

if [ -n "${INSTRUMENTED-}" ] || ! bwrap --dev-bind / / true; then
	left_out "a system without ROCr, which needs bwrap and a plain build"
	exit 0
fi
mkdir "$work/system"
ROCM_PATH=/nowhere exits 127 bare info --soft
says err "AMD's ROCr is not installed"
ROCM_PATH=$prefix/rocm maps 7 "$tarball/libhsa-runtime64.so.1" bare run --soft "$work/open" libamdhip64.so
rm -r "$core"
mkdir "$prefix/bin"
ROCM_PATH=/nowhere PATH=$PATH:$prefix/bin succeeds bare doctor --soft
says out 'torch/lib/libhsa-runtime64.so is '
