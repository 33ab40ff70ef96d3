#!/usr/bin/env bash
# Under femur run, a program gets Femur whichever way it asks for libamdhip64.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/hip/loader
find_amd

# gets ABI LIBRARY
gets() {
	succeeds soft tests/hip/loader which "$2"
	says out "^$(realpath "$BUILDDIR")/lib/femur/libamdhip64.so.$1\$"
}

for any in 5 6 7; do
	gets $any libamdhip64.so.$any
	gets $any /nowhere/libamdhip64.so.$any.1.2
done
gets "$abi" "$amd_library"
gets "$abi" "$(realpath "$amd_library")"
gets "$abi" libamdhip64.so

# As in a Python wheel: a private copy without a version in its name, and an RPATH to it.
cp "$amd_library" "$work/libamdhip64.so"
cp "$amd_library" "$work/libamdhip64.so.$abi"
gets "$abi" "$work/libamdhip64.so"
gcc -shared -x c /dev/null -o "$work/user.so" -Wl,--no-as-needed,--disable-new-dtags \
	-Wl,-rpath,"$work" -L"$work" -lamdhip64
gets "$abi" "$work/user.so"
succeeds soft --runtime=system tests/hip/loader which "$work/user.so"
says out "^$work/libamdhip64.so.$abi\$"
