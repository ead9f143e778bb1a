"""What was found in one trace."""

from dataclasses import dataclass
from typing import Any

from perceptron_tui.check import wording
from perceptron_tui.model.base import Classifier
from perceptron_tui.text import counted, rows_text

VERDICTS = (
    "match",
    "match_with_options",
    "match_in_another_order",
    "stopped_early",
    "diverges",
    "untraced",
)


@dataclass(frozen=True)
class Parting:
    """Both lines after the first update at which they differ, in the user's numbers."""

    update: int
    theirs: Classifier
    ours: Classifier


@dataclass(frozen=True)
class Check:
    verdict: str
    """One of VERDICTS."""
    matched: int
    changes: dict[str, str]
    """The options to change for the run to be the user's."""
    wrong_rows: list[int]
    slip: str | None
    report: list[str]
    parting: Parting | None = None
    slips_as_well: tuple[str, ...] = ()
    """Those that would print the same lines, but are not the only account of them."""
    doubts: tuple[str, ...] = ()
    """Sentences of the report without which even one line about the trace would mislead."""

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
        line += wording.under(self.changes)
        if self.wrong_rows and self.verdict != "diverges":
            line += f", with {rows_text(self.wrong_rows)} wrong"
        sentences = [f"{line}.", *self.doubts]
        if self.slips_as_well:
            sentences.append(f"The slip {' or '.join(self.slips_as_well)} would print the same.")
        return " ".join(sentences)

    def without(self, options: dict[str, str]) -> str:
        """In a sentence, for a check that set these given options aside."""
        updates = counted(self.matched, "update")
        if self.matches:
            order = " in another order" if self.verdict == "match_in_another_order" else ""
            finding = f"matches{order} through {updates}"
        elif self.slip:
            finding = f"shows the slip {self.slip}"
        elif self.slips_as_well:
            finding = f"could have the slip {' or '.join(self.slips_as_well)}"
        else:
            finding = f"is right for {updates}"
        aside = " ".join(wording.arguments(options))
        return f"Without {aside}, it {finding}{wording.under(self.changes)}."

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "matched": self.matched,
            "options": wording.arguments(self.changes),
            "wrong_rows": self.wrong_rows,
            "slip": self.slip,
            "explanation": self.report,
        }
