"""Where the position is in the whole run."""

from itertools import groupby
from operator import itemgetter

from textual import events

from perceptron_tui.tui.text import StyledLine
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, WRONG
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.updates import UpdateChosen

_INDENT = 3


class Timeline(Pane):
    _length = _last = 0

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None or width < 30:
            return []
        snapshot, end = self.frame.snapshot, self.frame.end
        self._last = end.updates if end else snapshot.furthest.update
        label = f" {self._last} updates {'in all' if end else 'so far'} ".ljust(20)
        self._length = width - _INDENT - len(label)
        here = self._place(snapshot.position.update)
        cells = [("━", ACCENT)] * here + [("●", ACCENT + BOLD)]
        cells += [("─", DIM)] * (self._length - here - 1)
        if snapshot.last_hit is not None and (hit := self._place(snapshot.last_hit)) != here:
            cells[hit] = "◆", WRONG
        runs = [
            ("".join(char for char, _ in run), style)
            for style, run in groupby(cells, itemgetter(1))
        ]
        return [[(" 0".ljust(_INDENT), DIM), *runs, (label, DIM)]]

    def _place(self, update: int) -> int:
        return round((self._length - 1) * min(1, update / max(1, self._last)))

    def on_click(self, event: events.Click) -> None:
        if self._length:
            share = (event.x - _INDENT) / (self._length - 1)
            self.post_message(UpdateChosen(round(self._last * max(0, min(1, share)))))
