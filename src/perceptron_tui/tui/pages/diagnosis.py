"""The fourth page: whether the run can converge, beside the plot."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.view_state import CONFLICT, SUSPECT
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.editing import edit
from perceptron_tui.tui.pages.page import Page
from perceptron_tui.tui.widgets.lines import TextPane
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.work import in_thread

if TYPE_CHECKING:
    from perceptron_tui.diagnosis.findings import Diagnosis

_MARKS = {
    SUSPECT: f"{SUSPECT} marks a row whose removal makes the data separable.",
    CONFLICT: f"{CONFLICT} marks the rows that cannot all be right.",
}


class DiagnosisPage(Page):
    NAME, FIRST = "Diagnosis", "Verdict"
    FOOTER = (
        "x Leave out rows in the way  z Undo  K Choose classes  t Settings  v View  [ ] Zoom  "
        "F Enlarge"
    )
    _subject: Workspace | None = None
    _found: "Diagnosis | None" = None

    def __init__(self, control: Controller) -> None:
        self._verdict = TextPane("Diagnosis")
        super().__init__(control, Plot=Plot(), Verdict=self._verdict)

    def own_actions(self) -> Mapping[str, Action]:
        return {"Leave out": self._leave_out}

    def completed(self, frame: Frame, visible: list[str]) -> Frame:
        if self._subject is not frame.workspace:
            self._subject, self._found = frame.workspace, None
            self._verdict.paragraphs = ["Working..."]
            self.control.tasks.start("diagnosis", self._diagnose)
        elif self._found:
            from perceptron_tui.diagnosis.report import paragraphs

            key = " ".join(text for mark, text in _MARKS.items() if mark in frame.shown.flags)
            said = paragraphs(self._found, frame.snapshot.position.update)
            self._verdict.paragraphs = [*said, key] if key else [*said]
        return frame

    async def _diagnose(self) -> None:
        """The paragraphs appear one at a time, as they are worked out."""
        data, rule, said = self.workspace.dataset, self.workspace.settings.rule, list[str]()

        def work(progress: Progress) -> "Diagnosis":
            from perceptron_tui.diagnosis.findings import Diagnosis
            from perceptron_tui.diagnosis.report import paragraphs

            found = Diagnosis(data, rule, progress=progress)
            for paragraph in paragraphs(found):
                said.append(paragraph)
            return found

        def tick(share: float) -> None:
            self._verdict.paragraphs = [*said, f"Working... ({share:.0%} of the time limit)"]
            self._verdict.redraw()

        try:
            found = self._found = await in_thread(work, tick)
        except Exception:
            self._verdict.paragraphs = said or ["There is no diagnosis."]
            raise
        marked = {CONFLICT: found.conflict_rows, SUSPECT: found.suspect_rows}
        flags = {mark: np.isin(data.rows, rows) for mark, rows in marked.items() if rows}
        self.control.show(flags=flags)

    def hide(self) -> None:
        """An unfinished diagnosis is dropped, and begins again when the page is next shown."""
        super().hide()
        if not self._found:
            self._subject = None
            self.control.tasks.cancel("diagnosis")

    async def _leave_out(self, control: Controller) -> None:
        if not (self._found and self._found.suspect_rows):
            raise PerceptronError("The diagnosis names no rows to leave out.")
        await edit(control, Edit("leave_out", tuple(self._found.suspect_rows)))
