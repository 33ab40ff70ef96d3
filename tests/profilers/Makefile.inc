PROFILER_TESTS = tests/profilers/intercept.sh tests/profilers/rocprofiler.sh \
	tests/profilers/roctracer.sh
TESTS += $(PROFILER_TESTS)
EXTRA_DIST += $(PROFILER_TESTS) tests/profilers/differences.txt tests/profilers/intercept.cc \
	tests/profilers/layouts.py tests/profilers/tables.cc tests/profilers/tracer.hip

if HAVE_HIPCC
check_DATA += tests/profilers/intercept.so
if !OLD_HIPCC
HIP_CASES += tests/profilers/tracer-O0
endif
endif
tests/profilers/tracer-O0: HIPFLAGS += -Wno-deprecated-declarations
tests/profilers/intercept.so: tests/profilers/intercept.cc
	$(AM_V_GEN)$(MKDIR_P) $(@D) && g++ -Wall $(CPPFLAGS) -shared -fPIC -o $@ $<
