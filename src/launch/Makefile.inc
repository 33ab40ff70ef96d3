src_libcore_a_SOURCES += \
	src/launch/check.c \
	src/launch/check.h \
	src/launch/cooperative.c \
	src/launch/cooperative.h \
	src/launch/description.h \
	src/launch/dispatch.c \
	src/launch/dispatch.h \
	src/launch/fast.c \
	src/launch/fast.h \
	src/launch/host_value.c \
	src/launch/host_value.h \
	src/launch/launch.c \
	src/launch/launch.h \
	src/launch/multi_device.c \
	src/launch/multi_device.h \
	src/launch/packet.c \
	src/launch/packet.h \
	src/launch/record.c \
	src/launch/record.h \
	src/launch/state.h \
	src/launch/value.c \
	src/launch/value.h \
	src/launch/watcher.c \
	src/launch/watcher.h
