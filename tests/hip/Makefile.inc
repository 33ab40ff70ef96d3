HIP_TESTS = tests/hip/cases.sh tests/hip/counts.sh tests/hip/differential.sh \
	tests/hip/after_7_2.sh tests/hip/examples.sh tests/hip/overlap.sh tests/hip/process.sh tests/hip/rocrand.sh \
	tests/hip/settings.sh tests/hip/visibility.sh
TESTS += $(HIP_TESTS)
EXTRA_DIST += $(HIP_TESTS) tests/hip/harness.h tests/hip/differential.hip \
	tests/hip/plugin.hip tests/hip/process.hip tests/hip/streams.hip \
	tests/hip/overlap.hip tests/hip/random_overlap.hip tests/hip/defaults.hip tests/hip/settings.hip \
	tests/hip/rocrand.hip tests/hip/differential.awk tests/hip/list_facts.awk \
	tests/hip/counts.awk tests/hip/counts.txt tests/hip/differences.txt

check_PROGRAMS += tests/hip/loader
tests_hip_loader_CFLAGS = $(TEST_CFLAGS)

# Programs of cases, on harness.h. The fragments of other folders add theirs.
HIP_CASES = tests/hip/streams-O2 tests/hip/process-O2 tests/hip/overlap-O2 \
	tests/hip/random_overlap-O2 tests/hip/defaults-O2 tests/hip/settings-O2

if HAVE_HIPCC
check_DATA += $(COUNTING_FILES)
check_DATA += $(HIP_CASES) tests/hip/differential-O2 tests/hip/foreign tests/hip/plugin.so \
	tests/hip/bare.co tests/hip/compressed.co
if HAVE_ROCRAND
check_DATA += tests/hip/rocrand
endif
endif

# hipcc 5.2 cannot compress.
if OLD_HIPCC
tests/hip/compressed.co:
	$(AM_V_GEN)touch $@
else
tests/hip/compressed.co: examples/module_kernels.hip
	$(HIP_BUILD) -O2 --genco --offload-compress -o $@ $<
endif

tests/hip/foreign: HIP_ARCH = gfx906 --offload-arch=gfx1030
tests/hip/foreign: examples/matmul.hip
	$(HIP_BUILD) -O2 -o $@ $<
tests/hip/plugin.so: tests/hip/plugin.hip
	$(HIP_BUILD) -O2 -shared -fPIC -o $@ $<
tests/hip/bare.co: examples/module_kernels.hip
	$(HIP_BUILD) -O2 $(BARE_CODE_OBJECT) -o $@ $<
tests/hip/rocrand: tests/hip/rocrand.hip examples/check.h
	$(HIP_BUILD) -O2 -o $@ $< -lrocrand

CLEANFILES += tests/hip/properties.inc tests/hip/attributes.inc
tests/hip/properties.inc tests/hip/attributes.inc: tests/hip/%.inc: tests/hip/list_facts.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '#include <hip/hip_runtime_api.h>' | \
		$(CC) -D__HIP_PLATFORM_AMD__ $(CPPFLAGS) -E -P - | $(AWK) -v emit=$* -f $< >$@
tests/hip/differential-O2: tests/hip/properties.inc tests/hip/attributes.inc
tests/hip/differential-O2: HIPFLAGS += -Itests/hip

check_PROGRAMS += tests/hip/clients tests/hip/newest
tests_hip_newest_CFLAGS = $(TEST_CFLAGS) -I$(srcdir)/include
tests_hip_newest_LDFLAGS = -Wl,-rpath-link,lib/femur
tests_hip_newest_LDADD = lib/femur/libamdhip64.so.7
check_PROGRAMS += tests/hip/after_7_2 tests/hip/built_in_profiler tests/hip/execution_contexts
EXTRA_DIST += tests/hip/after_7_2.h
tests_hip_after_7_2_CFLAGS = $(tests_hip_newest_CFLAGS)
tests_hip_after_7_2_LDFLAGS = $(tests_hip_newest_LDFLAGS)
tests_hip_after_7_2_LDADD = $(tests_hip_newest_LDADD)
tests_hip_built_in_profiler_CFLAGS = $(tests_hip_newest_CFLAGS)
tests_hip_built_in_profiler_LDFLAGS = $(tests_hip_newest_LDFLAGS)
tests_hip_built_in_profiler_LDADD = $(tests_hip_newest_LDADD)
tests_hip_execution_contexts_CFLAGS = $(tests_hip_newest_CFLAGS)
tests_hip_execution_contexts_LDFLAGS = $(tests_hip_newest_LDFLAGS)
tests_hip_execution_contexts_LDADD = $(tests_hip_newest_LDADD)
tests_hip_clients_CFLAGS = $(tests_hip_newest_CFLAGS)
tests_hip_clients_LDFLAGS = $(tests_hip_newest_LDFLAGS)
tests_hip_clients_LDADD = $(tests_hip_newest_LDADD)
