"""A launch through Triton's own launcher. Prints a figure as measure.h does, and needs calls.so."""

import ctypes
import statistics

import numpy as np  # type: ignore[import]
import torch
import triton  # type: ignore[import]
import triton.language as tl  # type: ignore[import]

BATCH, BATCHES, TILE = 48, 101, 1024


def add(a: tl.tensor, b: tl.tensor, total: tl.tensor, count: int, tile: tl.constexpr) -> None:
    at = tl.program_id(0) * tile + tl.arange(0, tile)
    tl.store(total + at, tl.load(a + at, at < count) + tl.load(b + at, at < count), at < count)


def main() -> None:
    spent = ctypes.CDLL(None).calls_spent
    spent.restype = ctypes.c_double
    tensors = [torch.Tensor(np.zeros(TILE, np.float32)) for _ in range(3)]
    launch = triton.jit(add)[(1,)]
    samples = []
    for _ in range(1 + BATCHES):
        for _ in range(BATCH):
            launch(*tensors, TILE, TILE)
        samples.append(spent() / BATCH)
        torch.cuda.synchronize()
    quartiles = (f"{value:.1f}" for value in statistics.quantiles(samples[1:]))
    print("HIP calls of a Triton launch", "cpu", *quartiles, sep="\t")


main()
