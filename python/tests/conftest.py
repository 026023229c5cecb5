import os

# Without it one of scikit-learn's checks skips itself. SciPy reads it when it is imported.
os.environ["SCIPY_ARRAY_API"] = "1"

import numpy as np
import pytest

import lvqgpu


@pytest.fixture(scope="session")
def blobs():
    """Three classes of 20 rows, well apart in the first two of five features."""
    y = np.arange(60) % 3
    X = np.random.default_rng(0).normal(size=(60, 5))
    X[:, 0] += 8 * (y == 1)
    X[:, 1] += 8 * (y == 2)
    X.flags.writeable = y.flags.writeable = False
    return X, y


@pytest.fixture(scope="session")
def curves():
    """Two classes of spectra, which differ by a band at 1400, and their axis."""
    generator, axis, y = np.random.default_rng(1), np.linspace(1000, 2000, 81), np.arange(40) % 2

    def band(at):
        return np.exp(-(((axis - at) / 40) ** 2))

    X = 1 + np.outer(generator.uniform(2, 3, 40), band(1800)) + np.outer(y, band(1400))
    return X + generator.normal(scale=0.02, size=X.shape), y, axis


@pytest.fixture
def gmlvq():
    return lvqgpu.LVQClassifier(model="gmlvq")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
