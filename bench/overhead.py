"""What a call from Python costs beyond the engine's own time and memory. "make bench-python" runs it."""

import argparse
import io
import logging
import statistics
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import lvqgpu

FEATURES = 3696


class EngineClock(logging.Handler):
    """Adds up the engine's own time, which the package logs for each call."""

    seconds = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.DEBUG and isinstance(record.args, tuple):
            self.seconds += float(str(record.args[1]))


def timed(clock: EngineClock, work: Callable[[], object]) -> tuple[float, float]:
    """The engine's seconds, and the further ones of the whole call."""
    clock.seconds = 0
    began = time.perf_counter()
    work()
    return clock.seconds, time.perf_counter() - began - clock.seconds


def python_peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def spectra(rows: int) -> tuple[Any, Any, Any]:
    """Rows of example:spectra with fresh noise, their labels, and the axis."""
    X, y, _ = lvqgpu.read("example:spectra")
    picked = np.arange(rows) % len(X)
    values = X.to_numpy()[picked]
    generator, spread = np.random.default_rng(0), X.std().to_numpy()
    for row in values:
        row += spread * generator.standard_normal(FEATURES)
    return values, np.asarray(y)[picked], X.columns


def measure(clock: EngineClock, title: str, X: Any, y: Any, repeats: int, **settings: Any) -> None:
    model = lvqgpu.LVQClassifier(verbose=False, device="cpu", **settings)
    calls: dict[str, Callable[[], object]] = {"fit": lambda: model.fit(X, y), "predict": lambda: model.predict(X)}
    for name, work in calls.items():
        lvqgpu.close()
        _, first = timed(clock, work)
        engine, later = zip(*(timed(clock, work) for _ in range(repeats)))
        print(
            f"| {title} | `{name}` | {1e3 * statistics.median(engine):.1f} | {1e3 * statistics.median(later):.1f} "
            f"| {1e3 * first:.1f} | {python_peak(work) / 1e6:.1f} of {np.asarray(X).nbytes / 1e6:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20000, help="rows of the large case")
    parser.add_argument("--repeats", type=int, default=15, help="calls of the small case, whose median is given")
    arguments = parser.parse_args()
    clock, log = EngineClock(), logging.getLogger("lvqgpu")
    log.addHandler(clock)
    log.setLevel(logging.DEBUG)

    print("| data | call | engine, ms | further ms | the same, of a first call | Python's peak MB, of the data's |")
    print("| --- | --- | --- | --- | --- | --- |")
    X, y, axis = spectra(100)
    measure(clock, f"100 × {FEATURES}, array", X, y, arguments.repeats)
    frame = pd.read_csv(io.StringIO(pd.DataFrame(X, columns=axis).to_csv(index=False)))
    measure(clock, f"100 × {FEATURES}, frame from `read_csv`", frame, y, arguments.repeats)
    X, y, _ = spectra(arguments.rows)
    # The model is a cheap one, since what is measured is the way to it.
    cheap = {"model": "glvq", "preprocess": "none", "epochs": 1, "calibrate": "off"}
    measure(clock, f"{len(X)} × {FEATURES}, array", X, y, 1, **cheap)
    measure(clock, f"{len(X)} × {FEATURES}, column by column", np.asfortranarray(X), y, 1, **cheap)


if __name__ == "__main__":
    main()
