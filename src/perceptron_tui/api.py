"""The Python functions `fit`, `train` and `load_model`, and what they return."""

import os
import warnings
from collections.abc import Generator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.limits import MAX_CELLS
from perceptron_tui.data.matching import NewRows
from perceptron_tui.engine.limits import Limits, idle_options
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Result as PlainResult
from perceptron_tui.engine.run import Run, Update
from perceptron_tui.errors import PerceptronError, check_flag
from perceptron_tui.options import ON
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import html_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from perceptron_tui.experiment.request import Request
    from perceptron_tui.figures.animation import Animation
    from perceptron_tui.figures.drawing import Subject
    from perceptron_tui.model.base import Scores
    from perceptron_tui.model.file import Model

File = str | os.PathLike[str]
_TEXTBOOK = Rule()
_MOST_SHOWN = 12


@dataclass(frozen=True)
class Result(PlainResult):
    """A run's result. It keeps no updates, so its figures and its history train the run again."""

    _inputs: tuple[Dataset, Rule, Limits, Dataset | None] | None = field(
        default=None, repr=False, compare=False
    )

    def __getstate__(self) -> dict[str, Any]:
        """A pickled result is a model. It must not carry the user's rows with it."""
        return vars(self) | {"_inputs": None}

    def _again(self) -> tuple[Problem, Limits, Dataset | None]:
        if self._inputs is None:
            raise PerceptronError("A pickled result does not hold its data. Call fit again.")
        dataset, rule, limits, test = self._inputs
        return Problem(dataset, rule), limits, test

    def _subject(self) -> "Subject":
        from perceptron_tui.figures.drawing import Subject

        return Subject.of_run(*self._again())

    def plot(self, kind: str = "boundary", ax: "Axes | None" = None) -> "Axes":
        """Draw the `boundary`, the learning `curve`, the `confusion` matrix or the `weights`."""
        from perceptron_tui.figures.drawing import plot

        return plot(self._subject(), kind, ax)

    def animate(self) -> "Animation":
        """In a notebook, a player that steps through the updates. Its `save` writes a file."""
        from perceptron_tui.figures.animation import Animation

        return Animation(self._subject())

    def history(self) -> "pd.DataFrame":
        """A row for each update: its number, its epoch, its row, the bias and the weights."""
        import pandas as pd

        from perceptron_tui.explain.trace import parameter_name

        problem, limits, _ = self._again()
        indices = range(len(problem.units.start))
        if (self.updates + 1) * len(indices) > MAX_CELLS:
            raise PerceptronError(
                f"This history would have over {MAX_CELLS:,} numbers. Use train to go through it."
            )
        counters, weights = [np.empty((0, 3), np.int64)], [np.empty((0, len(indices)))]
        for chunk in Run(problem, limits):
            log, numbers = chunk.log, np.arange(chunk.first, chunk.updates) + 1
            rows = problem.dataset.rows[log.indices]
            counters.append(np.column_stack([numbers, log.visits // problem.rows + 1, rows]))
            weights.append(problem.units.floats(problem.replay(chunk.before, log)[1:]))
        when = pd.DataFrame(np.concatenate(counters), columns=["update", "epoch", "row"])
        if problem.update_rule.sums_an_epoch:
            when["row"] = None
        names = [parameter_name(problem, index) for index in indices]
        return pd.concat([when, pd.DataFrame(np.concatenate(weights), columns=names)], axis=1)

    def _repr_html_(self) -> str:
        facts = {"stop": self.stop, "updates": self.updates, "epochs": self.epochs}
        facts["misclassified rows"] = self.wrong
        if self.test_rows:
            facts["misclassified test rows"] = f"{self.test_wrong} of {self.test_rows}"
        if self.weights is not None and np.size(self.weights) <= _MOST_SHOWN:
            facts |= {"bias": str(self.bias), "weights": str(self.weights)}
        return html_table("Result", facts)


def _result(run: Run, plain: PlainResult, test: Dataset | None) -> Result:
    inputs = run.problem.dataset, run.problem.rule, run.limits, test
    return Result(**vars(plain.tested_on(test)), _inputs=inputs)


class SavedModel:
    """A model from a file. It finds a frame's columns by name, and an array's by position."""

    def __init__(self, model: "Model") -> None:
        self._model, self.classes = model, model.preprocessor.classes.classes

    def predict(self, X: Any) -> "NDArray[Any]":
        """Each row's class, as text."""
        return np.array(self.classes)[self._scores(X).predicted]

    def decision_function(self, X: Any) -> "NDArray[Any]":
        """Each row's score. With many classes, there is a column for each of `classes`."""
        return np.array(self._scores(X).values)

    def _scores(self, X: Any) -> "Scores":
        rows = NewRows.of_arrays(self._model.preprocessor, X)
        for notice in rows.notices:
            warnings.warn(notice, stacklevel=3)
        return self._model.classifier.scores(rows.features)


def load_model(path: File) -> SavedModel:
    """Open a model that `train --save` or the app has written."""
    from perceptron_tui.model.file import Model
    from perceptron_tui.readers.source import Source

    return SavedModel(Model.read(Source.file(os.fspath(path))))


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
    limits = Limits(epochs=epochs, max_epochs=max_epochs, max_updates=max_updates)
    run, test_rows = _start(dataset, rule, limits, split, test, steady)
    return _result(run, run.finish(), test_rows)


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
    """Yield each update in turn. It takes the options of `fit`, and returns what `fit` would.

    >>> next(train(Dataset.from_arrays([[3, 3], [1, 1]], [1, -1])))
    Update(number=1, epoch=1, row=1, bias=1, weights=(3, 3))
    """
    limits = Limits(epochs=epochs, max_epochs=max_epochs, max_updates=max_updates)
    run, test_rows = _start(dataset, rule, limits, split, test, steady)
    yield from run.updates()
    return _result(run, run.result(), test_rows)


def _start(
    dataset: Dataset,
    rule: Rule | None,
    limits: Limits,
    split: float | None,
    test: File | None,
    steady: bool,
) -> tuple[Run, Dataset | None]:
    """Return the run, and its test rows if it has any."""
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
