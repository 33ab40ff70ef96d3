src_libcore_a_SOURCES += \
	src/stream/binding.c \
	src/stream/binding.h \
	src/stream/condition.c \
	src/stream/condition.h \
	src/stream/event.c \
	src/stream/event.h \
	src/stream/host_function.c \
	src/stream/host_function.h \
	src/stream/ipc_event.c \
	src/stream/ipc_event.h \
	src/stream/null_order.c \
	src/stream/null_order.h \
	src/stream/state.h \
	src/stream/stream.c \
	src/stream/stream.h \
	src/stream/timing.c \
	src/stream/timing.h
