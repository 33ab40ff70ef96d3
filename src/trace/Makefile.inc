src_libcore_a_SOURCES += src/trace/record.c src/trace/record.h
