"""What to say about the model when a run ends, and a remedy that has been tried and helps."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import Workspace, steady_options, with_features
from perceptron_tui.explain.metrics import Confusion, against_guessing, neglected_class
from perceptron_tui.model.base import Classifier
from perceptron_tui.options import ON

REMEDIES = {
    # An empty text clears an option of the user's that would win over --steady.
    "steady": {"steady": ON}
    | dict.fromkeys(("keep", "order", "order_file", "first_row", "epochs", "max_epochs"), ""),
    "balance": {"balance": ON},
}
"""The changes of options that each remedy stands for."""

_HAND_EXAMPLE_ROWS = 20
# A trial trains on a sample of this size at most, so that it ends in a moment.
_TRIAL_CELLS = 1_000_000
_LEAST_TRIAL_ROWS = 2000
_MOST_TRIAL_EPOCHS = 500


class Advice(NamedTuple):
    text: str
    option: str | None
    """The name of a remedy that did better in a trial, if any did."""


def advice(workspace: Workspace, stop: Stop, model: Classifier) -> Advice | None:
    """Compare the model with guessing. A small hand example gets no advice: it is an exercise."""
    training, test, settings = workspace.dataset, workspace.test, workspace.settings
    if len(training) < _HAND_EXAMPLE_ROWS or stop.reason == "diverged":
        return None
    confusion = confusion_on(training, model)
    unsettled = stop.reason in ("cycle", "limit", "epochs") and not stop.clean
    # Textbooks ask for the weights after so many epochs or updates, however good they are.
    asked = stop.reason == "epochs" or stop.updates == settings.limits.max_updates
    is_an_exercise = asked and settings.rule.keep in ("last", "best")
    needs_help = unsettled and confusion.wrong > 0 and not is_an_exercise
    if not (needs_help or test):
        return None
    tested = confusion_on(test, model) if test else None
    text = against_guessing(confusion, tested, settings.rule.balance)
    return Advice(text, _remedy(workspace, model) if needs_help else None)


def _remedy(workspace: Workspace, model: Classifier) -> str | None:
    """The first remedy that helps, scored on the test rows if there are any."""
    rule, training = workspace.settings.rule, workspace.dataset
    # A kernel and a vote take time in the square of the rows.
    cells = 0 if rule.kernel or rule.keep == "vote" else _TRIAL_CELLS
    rows = max(_LEAST_TRIAL_ROWS, cells // max(1, workspace.problem.row_cells))
    sample, scored = _sample(training, rows), _sample(workspace.test or training, rows)
    now = confusion_on(scored.transformed_like(training), model)
    averaged, rare = rule.keep in ("average", "vote"), neglected_class(now)

    # Until the weights are averaged, a class may be missed only by where the run stopped.
    if averaged and rare is not None and not rule.balance:
        tried = _trial(workspace.settings, "balance", sample, scored)
        if tried and 2 * tried.counts[rare, rare] >= tried.counts[rare].sum():
            return "balance"
    if not averaged or rule.order != "shuffle":
        tried = _trial(workspace.settings, "steady", sample, scored)
        if tried and tried.wrong < 0.9 * now.wrong:
            return "steady"
    return None


def _trial(settings: Settings, remedy: str, sample: Dataset, scored: Dataset) -> Confusion | None:
    """Train with a remedy and score `scored`. Returns None if it clashes with other options."""
    try:
        settings = settings.changed(REMEDIES[remedy])
        if settings.steady:
            settings = settings.changed(steady_options(settings, sample, from_file=False))
        data = with_features(sample, settings.data)
        epochs = min(_MOST_TRIAL_EPOCHS, settings.limits.epoch_limit(settings.rule.order))
        result = Run(Problem(data, settings.rule), Limits(epochs=epochs)).finish()
    except PerceptronError:
        return None
    return confusion_on(scored.transformed_like(data), result.line)


def _sample(data: Dataset, rows: int) -> Dataset:
    return data.part(np.random.RandomState(0).random_sample(len(data)) * len(data) < rows)


def confusion_on(data: Dataset, model: Classifier) -> Confusion:
    return Confusion.of(data.codes, model.scores(data.features).predicted, data.classes)
