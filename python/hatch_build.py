"""Builds the program into the wheel, for the machine that GOOS and GOARCH name or else for this one."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The program is static, so any C library serves. Go 1.26 needs macOS 12.
PLATFORMS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        module = Path(self.root).parent
        if not (module / "cmd" / "condense").is_dir():
            raise RuntimeError("the Go sources are not beside python/: build in a clone, or install a wheel")
        go = shutil.which(os.environ.get("GO", "go"))
        if go is None:
            raise RuntimeError("building from source needs Go 1.26 on PATH; a wheel from 'make wheels' needs none")

        def run(*args: str) -> str:
            environment = os.environ | {"CGO_ENABLED": "0"}
            return subprocess.check_output([go, *args], cwd=module, env=environment, text=True)

        system, architecture, suffix = run("env", "GOOS", "GOARCH", "GOEXE").splitlines()
        self.folder = tempfile.TemporaryDirectory()
        program = Path(self.folder.name, "condense" + suffix)
        run("build", "-ldflags=-s", "-o", str(program), "./cmd/condense")

        build_data["shared_scripts"][str(program)] = program.name
        build_data["extra_metadata"][str(module / "LICENSE")] = "LICENSE"
        build_data["pure_python"] = False
        platform = PLATFORMS.get((system, architecture))
        if platform is None:
            build_data["infer_tag"] = True
        else:
            build_data["tag"] = "py3-none-" + platform

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
