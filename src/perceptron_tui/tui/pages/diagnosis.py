"""The fourth page: whether the run can converge, beside the plot."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.shown import CONFLICT, SUSPECT
from perceptron_tui.tui.actions.editing import edit
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.pages.page import Page, footer
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.reading import TextPane
from perceptron_tui.tui.work import in_thread

if TYPE_CHECKING:
    from perceptron_tui.diagnosis.findings import Diagnosis


class DiagnosisPage(Page):
    TAB, FIRST = "Diagnosis", "Verdict"
    BINDINGS = footer(
        ("x", "x", "Leave out rows in the way"),
        ("z", "z", "Undo"),
        ("K", "K", "Choose classes"),
        ("t", "t", "Settings"),
        ("v", "v", "View"),
        ("right_square_bracket", "[ ]", "Zoom"),
        ("F", "F", "Enlarge"),
    )

    def __init__(self, control: Controller) -> None:
        self._verdict = TextPane("Diagnosis")
        super().__init__(control, Plot=Plot(), Verdict=self._verdict)
        self._found: Diagnosis | None = None
        self._started = False
        self._described_at: int | None = None

    def own_actions(self) -> Mapping[str, Action]:
        return {"Leave out": self._leave_out}

    def completed(self, frame: Frame, visible: list[str]) -> Frame:
        update = frame.snapshot.position.update
        if not self._started:
            self._started, self._verdict.paragraphs = True, ["Working..."]
            self.control.tasks.start("diagnosis", self._diagnose)
        elif self._found and update != self._described_at:
            from perceptron_tui.diagnosis.report import paragraphs

            marks = {
                f"{SUSPECT} marks a row whose removal makes the data separable.": SUSPECT,
                f"{CONFLICT} marks the rows that cannot all be right.": CONFLICT,
            }
            key = " ".join(text for text, mark in marks.items() if mark in frame.shown.flags)
            self._verdict.paragraphs = [*paragraphs(self._found, update), *filter(None, [key])]
            self._described_at = update
        return frame

    async def _diagnose(self) -> None:
        """The paragraphs appear one at a time, as they are worked out."""
        workspace, said = self.workspace, list[str]()

        def work(progress: Progress) -> "Diagnosis":
            from perceptron_tui.diagnosis.findings import Diagnosis
            from perceptron_tui.diagnosis.report import paragraphs

            found = Diagnosis(workspace.dataset, workspace.settings.rule, progress=progress)
            for paragraph in paragraphs(found):
                said.append(paragraph)
            return found

        def tick(share: float) -> None:
            self._verdict.paragraphs = [
                *said,
                f"Working... {share:.0%} of the time allowed is used.",
            ]
            self._verdict.redraw()

        try:
            found = self._found = await in_thread(work, tick)
        except Exception:
            self._verdict.paragraphs = said or ["There is no diagnosis."]
            raise
        marked = {CONFLICT: found.conflict_rows, SUSPECT: found.suspect_rows}
        rows = workspace.dataset.rows
        self.control.show(
            flags={flag: np.isin(rows, some) for flag, some in marked.items() if some}
        )

    def hide(self) -> None:
        super().hide()
        if not self._found:
            self.forget()

    def forget(self) -> None:
        self.app.workers.cancel_group(self.app, "diagnosis")
        self._found, self._started, self._described_at = None, False, None

    async def _leave_out(self, control: Controller) -> None:
        if not (self._found and self._found.suspect_rows):
            raise PerceptronError("The diagnosis names no rows to leave out.")
        await edit(control, Edit("leave_out", tuple(self._found.suspect_rows)))
