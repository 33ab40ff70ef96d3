#!/usr/bin/env bash
# OpenMP programs run on Femur, and LLVM's runtime agrees where it can.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/omp/data
export FEMUR_SOFT=gfx90a,gfx90a OMP_TARGET_OFFLOAD=mandatory
ulimit -c 0
own=$BUILDDIR/lib/femur
regions=tests/omp/regions

on_llvm() {
	LD_LIBRARY_PATH=$OMP_LIBDIR peer "$@"
}

for program in tests/omp/data $regions; do
	soft "$program"
	with_peers || continue
	succeeds soft "$program" --list --peer
	# One process each: LLVM's runtime leaves mappings behind that later cases would meet.
	while read -r name; do
		on_llvm "$program" "$name"
	done <"$work/out"
done

if with_peers; then
	succeeds on_llvm examples/solver
	says out 'on the GPU: the result agrees'
fi
for example in examples/solver examples/mixed; do
	succeeds soft $example
	says out 'agrees with the CPU'
done

HIP_VISIBLE_DEVICES=1,0 soft tests/omp/with_hip

# A libomptarget that Femur does not have is named once, when it starts to use a GPU.
if with_peers; then
	cp "$OMP_LIBDIR/libomptarget.so" "$work/libomptarget.so.99.1"
	sed 's/libomptarget\.so\.[0-9]*\.1/libomptarget.so.99.1/' examples/solver >"$work/solver"
	chmod +x "$work/solver"
	FEMUR_SOFT_STRICT='' LD_LIBRARY_PATH=$work:$OMP_LIBDIR succeeds soft "$work/solver"
	says err '^femur'
	says err 'the GPU work of libomptarget.so.99.1 does not run on Femur: .* LLVM 19 to 24$'
fi

# A tool that only wraps ROCr's function is no other runtime.
gcc -shared -fPIC -D_GNU_SOURCE -x c - -o "$work/wrapper.so" <<'EOF'
#include <dlfcn.h>
long hsa_queue_create(long a, long b, long c, long d, long e, long f, long g, long h)
{
	void *rocr = dlopen("libhsa-runtime64.so.1", RTLD_LAZY);

	return ((__typeof__(hsa_queue_create) *)dlsym(rocr, __func__))(a, b, c, d, e, f, g, h);
}
EOF
LD_PRELOAD=$work/wrapper.so succeeds soft examples/solver
says err '^femur' 0

# Preloaded, it comes before libomp, and so has to answer in libomp's place.
soname=$(readelf -d $regions | grep -o 'libomptarget[.a-z0-9]*')
LD_PRELOAD="$sanitizer $own/softgpu/libfemur-softgpu.so $own/$soname" $regions an_interop_object_describes_hip

soft tests/hip/loader plugin tests/omp/plugin.so
succeeds soft $regions destructor
says out '^mark 2$'
succeeds soft tests/omp/data a_section_of_no_length_does_nothing
says err '^femur' 0
succeeds soft $regions child_exits
says err '^femur' 0

for _ in {1..5}; do
	succeeds soft $regions pending_at_exit
	says out '^result 42$'
	succeeds soft $regions pending_at_exit_of_another_thread
done

succeeds soft tests/omp/services
for thread in 0 1; do
	says out "^thread $thread: 0.50, a string .* takes two, short\$" 2
done
exits 134 soft tests/omp/services aborting
says err 'error: device code called abort'

# runs_on PATTERN SETTING...
runs_on() {
	succeeds soft env "${@:2}" $regions where
	says out "^device $1"
}

succeeds soft $regions where_before_and_after_a_choice
says out '^device 0 of 2'
says out '^device 1 of 2'
runs_on '1 of 2' OMP_DEFAULT_DEVICE=1
runs_on '-1 of 2' OMP_DEFAULT_DEVICE=2
runs_on '0 of 2, 5 teams of 64' OMP_NUM_TEAMS=5 OMP_TEAMS_THREAD_LIMIT=64
runs_on '-1 of 0' OMP_TARGET_OFFLOAD=' Disabled'
runs_on '-1 of 0' OMP_TARGET_OFFLOAD=default HIP_VISIBLE_DEVICES=-1
# launches PATTERN SETTING...
launches() {
	succeeds soft env LIBOMPTARGET_KERNEL_TRACE=1 "${@:2}" $regions loop
	says err "launching .*loop.* with $1 threads"
}

# The loop has 4,096 iterations, and the GPU 8 compute units.
launches '32 teams of 128'
launches '64 teams of 64' LIBOMPTARGET_AMDGPU_TEAMS_PER_CU=8
launches '16 teams of 256' LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT=256
launches '32 teams of 16' OMP_TEAMS_THREAD_LIMIT=16
launches '256 teams of 16' OMP_TEAMS_THREAD_LIMIT=16 LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT=FALSE
succeeds soft env LIBOMPTARGET_DEVICE_RTL_DEBUG=4 LIBOMPTARGET_HEAP_SIZE=4000000 LIBOMPTARGET_DEBUG=1 \
	$regions device_library
says out '^debug 4, heap 4000000$'
says err '^femur: device 0: mapped'
refused=(LIBOMPTARGET_{JIT_OPT_LEVEL,RECORD,RR_SAVE_OUTPUT,RPC_ADDRESS,BLOCK_SIZE} OFFLOAD_TRACK_ALLOCATION_TRACES)
succeeds soft env "${refused[@]/%/=1}" $regions where
for name in "${refused[@]}"; do
	says err "^femur: $name is not supported, because"
done

exits 1 soft env HIP_VISIBLE_DEVICES=-1 $regions where
says err 'error: OMP_TARGET_OFFLOAD is mandatory, and no GPU'

succeeds soft env OMP_TARGET_OFFLOAD=default tests/omp/foreign
says out 'on the host: the result agrees'
says err '^femur: the binary has code for gfx906, but device 0 needs gfx90a'

exits 1 soft tests/omp/data absent
says err '^femur: data.c:[0-9]+: error: samples \(data.c:[0-9]+\), 32 bytes .* present modifier'
exits 1 soft tests/omp/data extended
says err 'error: samples\[2:4\] .* overlaps the mapping of samples\[0:4\]'
# These two are what clang 19 and 21 leave out.
exits 1 soft tests/omp/data stride_in_one_dimension
says err 'error: the compiler does not pass the stride of row\[2:4:3\]'
exits 1 soft tests/omp/data stride_in_a_member
says err 'error: the compiler does not pass the shape of record.cells'
exits 134 soft $regions fault
says err 'error: the device faulted in __omp_offloading_.*fault'

succeeds soft env LIBOMPTARGET_INFO=0x18 tests/omp/data a_mapper_applies_to_each_element
says err '^femur: device 0: mapped' 3
says err '^femur: device 0: unmapped' 3
says err '^femur: device 0: launching .* with 1 teams'
