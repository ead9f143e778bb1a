"""How each of many runs ended, and what they come to together."""

import statistics
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.text import counted
from perceptron_tui.writing import csv_text

_MEASURES = ("updates", "epochs", "wrong", "test_error")
_COLUMNS = ("seed", "stop", *_MEASURES)
_BARS = 10
_BAR_WIDTH = 40


class Outcome(NamedTuple):
    """A run's seed and measures, as in `train --json`, and the limit that it reached."""

    seed: int
    stop: str
    updates: int
    epochs: int
    wrong: int
    test_error: float | None
    limit: str | None
    """The option whose limit cut the run off, if one did."""

    @property
    def words(self) -> str:
        error = "" if self.test_error is None else f", test error {self.test_error:.3f}"
        return f"seed {self.seed}: {counted(self.updates, 'update')}, {self.stop}{error}"


def _spread(values: list[Any]) -> dict[str, Any] | None:
    if values[0] is None:
        return None
    return {
        "mean": statistics.fmean(values),
        "sd": float(np.std(values, ddof=1)) if len(values) > 1 else None,
        "min": min(values),
        "median": statistics.median(values),
        "max": max(values),
    }


def summary(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    spreads = {name: _spread([getattr(each, name) for each in outcomes]) for name in _MEASURES}
    stops = dict(Counter(each.stop for each in outcomes).most_common())
    return {"runs": len(outcomes), "first_seed": outcomes[0].seed, **spreads, "stops": stops}


def outcomes_as_csv(outcomes: Sequence[Outcome]) -> str:
    cells = map(attrgetter(*_COLUMNS), outcomes)
    return csv_text([("run", *_COLUMNS), *((n, *row) for n, row in enumerate(cells, 1))])


def summary_lines(outcomes: Sequence[Outcome]) -> list[str]:
    found = summary(outcomes)
    stops = ", ".join(f"{count:,} {reason}" for reason, count in found["stops"].items())
    seeds = f"seeds {outcomes[0].seed} to {outcomes[-1].seed}"
    lines = [f"{counted(len(outcomes), 'run')}, {seeds}. Stops: {stops}."]
    if limits := sorted({each.limit for each in outcomes if each.limit}):
        raising = f"Raise {' and '.join(limits)} to go on."
        lines.append(f"Runs cut off at a limit count as they stood. {raising}")
    lines.append(" " * 10 + "".join(f" {title:>11}" for title in found["updates"]))
    for name in _MEASURES:
        if found[name]:
            cells = (_number(value, name) for value in found[name].values())
            lines.append(f"{name.replace('_', ' '):10}" + "".join(f" {c:>11}" for c in cells))
    return lines


def _number(value: float | None, measure: str) -> str:
    if value is None:
        return "-"
    return f"{value:.4f}" if measure == "test_error" else f"{value:,.2f}".removesuffix(".00")


def histogram(outcomes: Sequence[Outcome]) -> list[str]:
    """Of the updates. A few very long runs share a last bar, or they would squash the rest."""
    updates = np.sort([each.updates for each in outcomes])
    least, most = int(updates[0]), int(updates[-1])
    usual = int(updates[len(updates) * 95 // 100])
    width = (usual - least) // _BARS + 1
    starts = list(range(least, min(most, usual + width) + 1, width))
    ends = [*(start - 1 for start in starts[1:]), most]
    counts = np.diff(np.searchsorted(updates, [*starts, most + 1])).tolist()
    lines = [f"{'updates':>20} {'runs':>7}"]
    for start, end, count in zip(starts, ends, counts, strict=True):
        span = f"{start:,}" if start == end else f"{start:,} to {end:,}"
        bar = "#" * -(-_BAR_WIDTH * count // max(counts))
        lines.append(f"{span:>20} {count:>7,} {bar}".rstrip())
    return lines
