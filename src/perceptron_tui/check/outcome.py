"""What was found in one run of a user's program."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_tui.check.user_run import UserRun
from perceptron_tui.data.features import Ints
from perceptron_tui.model.base import Classifier
from perceptron_tui.options import flag
from perceptron_tui.text import counted, rows_text

VERDICTS = (
    "match",
    "match_with_options",
    "match_in_another_order",
    "stopped_early",
    "diverges",
    "untraced",
)


def arguments(options: dict[str, str]) -> list[str]:
    return [part for name, value in options.items() for part in (flag(name), value)]


def under(options: dict[str, str]) -> str:
    return f" under {' '.join(arguments(options))}" if options else ""


@dataclass(frozen=True)
class Parting:
    """Their model and the correct one, after their first wrong update."""

    update: int
    theirs: Classifier
    ours: Classifier


@dataclass(frozen=True, eq=False)
class Check:
    verdict: str
    """One of VERDICTS."""
    matched: int
    changes: dict[str, str]
    """The options to change for the run to be the user's."""
    wrong_rows: list[int]
    slip: str | None
    """The name of the bug."""
    report: list[str]
    run: UserRun
    """As it was judged: row 0 is the start, on line 0 if it was not printed, with our signs."""
    rows: Ints
    """For each of their updates, the index of the row that it was made on, or -1."""
    each_update: bool
    """False if the run's rows are epochs or final weights."""
    parting: Parting | None = None
    source_line: int | None = None
    """The line that printed or changed the first wrong number."""

    @property
    def matches(self) -> bool:
        return self.verdict.startswith("match")

    @property
    def update(self) -> int:
        """The update worth looking at."""
        return self.matched + (self.verdict == "diverges")

    @property
    def summary(self) -> str:
        """In one line, for a list of traces."""
        line = self.verdict + (f" ({self.slip})" if self.slip else "")
        if self.matched:
            line += f" {'through' if self.matches else 'after'} {counted(self.matched, 'update')}"
        line += under(self.changes)
        if self.wrong_rows and self.verdict != "diverges":
            line += f", with {rows_text(self.wrong_rows)} wrong"
        return f"{line}." + (f" It crashed: {self.run.error}" if self.run.error else "")

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "matched": self.matched,
            "options": arguments(self.changes),
            "wrong_rows": self.wrong_rows,
            "slip": self.slip,
            "explanation": self.report,
            "final_weights": [
                float(weight) + 0.0 if np.isfinite(weight) else None
                for weight in self.run.weights[-1]
            ],
            "weights_from": list(self.run.weights_from),
            "source_line": self.source_line,
            "program_error": self.run.error or None,
        }
