/* C++ overloads that spare the caller a cast. They follow per_thread.h, so its names apply. */
#ifndef FEMUR_HIP_API_TEMPLATES_H
#define FEMUR_HIP_API_TEMPLATES_H

#include "per_thread.h"

#ifdef __cplusplus

/* Allocations into a pointer of any type. */
#ifndef __HIP_DISABLE_CPP_FUNCTIONS__

template <class T> inline hipError_t hipMalloc(T **ptr, size_t size)
{
	return hipMalloc((void **)ptr, size);
}

template <class T>
inline hipError_t hipMallocPitch(T **ptr, size_t *pitch, size_t width, size_t height)
{
	return hipMallocPitch((void **)ptr, pitch, width, height);
}

template <class T>
inline hipError_t hipHostMalloc(T **ptr, size_t size, unsigned int flags = hipHostMallocDefault)
{
	return hipHostMalloc((void **)ptr, size, flags);
}

template <class T>
inline hipError_t hipHostAlloc(T **ptr, size_t size, unsigned int flags = hipHostAllocDefault)
{
	return hipHostAlloc((void **)ptr, size, flags);
}

template <class T>
inline hipError_t hipMallocManaged(T **ptr, size_t size, unsigned int flags = hipMemAttachGlobal)
{
	return hipMallocManaged((void **)ptr, size, flags);
}

#endif

template <class T> inline hipError_t hipMallocAsync(T **ptr, size_t size, hipStream_t stream)
{
	return hipMallocAsync((void **)ptr, size, stream);
}

template <class T>
inline hipError_t hipMallocFromPoolAsync(T **ptr, size_t size, hipMemPool_t pool,
					 hipStream_t stream)
{
	return hipMallocFromPoolAsync((void **)ptr, size, pool, stream);
}

template <class T>
inline hipError_t hipMallocAsync(T **ptr, size_t size, hipMemPool_t pool, hipStream_t stream)
{
	return hipMallocFromPoolAsync(ptr, size, pool, stream);
}

/* These take a device variable itself, instead of its address. */

template <class T> inline hipError_t hipGetSymbolAddress(void **ptr, const T &symbol)
{
	return hipGetSymbolAddress(ptr, (const void *)&symbol);
}

template <class T> inline hipError_t hipGetSymbolSize(size_t *size, const T &symbol)
{
	return hipGetSymbolSize(size, (const void *)&symbol);
}

template <class T>
inline hipError_t hipMemcpyToSymbol(const T &symbol, const void *src, size_t size,
				    size_t offset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice)
{
	return hipMemcpyToSymbol((const void *)&symbol, src, size, offset, kind);
}

template <class T>
inline hipError_t hipMemcpyToSymbolAsync(const T &symbol, const void *src, size_t size,
					 size_t offset, hipMemcpyKind kind, hipStream_t stream = 0)
{
	return hipMemcpyToSymbolAsync((const void *)&symbol, src, size, offset, kind, stream);
}

template <class T>
inline hipError_t hipMemcpyFromSymbol(void *dst, const T &symbol, size_t size, size_t offset = 0,
				      hipMemcpyKind kind = hipMemcpyDeviceToHost)
{
	return hipMemcpyFromSymbol(dst, (const void *)&symbol, size, offset, kind);
}

template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void *dst, const T &symbol, size_t size, size_t offset,
					   hipMemcpyKind kind, hipStream_t stream = 0)
{
	return hipMemcpyFromSymbolAsync(dst, (const void *)&symbol, size, offset, kind, stream);
}

#endif

#endif
