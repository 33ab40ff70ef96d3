SCALE_FILES = bench/scale/kernels-100.co bench/scale/kernels-10000.co bench/scale/kernels-100000.co
CLEANFILES += bench/scale/scale $(SCALE_FILES)
EXTRA_DIST += bench/scale/kernels.awk

EXTRA_PROGRAMS += bench/scale/scale
bench_scale_scale_SOURCES = bench/scale/graphs.c bench/scale/kernels.c bench/scale/main.c \
	bench/scale/memory.c bench/scale/scale.h
bench_scale_scale_CFLAGS = $(TEST_CFLAGS) -I$(srcdir)/include
bench_scale_scale_LDFLAGS = -Wl,-rpath-link,lib/femur
bench_scale_scale_LDADD = lib/femur/libamdhip64.so.7

bench/scale/kernels-%.co: bench/scale/kernels.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(AWK) -v count=$* -f $< | $(GPU_CC) --target=amdgcn-amd-amdhsa \
		-mcpu=gfx90a -mcode-object-version=4 -x assembler - -o $@

.PHONY: bench-scale
bench-scale: all bench/scale/scale $(SCALE_FILES)
	@bin/femur run --soft=gfx90a --no-exec bench/scale/scale $(SCALE_CASES)
