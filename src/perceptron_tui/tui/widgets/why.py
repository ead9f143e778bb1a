"""The arithmetic of the row just visited."""

from typing import Any

from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.tui.theme import PLAIN
from perceptron_tui.tui.widgets.lines import Line, Lines, fit, safe


class WhyPanel(Lines):
    def __init__(self, **options: Any) -> None:
        super().__init__(classes="pane", **options)
        self._snapshot: Snapshot | None = None

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[Line]:
        snapshot = self._snapshot
        if snapshot is None:
            return []
        title = "Why this update" if snapshot.updated else "Why no update"
        rows = snapshot.history.problem.rows
        if snapshot.position.visit % rows == 0:
            title += f" (end of epoch {snapshot.epoch})"
        title += ", standardized" * (snapshot.dataset.transform.means is not None)
        texts = snapshot.explanation(width - 1)
        self.set_title(title if texts else "Why this update")
        texts = texts or [
            "Nothing has been visited yet.",
            "s makes one update and S takes it back. n visits one row, e one epoch.",
            "r runs at watching speed, c at full speed.",
        ]
        return [[(" " + fit(safe(self, text), width - 1), PLAIN)] for text in texts]
