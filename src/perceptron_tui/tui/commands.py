"""Every command, declared once for the keys, the buttons, the help and the palette."""

from functools import partial
from typing import NamedTuple

from textual.keys import format_key

from perceptron_tui.session.session import Session
from perceptron_tui.tui.actions import (
    changing,
    checking,
    editing,
    looking,
    moving,
    plotting,
    saving,
)
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.dialogs.basic import Report
from perceptron_tui.tui.pages import audit, program, results, samples
from perceptron_tui.tui.widgets.scatter import LEGEND


class Command(NamedTuple):
    keys: str
    """As Textual names them. The first is the one shown. Without any, it is in the palette."""
    name: str
    help: str
    run: Action
    needs_rows: bool = True

    @property
    def key(self) -> str:
        first = self.keys.split(",")[0]
        if first in ("enter", "escape") or "+" in first:
            return first.title().removesuffix("ape")
        return format_key(first) if first else ""


def perform(control: Controller, name: str, instead: Action | None = None) -> None:
    command = COMMANDS[name]
    if command.needs_rows and not len(control.debugger.dataset):
        control.say("Draw some points first: press 1 to add a +, or 2 to add an o.", is_error=True)
    elif command in GROUPS[_MOVES] and name != "Go to":
        command.run(control)  # Moves queue up by themselves, so the next key need not wait.
    else:
        control.act(instead or command.run)


def help_dialog() -> Report:
    lines = []
    for title, commands in GROUPS.items():
        keyed = (f"  {each.key:7} {each.help}" for each in commands if each.keys)
        lines += [title, *keyed, ""]
    lines += ["Everywhere", *(f"  {key:7} {does}" for key, does in _OTHER_KEYS), ""]
    lines += ["In the plot", *(f"  {marks:7} {meaning}" for marks, meaning in LEGEND)]
    return Report("Help", lines)


_MOVES = "Move through training (a capital letter goes backwards)"

# fmt: off
GROUPS = {
    _MOVES: [
        Command("s", "Step", "Make one update", lambda c: c.move(Session.step)),
        Command("S", "Back", "Take one update back", lambda c: c.move(Session.step_back)),
        Command("n", "Next row", "Visit one row, whether or not it causes an update",
                lambda c: c.move(Session.visit)),
        Command("N", "Previous row", "Take one visit back", lambda c: c.move(Session.visit_back)),
        Command("e", "Epoch", "Finish the epoch", lambda c: c.move(Session.epoch)),
        Command("E", "Epoch back", "Go back one epoch", lambda c: c.move(Session.epoch_back)),
        Command("r,space", "Run", "Run slowly enough to watch, or pause", moving.run_or_pause),
        Command("plus", "Faster", "Run faster", partial(moving.change_speed, steps=1)),
        Command("minus", "Slower", "Run slower", partial(moving.change_speed, steps=-1)),
        Command("c", "Run to end", "Run at full speed, to a breakpoint or the end",
                lambda c: c.move(Session.run, endless=True)),
        Command("C", "Run back", "Run back at full speed, to a breakpoint or the start",
                lambda c: c.move(Session.run_back, endless=True)),
        Command("g", "Go to", "Go to an update by its number", moving.ask_for_update),
        Command("0", "Reset", "Reset to update 0", moving.reset),
    ],
    "Pages": [
        Command("1", "Training", "Training: the plot, the updates and their arithmetic",
                lambda c: c.show(page="Training")),
        Command("2", "Samples", "Samples: which rows are misclassified, and why",
                lambda c: c.show(page="Samples")),
        Command("3", "Results", "Results: the confusion matrix, the weights and the learning curve",
                results.show_results),
        Command("4,d", "Diagnosis", "Diagnosis: whether it can converge, and what is in the way",
                lambda c: c.show(page="Diagnosis")),
        Command("5", "Program", "Program: your own program, when one is open",
                program.show_program),
    ],
    "Rows (your file is never changed)": [
        Command("m", "Misclassified", "List the misclassified rows",
                partial(samples.list_rows, wrong_only=True, cell=None)),
        Command("a", "All rows", "List all rows", partial(samples.list_rows, **samples.UNFILTERED)),
        Command("A", "Doubtful labels", "Audit the labels, and list the most doubtful first",
                audit.open_audit),
        Command("slash", "Find", "Find rows by number, by a word, or as in Age>60", samples.find),
        Command("y", "Sort", "Sort the list by row, by score or by updates caused",
                samples.next_sort),
        Command("enter", "Details", "Show why the selected row gets its prediction",
                samples.show_details),
        Command("f", "Flip", "Flip the selected row's label", editing.flip),
        Command("x", "Leave out", "Leave the selected row out", editing.leave_out),
        Command("equals_sign", "Change", "Change a value of the selected row",
                editing.change_value),
        Command("z", "Undo", "Undo the last edit", editing.undo, needs_rows=False),
    ],
    "The plot": [
        Command("v", "View", "Choose what to plot", plotting.change_view),
        Command("right_square_bracket", "Zoom in", "Zoom in",
                partial(plotting.reframe, zoom=1.5), needs_rows=False),
        Command("left_square_bracket", "Zoom out", "Zoom out",
                partial(plotting.reframe, zoom=1 / 1.5), needs_rows=False),
        Command("", "Fit the plot", "Undo zooming and panning", plotting.fit_to_the_data),
        Command("D", "Draw", "Draw: add, move and delete points", plotting.start_or_stop_drawing,
                needs_rows=False),
    ],
    "The run": [
        Command("b", "Break", "Set or remove a breakpoint", moving.change_breakpoints),
        Command("t", "Settings", "Change the rule and the data options", changing.change_settings,
                needs_rows=False),
        Command("L", "Columns", "Choose the label and the features", changing.choose_columns),
        Command("K", "Classes", "Choose which classes to train on", changing.choose_classes),
        Command("exclamation_mark", "Improve", "Train a better model, or test this one",
                changing.improve),
        Command("G", "Groups", "Find the groups of rows that the model fails on",
                results.show_groups),
        Command("P", "Cutoff", "Trade precision for recall, by moving the cutoff",
                results.show_trade_off),
        Command("", "No cutoff", "Predict as training does again", results.forget_the_cutoff),
        Command("R", "Repeat", "Train from many seeds, and open one of the runs", changing.repeat),
        Command("k", "Check", "Check your own program, or the weights that it printed",
                checking.check),
        Command("j", "First wrong update", "Go to your program's first wrong update",
                program.go_to_first_wrong),
    ],
    "Files and the screen": [
        Command("o", "Open", "Open a file", saving.open_another, needs_rows=False),
        Command("ctrl+r,f5", "Reload", "Read the file again", changing.reload),
        Command("w", "Save", "Save your edits, the updates, the rows, the model or a picture",
                saving.save),
        Command("i", "Data", "Show the whole message, and how the data was read",
                looking.describe_data),
        Command("F", "Enlarge", "Let this pane fill the page, or go back",
                lambda c: c.show(filled=not c.debugger.shown.filled), needs_rows=False),
        Command("escape", "Close", "Close, cancel, or clear the search and the previous run",
                looking.escape, needs_rows=False),
        Command("question_mark,f1", "Help", "Show this help",
                lambda c: c.ask(help_dialog()), needs_rows=False),
        Command("q", "Quit", "Quit", saving.leave, needs_rows=False),
    ],
}
# fmt: on
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
TABS = tuple(command.name for command in GROUPS["Pages"])
BUTTONS = ("Open", "Back", "Step", "Run", "Reset", "Run to end", "Save", "Help", "Quit")

_OTHER_KEYS = (
    ("Tab", "Go to the next pane"),
    ("Arrows", "Move in a table, scroll it sideways, or select a row in the plot"),
    ("Shift", "With the arrows: pan the plot, or scroll a table by 20 columns"),
    ("Ctrl+P", "Find any command by name"),
    ("Ctrl+C", "Pause a run, or else quit"),
    ("Ctrl+Z", "Suspend to the shell"),
)
