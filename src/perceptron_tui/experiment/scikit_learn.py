"""A fitted linear scikit-learn model, as a dataset and a rule that starts from its weights.

Only the model's public attributes are read, so scikit-learn is never imported.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, IndexedNames
from perceptron_tui.data.frames import table_of_arrays
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import clipped, counted, listed

# Rule takes no smaller number. The predictions are checked afterwards.
_NEGLIGIBLE = 1e-30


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
    table = table_of_arrays(
        values if hasattr(values, "tocsr") else np.asarray(values), numbers_only=True
    )
    count, rows = table.width - 1, table.height
    names = IndexedNames(count) if names is None else [str(name) for name in names]
    features = Features.from_values(table.numbers(range(count)), names)
    titles = tuple(map(str, classes))
    dataset = Dataset.of_features(
        type(steps[-1]).__name__, features, _codes(y, classes, rows), titles
    )
    raw = (
        table_of_arrays(X)
        if (len(steps) > 1 or hasattr(X, "iloc")) and not hasattr(X, "tocsr")
        else None
    )
    dataset = replace(
        dataset,
        table=replace(dataset.table, index=raw.index if raw else None),
        raw_table=raw if len(steps) > 1 else None,
        class_values=tuple(classes),
    )
    # scikit-learn gives a tie to the earlier class.
    rule = Rule(start=weights.tolist(), tie="negative")
    problem = Problem(dataset, rule)
    ours = problem.classifier(problem.units.start).scores(features).predicted
    if differing := np.count_nonzero(ours != _codes(predicted, classes, rows)):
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
