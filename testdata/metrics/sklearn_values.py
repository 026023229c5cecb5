"""Writes sklearn.json, the values that engine/metrics must reproduce: python sklearn_values.py."""

import json
from pathlib import Path

import numpy as np
import sklearn
from scipy import stats
from sklearn import metrics


def scored(rng: np.random.Generator, rows: int, classes: int, present: int, decimals: int) -> dict[str, object]:
    """Few decimals make ties; classes from present on have no sample."""
    truth = rng.integers(present, size=rows)
    scores = np.round(rng.normal(size=(rows, classes)) + np.eye(classes)[truth], decimals)
    predicted = scores.argmax(axis=1)
    per_class = []
    for c in range(present):
        fpr, tpr, thresholds = metrics.roc_curve(truth == c, scores[:, c], drop_intermediate=False)
        per_class.append(
            {
                "sensitivity": metrics.recall_score(truth == c, predicted == c),
                "specificity": metrics.recall_score(truth != c, predicted != c),
                "auc": metrics.roc_auc_score(truth == c, scores[:, c]),
                "fpr": fpr.tolist(),
                "tpr": tpr.tolist(),
                "thresholds": thresholds[1:].tolist(),
            }
        )
    return {
        "classes": classes,
        "truth": truth.tolist(),
        "predicted": predicted.tolist(),
        "scores": scores.ravel().tolist(),
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced": metrics.balanced_accuracy_score(truth, predicted),
        "confusion": metrics.confusion_matrix(truth, predicted, labels=range(classes)).tolist(),
        "macro": metrics.roc_auc_score(np.eye(present)[truth], scores[:, :present], average="macro"),
        "present": per_class,
    }


def paired(rng: np.random.Generator, splits: int, ratio: float) -> dict[str, object]:
    first, second = rng.binomial(20, 0.85, splits) / 20, rng.binomial(20, 0.75, splits) / 20
    gaps = first - second
    error = np.sqrt((1 / splits + ratio) * gaps.var(ddof=1))
    low, high = stats.t.interval(0.95, splits - 1, gaps.mean(), error)
    return {
        "first": first.tolist(),
        "second": second.tolist(),
        "ratio": ratio,
        "want": {
            "pairs": splits,
            "mean": gaps.mean(),
            "sd": gaps.std(ddof=1),
            "wins": int((gaps > 0).sum()),
            "ties": int((gaps == 0).sum()),
            "losses": int((gaps < 0).sum()),
            "low": low,
            "high": high,
            "p": 2 * stats.t.sf(abs(gaps.mean()) / error, splits - 1),
        },
    }


def main() -> None:
    rng = np.random.default_rng(1)
    shapes = [(40, 2, 2, 6), (60, 2, 2, 0), (50, 4, 4, 1), (30, 4, 3, 0), (12, 2, 2, -2)]
    stored = {
        "version": sklearn.__version__,
        "scored": [scored(rng, *shape) for shape in shapes],
        "paired": [paired(rng, splits, ratio) for splits, ratio in [(2, 1.0), (5, 0.25), (100, 1 / 9)]],
    }
    Path(__file__).with_name("sklearn.json").write_text(json.dumps(stored) + "\n")


if __name__ == "__main__":
    main()
