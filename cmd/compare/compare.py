"""Run the same inputs through condense and other 1-D k-means libraries.

Each program runs on one thread in a process of its own. Time is that of the fit
alone, without JIT compilation; memory is the peak of the whole process,
interpreter and input included. SSE is computed here from each program's levels,
in the same way for all. With rows, time and SSE are the mean for one row.
"""

# This process imports no numpy: a child's peak memory starts at its parent's.
import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).parent
WORKER = [sys.executable, str(HERE / "worker.py")]
# The Python peers, and the module that each needs.
MODULES = {
    "kmeans1d": "kmeans1d",
    "fast1dkmeans": "fast1dkmeans",
    "flash1dkmeans": "flash1dkmeans",
    "scikit-learn": "sklearn",
    "numpy.sort": "numpy",
}
PEERS = ["Ckmeans.1d.dp", *MODULES]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}
INSTALL = """Install the peers, and name their folder:
  micromamba create -p DIR -c conda-forge python=3.13 r-ckmeans.1d.dp kmeans1d scikit-learn numpy pip
  DIR/bin/pip install fast1dkmeans flash1dkmeans
  make compare PEERS=DIR"""
ROW = "{:<12} {:>5} {:>10} {:>5}  {:<13} {:>12} {:>9} {:>8}  {:<18} {}"


@dataclass
class Case:
    """Rows of n values each, to fit at every k. A file decides its own n."""

    source: str
    rows: int
    n: int
    ks: list[int]


# A default run ends with this: rows of a matrix, where the peers are strongest.
MANY_ROWS = Case("normal", 256, 4096, [16])


@dataclass
class Result:
    input: str
    rows: int
    n: int
    k: int
    program: str
    seconds: float = 0
    peak_bytes: int = 0
    sse: float | None = None  # a sort has none
    error: str = ""


def work(*args: object) -> str:
    """Return what the worker prints, or exit with its message."""
    done = subprocess.run([*WORKER, *map(str, args)], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(1)
    return done.stdout


def measure(result: Result, command: list[str], data: Path, timeout: float) -> None:
    """Run a command that prints its levels and seconds as JSON, and fill in result."""
    answer, log = data.with_name("answer.json"), data.with_name("log")
    with answer.open("w") as stdout, log.open("w") as stderr:
        child = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=os.environ | ONE_THREAD)
    deadline = time.monotonic() + timeout
    timer = threading.Timer(timeout, os.kill, [child.pid, signal.SIGKILL])
    timer.start()
    try:
        _, status, usage = os.wait4(child.pid, 0)
    finally:
        timer.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        last_words = "".join(log.read_text(errors="replace").strip().splitlines()[-1:])
        failure = f"exit {child.returncode}: {last_words[:80]!r}"
        result.error = f"over {timeout:g} s" if time.monotonic() > deadline else failure
        return
    report = json.loads(answer.read_text())
    result.seconds = (report["seconds"] - report.get("load_seconds", 0)) / result.rows
    result.peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if result.program != "numpy.sort":
        result.sse = float(work("score", data, answer))


def command_for(result: Result, data: Path, args: argparse.Namespace) -> list[str]:
    path, k = str(data), str(result.k)
    shape = [str(result.rows), str(result.n)]
    if result.program == "condense" and result.rows > 1:
        return [args.condense_rows, path, *shape, k]
    if result.program == "condense":
        # Ample memory makes it load the input, as the peers do.
        return [args.condense, "fit", path, "-k", k, "--threads", "1", "--memory", "1TB", "--stats", "--json"]
    if result.program == "Ckmeans.1d.dp":
        return ["Rscript", str(HERE / "ckmeans.R"), path, *shape, k]
    return [*WORKER, "fit", path, result.program, k]


def format_row(result: Result, ours: Result) -> str:
    case = (result.input, f"{result.rows:,}", f"{result.n:,}", result.k, result.program)
    if result.error:
        return ROW.format(*case, "-", "-", "-", "-", result.error)
    took = f"{result.seconds * 1e3:,.1f} ms" if result.seconds >= 1e-3 else f"{result.seconds * 1e6:.1f} µs"
    slower = f"{result.seconds / ours.seconds:.2f}" if ours.seconds else "-"
    sse = "-" if result.sse is None else f"{result.sse:.12g}"
    excess = f"{result.sse / ours.sse - 1:+.1e}" if ours.sse and result.sse is not None else "-"
    return ROW.format(*case, took, slower, f"{result.peak_bytes / 1e6:,.0f} MB", sse, excess)


def is_installed(peer: str) -> bool:
    if peer in MODULES:
        return find_spec(MODULES[peer]) is not None
    if not shutil.which("Rscript"):
        return False
    return subprocess.run(["Rscript", "-e", "library(Ckmeans.1d.dp)"], capture_output=True).returncode == 0


def installed(peers: list[str]) -> list[str]:
    """Return the peers that can run, and say which cannot."""
    if not find_spec("numpy"):
        sys.exit(f"compare: numpy is needed to make the inputs, and was not found\n{INSTALL}")
    missing = [peer for peer in peers if not is_installed(peer)]
    if missing:
        print(f"compare: not found, so skipped: {', '.join(missing)}\n{INSTALL}", file=sys.stderr)
    return [peer for peer in peers if peer not in missing]


def count(text: str) -> int:
    value = int(float(text.lower().replace("k", "e3").replace("m", "e6")))
    if value < 1:
        raise ValueError(text)
    return value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Without --input, -n, -k or --rows, the run ends with 256 rows of 4,096 normal values at k=16. "
        'Example: make compare ARGS="-n 10M -k 16 --input normal"',
    )
    add = parser.add_argument
    add("--condense", default="condense", help="the program to run")
    add("--condense-rows", default="compare-rows", help="the program to run on rows, built from cmd/compare/rows")
    add("--input", nargs="+", help="distributions or .npy files (default: normal cauchy even outlier)")
    add("-n", nargs="+", type=count, help="sizes of the synthetic samples (default: 100k)")
    add("-k", nargs="+", type=count, help="numbers of levels (default: 16 256)")
    add("--rows", type=count, help="fit this many different rows of n values each, or a file in this many rows")
    add("--peers", nargs="*", choices=PEERS, default=PEERS)
    add("--timeout", type=float, default=600, help="seconds allowed for each run")
    add("--json", action="store_true", help="print a JSON object for each run")
    return parser.parse_args()


def list_cases(args: argparse.Namespace) -> list[Case]:
    cases = []
    for source in args.input or ["normal", "cauchy", "even", "outlier"]:
        sizes = [0] if source.endswith(".npy") else args.n or [100_000]
        cases += [Case(source, args.rows or 1, n, args.k or [16, 256]) for n in sizes]
    if not (args.input or args.n or args.k or args.rows):
        cases.append(MANY_ROWS)
    return cases


def main() -> None:
    args = parse_arguments()
    programs = ["condense", *installed(args.peers)]
    cases = list_cases(args)
    for ours in {args.condense_rows if case.rows > 1 else args.condense for case in cases}:
        if not shutil.which(ours):
            sys.exit(f"compare: there is no program {ours}; run make compare")
    if not args.json:
        print(ROW.format("input", "rows", "n", "k", "program", "time", "×condense", "memory", "SSE", "excess SSE"))
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "values.npy"
        for case in cases:
            n = int(work("sample", data, case.source, case.rows, case.n))
            for k in case.ks:
                results = [Result(Path(case.source).stem, case.rows, n, k, program) for program in programs]
                for result in results:
                    measure(result, command_for(result, data, args), data, args.timeout)
                    print(json.dumps(asdict(result)) if args.json else format_row(result, results[0]), flush=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
