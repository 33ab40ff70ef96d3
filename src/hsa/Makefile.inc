src_libcore_a_SOURCES += \
	src/hsa/errors.c \
	src/hsa/table.h
