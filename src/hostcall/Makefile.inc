src_libcore_a_SOURCES += \
	src/hostcall/heap.c \
	src/hostcall/heap.h \
	src/hostcall/hostcall.c \
	src/hostcall/hostcall.h \
	src/hostcall/printf.c \
	src/hostcall/printf.h \
	src/hostcall/printf_buffer.c \
	src/hostcall/printf_buffer.h \
	src/hostcall/printf_message.c \
	src/hostcall/state.h
