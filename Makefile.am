# The build tree has the shape of an installation, bin/ and lib/femur/, so that one set of relative
# paths serves both. Shared libraries are linked as programs: libtool's wrappers and hidden folders
# would stand between LD_PRELOAD and the file.
femurexecdir = $(libdir)/femur

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -Isrc -Iinclude $(LOCK_CHECKS)
BASE_CFLAGS = -std=c11 -pthread
# For the product's source; tests are built with TEST_CFLAGS.
AM_CFLAGS = $(BASE_CFLAGS) -fPIC -fvisibility=hidden -fno-plt \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla \
	-Wwrite-strings $(WERROR)
TEST_CFLAGS = $(BASE_CFLAGS) -Wall
LINK_SHARED = -shared -Wl,-z,defs,-z,nodelete,-Bsymbolic-functions,--as-needed

bin_PROGRAMS =
femurexec_PROGRAMS =
noinst_LIBRARIES =
pkgconfig_DATA =
# Each is LINK=TARGET, in $(femurexecdir).
INSTALLED_LINKS =
check_PROGRAMS =
# Test inputs that rules of our own build, such as everything that hipcc compiles.
check_DATA =
TESTS = tests/harness.sh
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES) $(check_DATA)
EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md LICENSE README.md docs scripts .clang-format .clang-tidy tests/common.sh \
	tests/harness.h tests/hip/gpu.h tests/harness.sh tests/thread.supp

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export SRCDIR='$(abs_srcdir)' BUILDDIR='$(abs_builddir)' \
	OMP_LIBDIR='$(OMP_LIBDIR)';

# NAME-O0 and NAME-O2 are NAME.hip, built as a user would build it.
HIP_ARCH = gfx90a
HIP_BUILD = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(HIPCC) -std=c++17 --offload-arch=$(HIP_ARCH) $(HIPFLAGS)
BARE_CODE_OBJECT = --cuda-device-only --no-gpu-bundle-output -c
# For a host program in C, against AMD's headers and library.
HIP_C_BUILD = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(TEST_CFLAGS) -D_GNU_SOURCE \
	-D__HIP_PLATFORM_AMD__ $(CPPFLAGS) $(LDFLAGS)
OMP_BUILD = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(OMP_CC) $(OMP_CFLAGS) --offload-arch=$(HIP_ARCH)
HIP_HARNESS = tests/harness.h tests/hip/harness.h
%-O0: %.hip
	$(HIP_BUILD) -O0 -o $@ $<
%-O2: %.hip
	$(HIP_BUILD) -O2 -o $@ $<

PKGCONFIG_GENERATE = $(AM_V_GEN)sed -e 's|@libdir[@]|$(libdir)|' \
	-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' $< >$@

.DELETE_ON_ERROR:
.PRECIOUS: test-suite.log

include include/Makefile.inc
include src/Makefile.inc
include packaging/Makefile.inc
include examples/Makefile.inc
include bench/Makefile.inc
include bench/softgpu/Makefile.inc
include bench/scale/Makefile.inc
include tests/unit/Makefile.inc
include tests/hip/Makefile.inc
include tests/copy/Makefile.inc
include tests/graph/Makefile.inc
include tests/memory/Makefile.inc
include tests/module/Makefile.inc
include tests/omp/Makefile.inc
include tests/cli/Makefile.inc
include tests/profilers/Makefile.inc
include tests/life/Makefile.inc
include tests/load/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/abi/Makefile.inc
include tests/softgpu/Makefile.inc
include tests/strict/Makefile.inc
include tests/check/Makefile.inc
include tests/debug/Makefile.inc
include tests/docs/Makefile.inc

$(HIP_CASES): $(HIP_HARNESS) tests/hip/gpu.h

# What an instrumented build takes from a plain one: see check_instrumented in scripts/common.sh.
LENT_FILES = $(check_DATA) $(BUILTIN_IMAGES) $(SELFTEST_IMAGES) lib/femur/libfemur-redirect.so \
	lib/femur/libfemur-fallback.so
.PHONY: lent-files print-lent-files print-tests line-coverage
lent-files: all $(LENT_FILES)
print-lent-files:
	@echo $(LENT_FILES)
print-tests:
	@echo $(TESTS)

line-coverage:
	@$(srcdir)/scripts/line-coverage
clean-local:
	rm -rf instrumented portable

install-exec-hook:
	cd '$(DESTDIR)$(femurexecdir)' && for pair in $(INSTALLED_LINKS); do \
		rm -f $${pair%=*} && $(LN_S) $${pair#*=} $${pair%=*}; \
	done

uninstall-hook:
	for pair in $(INSTALLED_LINKS); do rm -f '$(DESTDIR)$(femurexecdir)'/$${pair%=*}; done
