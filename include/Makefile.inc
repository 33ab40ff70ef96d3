# Under a folder of their own, so that AMD's headers stay untouched.
hipincludedir = $(includedir)/femur/hip
hipapiincludedir = $(hipincludedir)/api

hipinclude_HEADERS = \
	include/hip/hip_runtime.h \
	include/hip/hip_runtime_api.h \
	include/hip/hip_version.h

hipapiinclude_HEADERS = \
	include/hip/api/array.h \
	include/hip/api/base.h \
	include/hip/api/copy.h \
	include/hip/api/device.h \
	include/hip/api/error.h \
	include/hip/api/event.h \
	include/hip/api/execution_context.h \
	include/hip/api/functions.h \
	include/hip/api/graph.h \
	include/hip/api/graph_nodes.h \
	include/hip/api/interop.h \
	include/hip/api/launch.h \
	include/hip/api/memory.h \
	include/hip/api/module.h \
	include/hip/api/per_thread.h \
	include/hip/api/pool.h \
	include/hip/api/profiler.h \
	include/hip/api/stream.h \
	include/hip/api/templates.h \
	include/hip/api/texture.h \
	include/hip/api/virtual.h
nodist_hipapiinclude_HEADERS = include/hip/api/prototypes.h
