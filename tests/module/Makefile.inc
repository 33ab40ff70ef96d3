MODULE_TESTS = tests/module/cases.sh tests/module/faults.sh tests/module/kpack.sh tests/module/loading.sh \
	tests/module/rtc.sh
TESTS += $(MODULE_TESTS)
EXTRA_DIST += $(MODULE_TESTS) tests/module/cooperative.hip tests/module/faults.hip \
	tests/module/features.hip tests/module/kernels.hip tests/module/launches.hip \
	tests/module/lifetime.hip tests/module/linked.hip tests/module/linked_part.hip \
	tests/module/module.hip tests/module/rtc.c tests/module/kpack.hip tests/module/kpack.py
HIP_CASES += tests/module/cooperative-O2 tests/module/faults-O2 tests/module/launches-O2 \
	tests/module/kernels-O0 tests/module/kernels-O2 tests/module/lifetime-O2 \
	$(OTHER_CODE_VERSIONS:%=tests/module/kernels-v%)

if HAVE_HIPCC
check_DATA += tests/module/features.co tests/module/linked.so tests/module/module.co \
	tests/module/lifetime.co tests/module/rtc tests/module/kpack-whole
endif
check_PROGRAMS += tests/module/by_name tests/module/modules

# hipcc 5.2 builds version 4 and knows 5; later ones build 6, and have more options.
if OLD_HIPCC
OTHER_CODE_VERSIONS = 5
# Left alone, Debian's may take an older lld from the PATH.
tests/module/kernels-v5 tests/module/linked.so: HIPFLAGS += -B/usr/lib/llvm-15/bin
else
OTHER_CODE_VERSIONS = 4 5
RTC_LIBS = -lhiprtc
GENERIC_TARGET = --offload-arch=gfx11-generic -mcode-object-version=6
tests/module/kernels-v4: HIPFLAGS += --offload-compress
tests/module/kernels-v5: HIPFLAGS += -mprintf-kind=buffered -DBUFFERED
tests/module/module.co: HIPFLAGS += -fno-offload-uniform-block
endif

tests/module/kernels-v%: tests/module/kernels.hip
	$(HIP_BUILD) -O2 -mcode-object-version=$* -o $@ $<
tests/module/linked.so: tests/module/linked.hip tests/module/linked_part.hip
	$(HIP_BUILD) -O2 -fgpu-rdc -shared -fPIC -Wl,-z,noexecstack -o $@ $^
# It has a kpack marker, but still its code too. kpack.sh moves that out.
tests/module/kpack-whole: HIP_ARCH = gfx90a:xnack- --offload-arch=gfx1030 $(GENERIC_TARGET)
tests/module/kpack-whole: tests/module/kpack.hip tests/module/kpack.py
	$(HIP_BUILD) -O1 -fPIC -DPART -c -o $@-part.o $<
	$(AM_V_at)$(PYTHON) $(srcdir)/tests/module/kpack.py marker bin/app \
		../.kpack/app_@GFXARCH@.kpack ../.kpack/all.kpack | $(CC) -c -x assembler -o $@-marker.o -
	$(HIP_BUILD) -O1 -fPIC -pie -o $@ $< -Wl,$@-part.o,$@-marker.o
# In this order the calls of hiprtc bind to libamdhip64, where that has them.
tests/module/rtc: tests/module/rtc.c tests/harness.h
	$(HIP_C_BUILD) -o $@ $< -Wl,--as-needed -lamdhip64 $(RTC_LIBS)
tests/module/%.co: tests/module/%.hip
	$(HIP_BUILD) -O2 --genco -o $@ $<
tests/module/lifetime-O2 tests/module/lifetime.co: HIPFLAGS += -fgpu-allow-device-init
tests/module/features.co: HIPFLAGS += -nogpuinc -nogpulib
tests/module/features.co: HIP_ARCH = gfx90a:sramecc+:xnack+ \
	--offload-arch=gfx90a:sramecc+:xnack- --offload-arch=gfx90a:sramecc-:xnack-

MODULE_TEST_CFLAGS = $(TEST_CFLAGS) -I$(srcdir)/include
tests_module_by_name_SOURCES = tests/module/by_name.c tests/module/support.h
tests_module_by_name_CFLAGS = $(MODULE_TEST_CFLAGS)
tests_module_modules_SOURCES = tests/module/modules.c tests/module/support.h
tests_module_modules_CFLAGS = $(MODULE_TEST_CFLAGS)
tests_module_modules_LDFLAGS = -Wl,-rpath-link,lib/femur
tests_module_modules_LDADD = lib/femur/libamdhip64.so.7
