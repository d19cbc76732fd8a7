"""Time the Python package beside the Go library and other Python packages, on normal float64 values at k=16.

Whatever is compared takes turns, and a ratio is the median of those of the turns. Everything may use all cores.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from worker import Array, load_peer, means, sample, score

import condense
from condense.compat import kmeans1d

K = 16
PEERS = ["kmeans1d", "fast1dkmeans", "flash1dkmeans", "scikit-learn"]

Timer = Callable[[], float]


def timer(work: Callable[[], object], calls: int = 1) -> Timer:
    def run() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls

    return run


def in_turns(turns: int, *timers: Timer) -> list[Array]:
    """Return each one's times, after a turn that warms it up."""
    return list(np.array([[run() for run in timers] for _ in range(turns + 1)])[1:].T)


def report(case: str, ours: Array, other: str, theirs: Array, note: str = "") -> None:
    ratio = statistics.median(ours / theirs)
    verdict = f"{ratio:.2f} times as long" if ratio > 0.5 else f"{1 / ratio:,.1f} times as fast"
    times = [f"{statistics.median(seconds) * 1e3:,.3f} ms" for seconds in (ours, theirs)]
    print(f"{case:<27} {times[0]:>11}   {other:<20} {times[1]:>13}   {verdict:<22} {note}".rstrip(), flush=True)


@contextlib.contextmanager
def go_library(program: str, matrix: Array) -> Iterator[Timer]:
    """Yield a timer of the library on its own copy of the matrix, in Go's memory."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.npy")
        np.save(path, matrix)
        command = [program, str(path), *map(str, matrix.shape), str(K), "again"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:

            def run() -> float:
                assert child.stdin and child.stdout  # noqa: PT018
                child.stdin.write(b"\n")
                return float(child.stdout.readline())

            yield run


def small_call(turns: int) -> None:
    x = sample("normal", 1, 100)[0]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as echo:
        assert echo.stdin and echo.stdout  # noqa: PT018
        there, back = echo.stdin.fileno(), echo.stdout.fileno()

        def round_trip() -> None:
            os.write(there, b".")
            os.read(back, 1)

        ours, theirs = in_turns(turns, timer(lambda: condense.fit(x, K), 1000), timer(round_trip, 1000))
    report("fit, 100", ours, "a pipe's round trip", theirs)
    for peer in ("kmeans1d", "flash1dkmeans"):
        fit_peer = partial(load_peer(peer, K), x)
        ours, theirs = in_turns(turns, timer(lambda: condense.fit(x, K), 100), timer(fit_peer, 100))
        report("fit, 100", ours, peer, theirs)


def beside_go(program: str, turns: int) -> None:
    matrix = sample("normal", 1, 10_000_000)
    x, copy = matrix[0], np.ones(matrix.size)
    fit = timer(lambda: condense.fit(x, K))
    first = fit()
    with go_library(program, matrix) as library:
        ours, fitting, copying = in_turns(turns, fit, library, timer(lambda: np.copyto(copy, x)))
    report("fit, 10M", ours, "Go and one copyto", fitting + copying)
    report("fit, 10M, the first call", np.array([first]), "Go and one copyto", fitting + copying)

    matrix = sample("normal", 4096, 4096)
    with go_library(program, matrix) as library:
        ours, theirs = in_turns(turns, timer(lambda: condense.fit_rows(matrix, K)), library)
    report("fit_rows, 4096×4096", ours, "Go", theirs)


def beside_peers(peers: list[str]) -> None:
    x = sample("normal", 1, 1_000_000)[0]
    least = condense.fit(x, K).sse
    for peer in peers:
        fit_peer = partial(load_peer(peer, K), x)
        levels = means(x, fit_peer()) if peer == "fast1dkmeans" else fit_peer()
        fits = timer(lambda: condense.fit(x, K), 10), timer(lambda: kmeans1d.cluster(x, K), 3)
        ours, drop_in, theirs = in_turns(3, *fits, timer(fit_peer))
        report("fit, 1M", ours, peer, theirs, f"its excess error: {score(x, levels) / least - 1:+.1e}")
        if peer == "kmeans1d":
            report("compat.kmeans1d, 1M", drop_in, peer, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--condense-rows", required=True, help="the program of cmd/compare/rows")
    parser.add_argument("--turns", type=int, default=21)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    args = parser.parse_args()
    print(f"the first call of all, which starts the worker: {timer(lambda: condense.fit([1, 2], 1))() * 1e3:.0f} ms")
    small_call(args.turns)
    beside_go(args.condense_rows, args.turns)
    beside_peers(args.peers)


if __name__ == "__main__":
    main()
