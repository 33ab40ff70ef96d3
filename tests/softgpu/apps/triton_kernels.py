"""Triton's kernels against NumPy: triton_kernels.py ARCH.

Triton's own launcher needs PyTorch, so the kernels are compiled ahead and launched through HIP.
"""

import ctypes
import sys
import time

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

ARCH = sys.argv[1]
WAVE = 64 if ARCH.startswith("gfx9") else 32
HIP = ctypes.CDLL("libamdhip64.so.7")
TYPES = {"float16": "fp16", "float32": "fp32", "int8": "i8", "int32": "i32"}
SECONDS = []
DICE = np.random.default_rng(1)


def call(name, *arguments):
    status = getattr(HIP, name)(*arguments)
    assert status == 0, f"{name} gave {status}"


def launch(kernel, grid, *arrays, **constants):
    """Runs the kernel on copies of the arrays, and copies them back."""
    signature = {name: "*" + TYPES[array.dtype.name] for name, array in zip(kernel.arg_names, arrays)}
    signature |= dict.fromkeys(constants, "constexpr")
    aligned = {(i,): [["tt.divisibility", 16]] for i in range(len(arrays))}
    source = triton.compiler.ASTSource(kernel, signature, constants, aligned)
    code = triton.compile(source, target=GPUTarget("hip", ARCH, WAVE))
    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    # Triton adds two arguments for scratch memory, which these kernels do not use.
    pointers = [ctypes.c_void_p() for _ in range(len(arrays) + 2)]

    call("hipModuleLoadData", ctypes.byref(module), code.asm["hsaco"])
    call("hipModuleGetFunction", ctypes.byref(function), module, code.metadata.name.encode())
    for pointer, array in zip(pointers, arrays):
        call("hipMalloc", ctypes.byref(pointer), ctypes.c_size_t(array.nbytes))
        call("hipMemcpyHtoD", pointer, array.ctypes, ctypes.c_size_t(array.nbytes))
    arguments = (ctypes.c_void_p * len(pointers))(*map(ctypes.addressof, pointers))
    block = (code.metadata.num_warps * WAVE, 1, 1)
    start = time.monotonic()
    call("hipModuleLaunchKernel", function, *grid, *block, code.metadata.shared, None, arguments, None)
    call("hipDeviceSynchronize")
    SECONDS.append(time.monotonic() - start)
    for pointer, array in zip(pointers, arrays):
        call("hipMemcpyDtoH", array.ctypes, pointer, ctypes.c_size_t(array.nbytes))
    return code.asm["amdgcn"]


@triton.jit
def softmax(rows, N: tl.constexpr):
    columns = tl.arange(0, 1024)
    at = rows + tl.program_id(0) * N + columns
    row = tl.load(at, columns < N, -float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(at, powers / tl.sum(powers), columns < N)


@triton.jit
def scan_and_count(values, counts):
    at = values + tl.program_id(0) * 512 + tl.arange(0, 512)
    block = tl.load(at)
    tl.atomic_add(counts + block, 1)
    tl.store(at, tl.cumsum(block))


@triton.jit
def matmul(a, b, c, N: tl.constexpr, FACTOR: tl.constexpr):
    """The inputs are converted to FACTOR."""
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)[:, None]
    columns = tl.program_id(1) * 64 + tl.arange(0, 64)[None, :]
    steps = tl.arange(0, 64)
    total = tl.zeros((64, 64), c.dtype.element_ty)
    for k in range(0, N, 64):
        left = tl.load(a + rows * N + k + steps[None, :]).to(FACTOR)
        right = tl.load(b + (k + steps[:, None]) * N + columns).to(FACTOR)
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + rows * N + columns, total)


@triton.jit
def scaled_matmul(a, a_scales, b, b_scales, c):
    """A product of 32 by 128 and 128 by 32 values in MXFP4, which has two in a byte."""
    outer, pairs, blocks = tl.arange(0, 32), tl.arange(0, 64), tl.arange(0, 4)
    left = tl.load(a + outer[:, None] * 64 + pairs[None, :]).to(tl.uint8)
    right = tl.load(b + outer[None, :] * 64 + pairs[:, None]).to(tl.uint8)
    at = outer[:, None] * 4 + blocks[None, :]
    left_scales, right_scales = tl.load(a_scales + at).to(tl.uint8), tl.load(b_scales + at).to(tl.uint8)
    product = tl.dot_scaled(left, left_scales, "e2m1", right, right_scales, "e2m1")
    tl.store(c + outer[:, None] * 32 + outer[None, :], product)


def check_softmax():
    rows = DICE.standard_normal((9, 781), np.float32)
    wanted = np.exp(rows) / np.exp(rows).sum(1, keepdims=True)
    launch(softmax, (9, 1, 1), rows, N=781)
    np.testing.assert_allclose(rows, wanted, rtol=1e-5)


def check_scan():
    values, counts = DICE.integers(0, 16, (5, 512), np.int32), np.zeros(16, np.int32)
    wanted = values.cumsum(1), np.bincount(values.flat)
    launch(scan_and_count, (5, 1, 1), values, counts)
    np.testing.assert_equal((values, counts), wanted)


def check_matmul(stored, factor, result):
    a, b = DICE.integers(-4, 5, (2, 192, 192)).astype(stored)
    c = np.zeros((192, 192), result)
    text = launch(matmul, (3, 3, 1), a, b, c, N=192, FACTOR=factor)
    np.testing.assert_allclose(c, a.astype(int) @ b.astype(int), atol=1e-3)
    print(factor, *{word for word in text.split() if word.startswith(("v_mfma", "v_wmma", "v_dot"))})


def check_scaled_matmul():
    codes, scales = DICE.integers(0, 16, (2, 32, 128)), DICE.integers(124, 128, (2, 32, 4), np.int8)
    sizes = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    values = np.append(sizes, -sizes)[codes] * 2.0 ** (scales - 127).repeat(32, 2)
    packed = (codes[..., ::2] | codes[..., 1::2] << 4).astype(np.int8)
    c = np.zeros((32, 32), np.float32)
    text = launch(scaled_matmul, (1, 1, 1), packed[0], scales[0], packed[1], scales[1], c)
    assert "v_mfma_scale" in text
    np.testing.assert_equal(c, values[0] @ values[1].T)


def time_matmul():
    a, b = DICE.standard_normal((2, 1024, 1024)).astype(np.float16)
    c = np.zeros((1024, 1024), np.float32)
    for _ in range(2):
        launch(matmul, (16, 16, 1), a, b, c, N=1024, FACTOR=tl.float16)
    np.testing.assert_allclose(c, a.astype(np.float32) @ b.astype(np.float32), atol=0.02)
    print(f"matmul\t{min(SECONDS)}")


def check_all():
    check_softmax()
    check_scan()
    check_matmul(np.int8, tl.int8, np.int32)
    check_matmul(np.float32, tl.float32, np.float32)
    for kind in tl.float16, tl.bfloat16, tl.float8e4b8 if ARCH == "gfx942" else tl.float8e5:
        check_matmul(np.float16, kind, np.float32)
    if ARCH == "gfx950":
        check_scaled_matmul()
    print(f"Triton {triton.__version__} agrees with NumPy on {ARCH}")


time_matmul() if sys.argv[2:] == ["time"] else check_all()
