SOFTGPU_BENCH_FILES = bench/softgpu/device-O2 bench/softgpu/footprint-O2 bench/softgpu/host
CLEANFILES += $(SOFTGPU_BENCH_FILES)
EXTRA_DIST += bench/softgpu/device.hip bench/softgpu/footprint.hip bench/softgpu/host.c \
	bench/softgpu/problems.h bench/softgpu/run

$(SOFTGPU_BENCH_FILES): bench/softgpu/problems.h bench/measure.h
bench/softgpu/device-O2 bench/softgpu/footprint-O2: examples/check.h
bench/softgpu/device-O2: HIPFLAGS += -ldl
bench/softgpu/host: bench/softgpu/host.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -O2 -fopenmp -o $@ $< -lm

.PHONY: bench-softgpu
bench-softgpu: all $(SOFTGPU_BENCH_FILES)
	@$(srcdir)/bench/softgpu/run
