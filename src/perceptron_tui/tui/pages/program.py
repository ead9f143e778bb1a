"""The fifth page, with the user's own program beside the plot, and the key that checks one."""

import os
import re
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.experiment.request import Position, Request
from perceptron_tui.readers.source import Source
from perceptron_tui.session.following import Followed
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.dialogs.basic import Prompt, Report
from perceptron_tui.tui.pages.page import Page
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import BOLD, CURSOR, DIM, PLAIN, WRONG
from perceptron_tui.tui.widgets.lines import ReadingPane
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.update import UpdatePanel

if TYPE_CHECKING:
    from perceptron_tui.check.outcome import Check

_MOST_CHARACTERS = 500
# Two numbers or more, as in "-2 1 2" or "w = [1, 2] b = -2". A name like 1-2.txt does not match.
_TYPED_WEIGHTS = re.compile(r"\d.*[\s,;].*\d[\s.\])]*$")


class SourcePane(ReadingPane):
    """The program's source or its output, with the current update's line marked."""

    _marked = -1

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if not (self.frame and (followed := self.frame.followed)):
            return []
        update, text = self.frame.snapshot.position.update, followed.text
        marked = followed.line_of(update)
        if marked != self._marked and not self.top < marked <= self.top + height:
            self.top = marked - 1 - height // 2
        self._marked, window = marked, self.window(len(text), height)
        codes = [text[i][:_MOST_CHARACTERS].rstrip().expandtabs(4) for i in window]
        if any(len(code) > width - 6 for code in codes):  # Indentation would push it out of view.
            codes = [re.sub("^ +", lambda indent: indent[0][3::4], code) for code in codes]
        self.set_title([("Your program" if followed.check.run.recorded else "Its output", BOLD)])
        digits, lines = len(str(window.stop)), list[StyledLine]()
        cursor = (WRONG if update == followed.first_wrong else PLAIN) + CURSOR
        for number, code in enumerate(codes, window.start + 1):
            mark, style = (">", cursor) if number == marked else (" ", PLAIN)
            shown = fit(safe(self, code), width - digits - 2)
            lines.append([(f"{mark}{number:{digits}} ", DIM), (shown, style)])
        return lines


class ProgramPage(Page):
    NAME, FIRST = "Program", "Source"
    FOOTER = "j First wrong update  Enter Full report  g Go to  t Settings  k Check  F Enlarge"

    def __init__(self, control: Controller) -> None:
        super().__init__(control, Source=SourcePane(), Plot=Plot(), Update=UpdatePanel())

    def own_actions(self) -> Mapping[str, Action]:
        return {"Details": lambda c: c.ask(Report("Your program", _followed(c).check.report))}


def _followed(control: Controller) -> Followed:
    if control.followed is None:
        raise PerceptronError("No program of yours is open. Press k to name one.")
    return control.followed


def show_program(control: Controller) -> None:
    _followed(control)
    control.show(page="Program")


def go_to_first_wrong(control: Controller) -> None:
    if (update := _followed(control).first_wrong) is None:
        raise PerceptronError("No update was found to be wrong. The report on page 5 says more.")
    control.go_to(update)
    control.show(page="Program")


async def check(control: Controller) -> None:
    from perceptron_tui.check.grading import grade, is_folder, overview, traces_in
    from perceptron_tui.check.verdict import check_followable, check_trace

    problem, settings = control.workspace.problem, control.workspace.settings

    def meant(text: str) -> Source | list[str]:
        control.last_trace = text
        check_followable(problem)
        if is_folder(text):
            return traces_in(text, control.workspace.inputs)
        if _TYPED_WEIGHTS.search(text) and not os.path.exists(os.path.expanduser(text)):
            return Source("What you typed", data=text.encode())
        return Source.file(text)

    def check_one(trace: Source, progress: Progress) -> "Check":
        return check_trace(problem, settings.limits, trace, progress, settings.given)

    def check_all(names: list[str], progress: Progress) -> list[str]:
        def by_name(name: str) -> "Check":
            return check_one(Source.file(name), lambda _: progress(names.index(name) / len(names)))

        return overview(list(grade(names, by_name)))

    question = (
        "Type the name of your Python program, of a file with the weights that a program printed, "
        "or of a folder of such files. Or type its final weights, bias first, as in -4 2 3."
    )
    given = await control.ask(Prompt("Check your program", question, meant, control.last_trace))
    if isinstance(given, list):
        lines = await control.wait_for("Checking", partial(check_all, given))
        await control.ask(Report("Your programs", lines))
    elif Request(given).is_a_program:
        await control.open(control.again(program=given.path, weights=""))
    else:
        await _report(control, await control.wait_for("Checking", partial(check_one, given)))


async def _report(control: Controller, found: "Check") -> None:
    """Show the verdict on a trace, and then go to the update that it is about."""
    what = f"{'use these options and ' if found.changes else ''}go to update {found.update}"
    await control.ask(Report("Your program", found.report, enter=what))
    update = found.difference.update if found.difference else found.update
    if found.changes or control.followed:
        request = control.again(position=Position(update, 0), program=None)
        await control.open(request.answered(found.changes))
    else:
        control.go_to(update)
    control.shown = control.shown.beside_the_correct_run(found)
    control.show(page="Training")
