src_libcore_a_SOURCES += \
	src/mempool/export.c \
	src/mempool/graph_memory.c \
	src/mempool/graph_memory.h \
	src/mempool/graph_pages.c \
	src/mempool/graph_pages.h \
	src/mempool/pool.c \
	src/mempool/pool.h \
	src/mempool/reclaim.c \
	src/mempool/reclaim.h \
	src/mempool/state.h
