"""A scikit-learn estimator. This is the only module that imports scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from perceptron_tui.api import fit
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, IndexedNames
from perceptron_tui.data.limits import MAX_CLASSES, MAX_VALUE
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Classifier, Scores
from perceptron_tui.rules.options import Rule
from perceptron_tui.rules.table import RULES
from perceptron_tui.text import counted

_ACCEPTED = {"accept_sparse": "csr", "dtype": np.float64}


class PerceptronClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`fit` as an estimator. It takes the options of Rule and the limits; None means the default.

    >>> model = PerceptronClassifier().fit([[0, 0], [1, 0], [0, 1], [1, 1]], [0, 0, 0, 1])
    >>> model.intercept_.tolist(), model.coef_.tolist(), model.n_updates_
    ([-4.0], [[2.0, 3.0]], 18)
    """

    # scikit-learn reads the options from this signature, so each has to be named here.
    def __init__(
        self,
        *,
        rule: str = "perceptron",
        rate: float | None = None,
        start: Any = None,
        bias: str | None = None,
        tie: str | None = None,
        threshold: float | None = None,
        margin: float | None = None,
        order: str | None = None,
        seed: int | None = None,
        first_row: int | None = None,
        order_file: str | None = None,
        keep: str | None = None,
        kernel: str | None = None,
        degree: int | None = None,
        offset: float | None = None,
        gamma: float | None = None,
        cap: float | None = None,
        decay: float | None = None,
        decay_by: str | None = None,
        balance: bool | None = None,
        epochs: int | None = None,
        max_epochs: int | None = None,
        max_updates: int | None = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name != "self"}
        self.__dict__.update(options)

    def fit(self, X: Any, y: Any) -> "PerceptronClassifier":
        X, y = validate_data(self, X, y, **_ACCEPTED)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if not 2 <= (count := len(self.classes_)) <= MAX_CLASSES:
            raise PerceptronError(
                f"y has {counted(count, 'class', 'classes')}. Training needs 2 to {MAX_CLASSES:,}."
            )
        options = self.get_params()
        limits = {name: options.pop(name) for name in ("epochs", "max_epochs", "max_updates")}
        # A kernel's model keeps rows, which must not change when the caller's array does.
        features = _features(X.copy() if options["kernel"] else X)
        dataset = Dataset.of_features("X", features, codes, tuple(map(str, range(count))))
        result = fit(dataset, Rule(**options), **limits)
        if result.stop == "diverged":
            raise PerceptronError(f"Training diverged. Try rate={result.ending.limit}.")
        self._model: Classifier = result.line
        self.stop_, self.n_iter_, self.n_updates_ = result.stop, result.epochs, result.updates
        for name in ("coef_", "intercept_"):  # A kernel or a vote has none, even after a refit.
            self.__dict__.pop(name, None)
        if result.weights is not None:
            self.coef_ = np.array(result.weights, float, ndmin=2)
            self.intercept_ = np.array(result.bias, float, ndmin=1)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        predicted = self._scores(X).predicted
        return np.asarray(self.classes_[predicted])

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Each row's score less the threshold. With many classes, there is a column for each."""
        scores = self._scores(X)
        return np.ascontiguousarray(scores.values - float(scores.criterion.threshold))

    def _scores(self, X: Any) -> Scores:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_ACCEPTED)
        return self._model.scores(_features(X))

    def __sklearn_tags__(self) -> Any:
        tags, options = super().__sklearn_tags__(), self.get_params()
        rule = RULES.get(options["rule"])
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = bool(
            rule and rule.many_classes and not options["kernel"]
        )
        return tags


def _features(X: Any) -> Features:
    """scikit-learn has checked X, so a dense array need not be read as a table, or copied."""
    values = X if isinstance(X, np.ndarray) else csr_array(X, copy=True)
    features = Features.from_values(values, IndexedNames(X.shape[1]))
    if features.largest.max() > MAX_VALUE:
        raise PerceptronError(f"X has values beyond {MAX_VALUE:g}. Scale them down.")
    return features
