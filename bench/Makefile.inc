EXTRA_PROGRAMS = bench/floor bench/startup bench/tally.so bench/calls.so
bench_floor_SOURCES = bench/floor.c bench/measure.h
bench_floor_CFLAGS = $(TEST_CFLAGS)
bench_floor_LDADD = $(HSA_LIBS)
bench_startup_SOURCES = bench/startup.c bench/measure.h
bench_startup_CFLAGS = $(TEST_CFLAGS)
bench_tally_so_SOURCES = bench/tally.c bench/tally.h bench/real_dlsym.h
bench_tally_so_CFLAGS = $(TEST_CFLAGS) -fPIC
bench_tally_so_LDFLAGS = -shared
bench_calls_so_SOURCES = bench/calls.c bench/calls.h bench/tokens.c bench/measure.h
bench_calls_so_CFLAGS = $(bench_tally_so_CFLAGS) -I.
bench_calls_so_LDFLAGS = -shared
# Whatever CFLAGS say, the tail call of real_dlsym must be one.
bench/tally_so-tally.$(OBJEXT) bench/calls_so-calls.$(OBJEXT): override CFLAGS += -O2
bench/calls_so-calls.$(OBJEXT): bench/timed_functions.h
bench/timed_functions.h: src/hip/api.txt
	$(AM_V_GEN)$(MKDIR_P) $(@D) && awk '/^(hip[A-Z]|__hip(Push|Pop)|_Z)/ && !seen[$$1]++ && \
		$$1 !~ /Synchronize|GetProcAddress/ { print "TIMED(" $$1 ")" }' $< >$@

COUNTING_FILES = bench/tally.so bench/hip-O2 bench/kernel.co
if HAVE_OMP_CC
COUNTING_FILES += bench/openmp
endif
BENCH_FILES = $(COUNTING_FILES) bench/floor bench/overlap-O2 bench/startup bench/calls.so
if HAVE_GCC_OFFLOAD
BENCH_FILES += bench/gcc-openmp bench/gcc-openacc
endif
CLEANFILES += $(BENCH_FILES) bench/figures.tsv bench/all.tsv bench/timed_functions.h
EXTRA_DIST += bench/all bench/run bench/count.awk bench/report.py bench/hip.hip bench/kernel.hip \
	bench/openmp.c bench/overlap.hip bench/gemm.c bench/all_reduce.c bench/triton_launch.py

bench/overlap-O2: bench/measure.h examples/check.h
bench/hip-O2: bench/kernel.hip bench/measure.h bench/tally.h examples/check.h
bench/hip-O2: HIPFLAGS += -fPIE -pie -pthread
# A bare code object, which ROCr can load as it is.
bench/kernel.co: bench/kernel.hip
	$(HIP_BUILD) -O2 $(BARE_CODE_OBJECT) -o $@ $<

bench/openmp: bench/openmp.c bench/measure.h bench/tally.h
	$(OMP_BUILD) -o $@ $<

bench/gcc-openmp bench/gcc-openacc: bench/gcc-%: bench/openmp.c bench/measure.h bench/tally.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && gcc -O2 -f$* -foffload=amdgcn-amdhsa \
		-foffload-options=-march=$(HIP_ARCH) -o $@ $<

.PHONY: bench bench-files bench-round
# For the GPU that is there.
bench-files: all
	@$(MAKE) $(AM_MAKEFLAGS) $(BENCH_FILES) \
		HIP_ARCH=$$(bin/femur info 2>/dev/null | grep -o 'gfx[0-9a-f]*' | head -n 1)

BENCH_RUN = OMP_LIBDIR='$(OMP_LIBDIR)' $(srcdir)/bench/run
bench-round:
	@$(BENCH_RUN) $(PARTS)

bench: bench-files
	@$(BENCH_RUN) $$(yes times tokens libraries | head -n 3) sweep counts >bench/figures.tsv
	@python3 $(srcdir)/bench/report.py bench/figures.tsv
	@$(MAKE) -s bench-softgpu
	@$(MAKE) -s bench-check

CHECK_BENCH_FILES = examples/matmul-O2 examples/reduce-O2 examples/stencil-O2 bench/softgpu/device-O2
EXTRA_DIST += bench/check
.PHONY: bench-check
bench-check: all $(CHECK_BENCH_FILES)
	@$(srcdir)/bench/check $(CHECK_BENCH_FILES)
