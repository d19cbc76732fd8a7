"""One run of "condense worker": its pipes and its memory."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence

from . import _program
from ._memory import WORD, Bytes, Memory, Part

# The worker sends this during a long call, so that Python gets to handle signals.
_PULSE = bytes(WORD.size)


def _spawn(descriptors: list[int]) -> "subprocess.Popen[bytes]":
    """Start a worker that inherits only these, holds no folder, and is out of reach of the terminal's Ctrl-C."""
    command = [_program.find(), "worker"]
    quiet = subprocess.DEVNULL
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(descriptor) for descriptor in descriptors]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        try:
            return subprocess.Popen(
                command + [str(handle) for handle in handles],
                stdin=quiet,
                stdout=quiet,
                cwd=os.path.abspath(os.sep),
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW,
            )
        finally:
            for handle in handles:
                os.set_handle_inheritable(handle, False)
    else:
        command += [str(descriptor) for descriptor in descriptors]
        return subprocess.Popen(
            command, stdin=quiet, stdout=quiet, cwd="/", pass_fds=descriptors, start_new_session=True
        )


def _hold_standard_descriptors(stack: contextlib.ExitStack) -> None:
    """Fill any of 0, 1 and 2 that a daemon has closed, so that none of our files becomes a standard stream."""
    for _ in range(3):
        stack.callback(os.close, os.open(os.devnull, os.O_RDWR))


class Process:
    def __init__(self) -> None:
        # This is set from a request until its reply is read. A process left so is out of step.
        self.busy = False
        with contextlib.ExitStack() as briefly, contextlib.ExitStack() as lasting:
            _hold_standard_descriptors(briefly)

            def pipe(reading: contextlib.ExitStack, writing: contextlib.ExitStack) -> tuple[int, int]:
                ends = os.pipe()
                reading.callback(os.close, ends[0])
                writing.callback(os.close, ends[1])
                return ends

            self.memory = Memory()
            lasting.callback(self.memory.close)
            # With the reading end open here too, a request to a dead worker raises no SIGPIPE.
            requests, self._requests = pipe(lasting, lasting)
            self._replies, replies = pipe(lasting, briefly)
            lifeline, _ = pipe(briefly, lasting)
            self._child = _spawn([requests, replies, lifeline, self.memory.file.fileno()])
            self._resources = lasting.pop_all()

    def exchange(self, parts: Sequence[Part]) -> list[Bytes] | None:
        """Return views of the reply's parts, or None if the worker has died."""
        start = self.memory.write(parts)
        self.busy = True
        os.write(self._requests, WORD.pack(start))
        word = _PULSE
        while word == _PULSE:
            word = os.read(self._replies, WORD.size)
        if len(word) < WORD.size:
            return None
        return self.memory.read(start, WORD.unpack(word)[0])

    def stop(self) -> int:
        """End the worker, which removes any unfinished file, and return its exit status."""
        self.busy = True
        self._resources.close()
        try:
            return self._child.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self._child.kill()
            return self._child.wait()

    def disown(self) -> None:
        """Let go in the child of a fork, and leave the worker to the parent."""
        self._resources.close()
        self._child.returncode = 0
