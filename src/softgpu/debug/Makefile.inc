lib_femur_libfemur_softgpu_so_SOURCES += \
	src/softgpu/debug/debug.c \
	src/softgpu/debug/debug.h \
	src/softgpu/debug/finding.c \
	src/softgpu/debug/finding.h \
	src/softgpu/debug/stop.c \
	src/softgpu/debug/stop.h \
	src/softgpu/debug/thread.c \
	src/softgpu/debug/thread.h \
	src/softgpu/debug/wire.h
