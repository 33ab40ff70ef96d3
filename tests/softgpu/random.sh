#!/usr/bin/env bash
# Seeded random kernels, built at -O0 and -O2, give what the same source gives on the host.
# RANDOM_KERNELS is how many, and RANDOM_SEED the first seed. The architectures take turns.
# Each is interpreted, and translated for each width of the host's vectors.
# They run on Femur: AMD's HIP crashes on the hidden arguments that C has at -O0.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_commands python3 "${GPU_CC:=clang-19}"
need_built "$programs/random_runner"
find_amd
targets=(gfx90a gfx1030 'gfx1030 -mwavefrontsize64')
[ "$abi" = 5 ] || targets=(gfx942 gfx950 gfx1100 'gfx1100 -mwavefrontsize64' gfx1151 gfx1201
	'gfx1201 -mwavefrontsize64' "${targets[@]}")
total=${RANDOM_KERNELS:-$((abi == 5 ? 60 : 120))}
first=${RANDOM_SEED:-${abi}00000}
batch=$((total < 600 ? (total + ${#targets[@]} - 1) / ${#targets[@]} : 100))
cc=("$GPU_CC" -w -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-math-errno)
translations=(never: always: always:-AVX512F)
status=0
cd "$work"

for ((made = 0; made < total; made += batch)); do
	read -ra target <<<"${targets[made / batch % ${#targets[@]}]}"
	range=($((first + made)) $((total - made < batch ? total - made : batch)))
	python3 "$SRCDIR/tests/softgpu/random_kernels.py" "${range[@]}" >kernels.c
	"${cc[@]}" -O0 -shared -fPIC -o host.so kernels.c -lm
	for level in O0 O2; do
		"${cc[@]}" -$level --target=amdgcn-amd-amdhsa -nogpulib -mcode-object-version=4 \
			-mcpu="${target[0]}" "${target[@]:1}" -o $level.co kernels.c
	done
	echo "${target[*]}"
	for way in "${translations[@]}"; do
		FEMUR_SOFT_TRANSLATE=${way%:*} GLIBC_TUNABLES=glibc.cpu.hwcaps=${way#*:} \
			soft --soft="${target[0]}" "$programs/random_runner" "${range[@]}" ./host.so O0.co O2.co ||
			status=1
	done
done
exit $status
