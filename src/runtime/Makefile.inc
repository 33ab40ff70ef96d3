src_libcore_a_SOURCES += \
	src/runtime/call.c \
	src/runtime/call.h \
	src/runtime/execution_context.c \
	src/runtime/execution_context.h \
	src/runtime/fault.c \
	src/runtime/fault.h \
	src/runtime/loader.c \
	src/runtime/loader.h \
	src/runtime/managed_variable.c \
	src/runtime/managed_variable.h \
	src/runtime/memory.c \
	src/runtime/memory.h \
	src/runtime/missing_gpu.c \
	src/runtime/missing_gpu.h \
	src/runtime/registry.c \
	src/runtime/registry.h \
	src/runtime/reset.c \
	src/runtime/reset.h \
	src/runtime/start.c \
	src/runtime/start.h \
	src/runtime/submit.c \
	src/runtime/submit.h
