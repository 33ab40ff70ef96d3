src_libcore_a_SOURCES += \
	src/util/address_table.c \
	src/util/address_table.h \
	src/util/backoff.c \
	src/util/backoff.h \
	src/util/clock.h \
	src/util/compiler.h \
	src/util/env.c \
	src/util/env.h \
	src/util/handles.c \
	src/util/handles.h \
	src/util/lock.c \
	src/util/lock.h \
	src/util/ordered.c \
	src/util/ordered.h \
	src/util/poller.c \
	src/util/poller.h \
	src/util/process.c \
	src/util/process.h \
	src/util/status.c \
	src/util/status.h \
	src/util/thread.c \
	src/util/thread.h \
	src/util/vector.h
