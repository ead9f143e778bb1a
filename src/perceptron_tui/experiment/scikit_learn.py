"""A fitted linear scikit-learn model, as a dataset and a rule that starts from its weights.

Only the model's public attributes are read, so scikit-learn is never imported.
"""

from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, IndexedNames
from perceptron_tui.data.frames import table_of_arrays
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError
from perceptron_tui.rules.options import FloatWeights, Rule
from perceptron_tui.text import clipped, counted, listed


class _Linear(NamedTuple):
    """The linear model that an estimator ends in, and the rows as that model is given them."""

    name: str
    weights: Floats
    """One row for two classes, or else a row for each class. The bias comes first."""
    X: Any
    feature_names: Any


def adopt(model: Any, X: Any, y: Any) -> tuple[Dataset, Rule]:
    """Return a dataset and a rule that misclassify at update 0 what `model.predict` does."""
    try:
        # A step with copy=False writes over its input, so the model is only ever given copies.
        given = _copy_for(model, X)
        linear = _linear(model, given, _column_names(given))
        predicted = model.predict(_copy_for(model, X))
    except PerceptronError:
        raise
    except (ValueError, TypeError, KeyError) as error:
        raise PerceptronError(f"The model cannot predict X: {error}") from error
    values, names, classes = linear.X, linear.feature_names, np.asarray(model.classes_).tolist()
    table = table_of_arrays(
        values if hasattr(values, "tocsr") else np.asarray(values), numbers_only=True
    )
    count, rows = table.width - 1, table.height
    names = IndexedNames(count) if names is None else [str(name) for name in names]
    features = Features.from_values(table.numbers(range(count)), names)
    titles = tuple(map(str, classes))
    dataset = Dataset.of_features(linear.name, features, _codes(y, classes, rows), titles)
    has_steps = values is not given or hasattr(model, "steps")
    has_own_table = (has_steps or hasattr(X, "iloc")) and not hasattr(X, "tocsr")
    raw = table_of_arrays(X) if has_own_table else None
    dataset = replace(
        dataset,
        table=replace(dataset.table, index=raw.index if raw else None),
        raw_table=raw if has_steps else None,
        class_values=tuple(classes),
    )
    # scikit-learn gives a tie to the earlier class.
    rule = Rule(start=FloatWeights(linear.weights.ravel()), tie="negative")
    problem = Problem(dataset, rule)
    ours = problem.classifier(problem.units.start).scores(features).predicted
    if differing := np.count_nonzero(ours != _codes(predicted, classes, rows)):
        raise PerceptronError(
            f"On {counted(int(differing), 'row')}, {dataset.name}.predict does not give the class "
            "that its coef_ and intercept_ score highest, so its mistakes cannot be shown. It may "
            "vote on pairs of classes, have its own threshold, or be deciding a tie by rounding."
        )
    return dataset, rule


def _copy_for(model: Any, X: Any) -> Any:
    """A copy of X, with a frame's columns in the order in which the model was fitted."""
    fitted, names = list(getattr(model, "feature_names_in_", ())), _column_names(X)
    if hasattr(X, "iloc") and names and sorted(names) == sorted(fitted):
        X = X[fitted]
    return deepcopy(X)


def _column_names(X: Any) -> list[str] | None:
    return [str(name) for name in X.columns] if hasattr(X, "columns") else None


def _linear(model: Any, X: Any, names: Any) -> _Linear:
    """Follow X through pipelines, searches and other meta-estimators to the linear model."""
    if hasattr(model, "best_estimator_"):
        return _linear(model.best_estimator_, X, names)
    if hasattr(model, "steps"):
        *steps, last = (step for _, step in model.steps)
        for step in steps:
            X, names = _transformed(step, X, names)
        return _linear(last, X, names)
    if hasattr(model, "estimators_") and hasattr(model, "label_binarizer_"):
        return _one_against_the_rest(model, X, names)
    for inner in "estimator_", "final_estimator_":
        if hasattr(model, inner):
            if hasattr(model, "transform"):  # RFE, for one, passes on only some of the columns.
                X, names = _transformed(model, X, names)
            return _linear(getattr(model, inner), X, names)
    names = getattr(model, "feature_names_in_", names)
    return _Linear(type(model).__name__, _weights(model), X, names)


def _one_against_the_rest(model: Any, X: Any, names: Any) -> _Linear:
    first, *others = parts = [_linear(each, X, names) for each in model.estimators_]
    if not all(_same(first.X, other.X) for other in others):
        raise PerceptronError(
            f"Each class of this {type(model).__name__} has features of its own, so they cannot be "
            "shown as one model. Put the steps that make the features in a pipeline before it."
        )
    return first._replace(weights=np.vstack([part.weights for part in parts]))


def _same(one: Any, other: Any) -> bool:
    if one is other:
        return True
    if hasattr(one, "tocsr"):
        return bool(one.shape == other.shape and (one != other).nnz == 0)
    return np.array_equal(one, other)


def _weights(last: Any) -> Floats:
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
    return np.column_stack([np.broadcast_to(last.intercept_, len(slopes)), slopes]).astype(float)


def _transformed(step: Any, X: Any, names: Any) -> tuple[Any, Any]:
    """What a step makes of X, and the new columns' names if the step can tell them."""
    if step in (None, "passthrough") or hasattr(step, "fit_resample"):
        return X, names  # These do nothing to rows that are being predicted.
    if hasattr(step, "steps"):
        for _, inner in step.steps:
            X, names = _transformed(inner, X, names)
        return X, names
    X = step.transform(X)
    try:
        return X, step.get_feature_names_out(getattr(step, "feature_names_in_", names))
    except (AttributeError, ValueError):
        return X, _column_names(X)


def _codes(labels: Any, classes: list[Any], rows: int) -> Any:
    labels = np.asarray(labels)
    if labels.shape not in ((rows,), (rows, 1)):
        raise PerceptronError(f"y needs one label for each of X's {rows} rows, not {labels.shape}.")
    codes = {value: code for code, value in enumerate(classes)}
    try:
        return np.array([codes[label] for label in labels.ravel().tolist()], np.int16)
    except KeyError as error:
        raise PerceptronError(
            f"y has the label {clipped(repr(error.args[0]))}, but the model's classes are "
            f"{listed(map(repr, classes), len(classes))}."
        ) from error
