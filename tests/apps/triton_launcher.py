"""Triton's matmul, softmax and attention against NumPy. No size is a multiple of its tile."""

import numpy as np
import triton
import triton.language as tl
from torch import Tensor

random = np.random.default_rng(1)


@triton.jit
def load_tile(base, rows, row_count, columns, column_count):
    inside = (rows[:, None] < row_count) & (columns[None, :] < column_count)
    return tl.load(base + rows[:, None] * column_count + columns[None, :], inside, 0.0)


@triton.jit
def store_tile(base, rows, row_count, columns, column_count, tile):
    inside = (rows[:, None] < row_count) & (columns[None, :] < column_count)
    tl.store(base + rows[:, None] * column_count + columns[None, :], tile, inside)


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, TILE):
        inner = start + tl.arange(0, TILE)
        total += tl.dot(load_tile(a, rows, m, inner, k), load_tile(b, inner, k, columns, n))
    store_tile(c, rows, m, columns, n, total)


@triton.jit
def softmax(x, y, width, TILE: tl.constexpr):
    columns = tl.arange(0, TILE)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at, columns < width, -float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(y + at, weights / tl.sum(weights, 0), columns < width)


@triton.jit
def attention(q, k, v, out, length, scale, HEAD: tl.constexpr, TILE: tl.constexpr):
    """It is causal, and keeps a running softmax over the tiles of keys."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    features = tl.arange(0, HEAD)
    queries = load_tile(q, rows, length, features, HEAD)
    top = tl.full((TILE,), -float("inf"), tl.float32)
    mass = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, HEAD), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        keys = start + tl.arange(0, TILE)
        scores = tl.dot(queries, tl.trans(load_tile(k, keys, length, features, HEAD))) * scale
        scores = tl.where(keys[None, :] <= rows[:, None], scores, -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights, decay = tl.exp(scores - new_top[:, None]), tl.exp(top - new_top)
        values = load_tile(v, keys, length, features, HEAD)
        total = total * decay[:, None] + tl.dot(weights.to(tl.float16), values)
        mass, top = mass * decay + tl.sum(weights, 1), new_top
    store_tile(out, rows, length, features, HEAD, total / mass[:, None])


def halves(*shape):
    return random.standard_normal(shape).astype(np.float16)


def softmax_of(x):
    weights = np.exp(x - x.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def check(kernel, grid, inputs, expected, tolerance, *arguments):
    result = Tensor(np.full(expected.shape, np.nan, np.float32))
    kernel[grid](*[Tensor(each) for each in inputs], result, *arguments)
    np.testing.assert_allclose(result.numpy(), expected, rtol=tolerance, atol=tolerance)
    print(kernel.__name__, "is right on", triton.runtime.driver.active.get_current_target().arch)


def main():
    a, b = halves(100, 70), halves(70, 90)
    check(matmul, (4, 3), [a, b], a.astype(float) @ b.astype(float), 1e-4, 100, 90, 70, 32)

    x = 4 * halves(37, 781).astype(np.float32)
    check(softmax, (37,), [x], softmax_of(x.astype(float)), 1e-6, 781, 1024)

    q, k, v = (halves(100, 64) for _ in range(3))
    scores = np.where(np.tri(100, dtype=bool), q.astype(float) @ k.astype(float).T / 8, -np.inf)
    check(attention, (4,), [q, k, v], softmax_of(scores) @ v, 2e-3, 100, 1 / 8, 64, 32)


main()
