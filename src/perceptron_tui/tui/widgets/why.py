"""The arithmetic of the row just visited."""

from perceptron_tui.analysis.explanation import explain_visit
from perceptron_tui.tui.theme import PLAIN
from perceptron_tui.tui.widgets.lines import Pane, StyledLine, fit, safe


class WhyPanel(Pane):
    DEFAULT_CLASSES = "pane"

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        snapshot, texts = self.frame.snapshot, []
        title = "Why this update" if snapshot.updated else "Why no update"
        if snapshot.position.visit % len(snapshot.dataset) == 0:
            title += f" (end of epoch {snapshot.epoch})"
        if snapshot.dataset.transform.means is not None:
            title += ", standardized"
        if visit := snapshot.visit:
            texts = explain_visit(snapshot.dataset, snapshot.rule, visit, snapshot.exact, width - 1)
        self.set_title(title if texts else "Why this update")
        texts = texts or [
            "Nothing has been visited yet.",
            "s makes one update and S takes it back. n visits one row, e one epoch.",
            "r runs at watching speed, c at full speed.",
        ]
        return [[(" " + fit(safe(self, text), width - 1), PLAIN)] for text in texts]
