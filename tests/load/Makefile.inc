LOAD_TESTS = tests/load/mpi.sh tests/load/soak.sh
TESTS += $(LOAD_TESTS)
SOAK_FILES = tests/load/census.c tests/load/census.h tests/load/kernels.h tests/load/operations.c \
	tests/load/operations.h tests/load/soak.c
EXTRA_DIST += $(LOAD_TESTS) $(SOAK_FILES) tests/load/halo.c tests/load/kernels.hip

if HAVE_HIPCC
check_DATA += tests/load/kernels.o
if HAVE_OMP_CC
check_DATA += tests/load/soak
endif
if HAVE_MPI
check_DATA += tests/load/halo
endif
endif

tests/load/kernels.o: tests/load/kernels.hip tests/load/kernels.h
	$(HIP_BUILD) -O2 -fPIC -c -o $@ $<
tests/load/soak: $(SOAK_FILES) tests/load/kernels.o examples/check.h
	$(OMP_BUILD) -D_GNU_SOURCE -D__HIP_PLATFORM_AMD__ $(CPPFLAGS) $(LDFLAGS) -rdynamic -o $@ \
		$(filter-out %.h,$^) -lamdhip64 $(HSA_LIBS)
tests/load/halo: tests/load/halo.c tests/load/kernels.o tests/load/kernels.h examples/check.h
	$(HIP_C_BUILD) -O2 $(MPI_CFLAGS) -o $@ $(filter-out %.h,$^) -lamdhip64 $(MPI_LIBS)
