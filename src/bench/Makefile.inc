femurexec_PROGRAMS += lib/femur/femur-bench
lib_femur_femur_bench_SOURCES = src/bench/main.c src/bench/rows.h src/cli/variables.c \
	src/selftest/image.c
lib_femur_femur_bench_CPPFLAGS = $(HELPER_CPPFLAGS)
lib_femur_femur_bench_LDFLAGS = $(LINK_BESIDE_CORE)
lib_femur_femur_bench_LDADD = $(HELPER_LIBS)
lib_femur_femur_bench_DEPENDENCIES = $(HELPER_INPUTS)

# This links no runtime, so that each runtime starts in a process of its own.
femurexec_PROGRAMS += lib/femur/femur-bench-rows
lib_femur_femur_bench_rows_SOURCES = src/bench/rows.c
lib_femur_femur_bench_rows_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/include
