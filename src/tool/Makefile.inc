src_libcore_a_SOURCES += \
	src/tool/events.h \
	src/tool/tool.c \
	src/tool/tool.h \
	src/tool/trace.c \
	src/tool/trace.h
