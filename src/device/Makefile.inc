src_libcore_a_SOURCES += \
	src/device/device.c \
	src/device/device.h \
	src/device/driver.c \
	src/device/driver.h \
	src/device/info.c \
	src/device/info.h \
	src/device/machine.c \
	src/device/machine.h \
	src/device/pools.c \
	src/device/pools.h \
	src/device/settings.c \
	src/device/settings.h \
	src/device/visibility.c \
	src/device/visibility.h
