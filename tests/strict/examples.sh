#!/usr/bin/env bash
# The examples pass strict on AMD's and LLVM's runtimes, which shows that the rules are real.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built examples/matmul-O2
[ -e examples/solver ] || left_out "the OpenMP example, for lack of its compiler"

# One seed gives a small BAR, and the other a large one.
for seed in 1 2; do
	for runtime in system femur; do
		[ $runtime = femur ] || with_peers || continue
		for example in examples/{matmul,reduce,stencil,module}-O2; do
			succeeds soft --strict=$seed --runtime=$runtime "$example"
			says out 'agrees with the CPU'
		done
		[ -e examples/solver ] || continue
		LD_LIBRARY_PATH=$OMP_LIBDIR succeeds soft --strict=$seed --runtime=$runtime examples/solver
		says out 'on the GPU: the result agrees'
	done
done

succeeds soft --strict=' 17 ' printenv FEMUR_SOFT_STRICT
says out '^17$'
FEMUR_SOFT_STRICT='' succeeds soft --strict printenv FEMUR_SOFT_STRICT
says err "^femur: strict mode; --strict=$(cat "$work/out") "
for seed in '' x -1 1.5 4294967296; do
	exits 125 soft --strict="$seed" true
	says err "^femur: --strict: '$seed' is not a whole number from 0 to 4294967295\$"
done
exits 125 soft --strict 17 true
says err 'needs "=" before its seed'

succeeds soft --soft=' GFX90A : Small-BAR:pcie , gfx1030:no-atomics,' true
while IFS='|' read -r gpus cause; do
	exits 125 soft --soft="$gpus" true
	says err "^femur: --soft: $cause"
done <<'END'
gfx90a:turbo|unknown feature 'turbo'; the choices are: small-bar
gfx90a:|unknown feature ''
gfx90a:pcie:xgmi|xgmi contradicts pcie
gfx1100:xgmi|gfx1100 has no xgmi
END
