/* Times rocPRIM's radix sort of two million keys. */
#include <algorithm>
#include <vector>

#include <rocprim/device/device_radix_sort.hpp>

#include "../../examples/check.h"
#include "problems.h"

int main()
{
	constexpr unsigned int count = 1 << 21;
	std::vector<unsigned int> keys(count);
	unsigned int *in, *out;
	size_t bytes;
	void *space;

	FILL(unsigned int, keys, count, 0)
	CHECK(hipMalloc(&in, count * sizeof(*in)));
	CHECK(hipMalloc(&out, count * sizeof(*out)));
	CHECK(hipMemcpy(in, keys.data(), count * sizeof(*in), hipMemcpyHostToDevice));
	CHECK(rocprim::radix_sort_keys(nullptr, bytes, in, out, count));
	CHECK(hipMalloc(&space, bytes));
	ROW("sort", CHECK(rocprim::radix_sort_keys(space, bytes, in, out, count));
	    CHECK(hipDeviceSynchronize()),
	    CHECK(hipMemcpy(keys.data(), out, count * sizeof(*out), hipMemcpyDeviceToHost)), keys,
	    count, 0);
	return !std::is_sorted(keys.begin(), keys.end());
}
