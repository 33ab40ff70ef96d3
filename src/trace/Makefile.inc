src_libcore_a_SOURCES += src/trace/record.c src/trace/record.h

femurexec_PROGRAMS += lib/femur/femur-trace
lib_femur_femur_trace_SOURCES = src/trace/main.c src/trace/timeline.c src/trace/timeline.h \
	src/cli/json.c
lib_femur_femur_trace_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) -I$(srcdir)/include
lib_femur_femur_trace_LDADD = $(JANSSON_LIBS) -l:libstdc++.so.6
