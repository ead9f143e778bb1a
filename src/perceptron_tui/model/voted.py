"""The voted perceptron: the weights after each visit cast one vote."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from perceptron_tui.data.features import Features, Floats, Ints, slices
from perceptron_tui.model.base import Classifier, Criterion, Scores, rounding_bound
from perceptron_tui.model.linear import Linear, score_error_bounds
from perceptron_tui.model.multiclass import MulticlassScores

Tallies = WeakKeyDictionary[Features, tuple[int, Floats]]
MOST_VOTE_CELLS = 100_000_000
_BLOCK_CELLS = 1 << 19
_MAJORITY = Criterion(tie="negative")


@dataclass(frozen=True, eq=False)
class Voted(Classifier):
    """With two classes, a row's score is the votes for the positive one minus those against."""

    voter: Callable[[int], Classifier]
    votes: Sequence[int]
    """For each voter before the `last`, the number of visits that it lasted."""
    last: int
    last_votes: int
    classes: int
    tallies: Tallies = field(default_factory=WeakKeyDictionary)
    """How many voters are counted, and their votes. Along a run, a step counts only one more."""
    criterion: Criterion = _MAJORITY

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
        if self.classes > 2:
            return MulticlassScores(self, features, tally)
        return Scores(tally[:, 1] - tally[:, 0], self.criterion)

    def exact_scores(self, features: Features, index: int) -> list[Fraction]:
        return [Fraction(votes) for votes in self.scores(features).values[index].flat]


def _choices(voters: list[Classifier], features: Features) -> Ints:
    """Each voter's predictions. Linear voters share one pass over the rows, which is quicker."""
    floats = np.array([voter.floats for voter in voters if isinstance(voter, Linear)])
    if not len(floats):
        return np.array([voter.scores(features).predicted for voter in voters])
    cut = float(voters[0].criterion.threshold)
    gaps = features.times(floats[:, 1:].T).T + (floats[:, :1] - cut)
    bounds = score_error_bounds(floats, features) + rounding_bound(features.terms, abs(cut))
    choices = (gaps > 0).view(np.int8)
    for index in np.flatnonzero(np.abs(gaps).min(axis=1) <= bounds):
        choices[index] = voters[index].scores(features).predicted
    return choices
