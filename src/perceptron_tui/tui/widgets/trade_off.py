"""Precision against recall, with a cutoff that the arrows move."""

import asyncio
from dataclasses import dataclass

import numpy as np
from textual.message import Message

from perceptron_tui.explain.cutoff import precision_recall
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine
from perceptron_tui.tui.theme import ACCENT
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.series import Series, chart


class TradeOffPane(Pane, can_focus=True):
    """It is of the training rows, so that the test rows still give a fair test of the cutoff."""

    DEFAULT_CLASSES = "pane"
    BINDINGS = [
        ("left", "move(-1)"),
        ("right", "move(1)"),
        ("shift+left,down", "move(-10)"),
        ("shift+right,up", "move(10)"),
    ]
    _curve: Series | None = None
    _asked_for: object = None
    _is_sorting = False

    @dataclass
    class Moved(Message):
        percent: int
        """How much more recall is wanted."""

    def action_move(self, percent: int) -> None:
        self.post_message(self.Moved(percent))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        snapshot = self.frame.snapshot
        if snapshot.dataset.is_multiclass or not snapshot.dataset.codes.any():
            return []
        (_, alarms), (missed, found) = snapshot.kept.confusion.counts.tolist()
        self.set_title("Precision by recall; arrows move it")
        self.set_subtitle(
            f"finds {found:,} of {missed + found:,}; {counted(alarms, 'false alarm')}"
        )
        model = self.frame.workspace, snapshot.position
        if model != self._asked_for and not self._is_sorting:
            self._asked_for, self._is_sorting = model, True
            self.run_worker(self._find_the_curve(snapshot))
        recall = 100 * found / (missed + found)
        return chart(self, [self._curve], (width, height), recall, unit="%") if self._curve else []

    async def _find_the_curve(self, snapshot: Snapshot) -> None:
        """Sorting a million scores would hold up the keys, so a thread does it."""
        _, precision, recall = await asyncio.to_thread(
            lambda: precision_recall(snapshot.kept.scores.tidy(), snapshot.dataset.codes)
        )
        points = np.unique(recall.searchsorted(np.linspace(0.02, 1, 50) - 1e-12))
        self._curve = Series("", ACCENT, 100 * recall[points], 100 * precision[points])
        self._is_sorting = False
        self.redraw()
