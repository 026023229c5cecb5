"""What the engine's errors and notices become."""

import inspect
import logging
import os
import warnings
from types import FrameType

LOG = logging.getLogger("lvqgpu")


class SettingError(ValueError):
    """A mistake in the settings."""


class DataError(ValueError):
    """Samples or a file that can't be used, or a training that failed on them."""


class EngineError(RuntimeError):
    """The engine is missing, or has ended without an answer."""


class LVQWarning(UserWarning):
    """Something that the result doesn't show, such as samples that were left out."""


BY_KIND: dict[str, type[Exception]] = {
    "setting": SettingError,
    "data": DataError,
    "missing": FileNotFoundError,
    "file": OSError,
    "panic": EngineError,
}


# How the notices begin that tell of nothing amiss.
_ROUTINE = ("device: cpu (", "device: cuda", "device: checking", "splits: ", "resuming ", "for model.lvq, ")


def notice(text: str) -> None:
    """Warn at the caller's own line, or log what is routine."""
    if text.startswith(_ROUTINE):
        LOG.info(text)
        return
    level = 1
    frame: FrameType | None = inspect.currentframe()
    while frame is not None and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        level += 1
        frame = frame.f_back
    warnings.warn(text, LVQWarning, stacklevel=level)
