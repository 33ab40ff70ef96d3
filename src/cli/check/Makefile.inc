# libdw and the demangler are loaded by this helper alone.
femurexec_PROGRAMS += lib/femur/femur-check
lib_femur_femur_check_SOURCES = \
	src/cli/child.c \
	src/cli/child.h \
	src/cli/check/finding.c \
	src/cli/check/finding.h \
	src/cli/check/main.c \
	src/cli/check/options.h \
	src/cli/check/suppressions.c \
	src/cli/check/suppressions.h \
	src/cli/check/verdict.c \
	src/cli/check/verdict.h \
	src/cli/json.c \
	src/cli/source.c \
	src/cli/source.h
lib_femur_femur_check_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS) $(JANSSON_CFLAGS)
lib_femur_femur_check_LDADD = $(DW_LIBS) $(ELF_LIBS) $(JANSSON_LIBS) -l:libstdc++.so.6
