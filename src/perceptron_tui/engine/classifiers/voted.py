"""The voted perceptron: the weights after each visit cast one vote."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, Mask, slices
from perceptron_tui.engine.classifiers.base import (
    Classifier,
    Criterion,
    Judgement,
    Scores,
    Signs,
    Standing,
    rounding_bound,
)
from perceptron_tui.engine.classifiers.linear import Linear

Tallies = WeakKeyDictionary[Features, tuple[int, Floats]]


@dataclass(frozen=True, eq=False)
class Voted(Classifier):
    voter: Callable[[int], Classifier]
    votes: Sequence[int]
    """For each voter, the visits that it lasted. Those from `last` on are not yet in."""
    last: int
    last_votes: int
    classes: int
    tallies: Tallies = field(default_factory=WeakKeyDictionary)
    """The votes of so many voters, shared along a run so that a step counts only one more."""
    criterion = Criterion()

    def scores(self, features: Features) -> Scores:
        closed, rows = self.last, np.arange(len(features))
        counted, tally = self.tallies.get(features) or (0, np.zeros((len(rows), self.classes)))
        tally, (first, last) = tally.copy(), sorted((counted, closed))
        for part in slices(last - first, len(rows) + features.count):
            voters = range(first + part.start, first + part.stop)
            votes = np.array(self.votes[voters.start : voters.stop], float)
            votes *= 1 if closed > counted else -1
            choices = _choices([self.voter(number) for number in voters], features)
            for code in range(self.classes):
                tally[:, code] += votes @ (choices == code)
        self.tallies[features] = closed, tally.copy()
        tally[rows, self.voter(closed).scores(features).predicted] += self.last_votes
        return _VotedScores(tally)

    def judge(self, dataset: Dataset, index: int) -> Judgement:
        scores, code = self.scores(dataset.features), dataset.codes
        score = Fraction(scores.leads(code)[index] if self.classes > 2 else scores.values[index])
        wrong = scores.predicted[index] != code[index]
        standing = Standing.when_wrong(-abs(score)) if wrong else Standing.RIGHT
        return Judgement(score, int(scores.rivals(code)[index]), standing)


def _choices(voters: list[Classifier], features: Features) -> Ints:
    lines = [voter for voter in voters if isinstance(voter, Linear)]
    if not lines:
        return np.array([voter.scores(features).predicted for voter in voters])
    floats, cut = np.array([line.floats for line in lines]), float(lines[0].criterion.threshold)
    gaps = features.times(floats[:, 1:].T).T + (floats[:, :1] - cut)
    sizes = features.reach(np.abs(floats[:, 1:])) + np.abs(floats[:, 0]) + abs(cut)
    choices = (gaps > 0).view(np.int8)
    for place in np.flatnonzero(np.abs(gaps).min(axis=1) <= rounding_bound(features.terms, sizes)):
        choices[place] = lines[place].scores(features).predicted
    return choices


class _VotedScores(Scores):
    """Of two classes, the score is the votes for the positive one less those against."""

    criterion = Criterion()

    def __init__(self, tally: Floats) -> None:
        self._tally = tally
        self.values = tally if tally.shape[1] > 2 else tally[:, 1] - tally[:, 0]

    @cached_property
    def predicted(self) -> Ints:
        return np.asarray(self._tally.argmax(axis=1))

    def wrong(self, codes: Ints) -> Mask:
        return np.asarray(self.predicted != codes)

    def rivals(self, codes: Ints) -> Ints:
        others = self._tally.copy()
        others[np.arange(len(codes)), codes] = -1
        return np.asarray(others.argmax(axis=1))

    def leads(self, codes: Ints) -> Floats:
        rows = np.arange(len(codes))
        return np.asarray(self._tally[rows, codes] - self._tally[rows, self.rivals(codes)])

    def tidy(self, indices: slice = slice(None)) -> Floats:
        values = self.values[indices]
        return values if values.ndim == 1 else np.asarray(values.max(axis=1))

    def sides(self, cut: Fraction) -> Signs:
        return np.sign(self.values - float(cut)).astype(np.int8)
