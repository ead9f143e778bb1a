"""The voted perceptron: the weights after each visit cast one vote."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, Mask, slices
from perceptron_tui.model.base import (
    Classifier,
    Criterion,
    Judgement,
    Scores,
    Signs,
    Standing,
    rounding_bound,
)
from perceptron_tui.model.linear import Linear

Tallies = WeakKeyDictionary[Features, tuple[int, Floats]]
MOST_VOTE_CELLS = 100_000_000
_BLOCK_CELLS = 1 << 19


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
    criterion: Criterion = field(default_factory=Criterion)
    """Of two classes, its threshold is the lead in votes that the positive one must exceed."""

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the voters themselves, and not the run that makes them."""
        voters = [self.voter(number) for number in range(self.last + 1)]
        votes = self.votes[: self.last]
        fields = voters.__getitem__, votes, self.last, self.last_votes, self.classes
        return partial(Voted, criterion=self.criterion), fields

    def preparing(self, features: Features) -> Iterator[float]:
        return (share for share, _ in self._counting(features))

    def _counting(self, features: Features) -> Iterator[tuple[float, Floats]]:
        """The share done and the tally so far, up to that of the voters before the last."""
        counted, tally = self.tallies.get(features) or (0, None)
        if tally is None or abs(counted - self.last) > self.last:
            counted, tally = 0, np.zeros((len(features), self.classes))
        yield 0, tally
        direction = 1 if self.last >= counted else -1
        numbers = range(*sorted((counted, self.last)))[::direction]
        for part in slices(len(numbers), len(features) + features.count, _BLOCK_CELLS):
            votes = direction * np.array([self.votes[number] for number in numbers[part]], float)
            choices = _choices([self.voter(number) for number in numbers[part]], features)
            # A new array each time, since another thread may be reading the last one.
            tally = tally + np.array([votes @ (choices == k) for k in range(self.classes)]).T
            self.tallies[features] = counted + direction * part.stop, tally
            yield part.stop / len(numbers), tally

    def scores(self, features: Features) -> Scores:
        ((_, tally),) = deque(self._counting(features), maxlen=1)
        tally, last = tally.copy(), self.voter(self.last).scores(features)
        tally[np.arange(len(features)), last.predicted] += self.last_votes
        return _VotedScores(tally, self.criterion)

    def judge(self, dataset: Dataset, index: int) -> Judgement:
        scores, code = self.scores(dataset.features), dataset.codes
        score = Fraction(scores.margins(code)[index] if self.classes > 2 else scores.values[index])
        wrong = scores.predicted[index] != code[index]
        gap = abs(score - self.criterion.threshold)
        standing = Standing.when_wrong(-gap) if wrong else Standing.RIGHT
        return Judgement(score, int(scores.best_others(code)[index]), standing)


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

    def __init__(self, tally: Floats, criterion: Criterion) -> None:
        self._tally, self.criterion = tally, criterion
        self.values = tally if tally.shape[1] > 2 else tally[:, 1] - tally[:, 0]

    @cached_property
    def predicted(self) -> Ints:
        if self.values.ndim == 1:
            return (self.sides(self.criterion.threshold) > 0).astype(np.int64)
        return np.asarray(self._tally.argmax(axis=1))

    def wrong(self, codes: Ints) -> Mask:
        return np.asarray(self.predicted != codes)

    def best_others(self, codes: Ints) -> Ints:
        others = self._tally.copy()
        others[np.arange(len(codes)), codes] = -1
        return np.asarray(others.argmax(axis=1))

    def margins(self, codes: Ints) -> Floats:
        if self.values.ndim == 1:
            return super().margins(codes)
        rows = np.arange(len(codes))
        return np.asarray(self._tally[rows, codes] - self._tally[rows, self.best_others(codes)])

    def tidy(self, indices: slice = slice(None)) -> Floats:
        values = self.values[indices]
        return values if values.ndim == 1 else np.asarray(values.max(axis=1))

    def sides(self, cut: Fraction) -> Signs:
        return np.sign(self.values - float(cut)).astype(np.int8)
