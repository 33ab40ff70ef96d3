src_libcore_a_SOURCES += \
	src/hsa/doorbell.c \
	src/hsa/doorbell.h \
	src/hsa/errors.c \
	src/hsa/profiler.c \
	src/hsa/profiler.h \
	src/hsa/table.h
