#!/usr/bin/env bash
# Our library has the soname, version nodes and versioned symbols of AMD's, and no others.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

# Whether a symbol is weak is left out: the dynamic linker treats both kinds alike.
interface() {
	readelf --wide --dynamic --dyn-syms --version-info "$1" | awk '
		/\(SONAME\)/ { print "soname", $NF }
		/Rev: .* Name: / { node = $NF }
		/Parent [0-9]+:/ { print "node", node, "inherits", $NF }
		$5 ~ /^(GLOBAL|WEAK|UNIQUE)$/ && $7 != "UND" && $7 != "ABS" { print $4, $8 }' | sort
}

need_commands readelf
find_amd

interface "$amd_library" >"$work/amd"
interface "$BUILDDIR/lib/femur/libamdhip64.so.$abi" >"$work/femur"
grep -qx 'FUNC hipMalloc@@hip_4.2' "$work/amd" || fail "cannot read the symbols of $amd_library"
# Our .so.5 also has what AMD added after 5.2.
if [ "$abi" = 5 ]; then
	comm -12 "$work/amd" "$work/femur" >"$work/common"
	mv "$work/common" "$work/femur"
fi
diff -U0 --label "$amd_library" --label Femur "$work/amd" "$work/femur"
echo "$(grep -c @ "$work/amd") symbols agree with $amd_library"
