strict_test_scripts = tests/strict/handover.sh tests/strict/mistakes.sh tests/strict/examples.sh \
	tests/strict/ordering.sh
TESTS += $(strict_test_scripts)
EXTRA_DIST += $(strict_test_scripts) tests/strict/mistakes.cl tests/strict/handover.c \
	tests/strict/mutate.py tests/strict/handover.py tests/strict/handover.txt tests/strict/handover_kernels.hip \
	tests/strict/ordering.hip tests/strict/ordering_omp.c

HIP_CASES += tests/strict/ordering-O2
tests/strict/ordering-O2: tests/memory/support.h
if HAVE_OMP_CC
check_DATA += tests/strict/ordering_omp
endif
tests/strict/ordering_omp: tests/strict/ordering_omp.c tests/harness.h
	$(OMP_BUILD) -o $@ $<

if HAVE_CMOCKA
check_PROGRAMS += tests/strict/fences_test
TESTS += tests/strict/fences_test
endif
tests_strict_fences_test_CFLAGS = $(UNIT_FLAGS)
tests_strict_fences_test_LDFLAGS = -Wl,--wrap=femur_kernarg_flush
tests_strict_fences_test_LDADD = $(UNIT_LIBS)
tests_strict_fences_test_DEPENDENCIES = $(UNIT_ARCHIVES)

check_PROGRAMS += tests/strict/mistakes
tests_strict_mistakes_SOURCES = tests/strict/mistakes.c tests/strict/plain_hsa.c \
	tests/strict/plain_hsa.h
tests_strict_mistakes_CFLAGS = $(TEST_CFLAGS)
tests_strict_mistakes_LDADD = $(HSA_LIBS)

# clang 21 warns of LDS in the callable twin that it makes of each kernel, and nothing calls.
MISTAKES_BUILD = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) $(GPU_CFLAGS) -O2 -w -mcode-object-version=4
check_DATA += tests/strict/mistakes.co
tests/strict/mistakes.co: tests/strict/mistakes.cl
	$(MISTAKES_BUILD) -mcpu=$(HIP_ARCH) -o $@ $<
tests/strict/mistakes-%.co: tests/strict/mistakes.cl
	$(MISTAKES_BUILD) -mcpu=$* -o $@ $<

# ROCr 5.2 knows no newer GPU.
if OLD_HIPCC
handover_architectures = gfx90a gfx1030
else
check_DATA += tests/strict/mistakes-gfx942.co tests/strict/mistakes-gfx1201.co
handover_architectures = gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1151 gfx1201
handover_flags = -fno-offload-uniform-block
endif
if HAVE_HIPCC
check_DATA += tests/strict/handover $(handover_architectures:%=tests/strict/handover-%.co)
endif
tests/strict/handover: tests/strict/handover.c
	$(HIP_C_BUILD) -o $@ $< -lamdhip64
tests/strict/handover-%.co: HIP_ARCH = $*
tests/strict/handover-%.co: tests/strict/handover_kernels.hip
	$(HIP_BUILD) -O2 $(handover_flags) $(BARE_CODE_OBJECT) -o $@ $<
