"""Where the position is in the whole run."""

from textual import events

from perceptron_tui.tui.text import StyledLine
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, WRONG
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.updates import UpdateChosen


class Timeline(Pane):
    _length, _last = 2, 0

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        snapshot, end = self.frame.snapshot, self.frame.end
        self._last = end.updates if end else snapshot.furthest.update
        noun = "update" if self._last == 1 else "updates"
        label = f" {self._last} {noun} {'in all' if end else 'so far'} ".ljust(20)
        self._length = max(2, width - len(" 0 ") - len(label))
        here = self._cell_of(snapshot.position.update)
        cells = [("━", ACCENT)] * here + [("─", DIM)] * (self._length - here)
        if snapshot.last_hit is not None:
            cells[self._cell_of(snapshot.last_hit)] = "◆", WRONG
        cells[here] = "●", ACCENT + BOLD
        return [[(" 0 ", DIM), *cells, (label, DIM)]]

    def _cell_of(self, update: int) -> int:
        return round((self._length - 1) * min(1, update / max(1, self._last)))

    def on_click(self, event: events.Click) -> None:
        share = (event.x - len(" 0 ")) / (self._length - 1)
        self.post_message(UpdateChosen(round(self._last * max(0, min(1, share)))))
