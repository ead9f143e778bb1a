"""The Python functions `fit` and `train`."""

import os
import warnings
from collections.abc import Generator
from dataclasses import asdict
from typing import TYPE_CHECKING

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.engine.limits import Limits, idle_options
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Result, Run, Update
from perceptron_tui.errors import check_flag
from perceptron_tui.options import ON
from perceptron_tui.rules.options import Rule

if TYPE_CHECKING:
    from perceptron_tui.experiment.request import Request

File = str | os.PathLike[str]
_TEXTBOOK = Rule()


def fit(
    dataset: Dataset,
    rule: Rule | None = None,
    *,
    epochs: int | None = None,
    max_epochs: int | None = None,
    max_updates: int | None = None,
    split: float | None = None,
    test: File | None = None,
    steady: bool = False,
) -> Result:
    """Train at full speed. Each keyword is the command-line option of the same name.

    >>> gate = Dataset.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, -1, -1, 1])
    >>> result = fit(gate, Rule(rate=0.1))
    >>> result.stop, result.updates, result.bias, result.weights
    ('converged', 18, -0.4, (0.2, 0.3))
    """
    limits = Limits(max_epochs, max_updates, epochs)
    run, test_rows = _start(dataset, rule, limits, split, test, steady)
    return run.finish().tested_on(test_rows)


def train(
    dataset: Dataset,
    rule: Rule | None = None,
    *,
    epochs: int | None = None,
    max_epochs: int | None = None,
    max_updates: int | None = None,
    split: float | None = None,
    test: File | None = None,
    steady: bool = False,
) -> Generator[Update, None, Result]:
    """Yield each update in turn. The generator's return value is what `fit` would give.

    >>> next(train(Dataset.from_arrays([[3, 3], [1, 1]], [1, -1])))
    Update(number=1, epoch=1, row=1, bias=1, weights=(3, 3))
    """
    limits = Limits(max_epochs, max_updates, epochs)
    run, test_rows = _start(dataset, rule, limits, split, test, steady)
    yield from run.updates()
    return run.result().tested_on(test_rows)


def _start(
    dataset: Dataset,
    rule: Rule | None,
    limits: Limits,
    split: float | None,
    test: File | None,
    steady: bool,
) -> tuple[Run, Dataset | None]:
    """The run, and its test rows if it has any."""
    rule = _TEXTBOOK if rule is None else rule
    if not (isinstance(dataset, Dataset) and isinstance(rule, Rule)):
        raise TypeError(
            "fit and train take a Dataset and a Rule. For arrays, write "
            "fit(Dataset.from_arrays(X, y)); for a file, fit(load(path))."
        )
    if split is None and test is None and not steady:
        problem, test_rows, notices = Problem(dataset, rule), None, idle_options(rule, limits)
    else:
        # Imported here, so that a plain run does not wait for the file readers.
        from perceptron_tui.experiment.workspace import open_workspace

        opened = open_workspace(request_for(dataset, rule, limits, split, test, steady))
        problem, test_rows, notices = opened.problem, opened.test, opened.notices
        limits = opened.settings.limits
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
    return Run(problem, limits), test_rows


def request_for(
    dataset: Dataset,
    rule: Rule,
    limits: Limits,
    split: float | None,
    test: File | None,
    steady: bool,
) -> "Request":
    """Turn Python's arguments into the Request that the same command line would make."""
    from perceptron_tui.experiment.request import Request
    from perceptron_tui.experiment.settings import Settings

    check_flag("steady", steady)
    if not isinstance(test, str | os.PathLike | None):
        raise TypeError(
            f"test takes a file's path, not {type(test).__name__}. For arrays, give split, or use "
            "result.predict(X)."
        )
    given = asdict(limits) | {"split": split, "test": test, "steady": ON if steady else None}
    texts = {name: str(value) for name, value in given.items() if value is not None}
    settings = Settings.of(rule).with_transform(dataset.preprocessor).changed(texts)
    return Request(dataset.filled() if steady else dataset, settings)
