bin_PROGRAMS += bin/femur
bin_femur_SOURCES = \
	src/cli/architecture.c \
	src/cli/architecture.h \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/environment.c \
	src/cli/environment.h \
	src/cli/files.c \
	src/cli/files.h \
	src/cli/main.c \
	src/cli/program.h \
	src/cli/variables.c \
	src/cli/variables.h \
	src/device/driver.c \
	src/softgpu/config.c \
	src/softgpu/profile.c \
	src/util/env.c
bin_femur_LDADD = $(ELF_LIBS) $(ZSTD_LIBS)
bin_femur_CPPFLAGS = $(AM_CPPFLAGS) $(ELF_CFLAGS) $(ZSTD_CFLAGS) \
	-DFEMUR_LIBDIR_FROM_BINDIR=\""$$(realpath -ms \
	--relative-to='$(bindir)' '$(femurexecdir)')"\"
dist_man1_MANS = src/cli/femur.1

femurexec_PROGRAMS += lib/femur/libfemur-redirect.so
lib_femur_libfemur_redirect_so_SOURCES = src/cli/library_search.c src/cli/library_search.h \
	src/cli/other_runtime.c src/cli/redirect.c src/cli/rocr_choice.c src/cli/rocr_choice.h
lib_femur_libfemur_redirect_so_LDFLAGS = $(LINK_SHARED)

femurexec_PROGRAMS += lib/femur/libfemur-fallback.so
lib_femur_libfemur_fallback_so_SOURCES = src/cli/fallback.c src/device/driver.c
lib_femur_libfemur_fallback_so_CPPFLAGS = $(AM_CPPFLAGS) -DFEMUR_API=
lib_femur_libfemur_fallback_so_LDFLAGS = $(LINK_SHARED)

# The other commands are helpers, which the launcher starts.
HELPER_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
HELPER_INPUTS = src/cli/libhelper.a $(CORE)
HELPER_LIBS = $(HELPER_INPUTS) $(JANSSON_LIBS)
noinst_LIBRARIES += src/cli/libhelper.a
src_cli_libhelper_a_SOURCES = src/cli/json.c src/cli/json.h src/cli/machine.c src/cli/machine.h
src_cli_libhelper_a_CPPFLAGS = $(HELPER_CPPFLAGS)

femurexec_PROGRAMS += lib/femur/femur-info
lib_femur_femur_info_SOURCES = src/cli/info.c
lib_femur_femur_info_CPPFLAGS = $(HELPER_CPPFLAGS)
lib_femur_femur_info_LDFLAGS = $(LINK_BESIDE_CORE)
lib_femur_femur_info_LDADD = $(HELPER_LIBS)
lib_femur_femur_info_DEPENDENCIES = $(HELPER_INPUTS)

femurexec_PROGRAMS += lib/femur/femur-doctor
lib_femur_femur_doctor_SOURCES = \
	src/cli/doctor/binary.c \
	src/cli/doctor/binary.h \
	src/cli/doctor/doctor.h \
	src/cli/doctor/elf_file.c \
	src/cli/doctor/elf_file.h \
	src/cli/doctor/main.c \
	src/cli/doctor/program.c \
	src/cli/doctor/setup.c \
	src/cli/files.c
lib_femur_femur_doctor_CPPFLAGS = $(HELPER_CPPFLAGS) $(ELF_CFLAGS)
lib_femur_femur_doctor_LDFLAGS = $(LINK_BESIDE_CORE)
lib_femur_femur_doctor_LDADD = $(HELPER_LIBS) $(ELF_LIBS)
lib_femur_femur_doctor_DEPENDENCIES = $(HELPER_INPUTS)

include src/cli/trace/Makefile.inc
include src/cli/check/Makefile.inc
include src/cli/debug/Makefile.inc
