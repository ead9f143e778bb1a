"""Every row, ranked by how doubtful its label is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.auditing.judges import (
    NEIGHBOURS,
    CurvedPerceptrons,
    Perceptrons,
    leads,
    skill,
    votes,
)
from perceptron_tui.auditing.space import Space, squared_distances
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask, slices
from perceptron_tui.errors import PerceptronError, Progress, unwatched

FEWEST_RECOGNIZED = 5
_LEAST_SKILL = 0.3
# The next three lines were chosen on the first tables of benchmarks/audit.py.
FLAGGED_ABOVE = 0.8
_LEAST_USUAL_LEAD = 0.625
_LINES_SHARE, _CURVES_SHARE, _VOTES_SHARE = 1 / 7, 4 / 7, 2 / 7
# These bounds keep time and memory linear in the rows.
_MOST_FOR_LINES = 10_000
_MOST_FOR_CURVES = 3000
_MOST_LANDMARKS = 600
_FEWEST_REFERENCES = 200
_DISTANCES = 20_000_000
_BLOCK_CELLS = 1 << 18


class ClassFlags(NamedTuple):
    """How many of one class's rows are flagged."""

    code: int
    flagged: int
    rows: int


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """`rows`, `doubts` and `suggested` are in one order, the most doubtful first."""

    dataset: Dataset
    indices: Ints
    doubts: Floats
    """Above 0, another class fits the row better. At 1, it fits as well as on its own rows."""
    suggested_codes: Ints

    @cached_property
    def rows(self) -> list[int]:
        return list(self.dataset.rows[self.indices].tolist())

    @cached_property
    def suggested(self) -> list[str]:
        """The class that fits each row best, which for most rows is their own."""
        return [self.dataset.classes[code] for code in self.suggested_codes.tolist()]

    @cached_property
    def in_unlearned_class(self) -> Mask:
        """The rows of each class that the judges suggest for too few of its own rows.

        The judges have not learned such a class, so they doubt its right labels too.
        """
        codes, classes = self.dataset.codes[self.indices], len(self.dataset.classes)
        recognized = np.bincount(codes[codes == self.suggested_codes], minlength=classes)
        return np.asarray(recognized[codes] < FEWEST_RECOGNIZED)

    @cached_property
    def is_guesswork(self) -> bool:
        """Whether the judges tell the classes apart too poorly for their doubts to mean much."""
        codes, classes = self.dataset.codes[self.indices], len(self.dataset.classes)
        return skill(self.suggested_codes, codes, classes) < _LEAST_SKILL

    @cached_property
    def flagged(self) -> Mask:
        return (self.doubts > FLAGGED_ABOVE) & ~self.in_unlearned_class & (not self.is_guesswork)

    @property
    def flagged_rows(self) -> list[int]:
        return list(self.dataset.rows[self.indices[self.flagged]].tolist())

    @cached_property
    def flags_by_class(self) -> list[ClassFlags]:
        """The classes that have rows, starting with the one that has the largest share flagged."""
        sizes = np.bincount(self.dataset.codes)
        flags = np.bincount(self.dataset.codes[self.indices[self.flagged]], minlength=len(sizes))
        counts = [
            ClassFlags(code, int(flags[code]), int(sizes[code]))
            for code in np.flatnonzero(sizes).tolist()
        ]
        return sorted(counts, key=lambda each: -each.flagged / each.rows)

    def as_json(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "doubts": self.doubts.tolist(),
            "suggested": self.suggested,
            "flagged_rows": self.flagged_rows,
        }

    def __repr__(self) -> str:
        return f"Audit({self.flagged.sum()} of {len(self.dataset)} rows flagged)"


def audit(dataset: Dataset, *, progress: Progress = unwatched) -> Audit:
    """Rank the rows by how doubtful their labels are. `progress` may raise to cancel.

    >>> labels = ["low"] * 20 + ["high"] * 20
    >>> labels[3] = "high"
    >>> found = audit(Dataset.from_arrays([[x] for x in [*range(20), *range(50, 70)]], labels))
    >>> found.flagged_rows, found.suggested[0]
    ([4], 'low')
    """
    if not isinstance(dataset, Dataset):
        raise PerceptronError("audit takes a Dataset: use load(path) or Dataset.from_arrays(X, y).")
    if len(np.unique(dataset.codes)) < 2:
        raise PerceptronError("An audit needs rows of at least two classes.")
    order = _shuffled(dataset.codes)
    own_leads, best = np.empty(len(order)), np.empty(len(order), np.int64)
    own_leads[order], best[order] = _judged(dataset, order, progress)
    doubts = -own_leads / _usual_leads(own_leads, dataset)[best]
    ranked = np.argsort(-doubts, kind="stable")
    return Audit(dataset, ranked, doubts[ranked].round(4) + 0.0, best[ranked])


def _usual_leads(own_leads: Floats, dataset: Dataset) -> Floats:
    """How far each class leads on its own rows, on average: the unit of a doubt in its favour.

    A common class also leads on many rows of a rare class beside it, but by less than on its own
    rows. With one unit for all classes, those rightly labelled rare rows would be flagged. The
    floor keeps a class that barely leads on its own rows from claiming others on weak evidence.
    """
    classes = len(dataset.classes)
    totals = np.bincount(dataset.codes, own_leads, minlength=classes)
    sizes = np.bincount(dataset.codes, minlength=classes)
    return np.asarray(np.maximum(totals / sizes.clip(min=1), _LEAST_USUAL_LEAD))


def _shuffled(codes: Ints) -> Ints:
    """Some rows of every class come first, so that no sample from the front misses a rare one."""
    order = np.random.default_rng(0).permutation(len(codes))
    by_class = np.argsort(codes[order], kind="stable")
    grouped, turns = codes[order][by_class], np.empty(len(codes), np.int16)
    turns[by_class] = np.minimum(np.arange(len(codes)) - grouped.searchsorted(grouped), NEIGHBOURS)
    return order[np.argsort(turns, kind="stable")]


def _judged(dataset: Dataset, order: Ints, progress: Progress) -> tuple[Floats, Ints]:
    """The lead of each row's own class, and its best class, in that order of the rows."""
    space, codes = Space(dataset.columns), dataset.codes[order]
    count, classes = len(order), len(dataset.classes)
    wanted = max(_DISTANCES // count, _FEWEST_REFERENCES, NEIGHBOURS * classes)
    near = min(count, wanted, _MOST_FOR_CURVES)
    sample = space.rows(order[:_MOST_FOR_LINES])
    lines = Perceptrons(sample, codes[:_MOST_FOR_LINES], classes, lambda done: progress(0.2 * done))
    curves = CurvedPerceptrons(
        sample[:_MOST_FOR_CURVES],
        codes[:_MOST_FOR_CURVES],
        classes,
        min(near, _MOST_LANDMARKS),
        lambda done: progress(0.2 + 0.4 * done),
    )
    references, all_places = sample[:near], np.arange(count)
    own_leads, best = np.empty(count), np.empty(count, np.int64)
    for part in slices(count, near + classes, _BLOCK_CELLS):
        progress(0.6 + 0.4 * part.start / count)
        rows, places = space.rows(order[part]), all_places[part]
        distances = squared_distances(rows, references)
        scores = _LINES_SHARE * lines.scores(rows, places)
        scores += _CURVES_SHARE * curves.scores(distances, places)
        scores += _VOTES_SHARE * votes(distances, places, codes[:near], classes)
        own_leads[part], best[part] = leads(scores, codes[part]), scores.argmax(axis=1)
    return own_leads, best
