"""Loads rocBLAS as a wheel's own Python code does, and checks a GEMM: wheel_gemm.py amd|torch."""

import ctypes
import re
import sys
import sysconfig
from ctypes import byref, c_float, c_size_t, c_void_p
from pathlib import Path

M, N, K = 37, 29, 53
NO_TRANSPOSE = 111
COPY_ANY_DIRECTION = 4
PACKAGES = Path(sysconfig.get_path("platlib"))

if sys.argv[1] == "amd":
    rocr = PACKAGES / "_rocm_sdk_core/lib/libhsa-runtime64.so.1"
    ctypes.CDLL(rocr.with_name("libamdhip64.so.7"), ctypes.RTLD_GLOBAL)
    blas = ctypes.CDLL(PACKAGES / "_rocm_sdk_libraries/lib/librocblas.so.5", ctypes.RTLD_GLOBAL)
else:
    rocr = PACKAGES / "torch/lib/libhsa-runtime64.so"
    blas = ctypes.CDLL(rocr.with_name("librocblas.so"))


def call(name: str, *arguments: object) -> None:
    """HIP's functions are found through rocBLAS, so they are the ones that it uses."""
    status = getattr(blas, name)(*arguments)
    assert status == 0, f"{name} gave {status}"


def upload(values: list[int]) -> c_void_p:
    memory, size = c_void_p(), c_size_t(4 * len(values))
    call("hipMalloc", byref(memory), size)
    call("hipMemcpy", memory, (c_float * len(values))(*values), size, COPY_ANY_DIRECTION)
    return memory


def mapped(name: str) -> set[Path]:
    maps = Path("/proc/self/maps").read_text()
    return {Path(path) for path in re.findall(f"/.*/{name}.*", maps)}


a, b = [i * 7 % 11 - 5 for i in range(M * K)], [i * 5 % 13 - 6 for i in range(K * N)]
handle, c, result = c_void_p(), upload([-1] * M * N), (c_float * (M * N))()
one, zero = byref(c_float(1)), byref(c_float(0))
call("rocblas_create_handle", byref(handle))
shape = NO_TRANSPOSE, NO_TRANSPOSE, M, N, K
call("rocblas_sgemm", handle, *shape, one, upload(a), M, upload(b), K, zero, c, M)
call("hipMemcpy", result, c, c_size_t(4 * M * N), COPY_ANY_DIRECTION)

assert list(result) == [
    sum(a[i + k * M] * b[k + j * K] for k in range(K)) for j in range(N) for i in range(M)
]
assert mapped("libhsa-runtime64") == {rocr}, mapped("libhsa-runtime64")
assert mapped("libamdhip64") == {Path(sys.prefix, "lib/femur/libamdhip64.so.7")}
print(f"the product agrees with the CPU, and the only ROCr is {rocr}")
