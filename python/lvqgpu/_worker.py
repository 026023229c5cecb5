"""Calls the engine, in a process of its own. The Go package cmd/lvqgpu/internal/bridge describes the messages.

A worker keeps nothing that a later call needs, so any of them serves any call. Each thread that calls at the same time
gets its own, and a forked process starts its own.
"""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import FileIO
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ._errors import BY_KIND, LOG, EngineError, notice
from ._program import find_program
from ._progress import Progress

Array = NDArray[Any]

_PIECE_BYTES = 4 << 20
_SECONDS_TO_STOP = 3


@dataclass
class Reply:
    values: dict[str, Any]
    arrays: dict[str, Array]


def call(
    operation: str, fields: Mapping[str, Any], arrays: Mapping[str, Array | bytes], *, progress: bool | None = None
) -> Reply:
    """Bytes and arrays of float32 pass as they are, and all other arrays as float64."""
    listed = [{"name": name, **_describe(array)} for name, array in arrays.items()]
    header = json.dumps({"operation": operation, **fields, "arrays": listed}, allow_nan=False).encode()
    worker, bar = _take_worker(), Progress(progress)
    try:
        worker.send(header, arrays)
        message = worker.await_reply(bar)
        results = {a["name"]: worker.receive(a["shape"], a["type"]) for a in message["arrays"] or []}
    except EOFError:
        raise EngineError(worker.stop()) from None
    except BaseException:
        worker.stop()
        raise
    finally:
        bar.clear()
    _idle.append(worker)
    LOG.debug("%s: %g s in the engine", operation, message["seconds"])
    for text in message["notices"] or []:
        notice(text)
    if failure := message["failure"]:
        raise BY_KIND[failure["kind"]](failure["message"])
    return Reply(message["values"], results)


def close() -> None:
    """End the engine's processes that wait for work, which frees any GPU. The next call starts a new one."""
    for worker in _drain_idle():
        worker.stop()


def _wire_type(array: Array) -> np.dtype[Any]:
    return array.dtype if array.dtype == np.float32 else np.dtype(np.float64)


def _describe(array: Array | bytes) -> dict[str, Any]:
    if isinstance(array, bytes):
        return {"type": "uint8", "shape": [len(array)]}
    return {"type": _wire_type(array).name, "shape": array.shape}


def _pieces(array: Array | bytes) -> Iterator[memoryview]:
    """An array's bytes, row by row. One in another order or type is converted a few rows at a time."""
    if isinstance(array, bytes):
        yield memoryview(array)
        return
    wire_type = _wire_type(array)
    rows = max(_PIECE_BYTES // max(array[:1].size * wire_type.itemsize, 1), 1)
    for first in range(0, len(array), rows):
        yield np.ascontiguousarray(array[first : first + rows], wire_type).reshape(-1).view(np.uint8).data


class _Worker:
    def __init__(self) -> None:
        self.environment = dict(os.environ)
        program = find_program()
        self._last_words = tempfile.TemporaryFile()
        # In a group of its own it is spared the terminal's Ctrl-C, which may not be meant for it.
        detached: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            detached = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
        try:
            self.process = subprocess.Popen(
                [os.path.abspath(program), "serve-python"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._last_words,
                bufsize=0,
                cwd=os.path.abspath(os.sep),  # so that it holds no folder of the user's
                **detached,
            )
        except OSError as error:
            self._last_words.close()
            raise EngineError(f"can't start {program}: {error}") from error
        self._input, self._output = cast(FileIO, self.process.stdin), cast(FileIO, self.process.stdout)
        _all.add(self)
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # a user's pipes have a limit
                fcntl.fcntl(self._input, fcntl.F_SETPIPE_SZ, 1 << 20)

    def send(self, header: bytes, arrays: Mapping[str, Array | bytes]) -> None:
        self._write(memoryview(len(header).to_bytes(4, "little") + header))
        for array in arrays.values():
            for piece in _pieces(array):
                self._write(piece)

    def _write(self, data: memoryview) -> None:
        try:
            while data:
                data = data[self._input.write(data) :]
        except OSError as error:  # on Windows a broken pipe may be EINVAL
            raise EOFError from error

    def await_reply(self, bar: Progress) -> Any:
        while True:
            length = self.receive([1], "<u4")[0]
            message = json.loads(self.receive([length], "uint8").tobytes())
            if "values" in message:
                return message
            for text in message["notices"] or []:
                bar.clear()
                notice(text)
            bar.show(message["done"])

    def receive(self, shape: list[int], dtype: str) -> Array:
        array = np.empty(shape, dtype)
        left = array.reshape(-1).view(np.uint8).data
        while left:
            count = self._output.readinto(left)
            if not count:
                raise EOFError
            left = left[count:]
        return array

    def stop(self) -> str:
        """End the process, which first removes its unfinished files, and say how it ended."""
        try:
            self._input.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(_SECONDS_TO_STOP)
        finally:
            self.process.kill()
            status = self.process.wait()
            self._last_words.seek(0)
            words = self._last_words.read(2000).decode(errors="replace").strip()
            self.release()
        if status == -9:
            return "the engine was killed, perhaps for want of memory"
        return f"the engine ended with status {status}: {words}"

    def release(self) -> None:
        for file in self._input, self._output, self._last_words:
            file.close()
        _all.discard(self)


# Single operations on these are atomic, so there is no lock that a fork could leave locked.
_idle: list[_Worker] = []
_all: set[_Worker] = set()


def _drain_idle() -> Iterator[_Worker]:
    with contextlib.suppress(IndexError):
        while True:
            yield _idle.pop()


def _take_worker() -> _Worker:
    for worker in _drain_idle():
        # Variables such as CUDA_VISIBLE_DEVICES are read when a process starts.
        if worker.process.poll() is None and worker.environment == os.environ:
            return worker
        worker.stop()
    return _Worker()


def _disown_all() -> None:
    """In a forked process, let go of the parent's workers, which would otherwise never see their input end."""
    _idle.clear()
    for worker in list(_all):
        worker.process.returncode = 0
        worker.release()


atexit.register(close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)
