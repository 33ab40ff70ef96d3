src_libcore_a_SOURCES += \
	src/stream/box.c \
	src/stream/box.h \
	src/stream/box_kernel.c \
	src/stream/box_kernel.h \
	src/stream/callback.c \
	src/stream/callback.h \
	src/stream/copy.c \
	src/stream/copy.h \
	src/stream/event.c \
	src/stream/event.h \
	src/stream/fill.c \
	src/stream/hostcall.c \
	src/stream/hostcall.h \
	src/stream/launch.c \
	src/stream/launch.h \
	src/stream/operation.h \
	src/stream/printf.c \
	src/stream/printf.h \
	src/stream/reset.c \
	src/stream/reset.h \
	src/stream/staging.c \
	src/stream/staging.h \
	src/stream/stream.c \
	src/stream/stream.h \
	src/stream/value.c \
	src/stream/value.h
