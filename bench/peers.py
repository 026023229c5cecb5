"""PLS-DA and an SVM from scikit-learn, tuned on inner folds, as users would run them instead of lvqgpu.

    peers.py FOLDER

The folder has the samples x (float32), their classes y and groups (int64), and for each split a row of tested (int64).
Prints each peer's mean test accuracy and seconds as JSON.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

# A peer learns from samples and classes, and classifies other samples: a row for each of its settings.
Peer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def plsda(x: np.ndarray, y: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """One fit of up to 40 components answers for each smaller number too."""
    classes, numbers = np.unique(y, return_inverse=True)
    indicators = np.eye(len(classes))[numbers]
    fit = PLSRegression(min(40, x.shape[0] - 1, x.shape[1]), scale=False, max_iter=50).fit(x, indicators)
    estimate, answers = np.tile(indicators.mean(axis=0), (len(unseen), 1)), []
    for scores, loadings in zip(fit.transform(unseen).T, fit.y_loadings_.T, strict=True):
        estimate += np.outer(scores, loadings)
        answers.append(classes[estimate.argmax(axis=1)])
    return np.array(answers)


def svm(x: np.ndarray, y: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """Three widths of the Gaussian kernel times four costs, all from one matrix of distances."""
    distances = euclidean_distances(np.vstack([x, unseen]), x, squared=True) / x.shape[1]
    answers = []
    for gamma in (0.01, 0.1, 1):
        kernel = np.exp(-gamma * distances)
        for cost in (1, 10, 100, 10_000):
            answers.append(SVC(C=cost, kernel="precomputed").fit(kernel[: len(x)], y).predict(kernel[len(x) :]))
    return np.array(answers)


def accuracy(peer: Peer, x: np.ndarray, y: np.ndarray, groups: np.ndarray, tested: np.ndarray) -> float:
    """Tests the setting that three inner folds of the other rows choose, on z-scores."""
    learnt = ~tested
    z = np.nan_to_num(x - np.nanmean(x[learnt], axis=0))
    deviations = z[learnt].std(axis=0)
    z /= np.where(deviations > 0, deviations, 1)
    rows, classes = z[learnt], y[learnt]
    answers = peer(rows, classes, z[tested])
    right = np.zeros(len(answers))
    for inner, held in StratifiedGroupKFold(3, shuffle=True, random_state=0).split(rows, classes, groups[learnt]):
        counts = (peer(rows[inner], classes[inner], rows[held]) == classes[held]).sum(axis=1)
        right = right[: len(counts)] + counts[: len(right)]
    return float(np.mean(answers[right.argmax()] == y[tested]))


def main(folder: Path) -> None:
    y, groups, tested = (np.fromfile(folder / name, np.int64) for name in ("y", "groups", "tested"))
    x = np.fromfile(folder / "x", np.float32).reshape(len(y), -1).astype(float)
    results = {}
    for peer in (plsda, svm):
        began = time.perf_counter()
        mean = np.mean([accuracy(peer, x, y, groups, split > 0) for split in tested.reshape(-1, len(y))])
        results[peer.__name__] = {"accuracy": mean, "seconds": time.perf_counter() - began}
    print(json.dumps(results))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
