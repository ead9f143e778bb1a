"""The arithmetic of the row just visited."""

from perceptron_tui.explain.screen import explain_visit
from perceptron_tui.session.messages import ENOUGH_TO_SPLIT
from perceptron_tui.tui.text import StyledLine, safe
from perceptron_tui.tui.theme import BOLD, DIM, PLAIN, TONES
from perceptron_tui.tui.widgets.lines import Pane

_AT_THE_START = (
    "Training has not begun. Press s to make one update, and S to take it back.",
    "Press r to watch it run, or c to run to the end.",
)
_FOR_A_LARGE_TABLE = "Press ! to train an averaged model and list the rows that it gets wrong."
_WHILE_DRAWING = (
    "The arrows move the pen. 1 adds a + there, and 2 an o.",
    "On a point: Shift and an arrow moves it, x deletes it, f flips it.",
    "Mouse: left adds a +, right an o, and a point can be dragged.",
    "z undoes, and w saves the points. Esc puts the pen down.",
)


class UpdatePanel(Pane):
    DEFAULT_CLASSES = "pane"

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        snapshot, pen = self.frame.snapshot, self.frame.shown.pen
        if pen or snapshot.visit is None:
            self.set_title([(f"Drawing at ({pen[0]:g}, {pen[1]:g})" if pen else "Update 0", BOLD)])
            texts = [*(_WHILE_DRAWING if pen else _AT_THE_START)]
            if (
                len(snapshot.dataset) >= ENOUGH_TO_SPLIT
                and snapshot.rule.keep == "last"
                and not pen
            ):
                texts.append(_FOR_A_LARGE_TABLE)
            return [[(f" {text}", PLAIN)] for text in texts]
        data = snapshot.dataset
        headline, lines = explain_visit(snapshot.visit, snapshot.exact, width - 1)
        title = f"Update {snapshot.position.update}" if snapshot.updated else "No update"
        remark = "" if data.preprocessor.means is None else "  standardized"
        self.set_title([(f"{title}:", BOLD), (f" {safe(self, headline)}", PLAIN), (remark, DIM)])
        return [
            [(" ", PLAIN), *((safe(self, text), TONES[tone]) for text, tone in line)]
            for line in lines
        ]
