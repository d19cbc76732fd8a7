import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from condense import _program


@pytest.fixture
def rng():
    return np.random.default_rng(16)


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def command():
    """Runs the program as a user would, which gives the Go library's results by another road."""

    def run(*args, stdin=None):
        arguments = [_program.find(), *map(str, args)]
        return subprocess.run(arguments, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout

    return run


@pytest.fixture
def fitted_by_command(command, tmp_path):
    def run(x, *flags):
        np.save(tmp_path / "x.npy", x)
        return json.loads(command("fit", tmp_path / "x.npy", "--json", *flags))

    return run


@pytest.fixture
def python(tmp_path):
    """Runs a script in an interpreter of its own, which must end well and warn of nothing."""

    def run(script, **options):
        arguments = [sys.executable, "-X", "dev", "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(script)]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=120, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    return run
