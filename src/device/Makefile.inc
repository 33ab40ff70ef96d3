src_libcore_a_SOURCES += \
	src/device/backlog.c \
	src/device/backlog.h \
	src/device/device.c \
	src/device/device.h \
	src/device/fence.c \
	src/device/fence.h \
	src/device/info.c \
	src/device/info.h \
	src/device/machine.c \
	src/device/machine.h \
	src/device/pools.c \
	src/device/pools.h \
	src/device/queue.c \
	src/device/queue.h \
	src/device/queues.c \
	src/device/queues.h \
	src/device/spots.c \
	src/device/spots.h \
	src/device/visibility.c \
	src/device/visibility.h \
	src/device/watch.c \
	src/device/watch.h
