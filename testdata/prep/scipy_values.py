"""Writes scipy.json, the values that engine/prep must reproduce: python scipy_values.py."""

import json
from pathlib import Path

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import integrate, signal, stats

Array = NDArray[np.float64]
COLUMNS = 61


def als(x: Array, lam: float, p: float, iterations: int) -> Array:
    """Asymmetric least squares by a dense solve."""
    second = np.diff(np.eye(len(x)), 2, axis=0)
    weights, baseline = np.ones_like(x), x
    for _ in range(iterations):
        baseline = scipy.linalg.solve(np.diag(weights) + lam * second.T @ second, weights * x)
        weights = np.where(x > baseline, p, 1 - p)
    return np.asarray(x - baseline)


def binned(x: Array, count: int) -> Array:
    """Splits each feature into count equal parts, so that bins hold whole parts."""
    return np.asarray(np.repeat(x, count).reshape(count, -1).mean(axis=1))


def main() -> None:
    rng = np.random.default_rng(1)
    axis = np.round(np.linspace(30, 100, COLUMNS) ** 2, 1)
    peaks = sum(h * np.exp(-(((axis - at) / 200) ** 2)) for at, h in [(2500, 40), (5200, 90), (8000, 25)])
    clean = peaks + 30 * np.exp(-axis / 4000)
    rows = np.round([gain * clean + gain**2 + rng.random(COLUMNS) for gain in (1, 2.5, 0.6)], 3)
    x = rows[0]
    slope, intercept = np.polyfit(rows.mean(axis=0), x, 1)
    gradient = signal.savgol_filter(x, 11, 2, deriv=1)
    cases = {
        "tic": x / x.sum(),
        "sqrt": np.sqrt(x),
        "log": np.log1p(x),
        "log:0": np.log(x),
        "snv": stats.zscore(x, ddof=1),
        "msc": (x - intercept) / slope,
        "area": x / integrate.trapezoid(x, axis),
        "savgol": signal.savgol_filter(x, 11, 2),
        "savgol:11:2:1+clip": np.maximum(gradient, 0),
        "savgol:11:2:1+area": gradient / integrate.trapezoid(abs(gradient), axis),
        "als": als(x, 1e6, 0.01, 10),
        "als:100:0.05:2": als(x, 100, 0.05, 2),
        "crop:2000:9000+bin:7": binned(x[(axis >= 2000) & (axis <= 9000)], 7),
    }
    for window, order, deriv in [(3, 0, 0), (5, 4, 3), (11, 2, 1), (15, 3, 2), (21, 6, 4), (COLUMNS, 3, 1)]:
        cases[f"savgol:{window}:{order}:{deriv}"] = signal.savgol_filter(x, window, order, deriv=deriv)
    for count in (1, 10, 60):
        cases[f"bin:{count}"] = binned(x, count)
    stored = {
        "version": scipy.__version__,
        "axis": axis.tolist(),
        "rows": rows.tolist(),
        "first_row": {spec: values.tolist() for spec, values in cases.items()},
    }
    Path(__file__).with_name("scipy.json").write_text(json.dumps(stored) + "\n")


if __name__ == "__main__":
    main()
