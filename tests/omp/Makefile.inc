TESTS += tests/omp/openmp.sh tests/omp/compilers.sh tests/omp/tools.sh
EXTRA_DIST += tests/omp/openmp.sh tests/omp/data.c tests/omp/plugin.c \
	tests/omp/regions.cc tests/omp/services.c tests/omp/tools.sh tests/omp/tool.c \
	tests/omp/observed.c tests/omp/objects.cc tests/omp/arrays.f90 tests/omp/no_library.c tests/omp/compilers.sh

if HAVE_OMP_CC
check_DATA += tests/omp/data tests/omp/foreign tests/omp/plugin.so tests/omp/regions \
	tests/omp/services tests/omp/observed tests/omp/tool.so
endif

# With a second architecture, which is not the one that runs, and with names for its variables.
tests/omp/data: tests/omp/data.c tests/harness.h
	$(OMP_BUILD) --offload-arch=gfx906 -gline-tables-only -o $@ $<
tests/omp/services: tests/omp/services.c tests/harness.h
	$(OMP_BUILD) -o $@ $<
tests/omp/regions: tests/omp/regions.cc tests/harness.h
	$(OMP_BUILD) -o $@ $< -lstdc++
tests/omp/observed: tests/omp/observed.c
	$(OMP_BUILD) -o $@ $<
tests/omp/tool.so: tests/omp/tool.c tests/harness.h
	$(AM_V_GEN)$(OMP_CC) -O2 -fopenmp -shared -fPIC -o $@ $<
tests/omp/plugin.so: tests/omp/plugin.c
	$(OMP_BUILD) -shared -fPIC -o $@ $<
tests/omp/foreign: HIP_ARCH = gfx906
tests/omp/foreign: examples/solver.c
	$(OMP_BUILD) -o $@ $< -lm
