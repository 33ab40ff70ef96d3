#!/usr/bin/env bash
# Our headers say what AMD's installed ones do, apart from what differences.txt lists.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands g++ python3 readelf
find_amd

gather_headers
cd "$work"
python3 "$SRCDIR/tests/abi/headers.py" "$abi" "$amd_library" "$include" \
	"$SRCDIR/tests/abi/differences.txt"

# What standalone.sh asks of our headers in C++ must be true of AMD's.
if [ "$abi" = 7 ]; then
	g++ -std=c++17 -fsyntax-only -D__HIP_PLATFORM_AMD__ "$SRCDIR/tests/abi/usage.cc"
fi
