#!/usr/bin/env bash
# The parts of scripts/test-apps that are about the software around a kernel: run.sh PART ARCH
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

part=$1 arch=$2
export TEST_SECONDS=1800

# gpus COUNT: prints a list for --soft.
gpus() {
	seq -s, "$1" | sed "s/[0-9]/$arch/g"
}

test_rccl() {
	local count processes seed

	gcc -O2 -Wall -D_GNU_SOURCE -D__HIP_PLATFORM_AMD__ "$SRCDIR/tests/apps/collectives.c" \
		-o "$work/collectives" -lrccl -lamdhip64
	export NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1
	for count in ${RCCL_GPUS:-2 8}; do
		# For 8 GPUs, RCCL's defaults take over 8 GB of buffers, all of which strict mode touches.
		[ "$count" -le 2 ] || export NCCL_MAX_NCHANNELS=2 NCCL_MAX_P2P_NCHANNELS=8 \
			NCCL_BUFFSIZE=262144 RCCL_MSCCL_ENABLE=0
		for processes in one several; do
			for seed in '' 1; do
				FEMUR_SOFT_STRICT=$seed succeeds soft --soft="$(gpus "$count")" \
					"$work/collectives" $processes "$count"
				says out ' is right$' $((9 * count))
				echo "$count GPUs in $processes process(es)${seed:+, strict}: right after $SECONDS s"
			done
		done
	done
}

test_triton_launcher() {
	local seed

	export PYTHONPATH=$SRCDIR/examples/triton TRITON_CACHE_DIR=$work
	for seed in '' 1; do
		FEMUR_SOFT_STRICT=$seed soft --soft="$arch" "$TRITON_PYTHON" -B "$SRCDIR/tests/apps/triton_launcher.py"
	done
}

test_tools() {
	succeeds soft --soft="$(gpus 2)" rocm-smi --showproductname --showmeminfo vram --showtopo
	says out "GFX Version:\s+$arch" 2
	says out 'VRAM Total Memory \(B\): 17179869184' 2
	succeeds soft --soft="$(gpus 2)" amd-smi list
	says out 'BDF: 00fe:0[12]:00.0' 2
	succeeds soft --soft="$(gpus 2)" amd-smi static --asic --vram
	says out "TARGET_GRAPHICS_VERSION: $arch" 2
	if [[ $arch =~ gfx942|gfx950|gfx1030 ]]; then
		left_out "hipblaslt-bench, which Debian does not build for $arch"
		return
	fi
	succeeds soft --soft="$arch" /usr/libexec/rocm/libhipblaslt1-bench/hipblaslt-bench \
		-m 64 -n 48 -k 32 -r f16_r --verify --iters 1 --cold_iters 0
	# The third column from the end is the error against the CPU.
	awk -F, '/^ *N,N,/ { right = $(NF - 2) < 1e-3 } END { exit !right }' "$work/out" || fail "$(cat "$work/out")"
}

"test_${part//-/_}"
