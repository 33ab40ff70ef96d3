SOFTGPU_BENCH_FILES = bench/softgpu/device-O2 bench/softgpu/footprint-O2 bench/softgpu/host \
	bench/softgpu/host-avx2
CLEANFILES += $(SOFTGPU_BENCH_FILES) bench/softgpu/opencl
EXTRA_DIST += bench/softgpu/constants.h bench/softgpu/device.hip bench/softgpu/footprint.hip \
	bench/softgpu/host.c bench/softgpu/kernels.h bench/softgpu/opencl.c bench/softgpu/problems.h \
	bench/softgpu/model.py bench/softgpu/programs bench/softgpu/run bench/softgpu/sort.hip

$(SOFTGPU_BENCH_FILES) bench/softgpu/opencl: bench/softgpu/constants.h bench/softgpu/problems.h \
	bench/measure.h
bench/softgpu/device-O2 bench/softgpu/footprint-O2: examples/check.h
bench/softgpu/device-O2: bench/softgpu/kernels.h
bench/softgpu/device-O2: HIPFLAGS += -ldl
bench/softgpu/host bench/softgpu/host-avx2: bench/softgpu/host.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(CC) -O3 -march=native $(if $(filter %-avx2,$@),-mno-avx512f) -o $@ $< -lm
bench/softgpu/opencl: bench/softgpu/opencl.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -O2 -o $@ $< -lOpenCL -lm

# Without OpenCL, its column stays empty.
.PHONY: bench-softgpu
bench-softgpu: all $(SOFTGPU_BENCH_FILES)
	-$(MAKE) bench/softgpu/opencl
	@$(srcdir)/bench/softgpu/run
