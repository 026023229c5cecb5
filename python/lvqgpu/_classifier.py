"""The scikit-learn estimator."""

from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import _options
from ._errors import DataError, SettingError, notice
from ._labels import Labels, from_names, group_names, vector
from ._options import RandomState, StrPath, absolute, options
from ._report import Evaluation, Report
from ._samples import Samples
from ._settings import HELP, Settings
from ._start import Start
from ._worker import Array, Reply, call

# Samples go to the engine in parts of so many values, so that predicting takes little memory.
_VALUES_IN_PART = 4 << 20
_BAND_COLUMNS = "from to feature alone supported p recurrence peak higher lower effect".split()


class Projection(NamedTuple):
    """Samples and prototypes, a row each, on a model's map, and each axis's share of the samples' variance."""

    samples: Array
    prototypes: Array
    shares: Array


def _may_have_probabilities(estimator: "LVQClassifier") -> bool:
    if hasattr(estimator, "_has_probabilities"):
        return estimator._has_probabilities
    return estimator.calibrate not in ("off", False) or str(estimator.model).endswith("rslvq")


@dataclass(kw_only=True, eq=False, repr=False)
class LVQClassifier(Settings, ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A Learning Vector Quantization classifier. Without settings, it chooses its model from the training rows.

    Parameters
    ----------
    axis : array of numbers
        each column's position, such as its wavenumber (default: a frame's names, if all are numbers)
    positive : label
        the positive class (default: the rarer of two)
    keep_metric : bool
        keep all of Ω or the whitening, which can hold the training rows
    random_state : int, RandomState or None
        decides everything that is random; None draws from NumPy's generator
    device : str
        auto, cpu, cuda (all GPUs) or cuda:N
    precision : Literal["float32", "float64"]
        that of training (default: the least that the distance allows)
    threads : int
        cores to use; results don't depend on it (default: OMP_NUM_THREADS, or all)
    verbose : bool
        show the progress of a long call (default: in a terminal or a notebook)
    """

    axis: ArrayLike | None = None
    positive: Any = None
    keep_metric: bool = False
    random_state: RandomState = 0
    device: str = "auto"
    precision: Literal["float32", "float64"] | None = None
    threads: int | None = None
    verbose: bool | None = None

    def fit(self, X: Any, y: Any, groups: Any = None, *, start: "LVQClassifier | Start | None" = None) -> Self:
        """Train on a row for each sample. NaN is a missing value. The inner folds keep each of `groups` together.

        `start` is a trained classifier, this one too, or a `Start` with prototypes and a metric.
        """
        samples, labels = Samples.of(X, self.axis, fewest=2), Labels.of(y)
        settings = _options.grid({field.name: getattr(self, field.name) for field in fields(Settings)}, labels.names)
        for name, values in settings.items():
            if len(values) > 1:
                name = name.replace("-", "_")
                raise SettingError(f"{name} has several values: fit trains one model, and study compares several")
        compute = _options.compute(
            random_state=self.random_state,
            threads=self.threads,
            positive=self.positive,
            keep_metric=self.keep_metric,
            device=self.device,
            precision=self.precision,
        )
        request = {"settings": settings, "compute": compute, **samples.labelled(labels, y, groups)}
        arrays = samples.arrays()
        if isinstance(start, LVQClassifier):
            check_is_fitted(start)
            arrays["model"] = start._file
        elif isinstance(start, Start):
            arrays |= start._arrays(samples.headers)
            request["prototype_labels"] = start._label_names(labels)
        elif start is not None:
            raise SettingError(f"start: expected a trained LVQClassifier or a Start, got {type(start).__name__}")
        self._adopt(call("fit", request, arrays, progress=self.verbose), labels)
        return self

    def predict(self, X: Any) -> Array:
        """Each sample's likeliest class, or its cheapest under costs. It warns of unknown samples: see `verdicts`."""
        answers = self._answer_all(X)
        if "unknown" in answers["verdicts"]:
            notice("some samples are unlike all training samples, and their class means little: see verdicts(X)")
        classes: Array = self.classes_[self._place_of[answers["likeliest"]]]
        return classes

    @available_if(_may_have_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Each sample's probability of each of `classes_`, calibrated on held-out rows."""
        return self._by_class(self._answer_all(X)["probabilities"])

    def decision_function(self, X: Any) -> Array:
        """A score for each of `classes_`, which is above 0 for the predicted one. Of two, only the second's."""
        scores = self._by_class(self._answer_all(X)["scores"])
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy of `predict`. Unlike scikit-learn's own, it takes labels of any type."""
        truth, predicted = vector(y), self.predict(X)
        if self.classes_.dtype.kind not in "biuf" or truth.dtype.kind not in "biuf":
            truth, predicted = (np.array(Labels.of(labels).by_sample()) for labels in (truth, predicted))
        return float(accuracy_score(truth, predicted, sample_weight=sample_weight))

    def verdicts(self, X: Any, groups: Any = None, *, bias: float = 0, reject: float = 0) -> pd.DataFrame:
        """The table of `lvqgpu predict`: each sample's prediction, with its verdict and all that is behind them.

        A sample that is unknown or unusable, or whose margin is under `reject`, has no prediction. `bias` is taken
        off the positive class's distance. With `groups`, the table has a row for each group, from its replicates.
        """
        samples = self._samples(X)
        answers = self._answer(samples, groups, bias=bias, reject=reject)
        places = np.where(answers["classes"] < 0, -1, self._place_of[answers["classes"]])
        table: dict[str, Any] = {
            "prediction": pd.Categorical.from_codes(places, pd.Index(self.classes_, tupleize_cols=False)),
            "margin": answers["margins"],
        }
        for title, name in ("score", "scores"), ("probability", "probabilities"):
            if name in answers:
                columns = self._by_class(answers[name]).T
                table |= {f"{title}_{label}": column for label, column in zip(self._names, columns, strict=True)}
        table |= {"typicality": answers["typicality"], "verdict": answers["verdicts"], "reason": answers["reasons"]}
        table |= {"prototype": answers["prototypes"], "distance": answers["distances"]}
        if groups is None:
            return pd.DataFrame(table, index=samples.index)
        table |= {name: answers[name] for name in ("replicates", "pooled", "agreeing")}
        return pd.DataFrame(table, index=pd.Index(vector(groups)[answers["first_rows"]], name="group"))

    def evaluate(
        self, X: Any, y: Any, groups: Any = None, *, per_group: bool = False, bias: float = 0, reject: float = 0
    ) -> Evaluation:
        """Test the model on new samples, as `lvqgpu eval` does. Each of `groups` counts as one in the intervals."""
        samples, threads = self._samples(X), _options.threads_or_share(self.threads)
        request = samples.labelled(Labels.of(y), y, groups)
        request["options"] = options(per_group=per_group, bias=bias, reject=reject, threads=threads)
        reply = self._ask("evaluate", samples, request)
        page = Report(reply.arrays["page"].tobytes().decode())
        return Evaluation(reply.values["results"], page, reply.values["summary"])

    def transform(self, X: Any) -> Array:
        """The samples under the model's metric, on the axes along which its prototypes differ."""
        return np.concatenate([reply.arrays["samples"] for reply in self._in_parts("transform", self._samples(X))])

    def project(self, X: Any, dims: int = 2) -> Projection:
        """The report's map. Unlike those of `transform`, its origin and its later axes depend on all of X."""
        arrays = self._ask("project", self._samples(X), {"options": options(dims=dims)}).arrays
        return Projection(arrays["samples"], arrays["prototypes"], arrays["shares"])

    def report(self, X: Any = None, y: Any = None, *, axis_title: str | None = None) -> Report:
        """The model's page, with any samples on its map."""
        check_is_fitted(self)
        request: dict[str, Any] = {"options": options(axis_title=axis_title)}
        samples = None if X is None else self._samples(X)
        if samples is not None:
            request |= {"ids": samples.ids(), "labels": None if y is None else Labels.of(y).by_sample()}
        return Report(self._ask("report", samples, request).arrays["page"].tobytes().decode())

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model file that `load` and the command read. Only with `force` does it replace another kind."""
        check_is_fitted(self)
        self._ask("save", None, {"path": absolute(path), "force": bool(force)})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _adopt(self, reply: Reply, labels: Labels) -> None:
        """Take the state of a model that the engine has trained or read."""
        facts, arrays = reply.values["model"], reply.arrays
        place_of_name = {name: place for place, name in enumerate(labels.names)}
        self._file = arrays["model"].tobytes()
        # The engine sorts its classes by their names, and classes_ has them by their values.
        self._place_of = np.array([place_of_name[name] for name in facts["classes"]])
        self._names = labels.names
        self._has_probabilities: bool = facts["probabilities"]
        self._knows_columns = facts["input_names"] is not None or "input_axis" in arrays
        self._n_features_out: int = facts["axes"]
        self.classes_: Array = labels.classes
        self.n_features_in_: int = facts["inputs"]
        self.__dict__.pop("feature_names_in_", None)
        axis = arrays.get("input_axis")
        if facts["input_names"] is not None:
            names = np.array(facts["input_names"], dtype=object)
            self.feature_names_in_ = names[_column_order(facts["order"], axis, axis)]
        self._explain(reply)

    def _explain(self, reply: Reply) -> None:
        """Set the attributes that people read."""
        facts, arrays = reply.values["model"], reply.arrays
        order = _column_order(facts["order"], arrays.get("input_axis"), arrays.get("column_axis"))

        def by_column(name: str) -> Array | None:
            return arrays[name][..., order] if name in arrays else None

        self.prototypes_: Array = arrays["prototypes"][:, order]
        self.prototype_labels_: Array = self.classes_[self._place_of[arrays["prototype_classes"]]]
        self.columns_ = by_column("column_axis")
        if self.columns_ is None and facts["column_names"] is not None:
            self.columns_ = np.array(facts["column_names"], dtype=object)
        self.omega_ = by_column("omega")
        if self.omega_ is not None and "matrix_of" in arrays:
            self.omega_ = self.omega_.reshape(-1, facts["rank"], self.omega_.shape[1])[arrays["matrix_of"]]
        self.relevances_ = by_column("relevances")
        self.importance_ = by_column("importance")
        self.eigenvalues_ = arrays.get("eigenvalues")
        self.bands_ = self._bands(facts["bands"])
        self.settings_: dict[str, Any] = {name.replace("-", "_"): value for name, value in facts["settings"].items()}
        self.description_: str = facts["description"]
        self.cost_: float | None = facts["cost"]
        self.choice_: str | None = reply.values.get("choice")
        self.stopped_: str | None = reply.values["stopped"] or None
        self.history_ = pd.DataFrame(reply.values["history"], columns=["epoch", "cost", "train_error"])

    def _bands(self, bands: list[dict[str, Any]] | None) -> pd.DataFrame:
        table = pd.DataFrame(bands, columns=_BAND_COLUMNS)
        for column in "higher", "lower":
            table[column] = self.classes_[[self._names.index(name) for name in table[column]]]
        return table.drop(columns="feature") if table["feature"].isna().all() else table

    def _by_class(self, table: Array) -> Array:
        """Put the engine's columns in the order of classes_."""
        return table[:, np.argsort(self._place_of)]

    def _samples(self, X: Any) -> Samples:
        check_is_fitted(self)
        samples = Samples.of(X)
        if self.axis is not None:  # it took the place of the names' numbers in training too
            samples.axis = None
            samples.headers = samples.headers if hasattr(self, "feature_names_in_") else None
        matched = self._knows_columns and (samples.headers is not None or samples.axis is not None)
        if not matched and samples.values.shape[1] != self.n_features_in_:
            raise DataError(
                f"X has {samples.values.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return samples

    def _ask(self, operation: str, samples: Samples | None, request: dict[str, Any]) -> Reply:
        if samples is None:
            return call(operation, request, {"model": self._file}, progress=self.verbose)
        arrays = {"model": self._file, **samples.arrays()}
        return call(operation, samples.fields() | request, arrays, progress=self.verbose)

    def _in_parts(self, operation: str, samples: Samples, **given: Any) -> list[Reply]:
        # Each part brings the model along, so a large model gets large parts.
        rows = max(max(_VALUES_IN_PART, len(self._file)) // samples.values.shape[1], 1)
        return [
            self._ask(operation, samples.part(first, first + rows), {"first_row": first, "options": options(**given)})
            for first in range(0, len(samples.values), rows)
        ]

    def _answer(self, samples: Samples, groups: Any = None, **given: Any) -> dict[str, Any]:
        given["threads"] = _options.threads_or_share(self.threads)
        if groups is None:
            parts = self._in_parts("predict", samples, **given)
        else:
            request = {"groups": group_names(groups), "options": options(per_group=True, **given)}
            parts = [self._ask("predict", samples, request)]
        numbers = {name: np.concatenate([part.arrays[name] for part in parts]) for name in parts[0].arrays}
        texts = {name: [text for part in parts for text in part.values[name]] for name in parts[0].values}
        return numbers | texts

    def _answer_all(self, X: Any) -> dict[str, Any]:
        """Refuse a sample that has no answer, since an array of classes has no place to say so."""
        answers = self._answer(self._samples(X))
        if "unusable" in answers["verdicts"]:
            row = answers["verdicts"].index("unusable")
            raise DataError(f"X, row {row}: {answers['reasons'][row]}; verdicts(X) goes on past such samples")
        return answers


LVQClassifier.__doc__ = (LVQClassifier.__doc__ or "").rstrip() + "\n" + HELP


def _column_order(order: dict[str, Any], inputs: Array | None, columns: Array | None) -> Array | slice:
    """What puts a model's columns, whose axis rises, in the order that the training data had."""
    if order["direction"] == "falling":
        return slice(None, None, -1)
    if order["direction"] == "shuffled" and inputs is not None and columns is not None and set(columns) <= set(inputs):
        return np.argsort(np.array(order["places"])[np.searchsorted(inputs, columns)])
    return slice(None)


def load(path: StrPath) -> LVQClassifier:
    """Read a model file. Its classes are whole numbers or truth values if all their names are, and else text."""
    return loaded(path, None)


def loaded(path: StrPath, labels: Labels | None) -> LVQClassifier:
    reply = call("load", {"path": absolute(path)}, {})
    facts = reply.values["model"]
    labels = labels or Labels.of(from_names(facts["classes"]))
    settings = {name.replace("-", "_"): value for name, value in facts["settings"].items()}
    estimator = LVQClassifier(random_state=facts["seed"], **settings)
    if facts["positive"]:
        estimator.positive = labels.classes[labels.names.index(facts["positive"])]
    estimator._adopt(reply, labels)
    return estimator
