src_libcore_a_SOURCES += \
	src/image/array.c \
	src/image/array.h \
	src/image/image.h
