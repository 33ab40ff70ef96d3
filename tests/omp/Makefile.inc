TESTS += tests/omp/openmp.sh
EXTRA_DIST += tests/omp/openmp.sh tests/omp/data.c tests/omp/plugin.c \
	tests/omp/regions.cc tests/omp/services.c

if HAVE_OMP_CC
check_DATA += tests/omp/data tests/omp/foreign tests/omp/plugin.so tests/omp/regions \
	tests/omp/services
endif

# With a second architecture, which is not the one that runs, and with names for its variables.
tests/omp/data: tests/omp/data.c tests/harness.h
	$(OMP_BUILD) --offload-arch=gfx906 -gline-tables-only -o $@ $<
tests/omp/services: tests/omp/services.c tests/harness.h
	$(OMP_BUILD) -o $@ $<
tests/omp/regions: tests/omp/regions.cc tests/harness.h
	$(OMP_BUILD) -o $@ $< -lstdc++
tests/omp/plugin.so: tests/omp/plugin.c
	$(OMP_BUILD) -shared -fPIC -o $@ $<
tests/omp/foreign: HIP_ARCH = gfx906
tests/omp/foreign: examples/solver.c
	$(OMP_BUILD) -o $@ $< -lm
