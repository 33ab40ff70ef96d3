lib_femur_libfemur_softgpu_so_SOURCES += \
	src/softgpu/check/barrier.c \
	src/softgpu/check/check.c \
	src/softgpu/check/check.h \
	src/softgpu/check/global.c \
	src/softgpu/check/guard.c \
	src/softgpu/check/guard.h \
	src/softgpu/check/lds.c \
	src/softgpu/check/marks.c \
	src/softgpu/check/origin.c \
	src/softgpu/check/origin.h \
	src/softgpu/check/region.c \
	src/softgpu/check/region.h \
	src/softgpu/check/report.c \
	src/softgpu/check/report.h \
	src/softgpu/check/shadow.h \
	src/softgpu/check/stack.c \
	src/softgpu/check/taint.c \
	src/softgpu/check/taint_scalar.c \
	src/softgpu/check/wire.h \
	src/softgpu/check/work.c \
	src/softgpu/check/work.h
