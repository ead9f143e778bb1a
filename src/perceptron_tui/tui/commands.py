"""Every command, declared once for the keys, the buttons, the help and the palette."""

from collections.abc import Callable
from typing import NamedTuple

from perceptron_tui.errors import PerceptronError
from perceptron_tui.session.session import Session
from perceptron_tui.tui.actions import (
    auditing,
    breaking,
    changing,
    checking,
    drawing,
    editing,
    exporting,
    inspecting,
    leaving,
    listing,
    moving,
    repeating,
)
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Report
from perceptron_tui.tui.widgets.scatter import LEGEND

_SIGNS = {"plus": "+", "minus": "-", "equals_sign": "=", "question_mark": "?"}
_SIGNS |= {"left_square_bracket": "[", "right_square_bracket": "]", "full_stop": "."}
_SIGNS |= {"exclamation_mark": "!", "slash": "/"}


class Command(NamedTuple):
    keys: str
    """As Textual names them. The first is the one shown."""
    name: str
    help: str
    run: Callable[[Controller], object]
    needs_rows: bool = True

    @property
    def key(self) -> str:
        first = self.keys.split(",")[0]
        return _SIGNS.get(first, first if len(first) == 1 else first.title())


def help_dialog() -> Report:
    lines = []
    groups = {"Start with these ten": [COMMANDS[name] for name in FIRST_KEYS]}
    for title, commands in GROUPS.items():
        groups[title] = [command for command in commands if command.name not in FIRST_KEYS]
    for title, commands in groups.items():
        lines += [title, *(f"  {command.key:7} {command.help}" for command in commands), ""]
    lines += ["Everywhere", *(f"  {key:7} {does}" for key, does in OTHER_KEYS), ""]
    lines += ["In the plot", *(f"  {marks:7} {meaning}" for marks, meaning in LEGEND)]
    return Report("Help", lines)


async def perform(control: Controller, name: str, by_key: bool = True) -> None:
    """A pane may give a key another meaning. A command chosen by its name does what that says."""
    command = COMMANDS[name]
    if command not in GROUPS[MOVES]:
        await control.catch_up()
    try:
        if command.needs_rows and not len(control.debugger.dataset):
            raise PerceptronError("Draw some points first: 1 adds a +, and 2 an o.")
        in_pane = IN_PANES.get((control.debugger.shown.pane, name)) if by_key else None
        (in_pane or command.run)(control)
    except PerceptronError as error:
        control.complain(error)


MOVES = "Move (a capital letter goes backwards)"

# fmt: off
GROUPS = {
    "Ask": [
        Command("k", "Check", "Check the weights that your own program printed", checking.check),
        Command("d", "Diagnose", "Diagnose: can it converge, and which rows are in the way?",
                inspecting.diagnose),
        Command("exclamation_mark", "Improve", "Get a better model, or test it on held-out rows",
                changing.improve),
        Command("M", "Confusion", "The confusion matrix, with precision and recall",
                listing.show_confusion),
        Command("W", "Weights", "Rank the weights", lambda c: c.show(pane="Weights")),
        Command("A", "Audit", "Audit the labels: the most doubtful rows first",
                auditing.open_audit),
        Command("R", "Repeat", "Train from many seeds, and open one of the runs",
                repeating.ask_for_runs),
        Command("i", "Data", "How the data was read, and the edits made", inspecting.reading),
    ],
    MOVES: [
        Command("s", "Step", "Make one update", lambda c: c.move(Session.step)),
        Command("S", "Back", "Take one update back", lambda c: c.move(Session.step_back)),
        Command("n", "Next row", "Visit one row, updated or not", lambda c: c.move(Session.visit)),
        Command("N", "Previous row", "Take one visit back", lambda c: c.move(Session.visit_back)),
        Command("e", "Epoch", "Finish the epoch", lambda c: c.move(Session.epoch)),
        Command("E", "Epoch back", "Go back one epoch", lambda c: c.move(Session.epoch_back)),
        Command("c", "Full speed", "Full speed, to a breakpoint or the end",
                lambda c: c.move(Session.run, endless=True)),
        Command("C", "Full speed back", "Full speed back, to a breakpoint or the start",
                lambda c: c.move(Session.run_back, endless=True)),
        Command("r,space", "Run", "Run at watching speed, or pause", moving.run_or_pause),
        Command("plus", "Faster", "Raise the watching speed",
                lambda c: moving.change_speed(c, 1)),
        Command("minus", "Slower", "Lower the watching speed",
                lambda c: moving.change_speed(c, -1)),
        Command("g", "Go to", "Go to an update by its number", moving.ask_for_update),
        Command("0", "Reset", "Reset to update 0", moving.reset),
    ],
    "Look": [
        Command("b", "Break", "Set, list and remove breakpoints", breaking.breakpoint_menu),
        Command("m", "Wrong", "List the wrong rows", listing.list_the_wrong),
        Command("a", "All rows", "List all rows",
                lambda c: listing.list_samples(c, **listing.UNFILTERED)),
        Command("y", "Sort", "Sort the list by row, by score or by updates caused",
                listing.next_sort),
        Command("j", "Jump", "Jump to a row by its number", listing.ask_for_row),
        Command("slash", "Search", "Search the list: a word, Age>60, or held out",
                listing.ask_for_search),
        Command("enter", "Story", "The selected row's story: why it is wrong, and since when",
                inspecting.story),
        Command("u", "Updates", "Show the table of updates", lambda c: c.show(pane="Updates")),
        Command("l", "Curve", "Show the learning curve", lambda c: c.show(pane="Curve")),
        Command("F", "Fill", "Let this pane fill the screen, or go back",
                lambda c: c.show(filled=not c.debugger.shown.filled), needs_rows=False),
        Command("right_square_bracket", "Zoom in", "Zoom in on the plot",
                lambda c: inspecting.reframe(c, 1.5), needs_rows=False),
        Command("left_square_bracket", "Zoom out", "Zoom out",
                lambda c: inspecting.reframe(c, 1 / 1.5), needs_rows=False),
        Command("full_stop", "Fit", "Fit the plot to the data again", inspecting.fit_the_plot),
        Command("v", "View", "Change the plot's view", inspecting.next_view),
        Command("p", "Plot features", "Pick the two features to plot", inspecting.pick_features),
    ],
    "What if (your file is never written)": [
        Command("t", "Settings", "Change the rule and the data options", changing.settings,
                needs_rows=False),
        Command("L", "Columns", "Choose the label, the features, categories and words",
                changing.choose_columns),
        Command("f", "Flip", "Flip the selected row's label", editing.flip),
        Command("x", "Leave out", "Leave the selected row out", editing.leave_out),
        Command("equals_sign", "Change", "Change a value of the selected row",
                editing.change_value),
        Command("D", "Draw", "Draw: add, move and delete points", drawing.toggle,
                needs_rows=False),
        Command("z", "Undo", "Undo the last edit", editing.undo, needs_rows=False),
    ],
    "Files": [
        Command("o", "Open", "Open a file", leaving.open_another, needs_rows=False),
        Command("ctrl+r,f5", "Reload", "Read the file again", changing.reload),
        Command("w", "Save", "Save the table, the edited data, the model or a picture",
                exporting.export_menu),
        Command("question_mark,f1", "Help", "This help",
                lambda c: c.ask(help_dialog()), needs_rows=False),
        Command("q", "Quit", "Quit", leaving.leave, needs_rows=False),
    ],
}
FIRST_KEYS = ("Step", "Back", "Run", "Full speed", "Reset",
              "Wrong", "Story", "Diagnose", "Settings", "Open")
# fmt: on
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
# While these panes have the keyboard, some keys act on what they show.
IN_PANES: dict[tuple[str, str], Callable[[Controller], object]] = {
    ("Story", "Go to"): inspecting.go_to_the_break,
    ("Story", "Story"): inspecting.go_to_the_break,
    ("Story", "Quit"): Controller.close_aside,
    ("Audit", "Audit"): auditing.audit_afresh,
    ("Audit", "Flip"): auditing.accept,
    ("Audit", "Change"): auditing.relabel,
    ("Audit", "Leave out"): auditing.leave_out,
    ("Audit", "Save"): exporting.save_data,
    ("Audit", "Quit"): Controller.close_aside,
    ("Confusion", "Story"): listing.list_the_cell,
    ("Confusion", "Confusion"): Controller.close_aside,
    ("Confusion", "Quit"): Controller.close_aside,
    ("Diagnosis", "Leave out"): inspecting.leave_out_suspects,
    ("Diagnosis", "Diagnose"): Controller.close_aside,
    ("Diagnosis", "Story"): Controller.close_aside,
    ("Diagnosis", "Quit"): Controller.close_aside,
}

OTHER_KEYS = (
    ("Tab", "Go to the next pane"),
    ("Arrows", "Move in a table, scroll it sideways, or select in the plot"),
    ("Shift", "With the arrows: pan the plot, or scroll a table by 20 columns"),
    ("Esc", "Close a dialog or pane, cancel slow work, or clear the selection and the ghost"),
    ("Ctrl+P", "Find any command by name"),
    ("Ctrl+C", "Pause a run, or else quit"),
    ("Ctrl+Z", "Suspend to the shell"),
)
BUTTONS = ("Open", "Back", "Step", "Run", "Reset")
KEY_LINE = ("Full speed", "Diagnose", "Wrong", "Settings", "Story", "Break", "Draw", "Help", "Quit")
