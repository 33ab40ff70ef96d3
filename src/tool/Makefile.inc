src_libcore_a_SOURCES += \
	src/tool/correlation.c \
	src/tool/correlation.h \
	src/tool/events.h \
	src/tool/record.h \
	src/tool/record_file.c \
	src/tool/record_file.h \
	src/tool/tool.c \
	src/tool/tool.h \
	src/tool/trace.c \
	src/tool/trace.h
