"""Makes calls of the one worker, and keeps it through threads, forks, interrupts and deaths."""

import atexit
import json
import os
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ._memory import Bytes, Part
from ._process import Process

T = TypeVar("T")

# Shared memory never shrinks, so a worker that has needed more than this is replaced.
_MOST_KEPT = 512 << 20


class WorkerError(RuntimeError):
    """The program died twice in one call, as it may when memory runs out."""


_process: Process | None = None
_calling = threading.Lock()
# A fork waits for this, so that its child inherits no pipe that it does not know of.
_changing = threading.RLock()


def request(**fields: Any) -> bytes:
    """Return the first part of a call."""
    return json.dumps(fields, allow_nan=False, default=_plain).encode()


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # numpy's numbers and arrays, and pandas' columns
        return value.tolist()
    raise ValueError(f"{value!r:.60} is no number, string, list or dict")


def _copies(arrays: list[Bytes], result: Any) -> list[Bytes]:
    return [array.copy() for array in arrays]


def call(*parts: Part) -> list[Bytes]:
    """Return the arrays of the reply."""
    return call_with(_copies, parts)


def call_for_result(*parts: Part) -> tuple[list[Bytes], Any]:
    """Return the arrays of the reply, and its JSON."""
    return call_with(lambda arrays, result: (_copies(arrays, result), result), parts)


def call_with(take: Callable[[list[Bytes], Any], T], parts: Sequence[Part]) -> T:
    """Return what take makes of the reply. It must copy whatever it keeps of the arrays."""
    with _calling:
        try:
            process, arrays = _exchange(parts)
            text = arrays.pop()
            reply = json.loads(text.tobytes()) if text.size else {}
            if "error" in reply:
                process.busy = False
                raise _error_of(reply)
            taken = take(arrays, reply.get("result"))
            process.busy = False
        finally:
            if _process is not None and (_process.busy or _process.memory.size > _MOST_KEPT):
                _stop()
    for warning in reply.get("warnings", ()):
        warnings.warn(warning, stacklevel=4)
    return taken


def _exchange(parts: Sequence[Part]) -> tuple[Process, list[Bytes]]:
    """Every call may be repeated, so one whose worker dies is tried once more."""
    global _process
    if _process is not None and _process.busy:  # an interrupt has cut short even the clearing up
        _stop()
    for _ in range(2):
        if _process is None:
            with _changing:
                _process = Process()
        arrays = _process.exchange(parts)
        if arrays is not None:
            return _process, arrays
        status = _stop()
    cause = f"signal {-status}" if status < 0 else f"exit status {status}; any message of its own is on stderr"
    raise WorkerError(f"the condense program ended with {cause}")


def _error_of(reply: dict[str, Any]) -> Exception:
    if "errno" not in reply:
        return ValueError(reply["error"])
    # The number chooses the subclass, such as FileNotFoundError.
    error = OSError(reply["errno"], reply["error"])
    if sys.platform == "win32":
        error = OSError(0, reply["error"], None, reply["errno"])
    return error


def _stop() -> int:
    global _process
    with _changing:
        status = 0 if _process is None else _process.stop()
        _process = None
    return status


@atexit.register
def _stop_at_exit() -> None:
    # A daemon thread may be in a call. The worker then ends with its pipes.
    if _calling.acquire(blocking=False):
        _stop()
        _calling.release()


def _start_afresh() -> None:
    global _process, _calling, _changing
    if _process is not None:
        _process.disown()
    _process = None
    _calling = threading.Lock()
    _changing = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(
        before=lambda: _changing.acquire(),
        after_in_parent=lambda: _changing.release(),
        after_in_child=_start_afresh,
    )
