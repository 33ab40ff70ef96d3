/*
 * Device variables. A program names one by the address of its shadow, a host variable of the same
 * name.
 */
#include "hip/copy/submit.h"

static hipError_t get_variable(void **address, size_t *size, const void *symbol)
{
	struct femur_allocation *variable;
	hipError_t error =
		address || size ? hip_find_variable(symbol, &variable) : hipErrorInvalidValue;

	if (error)
		return error;
	return address ? STORE_OUT(address, variable->base) : STORE_OUT(size, variable->size);
}

hipError_t hipGetSymbolAddress(void **ptr, const void *symbol)
{
	return WITH_GPU(get_variable(ptr, NULL, symbol));
}

hipError_t hipGetSymbolSize(size_t *size, const void *symbol)
{
	return WITH_GPU(get_variable(NULL, size, symbol));
}

static hipError_t copy_symbol(bool into, const void *symbol, size_t offset, void *other,
			      size_t size, hipMemcpyKind kind, struct hip_copy_mode mode)
{
	struct femur_copy copy;
	hipError_t error = hip_describe_symbol(into, symbol, offset, other, size, kind, &copy);

	return error ? error
		     : hip_copy_linear(copy.to.start, copy.from.start, size, hipMemcpyDefault,
				       mode);
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *src, size_t size, size_t offset,
			     hipMemcpyKind kind)
{
	return WITH_GPU(copy_symbol(true, symbol, offset, (void *)src, size, kind, BLOCKING));
}

hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *src, size_t size, size_t offset,
				  hipMemcpyKind kind, hipStream_t stream)
{
	return WITH_GPU(copy_symbol(true, symbol, offset, (void *)src, size, kind, ASYNC(stream)));
}

hipError_t hipMemcpyFromSymbol(void *dst, const void *symbol, size_t size, size_t offset,
			       hipMemcpyKind kind)
{
	return WITH_GPU(copy_symbol(false, symbol, offset, dst, size, kind, BLOCKING));
}

hipError_t hipMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size, size_t offset,
				    hipMemcpyKind kind, hipStream_t stream)
{
	return WITH_GPU(copy_symbol(false, symbol, offset, dst, size, kind, ASYNC(stream)));
}

hipError_t hipMemcpyToSymbol_spt(const void *symbol, const void *src, size_t size, size_t offset,
				 hipMemcpyKind kind)
{
	return WITH_GPU(copy_symbol(true, symbol, offset, (void *)src, size, kind, BLOCKING_SPT));
}

hipError_t hipMemcpyFromSymbol_spt(void *dst, const void *symbol, size_t size, size_t offset,
				   hipMemcpyKind kind)
{
	return WITH_GPU(copy_symbol(false, symbol, offset, dst, size, kind, BLOCKING_SPT));
}
