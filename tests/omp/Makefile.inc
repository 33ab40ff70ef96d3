TESTS += tests/omp/openmp.sh tests/omp/llvm.sh tests/omp/gcc.sh tests/omp/libgomp.sh \
	tests/omp/tools.sh tests/omp/unified.sh
EXTRA_DIST += tests/omp/arrays.f90 tests/omp/data.c tests/omp/gcc.c tests/omp/gcc.sh \
	tests/omp/libgomp.c tests/omp/libgomp.sh tests/omp/libgomp_kernels.c tests/omp/llvm.sh \
	tests/omp/no_library.c tests/omp/objects.cc tests/omp/observed.c tests/omp/openacc.c \
	tests/omp/openmp.sh tests/omp/plugin.c tests/omp/regions.cc tests/omp/services.c \
	tests/omp/tool.c tests/omp/tools.sh tests/omp/unified.c tests/omp/with_hip.c \
	tests/omp/unified.sh tests/memory/pageable.hip

# ROCm 5.2 knows no gfx942, which is what an MI300A runs.
if !OLD_HIPCC
ALSO_FOR_MI300A = --offload-arch=gfx942
endif
HIP_CASES += tests/memory/pageable-O2
tests/memory/pageable-O2 tests/module/cooperative-O2: HIPFLAGS += $(ALSO_FOR_MI300A)

check_DATA += tests/omp/libgomp tests/omp/libgomp_kernels.co
tests/omp/libgomp: tests/omp/libgomp.c tests/harness.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && gcc $(TEST_CFLAGS) -fopenmp -foffload=disable -o $@ $<
tests/omp/libgomp_kernels.co: tests/omp/libgomp_kernels.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) --target=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 \
		-mcode-object-version=4 -nogpulib -nostdlib -ffreestanding -o $@ $<

if HAVE_OMP_CC
check_DATA += tests/omp/data tests/omp/foreign tests/omp/plugin.so tests/omp/regions \
	tests/omp/services tests/omp/observed tests/omp/tool.so tests/omp/unified \
	tests/omp/unified-required tests/omp/with_hip
endif

# With a second architecture, which is not the one that runs, and with names for its variables.
tests/omp/data: tests/omp/data.c tests/harness.h
	$(OMP_BUILD) --offload-arch=gfx906 -gline-tables-only -o $@ $<
tests/omp/services: tests/omp/services.c tests/harness.h
	$(OMP_BUILD) -o $@ $<
tests/omp/regions: tests/omp/regions.cc tests/harness.h
	$(OMP_BUILD) -o $@ $< -lstdc++
tests/omp/unified: tests/omp/unified.c tests/harness.h
	$(OMP_BUILD) $(ALSO_FOR_MI300A) -o $@ $<
tests/omp/unified-required: tests/omp/unified.c tests/harness.h
	$(OMP_BUILD) -DREQUIRES -o $@ $<
tests/omp/with_hip: tests/omp/with_hip.c tests/harness.h
	$(OMP_BUILD) -D__HIP_PLATFORM_AMD__ $(CPPFLAGS) $(LDFLAGS) -o $@ $< -lamdhip64
tests/omp/observed: tests/omp/observed.c
	$(OMP_BUILD) -o $@ $<
tests/omp/tool.so: tests/omp/tool.c tests/harness.h
	$(AM_V_GEN)$(OMP_CC) -O2 -fopenmp -shared -fPIC -o $@ $<
tests/omp/plugin.so: tests/omp/plugin.c
	$(OMP_BUILD) -shared -fPIC -o $@ $<
tests/omp/foreign: HIP_ARCH = gfx906
tests/omp/foreign: examples/solver.c
	$(OMP_BUILD) -o $@ $< -lm
