src_libcore_a_SOURCES += \
	src/copy/bar.c \
	src/copy/bar.h \
	src/copy/by_rows.c \
	src/copy/by_rows.h \
	src/copy/copy.c \
	src/copy/copy.h \
	src/copy/dma.c \
	src/copy/dma.h \
	src/copy/fill.c \
	src/copy/fill.h \
	src/copy/host_led.c \
	src/copy/host_led.h \
	src/copy/indirect.c \
	src/copy/indirect.h \
	src/copy/kernel.c \
	src/copy/kernel.h \
	src/copy/pinned.c \
	src/copy/pinned.h \
	src/copy/pitched.c \
	src/copy/pitched.h \
	src/copy/prefetch.c \
	src/copy/prefetch.h \
	src/copy/staged.c \
	src/copy/staged.h \
	src/copy/staging.c \
	src/copy/staging.h \
	src/copy/state.h
