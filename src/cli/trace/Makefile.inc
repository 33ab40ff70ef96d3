femurexec_PROGRAMS += lib/femur/femur-trace
lib_femur_femur_trace_SOURCES = \
	src/cli/child.c \
	src/cli/json.c \
	src/cli/source.c \
	src/cli/trace/main.c \
	src/cli/trace/map.c \
	src/cli/trace/map.h \
	src/cli/trace/output.c \
	src/cli/trace/output.h \
	src/cli/trace/reader.c \
	src/cli/trace/reader.h \
	src/cli/trace/summary.c \
	src/cli/trace/summary.h \
	src/cli/trace/timeline.c \
	src/cli/trace/timeline.h
lib_femur_femur_trace_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(DW_CFLAGS) -I$(srcdir)/include
lib_femur_femur_trace_LDADD = $(JANSSON_LIBS) $(DW_LIBS) $(ELF_LIBS) -l:libstdc++.so.6

femurexec_PROGRAMS += lib/femur/libfemur-roctx.so
lib_femur_libfemur_roctx_so_SOURCES = src/cli/trace/roctx.c
lib_femur_libfemur_roctx_so_LDFLAGS = $(LINK_SHARED) $(LINK_BESIDE_CORE) \
	-Wl,--version-script,$(srcdir)/src/cli/trace/roctx.map
lib_femur_libfemur_roctx_so_LDADD = $(CORE)
lib_femur_libfemur_roctx_so_DEPENDENCIES = $(CORE) src/cli/trace/roctx.map
EXTRA_DIST += src/cli/trace/roctx.map
