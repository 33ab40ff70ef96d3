bin_PROGRAMS += bin/femur
bin_femur_SOURCES = src/cli/main.c src/cli/environment.c src/cli/environment.h \
	src/softgpu/config.c src/softgpu/profile.c
bin_femur_CPPFLAGS = $(AM_CPPFLAGS) -DFEMUR_LIBDIR_FROM_BINDIR=\""$$(realpath -ms \
	--relative-to='$(bindir)' '$(femurexecdir)')"\"

femurexec_PROGRAMS += lib/femur/femur-info lib/femur/libfemur-redirect.so
lib_femur_femur_info_SOURCES = src/cli/info.c
lib_femur_femur_info_LDFLAGS = $(LINK_BESIDE_CORE)
lib_femur_femur_info_LDADD = $(CORE)
lib_femur_femur_info_DEPENDENCIES = $(CORE)

lib_femur_libfemur_redirect_so_SOURCES = src/cli/redirect.c
lib_femur_libfemur_redirect_so_LDFLAGS = $(LINK_SHARED)
