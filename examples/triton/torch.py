"""A stand-in for the few things that Triton asks of PyTorch, over HIP.

With this folder on PYTHONPATH, Triton's kernels run under `femur run` on a machine with neither
PyTorch nor a GPU. A Tensor is a copy of a NumPy array in device memory.
"""

from __future__ import annotations

import ctypes
from types import SimpleNamespace
from typing import Any

COPY_ANY_DIRECTION = 4

# Triton takes the libamdhip64 that is already loaded.
hip = ctypes.CDLL("libamdhip64.so.7")
hip.hipGetErrorString.restype = ctypes.c_char_p


def call(name: str, *arguments: object) -> None:
    error = getattr(hip, name)(*arguments)
    if error:
        raise RuntimeError(f"{name}: {hip.hipGetErrorString(error).decode()}")


def current_device() -> int:
    device = ctypes.c_int()
    call("hipGetDevice", ctypes.byref(device))
    return device.value


def capability(device: int | None = None) -> tuple[int, int]:
    major, minor = ctypes.c_int(), ctypes.c_int()
    device = current_device() if device is None else device
    call("hipDeviceComputeCapability", ctypes.byref(major), ctypes.byref(minor), device)
    return major.value, minor.value


class Tensor:
    def __init__(self, array: Any) -> None:
        self.host = array.copy(order="C")
        self.dtype = str(array.dtype)
        self.address = ctypes.c_void_p()
        call("hipMalloc", ctypes.byref(self.address), ctypes.c_size_t(array.nbytes))
        self.copy(self.data_ptr(), self.host.ctypes.data)

    def __del__(self) -> None:
        hip.hipFree(self.address)

    def copy(self, to: int, source: int) -> None:
        size = ctypes.c_size_t(self.host.nbytes)
        call("hipMemcpy", ctypes.c_void_p(to), ctypes.c_void_p(source), size, COPY_ANY_DIRECTION)

    def data_ptr(self) -> int:
        return self.address.value or 0

    def numpy(self) -> Any:
        """Waits for the kernels so far, and returns the tensor's content as a new array."""
        self.copy(self.host.ctypes.data, self.data_ptr())
        return self.host.copy()


version = SimpleNamespace(hip="7.2")
cuda = SimpleNamespace(
    is_available=lambda: not hip.hipGetDeviceCount(ctypes.byref(ctypes.c_int())),
    current_device=current_device,
    set_device=lambda device: call("hipSetDevice", device),
    get_device_capability=capability,
    current_stream=lambda device=None: SimpleNamespace(cuda_stream=0),
    synchronize=lambda: call("hipDeviceSynchronize"),
)
