"""Precision against recall, with a cutoff that the arrows move."""

from dataclasses import dataclass

import numpy as np
from textual.binding import Binding
from textual.message import Message

from perceptron_tui.explain.cutoff import precision_recall
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine
from perceptron_tui.tui.theme import ACCENT, BOLD
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.series import Series, chart

_POINTS = 50


class TradeOffPane(Pane, can_focus=True):
    """It is of the training rows, so that the test rows still give a fair test of the cutoff."""

    DEFAULT_CLASSES = "pane"
    BINDINGS = [
        Binding("left", "move(-1)", show=False),
        Binding("right", "move(1)", show=False),
        Binding("shift+left,down", "move(-10)", show=False),
        Binding("shift+right,up", "move(10)", show=False),
    ]

    @dataclass
    class Moved(Message):
        percent: int
        """How much more recall is wanted."""

    def action_move(self, percent: int) -> None:
        self.post_message(self.Moved(percent))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None or self.frame.snapshot.dataset.is_multiclass:
            return []
        rows = self.frame.snapshot.kept
        (_, alarms), (missed, found) = rows.confusion.counts.tolist()
        if not missed + found:
            return []
        self.set_title([("Precision by recall; arrows move it", BOLD)])
        self.set_subtitle(
            f"finds {found:,} of {missed + found:,}; {counted(alarms, 'false alarm')}"
        )
        _, precision, recall = precision_recall(rows.scores.tidy(), rows.dataset.codes)
        points = np.unique(recall.searchsorted(np.linspace(0, 1, _POINTS + 1)[1:] - 1e-12))
        curve = Series(
            "", ACCENT, (100 * recall[points]).tolist(), (100 * precision[points]).tolist()
        )
        return chart(
            self, [curve], (width, height), cursor=100 * found / (missed + found), unit="%"
        )
