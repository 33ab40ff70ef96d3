src_libcore_a_SOURCES += \
	src/image/array.c \
	src/image/array.h \
	src/image/image.c \
	src/image/image.h \
	src/image/mipmap.c \
	src/image/mipmap.h \
	src/image/texture.c \
	src/image/texture.h
