"""Trading precision for recall, by moving the score above which a model predicts positive."""

from dataclasses import replace
from fractions import Fraction
from typing import Protocol

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Classifier, Criterion, without_rounding
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.voted import Voted


class CutoffOptions(Protocol):
    """The values of --cutoff and --recall."""

    @property
    def cutoff(self) -> Fraction | None: ...

    @property
    def recall(self) -> Fraction | None: ...


def with_cutoff(model: Classifier, cutoff: Fraction | float) -> Classifier:
    """The same scores, but a row is predicted positive only if its score is above `cutoff`."""
    criterion = Criterion(Fraction(str(cutoff)), tie="negative")
    match model:
        case Linear() | Voted(classes=2):
            return replace(model, criterion=criterion)
        case Dual():
            return replace(model, alphas=replace(model.alphas, criterion=criterion))
    raise PerceptronError("A cutoff needs a model of two classes.")


def precision_recall(scores: Floats, codes: Ints) -> tuple[Floats, Floats, Floats]:
    """Falling cutoffs, one just below each distinct score, with the precision and recall of each.

    Without a positive row, every recall is 0.
    """
    distinct, indices, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    found = np.bincount(indices[codes == 1], minlength=len(distinct))[::-1].cumsum()
    below = np.append(distinct[:1] - np.maximum(1, np.abs(distinct[:1])), distinct[:-1])
    # A short decimal near the middle of each gap is easy to type, and safe from rounding.
    gaps = distinct - below
    cutoffs = without_rounding(below + gaps / 2, gaps / 40 + 1e-300)
    cutoffs = np.where((below <= cutoffs) & (cutoffs < distinct), cutoffs, below)
    return cutoffs[::-1], found / sizes[::-1].cumsum(), found / max(1, int(codes.sum()))


def average_precision(scores: Floats, codes: Ints) -> float | None:
    """The mean precision at the scores of the positive rows, or None if there are none."""
    _, precision, recall = precision_recall(scores, codes)
    return float(precision @ np.diff(recall, prepend=0)) if codes.any() else None


def chosen_cutoff(settings: CutoffOptions, model: Classifier, training: Dataset) -> Fraction | None:
    """The cutoff that --cutoff gives or that --recall leads to, if there is one."""
    if settings.recall is None or not training.codes.any():
        return settings.cutoff
    scores = model.scores(training.features).tidy()
    if not np.isfinite(scores).all():  # The run has diverged.
        return None
    cutoffs, _, recall = precision_recall(scores, training.codes)
    return Fraction(str(cutoffs[recall.searchsorted(float(settings.recall))]))
