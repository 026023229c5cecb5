"""Builds the lvqgpu command into the wheel, for this platform or that of GOOS and GOARCH."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

# On Linux the command loads glibc, to look for a GPU. Go 1.26 needs macOS 12.
TAGS = {
    "linux/amd64": "manylinux_2_17_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def output(root: str, *command: str) -> str:
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout.strip()


def build_name(root: str) -> str:
    """What "lvqgpu version" says: the Makefile's VERSION."""
    try:
        return os.environ.get("LVQGPU_VERSION") or output(root, "git", "describe", "--tags", "--always", "--dirty")
    except (OSError, subprocess.CalledProcessError):
        return "devel"


def python_version(name: str) -> str:
    """v1.2.0 becomes 1.2.0, v1.2.0-3-gabc becomes 1.2.0+3.gabc, and a bare commit 0+abc."""
    release = re.match(r"v?(\d+(?:\.\d+)+)", name)
    local = ".".join(re.findall(r"[A-Za-z0-9]+", name[release.end() if release else 0 :]))
    return (release[1] if release else "0") + (f"+{local}" if local else "")


class Version(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["version"] = python_version(build_name(self.root))


class Command(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building lvqgpu needs Go 1.26 on the path; a wheel needs no Go")
        platform = "/".join(output(self.root, "go", "env", "GOOS", "GOARCH").split())
        self.folder = tempfile.TemporaryDirectory()
        program = Path(self.folder.name, "lvqgpu.exe" if platform.startswith("windows") else "lvqgpu")
        flags = f"-s -w -X github.com/lvqgpu/lvqgpu/engine.version={build_name(self.root)}"
        subprocess.run(
            ["go", "build", "-trimpath", "-ldflags", flags, "-o", program, "./cmd/lvqgpu"],
            cwd=self.root,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )
        build_data["shared_scripts"][str(program)] = program.name
        build_data["pure_python"] = False
        if platform in TAGS:
            build_data["tag"] = f"py3-none-{TAGS[platform]}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
