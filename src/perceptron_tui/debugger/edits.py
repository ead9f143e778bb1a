"""What-if changes to the data. They are made in memory; the user's file is never written."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from perceptron_tui.data.limits import MAX_VALUE
from perceptron_tui.data.text import clipped, plain_number, rows_text

_Value = Annotated[float, Meta(ge=-MAX_VALUE, le=MAX_VALUE)]


@dataclass(frozen=True)
class Edit:
    kind: Literal["flip", "leave_out", "change", "write", "add", "move"]
    rows: Annotated[tuple[Annotated[int, Meta(gt=0)], ...], Meta(min_length=1)]
    feature: str = ""
    value: _Value = 0.0
    checksum: int = 0
    """Of the rows as the file had them, to tell whether they are still the same rows."""
    point: dict[str, _Value] = field(default_factory=dict)
    """Where a row is added or moved to, by the features' names."""
    text: str = ""
    """The category or words written, the class of an added row, or the class that a flip gives."""

    @property
    def values(self) -> dict[str, float]:
        return {self.feature: self.value} if self.kind == "change" else self.point

    @property
    def words(self) -> str:
        rows = rows_text(list(self.rows), 5)
        point = ", ".join(str(plain_number(value)) for value in self.point.values())
        if self.kind == "flip" and self.text:
            return f"relabelled {rows} as {clipped(self.text)}"
        return {
            "flip": f"flipped the label of {rows}",
            "leave_out": f"left out {rows}",
            "change": f"set {clipped(self.feature)} of {rows} to {plain_number(self.value)}",
            "write": f"set {clipped(self.feature)} of {rows} to '{clipped(self.text)}'",
            "add": f"added {rows} at ({point}), of class {clipped(self.text)}",
            "move": f"moved {rows} to ({point})",
        }[self.kind]
