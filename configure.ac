AC_INIT([Femur], [0.1.0], [], [femur])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([src/hsa/table.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
: ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AC_PROG_RANLIB

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([lock-checks],
	[AS_HELP_STRING([--enable-lock-checks], [abort when the runtime breaks its order of locks])])
AS_IF([test "$enable_lock_checks" = yes], [AC_SUBST([LOCK_CHECKS], [-DFEMUR_CHECK_LOCKS])])

dnl Everything that is missing is named at the end, in one message.
missing=
AC_DEFUN([FEMUR_MISSING], [missing="$missing
  $1"])

AM_PATH_PYTHON([3.7], [], [FEMUR_MISSING([Python 3.7 or later (python3)])])
PKG_PROG_PKG_CONFIG
PKG_CHECK_MODULES([ELF], [libelf], [], [FEMUR_MISSING([libelf (Debian: libelf-dev)])])
PKG_CHECK_MODULES([DW], [libdw], [], [FEMUR_MISSING([libdw (libdw-dev)])])
PKG_CHECK_MODULES([ZSTD], [libzstd], [], [FEMUR_MISSING([zstd (libzstd-dev)])])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [FEMUR_MISSING([zlib (zlib1g-dev)])])
PKG_CHECK_MODULES([JANSSON], [jansson], [], [FEMUR_MISSING([Jansson (libjansson-dev)])])
PKG_CHECK_MODULES([DRM], [libdrm_amdgpu], [], [FEMUR_MISSING([libdrm's headers (libdrm-dev)])])
PKG_CHECK_EXISTS([msgpack-c], [msgpack=msgpack-c], [msgpack=msgpack])
PKG_CHECK_MODULES([MSGPACK], [$msgpack], [], [FEMUR_MISSING([msgpack-c (libmsgpack-dev)])])
dnl Zydis has no pkg-config file.
AC_CHECK_HEADER([Zydis/Encoder.h],
	[AC_CHECK_LIB([Zydis], [ZydisEncoderEncodeInstruction], [ZYDIS_LIBS=-lZydis])])
AS_IF([test -z "$ZYDIS_LIBS"], [FEMUR_MISSING([Zydis 4 (libzydis-dev)])])
AC_SUBST([ZYDIS_LIBS])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
# CMocka 2 deprecates assert_in_range, and CMocka 1 lacks its successors.
CMOCKA_CFLAGS="$CMOCKA_CFLAGS -DCMOCKA_DISABLE_DEPRECATION_WARNINGS"
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

dnl ROCr has no pkg-config file.
AC_ARG_WITH([rocm],
	[AS_HELP_STRING([--with-rocm=DIR], [where ROCm is (default: $ROCM_PATH or /opt/rocm, if
		there, and otherwise the system's folders)])],
	[rocm=$withval], [rocm=${ROCM_PATH:-/opt/rocm}])
AS_IF([test -f "$rocm/include/hsa/hsa.h"], [
	CPPFLAGS="$CPPFLAGS -isystem $rocm/include"
	LDFLAGS="$LDFLAGS -L$rocm/lib -Wl,-rpath,$rocm/lib"
], [test -n "$with_rocm"], [AC_MSG_ERROR([$rocm/include/hsa/hsa.h does not exist])])
AC_CHECK_HEADER([hsa/hsa_ext_amd.h], [AC_CHECK_LIB([hsa-runtime64], [hsa_init], [have_hsa=yes])])
AS_IF([test "$have_hsa" != yes], [FEMUR_MISSING([ROCr 5.2 or later (libhsa-runtime-dev)])])
AC_SUBST([HSA_LIBS], [-lhsa-runtime64])

AC_ARG_VAR([GPU_CC], [clang 15 or later, for the built-in kernels; the newest knows the most GPUs])
AC_PATH_PROGS([GPU_CC], [amdclang m4_for([version], 26, 15, -1, [clang-version ])clang], [],
	[$rocm/bin:$PATH])
AC_SUBST([GPU_CFLAGS], ["--target=amdgcn-amd-amdhsa -nogpulib -nostdlib -x cl -cl-no-stdinc"])
AC_MSG_CHECKING([which GPUs that clang builds for])
echo 'kernel void conftest(void) {}' >conftest.c
AS_IF([test -n "$GPU_CC" && $GPU_CC $GPU_CFLAGS -mcpu=gfx900 conftest.c -o conftest.co 2>&AS_MESSAGE_LOG_FD],
	[listed=$($GPU_CC $GPU_CFLAGS --print-supported-cpus 2>&1 |
		$AWK '$[]1 ~ /^gfx(803|9|1)/ { print $[]1 }')],
	[FEMUR_MISSING([clang 15 or later, and its lld (clang-19, lld-19)])])
dnl A clang lists its newest GPUs before it can compile for them: 21 crashes on gfx1250.
for gpu in $listed; do
	AS_CASE([$gpu], [gfx125* | gfx12-5* | gfx13*],
		[$GPU_CC $GPU_CFLAGS -O2 -fno-crash-diagnostics -mcpu=$gpu -o conftest.co \
			"$srcdir/src/module/builtin_kernels.cl" 2>&AS_MESSAGE_LOG_FD || continue])
	BUILTIN_TARGETS="$BUILTIN_TARGETS $gpu"
done
rm -f conftest.c conftest.co
AC_MSG_RESULT([${BUILTIN_TARGETS:-none}])
AC_SUBST([BUILTIN_TARGETS])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([Femur needs these, which are not installed:$missing])])

AC_ARG_VAR([HIPCC], [HIP compiler, for the examples, tests and benchmarks only])
AC_PATH_PROG([HIPCC], [hipcc], [], [$rocm/bin:$PATH])
AM_CONDITIONAL([HAVE_HIPCC], [test -n "$HIPCC"])
AM_CONDITIONAL([OLD_HIPCC], [$HIPCC --version 2>/dev/null | grep -q "HIP version: 5"])
AC_ARG_VAR([OMP_CC], [clang 19 or 21, for the OpenMP examples, tests and benchmarks only])
AC_PATH_PROGS([OMP_CC], [clang-21 clang-19])
AC_SUBST([OMP_CFLAGS], ["-O2 -fopenmp -fopenmp-version=51"])
dnl Debian 12 keeps ROCm's device library where clang does not look.
bitcode=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode
AS_IF([test -d $bitcode], [OMP_CFLAGS="$OMP_CFLAGS --rocm-device-lib-path=$bitcode"])
AS_IF([test -n "$OMP_CC"], [OMP_LIBDIR=$($OMP_CC -print-resource-dir)/../..])
AC_SUBST([OMP_LIBDIR])
AM_CONDITIONAL([HAVE_OMP_CC], [test -f "$OMP_LIBDIR/libomptarget.so"])
AC_MSG_CHECKING([whether gcc offloads to AMD GPUs, for the benchmarks only])
printf '#if __GNUC__ >= 14\nint main(void) {\n#pragma omp target\n;\n}\n#endif\n' >conftest.c
AS_IF([gcc -fopenmp -foffload=amdgcn-amdhsa conftest.c -o conftest 2>&AS_MESSAGE_LOG_FD &&
	grep -q _init_array.kd conftest], [gcc_offloads=yes], [gcc_offloads=no])
rm -f conftest.c conftest
AC_MSG_RESULT([$gcc_offloads])
AM_CONDITIONAL([HAVE_GCC_OFFLOAD], [test $gcc_offloads = yes])
AC_CHECK_LIB([rocrand], [rocrand_create_generator], [have_rocrand=yes])
AM_CONDITIONAL([HAVE_ROCRAND], [test "$have_rocrand" = yes])
PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [have_mpi=no])
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])

PKG_INSTALLDIR
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
