femurexec_PROGRAMS += lib/femur/femur-debug
lib_femur_femur_debug_SOURCES = \
	src/cli/debug/breakpoints.c \
	src/cli/debug/breakpoints.h \
	src/cli/debug/code.c \
	src/cli/debug/code.h \
	src/cli/debug/condition.c \
	src/cli/debug/condition.h \
	src/cli/debug/disguise.c \
	src/cli/debug/disguise.h \
	src/cli/debug/gpu.c \
	src/cli/debug/gpu.h \
	src/cli/debug/main.c \
	src/cli/debug/packet.c \
	src/cli/debug/packet.h \
	src/cli/debug/run.c \
	src/cli/debug/run.h \
	src/cli/debug/server.c \
	src/cli/debug/server.h \
	src/cli/debug/view.c \
	src/cli/debug/view.h
nodist_lib_femur_femur_debug_SOURCES = src/cli/debug/script.h
lib_femur_femur_debug_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS)
lib_femur_femur_debug_LDADD = $(DW_LIBS) $(ELF_LIBS)

# The commands with which gdb starts, as a string of C.
BUILT_SOURCES += src/cli/debug/script.h
EXTRA_DIST += src/cli/debug/femur.gdb
src/cli/debug/script.h: src/cli/debug/femur.gdb
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $< >$@
