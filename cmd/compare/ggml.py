"""llama.cpp's formats, by ggml's own library, and the size of a GGUF file that holds them."""

import ctypes
import math
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

Array = Any

# Each format's number in enum ggml_type, and its block's weights and bytes.
FORMATS = {
    "Q4_0": (2, 32, 18),
    "IQ4_NL": (20, 32, 18),
    "Q4_K": (12, 256, 144),
    "Q3_K": (11, 256, 110),
    "Q2_K": (10, 256, 84),
}


class Ggml:
    def __init__(self, prefix: Path) -> None:
        found = sorted(prefix.glob("lib/libggml-base.*"))
        if not found:
            raise SystemExit(f"{prefix} has no lib/libggml-base: micromamba create -p DIR -c conda-forge llama.cpp")
        self.library = ctypes.CDLL(str(found[0]))
        self.library.ggml_type_name.restype = ctypes.c_char_p
        self.library.ggml_quantize_chunk.restype = ctypes.c_size_t
        for name, (number, _, _) in FORMATS.items():
            if self.library.ggml_type_name(number).decode().upper() != name:
                raise SystemExit(f"this ggml has another number for {name}")

    def round_trip(self, name: str, matrix: Array, importance: Array | None = None) -> tuple[Array, int]:
        """Return a matrix as the format restores it, and its bytes. An importance has a value for each column.

        Where a block does not divide a row, llama.cpp falls back to a larger format. Here blocks run on across rows.
        """
        number, block, block_bytes = FORMATS[name]
        width = matrix.shape[1] if importance is not None else block
        width = math.lcm(width, block)
        rows = np.zeros((-(-matrix.size // width), width), np.float32)
        rows.reshape(-1)[: matrix.size] = matrix.reshape(-1)
        weights = None if importance is None else np.resize(importance.astype(np.float32), width)
        kind = name.lower().replace("_k", "_K")
        restore = getattr(self.library, f"dequantize_row_{kind}")

        def convert(part: Array) -> None:
            stored = np.empty(part.size // block * block_bytes, np.uint8)
            sizes = map(ctypes.c_int64, (0, len(part), width))
            given = None if weights is None else weights.ctypes
            if self.library.ggml_quantize_chunk(number, part.ctypes, stored.ctypes, *sizes, given) != len(stored):
                raise SystemExit(f"this ggml has another size for {name}")
            restore(stored.ctypes, part.ctypes, ctypes.c_int64(part.size))

        with ThreadPoolExecutor() as pool:
            list(pool.map(convert, np.array_split(rows, min(len(rows), os.cpu_count() or 1))))
        return rows.reshape(-1)[: matrix.size].reshape(matrix.shape), -(-matrix.size // block) * block_bytes


def gguf_bytes(tensors: Mapping[str, tuple[int, int]]) -> int:
    """Return the size of a file without metadata, from each tensor's number of dimensions and bytes."""

    def aligned(size: int) -> int:
        return -(-size // 32) * 32

    header = 24 + sum(8 + len(name.encode()) + 4 + 8 * rank + 4 + 8 for name, (rank, _) in tensors.items())
    return aligned(header) + sum(aligned(size) for _, size in tensors.values())
