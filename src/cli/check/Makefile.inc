# libdw and the demangler are loaded by this helper alone.
femurexec_PROGRAMS += lib/femur/femur-check
lib_femur_femur_check_SOURCES = \
	src/cli/child.c \
	src/cli/child.h \
	src/cli/check/main.c \
	src/cli/check/print.c \
	src/cli/check/print.h \
	src/cli/source.c \
	src/cli/source.h
lib_femur_femur_check_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS)
lib_femur_femur_check_LDADD = $(DW_LIBS) $(ELF_LIBS) -l:libstdc++.so.6
