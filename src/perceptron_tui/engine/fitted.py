"""A fitted linear scikit-learn model, as a dataset and a rule that starts from its weights.

Only the model's public attributes are read, so scikit-learn is never imported.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from perceptron_tui.data.arrays import read_features
from perceptron_tui.data.dataset import Dataset, ids_of
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Floats
from perceptron_tui.data.text import clipped, counted, listed
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.problem import Problem

# Rule takes no smaller number. The predictions are checked afterwards.
_NEGLIGIBLE = 1e-30
_MOST_CELLS = 30


def adopt(model: Any, X: Any, y: Any) -> tuple[Dataset, Rule]:
    """At update 0 the wrong rows are those of `model.predict`, or this raises."""
    steps = _steps(model)
    weights, classes = _weights(steps[-1]), np.asarray(steps[-1].classes_).tolist()
    try:
        predicted = model.predict(X)
        values, names = _transformed(steps[:-1], X)
    except (ValueError, TypeError, KeyError) as error:
        raise PerceptronError(f"The model cannot predict X: {error}") from error
    names = getattr(steps[-1], "feature_names_in_", None) if names is None else names
    features = read_features(values, names)
    rows = np.arange(1, len(features) + 1)
    codes = _codes(y, classes, len(rows))
    titles = tuple(map(str, classes))
    dataset = Dataset(type(steps[-1]).__name__, features, features, codes, rows, titles)
    own_cells = partial(_own_cells, X) if len(steps) > 1 and not hasattr(X, "tocsr") else None
    dataset = replace(dataset, id_of=ids_of(X), cells_of=own_cells, class_values=tuple(classes))
    # scikit-learn gives a tie to the earlier class.
    rule = Rule(start=weights.tolist(), tie="negative")
    problem = Problem(dataset, rule)
    ours = problem.classifier(problem.units.start).scores(features).predicted
    if differing := np.count_nonzero(ours != _codes(predicted, classes, len(rows))):
        raise PerceptronError(
            f"On {counted(int(differing), 'row')}, {dataset.name}.predict does not give the class "
            "that its coef_ and intercept_ score highest, so its mistakes cannot be shown. It may "
            "vote on pairs of classes, have its own threshold, or be deciding a tie by rounding."
        )
    return dataset, rule


def _steps(model: Any) -> list[Any]:
    """Pipelines laid end to end, without the steps that do nothing to rows being predicted."""
    if hasattr(model, "best_estimator_"):
        return _steps(model.best_estimator_)
    if not hasattr(model, "steps"):
        return [model]
    parts = (part for _, part in model.steps if part not in (None, "passthrough"))
    return [step for part in parts if not hasattr(part, "fit_resample") for step in _steps(part)]


def _weights(last: Any) -> Floats:
    """A row for each vector, bias first."""
    name = type(last).__name__
    if not all(hasattr(last, part) for part in ("coef_", "intercept_", "classes_", "predict")):
        raise PerceptronError(
            f"model must be a fitted linear classifier, such as LogisticRegression, or a pipeline "
            f"that ends in one. This {name} lacks coef_, intercept_ or classes_: it is not fitted, "
            "not linear, or not a classifier."
        )
    slopes = np.atleast_2d(last.coef_.toarray() if hasattr(last.coef_, "toarray") else last.coef_)
    classes = len(last.classes_)
    by_pairs = classes > 2 and hasattr(last, "decision_function_shape")
    if by_pairs or len(slopes) != (classes if classes > 2 else 1):
        raise PerceptronError(
            f"This {name} has no single vector of weights for each class. "
            "LinearSVC and LogisticRegression have."
        )
    weights = np.column_stack([np.broadcast_to(last.intercept_, len(slopes)), slopes]).astype(float)
    return np.where(np.abs(weights) < _NEGLIGIBLE, 0.0, weights)


def _transformed(steps: list[Any], X: Any) -> tuple[Any, Any]:
    """What the last step is given, and its columns' names where every step can tell them."""
    names = [str(name) for name in X.columns] if hasattr(X, "columns") else None
    for step in steps:
        X = step.transform(X)
        try:
            names = list(step.get_feature_names_out(names))
        except (AttributeError, ValueError):
            names = list(X.columns) if hasattr(X, "columns") else None
    return X, names


def _codes(labels: Any, classes: list[Any], rows: int) -> Any:
    labels = np.asarray(labels)
    if labels.shape not in ((rows,), (rows, 1)):
        raise PerceptronError(f"y needs one label for each of X's {rows} rows, not {labels.shape}.")
    places = {value: code for code, value in enumerate(classes)}
    try:
        return np.array([places[label] for label in labels.ravel().tolist()], np.int16)
    except KeyError as error:
        raise PerceptronError(
            f"y has the label {clipped(repr(error.args[0]))}, but the model's classes are "
            f"{listed(map(repr, classes), len(classes))}."
        ) from error


def _own_cells(X: Any, row: int) -> str:
    """A row as it was before the pipeline."""
    cells = X.iloc[row - 1] if hasattr(X, "iloc") else X[row - 1]
    if isinstance(cells, str) or not np.iterable(cells):
        return str(cells)
    pairs = (
        cells.items() if hasattr(cells, "items") else ((f"x{n}", c) for n, c in enumerate(cells))
    )
    texts = [f"{name} {clipped(str(cell), 200)}" for name, cell in pairs]
    return listed(texts, len(texts), _MOST_CELLS)
