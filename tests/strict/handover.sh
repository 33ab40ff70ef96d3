#!/usr/bin/env bash
# Femur hands each kind of GPU what AMD's runtime does: arguments, geometry, and fences as wide.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/strict/handover
need_commands python3
find_amd
readelf=$(compgen -c llvm-readelf | sort | tail -n 1) || skip "llvm-readelf is not installed"
status=0

compare() {
	python3 "$SRCDIR/tests/strict/handover.py" "$work/notes" "$SRCDIR/tests/strict/handover.txt" \
		"$work"/{system,femur}.{steps,record}
}

for code in tests/strict/handover-*.co; do
	architecture=${code//*-/}
	architecture=${architecture%.co}
	# To save time, ROCm 7 has the newer GPUs and ROCm 6 the older.
	case $abi:$architecture in
	6:gfx950 | 6:gfx1151 | 6:gfx1201 | 7:gfx942 | 7:gfx1030 | 7:gfx1100) continue ;;
	esac
	"$readelf" --notes "$code" >"$work/notes"
	for features in :large-bar :small-bar :large-bar:pcie :small-bar:pcie :large-bar:no-atomics; do
		[[ $architecture = gfx9* || $features != *pcie ]] || continue
		gpu=$architecture$features
		# A kernel cannot call the host without atomics.
		[[ $features = *no-atomics ]] && kernel=plain || kernel=served
		echo -n "$gpu: "
		for runtime in system femur; do
			rm -f "$work/$runtime.record"
			FEMUR_SOFT_RECORD=$work/$runtime.record succeeds soft --soft="$gpu,$gpu" --no-exec \
				--runtime=$runtime tests/strict/handover "$code" "$kernel"
			mv "$work/out" "$work/$runtime.steps"
		done
		compare || status=1
	done
done

# The comparison notices a weaker fence, another shape and another argument.
sed -i 's/release=system/release=agent/; s/grid=40,/grid=41,/; s/\(arguments=.\{32\}\)03/\104/' \
	"$work/femur.record"
exits 1 compare
says err '^before-a-download release system agent$'
says err '^three-dimensions grid 40,12,4 41,12,4$'
says err '^first argument-16 0x3 0x4$'
exit $status
