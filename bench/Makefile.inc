EXTRA_PROGRAMS = bench/floor bench/startup
bench_floor_SOURCES = bench/floor.c bench/measure.h
bench_floor_CFLAGS = $(TEST_CFLAGS)
bench_floor_LDADD = $(HSA_LIBS)
bench_startup_SOURCES = bench/startup.c bench/measure.h
bench_startup_CFLAGS = $(TEST_CFLAGS)

BENCH_FILES = $(EXTRA_PROGRAMS) bench/hip-O2 bench/kernel.co
if HAVE_OMP_CC
BENCH_FILES += bench/openmp
endif
CLEANFILES += $(BENCH_FILES)
EXTRA_DIST += bench/run bench/table.awk bench/hip.hip bench/kernel.hip bench/openmp.c

bench/hip-O2: bench/kernel.hip bench/measure.h examples/check.h
# A bare code object, which ROCr can load as it is.
bench/kernel.co: bench/kernel.hip
	$(HIP_BUILD) -O2 $(BARE_CODE_OBJECT) -o $@ $<

bench/openmp: bench/openmp.c bench/measure.h
	$(OMP_BUILD) -o $@ $<

.PHONY: bench
bench: all $(BENCH_FILES)
	@LD_LIBRARY_PATH='$(OMP_LIBDIR)'$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} $(srcdir)/bench/run
