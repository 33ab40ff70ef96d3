src_libcore_a_SOURCES += \
	src/queue/deferred.c \
	src/queue/deferred.h \
	src/queue/dma.c \
	src/queue/dma.h \
	src/queue/fault.c \
	src/queue/fault.h \
	src/queue/fence.c \
	src/queue/fence.h \
	src/queue/hardware.c \
	src/queue/hardware.h \
	src/queue/hostcall_link.c \
	src/queue/hostcall_link.h \
	src/queue/kernarg.c \
	src/queue/kernarg.h \
	src/queue/queue.c \
	src/queue/queue.h \
	src/queue/ring.h \
	src/queue/set.c \
	src/queue/set.h \
	src/queue/state.h \
	src/queue/traits.h \
	src/queue/wait.c \
	src/queue/wait.h
