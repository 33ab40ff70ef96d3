#!/usr/bin/env bash
# Our library has the soname, version nodes and versioned symbols of AMD's. scripts/compare-exports
# finds the same from the table.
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
succeeds "$SRCDIR/scripts/compare-exports" "$amd_library"
says out '^stub hipGLGetDevices@'
says out '^extra ' "$(comm -13 "$work/amd" "$work/femur" | grep -c @)"
# Our .so.5 also has what AMD added after 5.2, and our .so.7 what it added after 7.2.
if [ "$abi" != 6 ]; then
	comm -12 "$work/amd" "$work/femur" >"$work/common"
	mv "$work/common" "$work/femur"
fi
diff -U0 --label "$amd_library" --label Femur "$work/amd" "$work/femur"
echo "$(grep -c @ "$work/amd") symbols agree with $amd_library"

echo 'hip_7.18 { hipGraphGetId; }; hip_9.1 { global: hipMalloc; hipNovelty; local: *; };' >"$work/map"
printf 'void %s(void) {}\n' hipGraphGetId hipMalloc hipNovelty |
	gcc -shared -x c - -o "$work/later.so" -Wl,-soname,libamdhip64.so.7,--version-script,"$work/map"
exits 1 "$SRCDIR/scripts/compare-exports" "$work/later.so"
diff <(grep -v ^extra "$work/out") <(printf 'missing %s@hip_9.1\n' hipMalloc hipNovelty)
