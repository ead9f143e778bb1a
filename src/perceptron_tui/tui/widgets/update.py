"""The arithmetic of the row just visited."""

from fractions import Fraction

import numpy as np
from rich.cells import cell_len

from perceptron_tui.explain.numbers import column_of
from perceptron_tui.explain.screen import explain_visit
from perceptron_tui.explain.trace import parameter_name
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.session.following import Followed
from perceptron_tui.session.messages import ENOUGH_TO_SPLIT
from perceptron_tui.tui.text import StyledLine, fit_name, flush_right, safe
from perceptron_tui.tui.theme import BOLD, DIM, PLAIN, POSITIVE, TONES, WRONG_MARK
from perceptron_tui.tui.widgets.lines import Pane

_AT_THE_START = (
    "Training has not begun. Press s to make one update, and S to take it back.",
    "Press r to watch it run, or c to run to the end.",
    "Press ! to train an averaged model and list the rows that it gets wrong.",
)
_WHILE_DRAWING = (
    "The arrows move the pen. 1 adds a + there, and 2 an o.",
    "On a point: Shift and an arrow moves it, x deletes it, f flips it.",
    "Mouse: left adds a +, right an o, and a point can be dragged.",
    "z undoes, and w saves the points. Esc puts the pen down.",
)


class UpdatePanel(Pane):
    DEFAULT_CLASSES = "pane"

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        snapshot, pen = self.frame.snapshot, self.frame.shown.pen
        if pen:
            self.set_title(f"Drawing at ({pen[0]:g}, {pen[1]:g})")
            return [[(f" {text}", PLAIN)] for text in _WHILE_DRAWING]
        if self.frame.followed:
            return self._users_update(self.frame.followed, width)
        if snapshot.visit is None:
            self.set_title("Update 0")
            is_large = len(snapshot.dataset) >= ENOUGH_TO_SPLIT and snapshot.rule.keep == "last"
            return [[(f" {text}", PLAIN)] for text in _AT_THE_START[: 3 if is_large else 2]]
        headline, lines = explain_visit(snapshot.visit, snapshot.exact, width - 1)
        title = f"Update {snapshot.position.update}" if snapshot.updated else "No update"
        remark = "" if snapshot.dataset.preprocessor.means is None else "  standardized"
        self.set_title([(f"{title}:", BOLD), (f" {safe(self, headline)}", PLAIN), (remark, DIM)])
        styled = ([(safe(self, text), TONES[tone]) for text, tone in line] for line in lines)
        return [[(" ", PLAIN), *line] for line in styled]

    def _users_update(self, followed: Followed, width: int) -> list[StyledLine]:
        """Show a program's weights before and after, and the correct ones at its first mistake."""
        snapshot, check = self.frame.snapshot, followed.check
        update, index = snapshot.position.update, snapshot.current
        states = {"before": check.run.weights[update - 1]} if update else {}
        states["yours" if update else "start"] = check.run.weights[update]
        verdict = "is correct" if update <= check.matched else "was not judged"
        styles = [DIM, PLAIN, BOLD]
        if check.difference and update == followed.first_wrong:
            ours = check.difference.ours
            assert isinstance(ours, Linear | MulticlassLinear)
            states["correct"] = (ours.flat if isinstance(ours, MulticlassLinear) else ours).floats
            verdict, styles = "is the first wrong one", [DIM, PLAIN, WRONG_MARK, POSITIVE]
        row = "" if index is None else f", on row {snapshot.dataset.rows[index]},"
        title = f"Your update {update}{row} {verdict}"
        if not (update and check.each_update):
            title = f"Your weights, step {update}" if update else "Your starting weights"
        self.set_title(title)

        numbers = np.array(list(states.values()))
        # Of many weights, show those in which the last two lines differ most.
        shown = np.argsort(-np.ptp(numbers[-2:], axis=0), kind="stable")[: max(1, width // 14)]
        lines = [f" {label:8}" for label in ("", *states)]
        for weight in sorted(shown.tolist()):
            cells = column_of([Fraction(number) for number in numbers[:, weight]], exact=False)
            name = fit_name(safe(self, parameter_name(followed.problem, weight)), 12)
            texts = [safe(self, cells.heading(name)), *cells.texts]
            size = 3 + max(map(cell_len, texts))
            lines = [
                line + flush_right(text, size) for line, text in zip(lines, texts, strict=True)
            ]
        return [[(line, style)] for line, style in zip(lines, styles, strict=False)]
