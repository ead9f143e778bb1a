"""Facts that make a test result look better than the model is."""

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.explain.terms import categories_in, numbers_in, varying_fields
from perceptron_tui.text import clipped, listed

_LEAST_ROWS, _LEAST_TEST_ROWS = 200, 20
_LEAKING, _EASY_GUESS = 0.99, 0.9
_BINS_PER_CLASS = 200


def duplicates(training: Dataset, test: Dataset) -> int:
    """How many test rows have the same features as a training row."""
    known, wanted = training.columns.row_hashes(), test.columns.row_hashes()
    order = known.argsort()
    matches = order[np.minimum(known[order].searchsorted(wanted), len(known) - 1)]
    likely = np.flatnonzero(known[matches] == wanted)
    differences = training.columns.values[matches[likely]] != test.columns.values[likely]
    return int(np.count_nonzero(differences.sum(axis=1) == 0))


def leaking_columns(training: Dataset, test: Dataset) -> list[str]:
    """The columns that alone predict 99% of the test rows, where guessing gets under 90%."""
    guess = int(np.bincount(training.codes).argmax())
    too_few = len(training) + len(test) < _LEAST_ROWS or len(test) < _LEAST_TEST_ROWS
    if too_few or np.mean(test.codes == guess) >= _EASY_GUESS:
        return []
    classes, found = len(training.classes), []
    for at in varying_fields(test, _LEAKING - _EASY_GUESS):
        field = training.fields[at]
        if field.kind == "words":
            continue
        if field.kind == "category":
            known, asked = categories_in(training, at) + 1, categories_in(test, at) + 1
        else:
            known, asked = _binned(numbers_in(training, at), numbers_in(test, at), classes)
        votes = np.zeros((max(known.max(), asked.max()) + 1, classes))
        np.add.at(votes.ravel(), known * classes + training.codes, 1.0)
        commonest = np.where(votes.any(axis=1), votes.argmax(axis=1), guess)
        if np.mean(commonest[asked] == test.codes) >= _LEAKING:
            found.append(field.name)
    return found


def _binned(training: Floats, test: Floats, classes: int) -> tuple[Ints, Ints]:
    """Each number's nearest quantile of the training rows. Missing values have their own bin."""
    ordered = np.sort(training[~np.isnan(training)])
    centres = np.unique(ordered[:: max(1, len(ordered) // (_BINS_PER_CLASS * classes))])
    edges = np.append(centres[:-1] / 2 + centres[1:] / 2, np.inf)  # NaN sorts after infinity.
    return edges.searchsorted(training), edges.searchsorted(test)


def leak_facts(training: Dataset, test: Dataset) -> list[str]:
    """A sentence for the columns that give the label away, and one for the copied rows."""
    facts = []
    if names := leaking_columns(training, test):
        named = listed(map(clipped, names), len(names))
        subject = f"The column {named}" if len(names) == 1 else f"Each of {named}"
        facts.append(f"{subject} alone predicts at least 99% of the test rows.")
    if copies := duplicates(training, test):
        share = f"{copies:,} in {len(test):,} {'has' if copies == 1 else 'have'}"
        facts.append(f"Of the test rows, {share} the same features as a training row.")
    return facts
