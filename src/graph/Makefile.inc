src_libcore_a_SOURCES += \
	src/graph/arguments.c \
	src/graph/arguments.h \
	src/graph/block.c \
	src/graph/block.h \
	src/graph/caches.c \
	src/graph/caches.h \
	src/graph/capture.c \
	src/graph/capture.h \
	src/graph/exec.c \
	src/graph/exec.h \
	src/graph/graph.c \
	src/graph/graph.h \
	src/graph/lock.c \
	src/graph/lock.h \
	src/graph/object.c \
	src/graph/object.h \
	src/graph/order.c \
	src/graph/order.h \
	src/graph/replay.c \
	src/graph/replay.h \
	src/graph/rules.c \
	src/graph/run.c \
	src/graph/work.c \
	src/graph/work.h
