"""Finds the lvqgpu command that came with the package."""

import functools
import os
from importlib import metadata
from pathlib import Path

from ._errors import EngineError

try:
    __version__ = metadata.version("lvqgpu")
except metadata.PackageNotFoundError:
    __version__ = "0+checkout"


def find_program() -> str:
    """Never takes one from the path, which may be of another version."""
    return os.environ.get("LVQGPU_BINARY") or _installed()


@functools.cache
def _installed() -> str:
    name = "lvqgpu.exe" if os.name == "nt" else "lvqgpu"
    site = Path(__file__).parent.parent
    places = [site / "bin" / name]  # where "pip install --target" puts it, though it records another place
    for distribution in metadata.distributions(name="lvqgpu"):
        places += [Path(file.locate()) for file in distribution.files or [] if file.name == name]
    for place in places:
        if place.is_file():
            return str(place.resolve())
    raise EngineError("the package lacks its lvqgpu command: install it again, or name one in LVQGPU_BINARY")
