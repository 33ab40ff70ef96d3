#!/usr/bin/env bash
# The examples pass on Femur on the other architectures, which the launcher picks by itself.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_commands "${HIPCC:=hipcc}"
find_amd
case $abi in
5) others=(gfx1030) ;;
6) others=(gfx942 gfx1030 gfx1100) ;;
*) others=(gfx950 gfx1151 gfx1201) ;;
esac
read -ra openmp <<<"${OMP_COMMAND-}"
[ ${#openmp[@]} -gt 0 ] || left_out "the OpenMP examples, for lack of their compiler"
export LD_LIBRARY_PATH=${OMP_LIBDIR-}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
cd "$work"

agrees() {
	succeeds soft "$@"
	says out 'agrees with the CPU'
}

for arch in "${others[@]}"; do
	for example in reduce stencil matmul; do
		hip_build $example "$arch" examples/$example.hip
		agrees ./$example
	done
	says out " on $arch"
	cp "$BUILDDIR/examples/module-O2" .
	hip_build module-O2.co "$arch" examples/module_kernels.hip --genco
	agrees --soft="$arch" ./module-O2
	[ ${#openmp[@]} -gt 0 ] || continue
	"${openmp[@]}" --offload-arch="$arch" -o solver "$SRCDIR/examples/solver.c" -lm
	agrees ./solver
	hip_build kernel.o "$arch" examples/mixed_kernel.hip -fPIC -c
	"${openmp[@]}" --offload-arch="$arch" -D__HIP_PLATFORM_AMD__ -o mixed "$SRCDIR/examples/mixed.c" \
		kernel.o -lamdhip64
	agrees ./mixed
done

# ROCr 7 cannot describe a linear 3D image on gfx11 by itself.
if [ "$abi" = 7 ]; then
	hip_build textures gfx1151 tests/copy/textures.hip
	soft ./textures a_kernel_finds_what_was_copied_into_an_array_of_each_shape
fi

# The code may be in a library, and compressed; the program may be found through the PATH.
flags=(-shared -fPIC)
[ "$abi" = 5 ] || flags+=(--offload-compress)
hip_build libmatmul.so "$arch" examples/matmul.hip "${flags[@]}"
g++ -o user -L. -lmatmul -Wl,-rpath,"$work"
PATH=$work:$PATH agrees user
says out " on $arch"

# The user's choice comes first, and the GPUs of one machine may differ.
agrees --soft="gfx90a,$arch" env HIP_VISIBLE_DEVICES=1 ./matmul
FEMUR_SOFT=gfx90a exits 1 soft ./matmul
