"""The nameless file that this process and the worker both map, and the lists of parts in it.

A part is its length, in the first 8 of 64 bytes, and then its data, padded to a multiple of 64.
"""

import ctypes
import mmap
import os
import struct
import sys
import tempfile
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

# An array comes with the type to store it as, so that one copy both converts it and lays it out.
Part = bytes | tuple[NDArray[Any], np.dtype[Any]]
Bytes = NDArray[np.uint8]

WORD = struct.Struct("<Q")
_ALIGNMENT = 64
_GROWTH = 1 << 20


def _memfd() -> int:
    """Return a descriptor of memory that the size of /dev/shm does not limit, or −1 where a sandbox forbids it."""
    close_on_exec = 1
    create = getattr(ctypes.CDLL(None), "memfd_create", None)  # conda's Python has no os.memfd_create
    return -1 if create is None else int(create(b"condense", close_on_exec))


def _create() -> BinaryIO:
    descriptor = _memfd() if sys.platform == "linux" else -1
    return tempfile.TemporaryFile(buffering=0) if descriptor < 0 else open(descriptor, "r+b", buffering=0)


class Memory:
    def __init__(self) -> None:
        self.file = _create()
        self.size = 0
        try:
            self._grow(_GROWTH)
        except BaseException:
            self.file.close()
            raise

    def _grow(self, least: int) -> None:
        """Take real space, since a full disk is then an error, where a hole in a mapped file would be a crash."""
        size = -(-least // _GROWTH) * _GROWTH
        if sys.platform == "linux":
            os.posix_fallocate(self.file.fileno(), 0, size)
        else:
            zeros = bytes(_GROWTH)
            while self.file.seek(0, os.SEEK_END) < size:
                self.file.write(zeros)
        self._remap()

    def _remap(self) -> None:
        # An earlier mapping goes with the last array that refers to it.
        if sys.platform == "linux":
            self._map = mmap.mmap(self.file.fileno(), 0, mmap.MAP_SHARED | mmap.MAP_POPULATE)
        else:
            self._map = mmap.mmap(self.file.fileno(), 0)
        self._bytes = np.frombuffer(self._map, np.uint8)
        self.size = len(self._map)

    def write(self, parts: Sequence[Part]) -> int:
        """Lay out a request from offset 0, and return where it ends."""
        places = []
        end = 0
        for part in parts:
            size = len(part) if isinstance(part, bytes) else part[0].size * part[1].itemsize
            places.append((part, end + _ALIGNMENT, size))
            end += _ALIGNMENT + (size + _ALIGNMENT - 1 & -_ALIGNMENT)
        if end > self.size:
            self._grow(end)
        for part, at, size in places:
            WORD.pack_into(self._map, at - _ALIGNMENT, size)
            if isinstance(part, bytes):
                self._map[at : at + size] = part
            else:
                np.ndarray(part[0].shape, part[1], self._map, at)[...] = part[0]
        return end

    def read(self, start: int, end: int) -> list[Bytes]:
        """Return views of a reply's parts, which the next request overwrites."""
        if end > self.size:
            self._remap()
        parts = []
        while start < end:
            (size,) = WORD.unpack_from(self._map, start)
            start += _ALIGNMENT
            parts.append(self._bytes[start : start + size])
            start += size + _ALIGNMENT - 1 & -_ALIGNMENT
        return parts

    def close(self) -> None:
        self.file.close()
        del self._map, self._bytes
