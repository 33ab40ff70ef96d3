HIP_SOURCE_FILES += \
	src/hip/calls/explain.c \
	src/hip/calls/explain.h \
	src/hip/calls/gates.c
HIP_CALLS = src/hip/calls5.inc src/hip/calls6.inc src/hip/calls7.inc
BUILT_SOURCES += $(HIP_CALLS)
EXTRA_DIST += src/hip/calls/calls.awk

# An open pattern would match this very file, in a build inside the source tree.
$(HIP_CALLS): src/hip/calls%.inc: src/hip/exports%.inc src/hip/calls/calls.awk \
		$(hipapiinclude_HEADERS)
	$(AM_V_GEN)$(CC) -E -P -I$(srcdir)/include $(srcdir)/include/hip/hip_runtime_api.h | \
		$(AWK) -f $(srcdir)/src/hip/calls/calls.awk $< - >$@
