src_libcore_a_SOURCES += \
	src/graph/allocation.c \
	src/graph/allocation.h \
	src/graph/arguments.c \
	src/graph/arguments.h \
	src/graph/capture.c \
	src/graph/capture.h \
	src/graph/capture_rules.c \
	src/graph/capture_rules.h \
	src/graph/exec.c \
	src/graph/exec.h \
	src/graph/graph.c \
	src/graph/graph.h \
	src/graph/launch.c \
	src/graph/launch.h \
	src/graph/lock.c \
	src/graph/lock.h \
	src/graph/node_work.c \
	src/graph/node_work.h \
	src/graph/operation.h \
	src/graph/order.c \
	src/graph/order.h \
	src/graph/packets.c \
	src/graph/packets.h \
	src/graph/plan.h \
	src/graph/state.h \
	src/graph/user_object.c \
	src/graph/user_object.h
