"""The progress of work that the user waits for."""

from collections.abc import Iterable
from typing import Any

from textual.renderables.bar import Bar
from textual.widget import Widget
from textual.widgets import ProgressBar

from perceptron_tui.tui.dialogs.basic import Dialog
from perceptron_tui.tui.jobs import Job


class _FaintTrack(Bar):
    """Textual tells the part done from the rest by colour alone."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "background_style": "dim"})


class _Progress(ProgressBar):
    BAR_RENDERABLE = _FaintTrack


class Working(Dialog):
    def __init__(self, title: str, job: Job[Any]) -> None:
        super().__init__(title, "Esc cancel")
        self._job = job
        self._bar = _Progress(total=1, show_eta=False)

    def body(self) -> Iterable[Widget]:
        yield self._bar

    def on_mount(self) -> None:
        self._tick()
        self.set_interval(0.2, self._tick)

    def _tick(self) -> None:
        self._bar.progress = min(1.0, self._job.share)
