"""A line that says how far a long call has come."""

import multiprocessing
import sys
import time
from typing import TextIO

_QUIET_SECONDS = 1.0
_WIDTH = 24


class Progress:
    """By default it shows in a terminal or a notebook, and not in the processes of a pool."""

    def __init__(self, wanted: bool | None) -> None:
        in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
        # A notebook shows standard error in red.
        self._stream: TextIO | None = sys.stdout if in_notebook else sys.stderr
        if wanted is None:
            watched = in_notebook or self._stream is not None and self._stream.isatty()
            wanted = watched and multiprocessing.parent_process() is None
        if not wanted:
            self._stream = None
        self._began = time.monotonic()
        self._line = ""

    def show(self, done: float) -> None:
        seconds = time.monotonic() - self._began
        if seconds >= _QUIET_SECONDS:
            self._draw(f"lvqgpu [{'#' * int(done * _WIDTH):{_WIDTH}}] {done:4.0%} {seconds:.0f} s")

    def clear(self) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        if self._stream is None or line == self._line:
            return
        self._stream.write(f"\r{line}" if line else f"\r{' ' * len(self._line)}\r")
        self._stream.flush()
        self._line = line
