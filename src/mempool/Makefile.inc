src_libcore_a_SOURCES += \
	src/mempool/export.c \
	src/mempool/graph_memory.c \
	src/mempool/graph_memory.h \
	src/mempool/heap.c \
	src/mempool/heap.h \
	src/mempool/pool.c \
	src/mempool/pool.h \
	src/mempool/reclaim.c \
	src/mempool/reclaim.h \
	src/mempool/state.h
