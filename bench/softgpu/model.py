"""model.py FILE writes a llama of 60 million random weights, quantized as Q4_K_M models are."""

from __future__ import annotations

import random
import struct
import sys
from pathlib import Path

WIDTH, HIDDEN, LAYERS, HEADS, VOCABULARY = 1024, 2816, 4, 8, 4096
# GGUF's numbers for the types of metadata and of tensors, and its alignment.
U32, FLOAT, STRING = 4, 6, 8
F32, Q4_K, Q6_K = 0, 12, 14
ALIGNMENT = 32


def text(value: str) -> bytes:
    return struct.pack("<Q", len(value)) + value.encode()


def setting(key: str, value: float | str) -> bytes:
    if isinstance(value, str):
        return text(key) + struct.pack("<I", STRING) + text(value)
    if isinstance(value, int):
        return text(key) + struct.pack("<II", U32, value)
    return text(key) + struct.pack("<If", FLOAT, value)


def weights(kind: int, count: int) -> bytes:
    """A block of 256 has its scales, which are halves, at its start in Q4_K and its end in Q6_K."""
    if kind == F32:
        return struct.pack("<f", 1) * count
    scale = struct.pack("<e", 1e-4)
    before, size, after = (2 * scale, 140, b"") if kind == Q4_K else (b"", 208, scale)
    return b"".join(before + random.randbytes(size) + after for _ in range(count // 256))


def tensors() -> list[tuple[str, int, int, int]]:
    layer = [
        ("attn_norm", F32, WIDTH, 1),
        *((f"attn_{name}", Q4_K, WIDTH, WIDTH) for name in ("q", "k", "output")),
        ("attn_v", Q6_K, WIDTH, WIDTH),
        ("ffn_norm", F32, WIDTH, 1),
        *((f"ffn_{name}", Q4_K, WIDTH, HIDDEN) for name in ("gate", "up")),
        ("ffn_down", Q6_K, HIDDEN, WIDTH),
    ]
    return [
        ("token_embd", Q4_K, WIDTH, VOCABULARY),
        ("output_norm", F32, WIDTH, 1),
        ("output", Q6_K, WIDTH, VOCABULARY),
        *((f"blk.{i}.{row[0]}", row[1], row[2], row[3]) for i in range(LAYERS) for row in layer),
    ]


def main() -> None:
    settings: dict[str, float | str] = {
        "general.architecture": "llama",
        "tokenizer.ggml.model": "none",
        "llama.vocab_size": VOCABULARY,
        "llama.context_length": 512,
        "llama.embedding_length": WIDTH,
        "llama.feed_forward_length": HIDDEN,
        "llama.block_count": LAYERS,
        "llama.attention.head_count": HEADS,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
    }
    random.seed(1)
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors()), len(settings))
    header += b"".join(setting(key, value) for key, value in settings.items())
    data = bytearray()
    for name, kind, columns, rows in tensors():
        header += text(f"{name}.weight") + struct.pack("<IQQIQ", 2, columns, rows, kind, len(data))
        data += weights(kind, columns * rows)
        data += bytes(-len(data) % ALIGNMENT)
    Path(sys.argv[1]).write_bytes(header + bytes(-len(header) % ALIGNMENT) + data)


if __name__ == "__main__":
    main()
