"""`debug`: the app on arrays, a DataFrame or a fitted model."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from perceptron_tui.api import File, request_for
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.engine.limits import Limits
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Change, changes_of
from perceptron_tui.experiment.saved import forget, with_unreturned_edits
from perceptron_tui.experiment.scikit_learn import adopt
from perceptron_tui.experiment.workspace import open_workspace
from perceptron_tui.rules.options import Rule
from perceptron_tui.tui.launch import run


def debug(
    X: ArrayLike | Dataset,
    y: ArrayLike | str | None = None,
    rule: Rule | None = None,
    *,
    classes: str | Sequence[Any] | None = None,
    model: Any = None,
    split: float | None = None,
    test: File | None = None,
    steady: bool = False,
) -> list[Change]:
    """Open the app on arrays, on a Dataset, or on a DataFrame and its label column's name.

    With a fitted linear `model` it opens on that model's mistakes. It returns the edits made.
    If it is cut off before that, they come back the next time that it is given the same data.
    """
    if model is not None:
        has_options = steady or any(each is not None for each in (rule, classes, split, test))
        if has_options or isinstance(X, Dataset):
            raise PerceptronError(
                "A model is trained already, so give just debug(X, y, model=model), with X as "
                "model.predict takes it. To see its mistakes on test rows, give those as X and y."
            )
        dataset, rule = adopt(model, *_with_labels(X, y))
    elif not isinstance(X, Dataset):
        missing = "fill" if steady and hasattr(X, "isna") else "ask"
        dataset = Dataset.from_arrays(*_with_labels(X, y), classes=classes, missing=missing)
    elif classes is None:
        dataset = X
    else:
        raise PerceptronError("A Dataset has its classes already. Give classes= to load.")
    request = request_for(dataset, rule or Rule(), Limits(), split, test, steady)
    whole = open_workspace(request).whole  # What does not fit is an exception, not a dialog.
    if not (sys.__stdout__ and sys.__stdout__.isatty()):
        raise PerceptronError(
            "debug needs a terminal. In a notebook, step through a run with fit(dataset).animate()."
        )
    request = with_unreturned_edits(request)
    if model is not None:
        request = replace(request, model_settings=request.settings)

    app = run(request, request.settings)
    status = app.return_code or 0
    if status > 128:  # A signal ended the app, so the script must not go on as if all were done.
        raise SystemExit(status)
    edits = app.controller.returned_edits if app.controller else None
    if edits is None:  # The data never opened, so any restored edits stay for the next call.
        return []
    changes = changes_of(whole, edits, X.index if hasattr(X, "iloc") else None)  # type: ignore[union-attr]
    if not status:  # After a crash the user has not finished, so the record stays.
        forget(request)
    return changes


def _with_labels(X: Any, y: Any) -> tuple[Any, Any]:
    if hasattr(X, "columns") and (y is None or isinstance(y, str)):
        label = X.columns[-1] if y is None else y
        if label not in X.columns:
            raise PerceptronError(f"X has no column '{label}'.")
        return X.drop(columns=label), X[label]
    if y is None:
        raise PerceptronError("debug needs the labels too: debug(X, y).")
    return X, y
