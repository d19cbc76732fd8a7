"""Run the same inputs through condense and other 1-D k-means libraries.

Each fit runs on one thread in a process of its own. Time is that of the fit
alone; memory is the peak of the whole process, interpreter and input included.
SSE is computed here from each program's levels, in the same way for all.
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
PEERS = ["Ckmeans.1d.dp", "kmeans1d", "scikit-learn"]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
INSTALL = """Install the peers, and name their folder:
  micromamba create -p DIR -c conda-forge python=3.13 r-ckmeans.1d.dp kmeans1d scikit-learn numpy
  make compare PEERS=DIR"""
ROW = "{:<12} {:>10} {:>5}  {:<13} {:>10} {:>9} {:>8}  {:<18} {}"


@dataclass
class Result:
    input: str
    n: int
    k: int
    program: str
    seconds: float = 0
    peak_bytes: int = 0
    sse: float = 0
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
        result.error = f"over {timeout:g} s" if time.monotonic() > deadline else f"exit {child.returncode}: {last_words[:80]!r}"
        return
    report = json.loads(answer.read_text())
    result.seconds = report["seconds"] - report.get("load_seconds", 0)
    result.peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    result.sse = float(work("score", data, answer))


def command_for(result: Result, data: Path, condense: str) -> list[str]:
    path, k = str(data), str(result.k)
    if result.program == "condense":
        # Ample memory makes it load the input, as the peers do.
        return [condense, "fit", path, "-k", k, "--threads", "1", "--memory", "1TB", "--stats", "--json"]
    if result.program == "Ckmeans.1d.dp":
        return ["Rscript", str(HERE / "ckmeans.R"), path, str(result.n), k]
    return [*WORKER, "fit", path, result.program, k]


def format_row(result: Result, ours: Result) -> str:
    case = (result.input, f"{result.n:,}", result.k, result.program)
    if result.error:
        return ROW.format(*case, "-", "-", "-", "-", result.error)
    slower = f"{result.seconds / ours.seconds:.1f}" if ours.seconds else "-"
    excess = f"{result.sse / ours.sse - 1:+.1e}" if ours.sse else "-"
    took, memory = f"{result.seconds * 1e3:,.1f} ms", f"{result.peak_bytes / 1e6:,.0f} MB"
    return ROW.format(*case, took, slower, memory, f"{result.sse:.12g}", excess)


def check_installed(peers: list[str]) -> None:
    modules = {"numpy": "numpy", "kmeans1d": "kmeans1d", "scikit-learn": "sklearn"}
    missing = [name for name in ["numpy", *peers] if name in modules and not find_spec(modules[name])]
    if "Ckmeans.1d.dp" in peers:
        probe = ["Rscript", "-e", "library(Ckmeans.1d.dp)"]
        if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
            missing.append("Ckmeans.1d.dp")
    if missing:
        sys.exit(f"compare: not found: {', '.join(missing)}\n{INSTALL}")


def count(text: str) -> int:
    value = int(float(text.lower().replace("k", "e3").replace("m", "e6")))
    if value < 1:
        raise ValueError(text)
    return value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog='example: make compare ARGS="-n 10M -k 16 --input normal"')
    parser.add_argument("--condense", default="condense", help="the program to run")
    parser.add_argument("--input", nargs="+", default=["normal", "cauchy", "even", "outlier"], help="distributions or .npy files")
    parser.add_argument("-n", nargs="+", type=count, default=[100_000], help="sizes of the synthetic samples")
    parser.add_argument("-k", nargs="+", type=count, default=[16, 256], help="numbers of levels")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--timeout", type=float, default=600, help="seconds allowed for each run")
    parser.add_argument("--json", action="store_true", help="print a JSON object for each run")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    check_installed(args.peers)
    if not shutil.which(args.condense):
        sys.exit(f"compare: there is no program {args.condense}; run make compare")
    if not args.json:
        print(ROW.format("input", "n", "k", "program", "time", "×condense", "memory", "SSE", "excess SSE"))
    cases = [(source, n) for source in args.input for n in ([0] if source.endswith(".npy") else args.n)]
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "values.npy"
        for source, size in cases:
            n = int(work("sample", data, source, size))
            for k in args.k:
                results = [Result(Path(source).stem, n, k, program) for program in ["condense", *args.peers]]
                for result in results:
                    measure(result, command_for(result, data, args.condense), data, args.timeout)
                    print(json.dumps(asdict(result)) if args.json else format_row(result, results[0]), flush=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
