HIP_SOURCE_FILES += \
	src/hip/graph/batch.c \
	src/hip/graph/capture.c \
	src/hip/graph/copy.c \
	src/hip/graph/dot.c \
	src/hip/graph/exec.c \
	src/hip/graph/fill.c \
	src/hip/graph/graph.c \
	src/hip/graph/kernel.c \
	src/hip/graph/memory.c \
	src/hip/graph/node.c \
	src/hip/graph/node.h \
	src/hip/graph/node_params.h \
	src/hip/graph/node_type.c \
	src/hip/graph/node_type.h \
	src/hip/graph/object.c \
	src/hip/graph/other_nodes.c
