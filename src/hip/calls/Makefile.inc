HIP_SOURCE_FILES += \
	src/hip/calls/explain.c \
	src/hip/calls/explain.h \
	src/hip/calls/gates.c
BUILT_SOURCES += src/hip/calls5.inc src/hip/calls6.inc src/hip/calls7.inc
EXTRA_DIST += src/hip/calls/calls.awk

src/hip/calls%.inc: src/hip/exports%.inc src/hip/calls/calls.awk $(hipapiinclude_HEADERS)
	$(AM_V_GEN)$(CC) -E -P -I$(srcdir)/include $(srcdir)/include/hip/hip_runtime_api.h | \
		$(AWK) -f $(srcdir)/src/hip/calls/calls.awk $< - >$@
