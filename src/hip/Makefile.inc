# One source, compiled for each ABI. The newest is also an archive, for the unit tests.
HIP_SOURCE_FILES = \
	src/hip/abi.h \
	src/hip/attributes.c \
	src/hip/batch_runs.h \
	src/hip/compiler.h \
	src/hip/device.c \
	src/hip/entry.h \
	src/hip/error.c \
	src/hip/error.h \
	src/hip/event.c \
	src/hip/execution_context.c \
	src/hip/exports.c \
	src/hip/host_function.c \
	src/hip/host_helpers.c \
	src/hip/on_load.c \
	src/hip/peer.c \
	src/hip/properties.c \
	src/hip/properties.h \
	src/hip/resource.c \
	src/hip/resource.h \
	src/hip/settings.c \
	src/hip/settings.h \
	src/hip/stream.c \
	src/hip/thread.c \
	src/hip/thread.h \
	src/hip/values.c \
	src/hip/values.h
include src/hip/calls/Makefile.inc
include src/hip/copy/Makefile.inc
include src/hip/graph/Makefile.inc
include src/hip/legacy/Makefile.inc
include src/hip/memory/Makefile.inc
include src/hip/module/Makefile.inc
include src/hip/texture/Makefile.inc
HIP_LIBRARY_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/include
HIP_LINK = $(LINK_SHARED) $(LINK_BESIDE_CORE) -Wl,--no-undefined-version

femurexec_PROGRAMS += lib/femur/libamdhip64.so.5 lib/femur/libamdhip64.so.6 \
	lib/femur/libamdhip64.so.7

lib_femur_libamdhip64_so_5_SOURCES = $(HIP_SOURCE_FILES)
lib_femur_libamdhip64_so_5_CPPFLAGS = $(HIP_LIBRARY_CPPFLAGS) -DHIP_ABI=5
lib_femur_libamdhip64_so_5_LDFLAGS = $(HIP_LINK) \
	-Wl,-soname,libamdhip64.so.5,--version-script,src/hip/exports5.map
lib_femur_libamdhip64_so_5_LDADD = $(CORE)
lib_femur_libamdhip64_so_5_DEPENDENCIES = $(CORE) src/hip/exports5.map

lib_femur_libamdhip64_so_6_SOURCES = $(HIP_SOURCE_FILES)
lib_femur_libamdhip64_so_6_CPPFLAGS = $(HIP_LIBRARY_CPPFLAGS) -DHIP_ABI=6
lib_femur_libamdhip64_so_6_LDFLAGS = $(HIP_LINK) \
	-Wl,-soname,libamdhip64.so.6,--version-script,src/hip/exports6.map
lib_femur_libamdhip64_so_6_LDADD = $(CORE)
lib_femur_libamdhip64_so_6_DEPENDENCIES = $(CORE) src/hip/exports6.map

noinst_LIBRARIES += src/hip/libhip7.a
src_hip_libhip7_a_SOURCES = $(HIP_SOURCE_FILES)
src_hip_libhip7_a_CPPFLAGS = $(HIP_LIBRARY_CPPFLAGS) -DHIP_ABI=7
lib_femur_libamdhip64_so_7_SOURCES =
lib_femur_libamdhip64_so_7_LDFLAGS = $(HIP_LINK) \
	-Wl,-soname,libamdhip64.so.7,--version-script,src/hip/exports7.map \
	-Wl,--whole-archive,src/hip/libhip7.a,--no-whole-archive
lib_femur_libamdhip64_so_7_LDADD = $(CORE)
lib_femur_libamdhip64_so_7_DEPENDENCIES = $(CORE) src/hip/exports7.map src/hip/libhip7.a

HIP_TABLE = src/hip/api.txt src/hip/api.py
HIP_GENERATOR = $(PYTHON) $(srcdir)/src/hip/api.py $(srcdir)/src/hip/api.txt
HIP_GENERATE = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(HIP_GENERATOR)
HIP_CALLS = src/hip/calls5.inc src/hip/calls6.inc src/hip/calls7.inc
BUILT_SOURCES += include/hip/api/prototypes.h $(HIP_CALLS) \
	src/hip/exports5.inc src/hip/exports6.inc src/hip/exports7.inc \
	src/hip/trace_names5.inc src/hip/trace_names6.inc src/hip/trace_names7.inc
CLEANFILES += src/hip/exports5.map src/hip/exports6.map src/hip/exports7.map femur-hip.pc
EXTRA_DIST += $(HIP_TABLE) src/hip/femur-hip.pc.in

include/hip/api/prototypes.h: $(HIP_TABLE)
	$(HIP_GENERATE) header >$@
src/hip/exports%.map: $(HIP_TABLE)
	$(HIP_GENERATE) version_script $* >$@
src/hip/exports%.inc: $(HIP_TABLE)
	$(HIP_GENERATE) exports $* >$@
src/hip/trace_names%.inc: $(HIP_TABLE)
	$(HIP_GENERATE) trace_names $* >$@
# An open pattern would match calls/Makefile.inc, in a build inside the source tree.
$(HIP_CALLS): src/hip/calls%.inc: $(HIP_TABLE)
	$(HIP_GENERATE) calls $* >$@

EXTRA_DIST += src/hip/settings.txt src/hip/settings.py
.PHONY: coverage-page settings-page
settings-page:
	cd $(srcdir) && $(PYTHON) src/hip/settings.py src/hip/settings.txt include >docs/reference/settings.md
coverage-page:
	$(HIP_GENERATOR) coverage >$(srcdir)/docs/reference/coverage.md

pkgconfig_DATA += femur-hip.pc
femur-hip.pc: src/hip/femur-hip.pc.in Makefile
	$(PKGCONFIG_GENERATE)

INSTALLED_LINKS += libamdhip64.so=libamdhip64.so.7
