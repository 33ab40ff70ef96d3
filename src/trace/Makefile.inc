src_libcore_a_SOURCES += src/trace/record.c src/trace/record.h src/trace/checked.c \
	src/trace/checked.h src/checker.h
