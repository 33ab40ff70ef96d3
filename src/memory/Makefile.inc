src_libcore_a_SOURCES += \
	src/memory/block.c \
	src/memory/block.h \
	src/memory/cache.c \
	src/memory/cache.h \
	src/memory/foreign.c \
	src/memory/foreign.h \
	src/memory/heap.c \
	src/memory/heap.h \
	src/memory/managed.c \
	src/memory/managed.h \
	src/memory/map.c \
	src/memory/map.h \
	src/memory/memory.c \
	src/memory/memory.h \
	src/memory/pin.c \
	src/memory/pin.h \
	src/memory/share.c \
	src/memory/share.h \
	src/memory/state.h \
	src/memory/virtual.c \
	src/memory/virtual.h
