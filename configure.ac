AC_INIT([Femur], [0.1.0], [], [femur])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([src/softgpu/Makefile.inc])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
AC_PROG_RANLIB

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([DRM], [libdrm_amdgpu])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_VAR([HIPCC], [HIP compiler, for the examples, tests and benchmarks only])
AC_PATH_PROG([HIPCC], [hipcc])
AM_CONDITIONAL([HAVE_HIPCC], [test -n "$HIPCC"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
