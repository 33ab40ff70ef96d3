#!/usr/bin/env bash
# Programs get right results under the default settings, and each of AMD's variables is obeyed.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

cases tests/hip/defaults-O2
soft --soft=gfx90a,gfx90a tests/hip/defaults-O2 a_managed_variable_does_not_start_the_gpu
HSA_USE_SVM=0 soft tests/hip/defaults-O2 \
	a_managed_variable_keeps_the_address_that_it_had_before_the_first_call

# under CASE SETTING...
under() {
	rm -f "$work/record"
	succeeds soft --soft=gfx90a,gfx90a env FEMUR_SOFT_RECORD="$work/record" "${@:2}" \
		"$BUILDDIR/tests/hip/settings-O2" "$1"
}

for setting in HIP_LAUNCH_BLOCKING={1,' True ',2} AMD_SERIALIZE_KERNEL={2,3}; do
	under a_launch_returns_when_its_kernel_has_ended "$setting"
done
under a_launch_starts_when_earlier_work_has_ended AMD_SERIALIZE_KERNEL=1
for setting in AMD_SERIALIZE_COPY={1,2,3}; do
	under copies_and_fills_wait_for_their_stream "$setting"
done

# logs FAILURES CALLS KERNELS WAITS SETTING...
logs() {
	under some_of_everything "${@:5}"
	says err '^femur: hipSetDevice\(device=9\) returns hipErrorInvalidDevice' "$1"
	says err '^femur: hipMemset\(.*4096\) returns hipSuccess' "$2"
	says err '^femur: device 0, stream [0-9]+: kernel .*count_from.* 1 x 1 x 1 blocks of 256 x 1 x 1' "$3"
	says err '^femur: device 0: all work has ended' "$4"
}
logs 0 0 0 0 AMD_LOG_LEVEL=0
logs 1 0 0 0 AMD_LOG_LEVEL=1
# The program waits twice, and the runtime once more at exit.
logs 1 1 1 3 AMD_LOG_LEVEL=3
logs 1 1 0 0 AMD_LOG_LEVEL=4 AMD_LOG_MASK=0x1
logs 1 0 1 3 AMD_LOG_LEVEL=4 AMD_LOG_MASK=6
logs 0 0 0 0 AMD_LOG_LEVEL=3 AMD_LOG_LEVEL_FILE="$work/log"
grep -q 'hipMemset.* returns hipSuccess' "$work"/log_[0-9]*
logs 1 0 0 0 AMD_LOG_LEVEL=1 AMD_LOG_LEVEL_FILE="$work/absent/log"
says err '^femur: cannot write the log to .*absent/log_[0-9]+: No such file'

for mask in 0x36 ' 36 ' 0X0000000000000000F0036; do
	under the_mask_is_0x36 ROC_GLOBAL_CU_MASK="$mask"
done
# The driver's call for a mask is number 0x1a.
under some_of_everything ROC_GLOBAL_CU_MASK=0xf
masked=$(grep -c 'call number=0x1a$' "$work/record")
under some_of_everything ROC_GLOBAL_CU_MASK=cus
says err '^femur: ROC_GLOBAL_CU_MASK is "cus", which is not hexadecimal'
says record 'call number=0x1a$' $((masked - 1))

# engine_moves CASE KIB PIECES SETTING...: DMA engines move the copy in so many pieces of 16 KiB or more.
engine_moves() {
	under "$1" BYTES=$(($2 * 1024)) "${@:4}"
	[ "$(awk -F 'bytes=' '/^sdma.*type=copy/ && $2 >= 16384 && $2 % 4096 == 0' "$work/record" | wc -l)" = "$3" ] ||
		fail "$*: $(grep '^sdma.*type=copy' "$work/record")"
}
engine_moves pinned_upload 32 0
engine_moves pinned_upload 32 1 GPU_FORCE_BLIT_COPY_SIZE=16
engine_moves pinned_upload 512 1
engine_moves pinned_upload 512 0 GPU_FORCE_BLIT_COPY_SIZE=512
engine_moves pageable_upload 9000 0 GPU_FORCE_BLIT_COPY_SIZE=100000
engine_moves peer_copy 512 1 GPU_FORCE_BLIT_COPY_SIZE=512
engine_moves peer_copy 512 0 ROC_P2P_SDMA_SIZE=1024

# Staging buffers have 2 MiB, and the pieces that are pinned end at pages.
under pageable_upload BYTES=3000000
says record '^sdma.*type=copy_linear bytes=3000000$' 0
under pageable_upload BYTES=3000000 GPU_PINNED_MIN_XFER_SIZE=1
says record '^sdma.*type=copy_linear bytes=3000000$'
under pageable_upload BYTES=3500000 GPU_PINNED_MIN_XFER_SIZE=1 GPU_PINNED_XFER_SIZE=1
says record '^sdma.*type=copy_linear bytes=1048576$' 2

# By default a large copy is pinned, unless its pages are a file's.
under pageable_upload BYTES=9000000
says record '^sdma.*type=copy_linear bytes=2097152$' 0
under upload_of_a_mapped_file BYTES=9000000
says record '^sdma.*type=copy_linear bytes=2097152$' 4

if [ -d /sys/kernel/mm/transparent_hugepage ]; then
	under print_the_mapping_of_managed_memory BYTES=5000000
	says out '^VmFlags:.* hg'
else
	left_out "huge pages, which this kernel lacks"
fi

# memory_is FIGURES SETTING...
memory_is() {
	under print_memory "${@:2}"
	says out "^$1\$"
}
memory_is '16 16 16 16'
memory_is '8 8 8 8' GPU_MAX_HEAP_SIZE=50
memory_is '16 16 4 16' GPU_SINGLE_ALLOC_PERCENT=25
memory_is '16 13 16 16' HIP_HIDDEN_FREE_MEM=3072
under pools_and_virtual_memory_are_not_offered HIP_MEM_POOL_SUPPORT=0 HIP_VMEM_MANAGE_SUPPORT=0

under print_whether_a_wait_sleeps ROC_ACTIVE_WAIT_TIMEOUT=100
says out slept
under print_whether_a_wait_sleeps ROC_ACTIVE_WAIT_TIMEOUT=60000000
says out polled

under some_of_everything
grep -q 'type=dispatch.* acquire=agent ' "$work/record"
under some_of_everything AMD_OPT_FLUSH=0
says record 'type=dispatch.* (acquire|release)=(none|agent) ' 0

for packets in 64 20000; do
	ROC_AQL_QUEUE_SIZE=$packets soft --soft=gfx90a,gfx90a tests/hip/random_overlap-O2
done
ROC_AQL_QUEUE_SIZE=64 soft tests/graph/capture-O2 a_graph_can_be_longer_than_a_queue

under print_memory FEMUR_LOG=1
says err ': loading [0-9]+ bytes' 0
under print_memory FEMUR_LOG=1 HIP_ENABLE_DEFERRED_LOADING=0
says err ': loading [0-9]+ bytes' 2

(cd "$work" && under some_of_everything GPU_DUMP_CODE_OBJECT=1)
grep -q count_from "$work"/_code_object000?.o

for setting in HIP_FORCE_SPIRV_CODEOBJECT=1 HIP_SKIP_ABORT_ON_GPU_ERROR=0 HSA_LOCAL_MEMORY_ENABLE=0 REMOTE_ALLOC=1 \
	GPU_CLR_PROFILE_OUTPUT=profile.json; do
	under some_of_everything "$setting"
	says err "^femur: $setting is not supported, because "
done
under some_of_everything AMD_SERIALIZE_KERNEL=yes GPU_MAX_HEAP_SIZE=101
says err '^femur: (AMD_SERIALIZE_KERNEL|GPU_MAX_HEAP_SIZE) is .* it is ignored$' 2

# These tune parts of AMD's runtime that Femur does not have.
soft --soft=gfx90a,gfx90a env HIP_HOST_COHERENT=0 ROC_SIGNAL_POOL_SIZE=1 HIP_INITIAL_DM_SIZE=0 \
	AMD_DIRECT_DISPATCH=0 GPU_STREAMOPS_CP_WAIT=1 tests/hip/settings-O2
