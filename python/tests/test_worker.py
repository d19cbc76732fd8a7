import concurrent.futures
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import condense
from condense import _process, _program, _worker

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or forks")

# This takes minutes, so a test that ends has stopped it.
ENDLESS = "condense.fit(numpy.arange(2e6), 50, method='quadratic')"


def worker_pid():
    condense.fit([1], 1)
    return _worker._process._child.pid


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def check_own_answers(seed):
    for size in 10, 1000, 200_000, 10:
        x = np.tile([seed, seed + 0.5], size)
        book = condense.fit(x, 2)
        assert (book.levels.tolist(), book.counts.tolist()) == ([seed, seed + 0.5], [size, size])
        assert np.array_equal(book.decode(book.encode(x)), x)
    return worker_pid(), book


def test_one_worker_serves_all_threads_and_survives_errors():
    before = worker_pid()
    with pytest.raises(ValueError, match="no value"):
        condense.fit([])
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert {pid for pid, _ in pool.map(check_own_answers, range(40))} == {before}


def test_the_worker_outlives_the_thread_that_started_it():
    _worker._stop()
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pid = pool.submit(worker_pid).result()
    assert worker_pid() == pid


@on_linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("another_thread_calls", [False, True])
def test_forks(another_thread_calls):
    before = worker_pid()
    done = threading.Event()

    def keep_calling():
        while another_thread_calls and not done.is_set():
            check_own_answers(-1)

    with concurrent.futures.ThreadPoolExecutor(1) as threads:
        calling = threads.submit(keep_calling)
        try:
            with multiprocessing.get_context("fork").Pool(3) as pool:
                results = pool.map_async(check_own_answers, range(9)).get(60)
        finally:
            done.set()
        calling.result()
    assert [book.levels[0] for _, book in results] == list(range(9))
    assert worker_pid() == before
    assert before not in {pid for pid, _ in results}
    wait_until(lambda: not any(is_running(pid) for pid, _ in results))


def test_the_next_call_replaces_a_dead_worker(python):
    script = """
        import os, signal, condense
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the worker says that it was interrupted
        if hasattr(signal, "SIGPIPE"):
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        for stop in "kill", "terminate":
            for waits in False, True:
                condense.fit([1], 1)
                child = condense._worker._process._child
                getattr(child, stop)()
                if waits:
                    child.wait()
                print(condense.fit([1, 3], 1).levels[0])
    """
    assert python(script).split() == ["2.0"] * 4


def test_a_call_that_kills_every_worker(monkeypatch):
    exchange = _process.Process.exchange

    def kill_first(process, parts):
        process._child.kill()
        process._child.wait()
        return exchange(process, parts)

    with monkeypatch.context() as patch:
        patch.setattr(_process.Process, "exchange", kill_first)
        with pytest.raises(condense.WorkerError, match="ended with"):
            condense.fit([1], 1)
    check_own_answers(1)


@on_linux
def test_ctrl_c(python):
    script = f"""
        import os, signal, threading, time, numpy, condense
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for work in lambda: time.sleep(100), lambda: {ENDLESS}:
            condense.fit([1], 1)
            child = condense._worker._process._child
            threading.Timer(0.3, os.killpg, [0, signal.SIGINT]).start()  # as a terminal does
            try:
                work()
            except KeyboardInterrupt:
                print(child.poll(), condense.fit([1, 3], 1).levels[0])
    """
    assert python(script, start_new_session=True).splitlines() == ["None 2.0", "0 2.0"]


def test_an_interrupt_that_breaks_no_read(python):
    script = f"""
        import _thread, signal, threading, numpy, condense
        signal.signal(signal.SIGINT, signal.default_int_handler)
        condense.fit([1], 1)
        threading.Timer(0.5, _thread.interrupt_main).start()  # as Ctrl-C is on Windows
        try:
            {ENDLESS}
        except KeyboardInterrupt:
            print(condense.fit([1, 3], 1).levels[0])
    """
    assert python(script) == "2.0"


@on_linux
def test_interrupts_at_any_moment_never_mix_answers(python):
    script = """
        import random, signal, warnings, condense
        warnings.simplefilter("ignore", ResourceWarning)  # an interrupt may come while a worker starts
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        random.seed(1)
        value = 0
        for _ in range(150):
            assert condense.fit([-1.0], 1).levels[0] == -1
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 1e-3))
                while True:
                    value += 1
                    assert condense.fit([value], 1).levels[0] == value
            except KeyboardInterrupt:
                pass
        print("done")
    """
    assert python(script) == "done"


@on_linux
@pytest.mark.parametrize("ending", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_the_worker_ends_with_its_parent_and_leaves_no_file(ending, tmp_path):
    script = """if True:
        import os, signal, sys, numpy, condense
        signal.signal(signal.SIGINT, signal.default_int_handler)
        condense.fit([1], 1)
        pid = condense._worker._process._child.pid
        if os.fork() == 0:  # a child that outlives its parent must not keep the worker
            sys.stdin.read()
            os._exit(0)
        print(pid, flush=True)
        weights = numpy.random.default_rng(0).random((4096, 4096), "f4")
        condense.pack({"w": weights}, "out.safetensors", row_tables=1, bits=8, threads=1)
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment, **pipes) as parent:
        pid = int(parent.stdout.readline())
        wait_until(lambda: any(tmp_path.iterdir()))
        parent.send_signal(ending)
        parent.wait()
        wait_until(lambda: not is_running(pid))
    assert list(tmp_path.iterdir()) == []


@on_linux
def test_the_worker_holds_only_pipes_and_nameless_memory():
    with open(__file__) as file:
        os.set_inheritable(file.fileno(), True)
        _worker._stop()
        folder = Path(f"/proc/{worker_pid()}")
    held = [os.readlink(link) for link in (folder / "fd").iterdir() if int(link.name) > 2]
    ours = [name for name in held if not name.startswith(("anon_inode:", "/sys/fs/cgroup"))]  # those are Go's
    assert sorted(name.partition(":")[0] for name in ours) == ["/memfd", "pipe", "pipe", "pipe"]
    assert os.readlink(folder / "cwd") == "/"


def test_a_mapped_file_serves_without_shared_memory(python, tmp_path):
    script = """
        import numpy, condense
        condense._memory._memfd = lambda: -1
        book = condense.fit(numpy.arange(1e6) % 2, 2)
        print(book.decode(numpy.ones(3_000_000, "u1")).sum())
    """
    assert python(script, env=os.environ | {"TMPDIR": str(tmp_path)}) == "3000000.0"
    assert list(tmp_path.iterdir()) == []


@on_linux
def test_no_room_is_an_error(python):
    script = """
        import resource, numpy, condense
        resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, 4 << 20))
        book = condense.fit([1, 2], 2)
        for work in lambda: condense.fit(numpy.ones(10**6)), lambda: book.decode(numpy.ones(10**6, "u1")):
            try:
                work()
            except OSError as error:
                print(error.errno == 27, book.encode([2])[0])
    """
    assert python(script).splitlines() == ["True 1"] * 2


@on_linux
def test_a_daemon_without_standard_streams(python):
    script = """
        import os, sys, condense
        for descriptor in 0, 1, 2:
            os.close(descriptor)
        os._exit(int(condense.fit([1, 3], 1).levels[0] != 2))
    """
    assert python(script) == ""


def test_large_memory_is_given_back(monkeypatch):
    monkeypatch.setattr(_worker, "_MOST_KEPT", 64 << 20)
    _worker._stop()
    before = worker_pid()
    assert condense.fit(np.broadcast_to(2.0, 9 << 20), 1).counts.tolist() == [9 << 20]
    assert worker_pid() != before
    assert _worker._process.memory.size == 1 << 20


def test_a_missing_program(monkeypatch, tmp_path):
    _worker._stop()
    monkeypatch.setenv("CONDENSE_PROGRAM", str(tmp_path / "absent"))
    with pytest.raises(FileNotFoundError):
        condense.fit([1], 1)


def test_importing_starts_nothing_and_needs_only_numpy(python):
    script = """
        import sys, condense
        from condense.compat import ckwrap, coremltools, jenkspy, kmeans1d
        others = {"torch", "pandas", "sklearn", "scipy", "mapclassify", "coremltools", "typing_extensions"}
        print(others & set(sys.modules), condense._worker._process)
    """
    assert python(script) == "set() None"


def test_the_program_is_the_installed_one():
    assert Path(_program.find()).is_relative_to(Path(sys.prefix).resolve())
