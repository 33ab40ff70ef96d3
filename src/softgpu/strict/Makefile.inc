lib_femur_libfemur_softgpu_so_SOURCES += \
	src/softgpu/strict/bytes.h \
	src/softgpu/strict/cache.c \
	src/softgpu/strict/cache.h \
	src/softgpu/strict/hash.h \
	src/softgpu/strict/lookout.c \
	src/softgpu/strict/lookout.h \
	src/softgpu/strict/needs.c \
	src/softgpu/strict/needs.h \
	src/softgpu/strict/order.c \
	src/softgpu/strict/order.h \
	src/softgpu/strict/pace.c \
	src/softgpu/strict/pace.h \
	src/softgpu/strict/poison.c \
	src/softgpu/strict/poison.h \
	src/softgpu/strict/rule.c \
	src/softgpu/strict/rule.h \
	src/softgpu/strict/strict.c \
	src/softgpu/strict/strict.h \
	src/softgpu/strict/watch.c \
	src/softgpu/strict/watch.h \
	src/softgpu/strict/window.c \
	src/softgpu/strict/window.h
