"""The fifth page: the user's own program at the current update, beside the plot."""

from collections.abc import Mapping

from perceptron_tui.errors import PerceptronError
from perceptron_tui.session.following import Followed
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.dialogs.basic import Report
from perceptron_tui.tui.pages.page import Page, footer
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import BOLD, CURSOR, DIM, PLAIN, WRONG
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.reading import ReadingPane
from perceptron_tui.tui.widgets.update import UpdatePanel

_MOST_CHARACTERS = 500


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
        lines = [text[i][:_MOST_CHARACTERS].rstrip().expandtabs(4) for i in window]
        # In a narrow pane, indentation would push the code itself out of view.
        if any(len(line) > width - 6 for line in lines):
            lines = [
                " " * ((len(line) - len(line.lstrip())) // 4) + line.lstrip() for line in lines
            ]
        self.set_title([("Your program" if followed.check.run.recorded else "Its output", BOLD)])
        digits, style = len(str(window.stop)), WRONG if update == followed.first_wrong else PLAIN
        return [
            [
                (f"{'>' if i + 1 == marked else ' '}{i + 1:{digits}} ", DIM),
                (
                    fit(safe(self, line), width - digits - 2),
                    style + CURSOR if i + 1 == marked else PLAIN,
                ),
            ]
            for i, line in zip(window, lines, strict=True)
        ]


class ProgramPage(Page):
    TAB, FIRST = "Program", "Source"
    BINDINGS = footer(
        ("j", "j", "First wrong update"),
        ("enter", "Enter", "Full report"),
        ("g", "g", "Go to"),
        ("t", "t", "Settings"),
        ("k", "k", "Check again"),
        ("F", "F", "Enlarge"),
    )

    def __init__(self, control: Controller) -> None:
        super().__init__(control, Source=SourcePane(), Plot=Plot(), Update=UpdatePanel())

    def own_actions(self) -> Mapping[str, Action]:
        return {"Details": _show_report}


def _followed(control: Controller) -> Followed:
    if control.debugger.followed is None:
        raise PerceptronError("No program of yours is open. Press k to name one.")
    return control.debugger.followed


def show_program(control: Controller) -> None:
    _followed(control)
    control.show(page="Program")


def go_to_first_wrong(control: Controller) -> None:
    if (update := _followed(control).first_wrong) is None:
        raise PerceptronError("No update was found to be wrong. The report on page 5 says more.")
    control.go_to(update)
    control.show(page="Program")


async def _show_report(control: Controller) -> None:
    await control.ask(Report("Your program", _followed(control).check.report))
