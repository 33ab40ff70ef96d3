lib_femur_libfemur_softgpu_so_SOURCES += \
	src/softgpu/strict/access.c \
	src/softgpu/strict/access.h \
	src/softgpu/strict/byte_set.h \
	src/softgpu/strict/cache.c \
	src/softgpu/strict/cache.h \
	src/softgpu/strict/delay.c \
	src/softgpu/strict/delay.h \
	src/softgpu/strict/hash.h \
	src/softgpu/strict/monitor.c \
	src/softgpu/strict/monitor.h \
	src/softgpu/strict/order.c \
	src/softgpu/strict/order.h \
	src/softgpu/strict/poison.c \
	src/softgpu/strict/poison.h \
	src/softgpu/strict/processor.c \
	src/softgpu/strict/processor.h \
	src/softgpu/strict/resources.c \
	src/softgpu/strict/resources.h \
	src/softgpu/strict/rule.c \
	src/softgpu/strict/rule.h \
	src/softgpu/strict/xcc.c \
	src/softgpu/strict/xcc.h \
	src/softgpu/strict/strict.c \
	src/softgpu/strict/strict.h
