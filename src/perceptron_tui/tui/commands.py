"""Every command, declared once for the keys, the buttons, the help and the palette."""

from functools import partial
from typing import NamedTuple

from perceptron_tui.session.session import Session
from perceptron_tui.tui import actions, editing, saving
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.dialogs.basic import Report
from perceptron_tui.tui.pages import program, results, samples
from perceptron_tui.tui.widgets.scatter import LEGEND


class Command(NamedTuple):
    keys: str
    """As Textual names them. The first is the one shown. Without any, it is in the palette."""
    name: str
    help: str
    run: Action

    @property
    def key(self) -> str:
        first = self.keys.split(",")[0]
        return first.title().replace("Escape", "Esc") if len(first) > 1 else first


def perform(control: Controller, name: str, instead: Action | None = None) -> None:
    command = COMMANDS[name]
    if not (len(control.dataset) or name in _WITHOUT_ROWS):
        control.show_error("Draw some points first: press 1 to add a +, or 2 to add an o.")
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
_WITHOUT_ROWS = {"Undo", "Zoom in", "Zoom out", "Draw", "Settings", "Open", "Close", "Help", "Quit"}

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
        Command("r,space", "Run", "Run slowly enough to watch, or pause", actions.run_or_pause),
        Command("+", "Faster", "Run faster", partial(actions.change_speed, steps=1)),
        Command("-", "Slower", "Run slower", partial(actions.change_speed, steps=-1)),
        Command("c", "Run to end", "Run at full speed, to a breakpoint or the end",
                lambda c: c.move(Session.run, endless=True)),
        Command("C", "Run back", "Run back at full speed, to a breakpoint or the start",
                lambda c: c.move(Session.run_back, endless=True)),
        Command("g", "Go to", "Go to an update by its number", actions.ask_for_update),
        Command("0", "Reset", "Reset to update 0", actions.reset),
    ],
    "Pages": [
        Command("1", "Training", "Training: the plot, the updates and their arithmetic",
                lambda c: c.show(page="Training")),
        Command("2", "Samples", "Samples: which rows are misclassified, and why",
                lambda c: c.show(page="Samples")),
        Command("3", "Results", "Results: the confusion matrix, the weights and the learning curve",
                lambda c: c.show(page="Results")),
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
                samples.open_audit),
        Command("/", "Find", "Find rows by number, by a word, or as in Age>60", samples.find),
        Command("y", "Sort", "Sort the list by row, by score or by updates caused",
                samples.next_sort),
        Command("enter", "Details", "Show why the selected row gets its prediction",
                samples.show_details),
        Command("f", "Flip", "Flip the selected row's label", editing.flip),
        Command("x", "Leave out", "Leave the selected row out", editing.leave_out),
        Command("=", "Change", "Change a value of the selected row", editing.change_value),
        Command("z", "Undo", "Undo the last edit", editing.undo),
    ],
    "The plot": [
        Command("v", "View", "Choose what to plot", editing.change_view),
        Command("]", "Zoom in", "Zoom in", partial(editing.reframe, zoom=1.5)),
        Command("[", "Zoom out", "Zoom out", partial(editing.reframe, zoom=1 / 1.5)),
        Command("", "Fit the plot", "Undo zooming and panning", editing.fit_to_the_data),
        Command("D", "Draw", "Draw: add, move and delete points", editing.start_or_stop_drawing),
    ],
    "The run": [
        Command("b", "Break", "Set or remove a breakpoint", actions.change_breakpoints),
        Command("t", "Settings", "Change the rule and the data options", actions.change_settings),
        Command("L", "Columns", "Choose the label and the features", actions.choose_columns),
        Command("K", "Classes", "Choose which classes to train on", actions.choose_classes),
        Command("!", "Improve", "Train a better model, or test this one", actions.improve),
        Command("G", "Groups", "Find the groups of rows that the model fails on",
                results.show_groups),
        Command("P", "Cutoff", "Trade precision for recall, by moving the cutoff",
                results.show_trade_off),
        Command("", "No cutoff", "Predict as training does again", results.set_cutoff),
        Command("R", "Repeat", "Train from many seeds, and open one of the runs", actions.repeat),
        Command("k", "Check", "Check your own program, or the weights that it printed",
                program.check),
        Command("j", "First wrong update", "Go to your program's first wrong update",
                program.go_to_first_wrong),
    ],
    "Files and the screen": [
        Command("o", "Open", "Open a file", saving.open_another),
        Command("ctrl+r,f5", "Reload", "Read the file again", actions.reload),
        Command("w", "Save", "Save your edits, the updates, the rows, the model or a picture",
                saving.save),
        Command("i", "Data", "Show the whole message, and how the data was read",
                actions.describe_data),
        Command("F", "Enlarge", "Let this pane fill the page, or go back",
                lambda c: c.show(filled=not c.shown.filled)),
        Command("escape", "Close", "Close, cancel, or clear the search and the previous run",
                actions.escape),
        Command("?,f1", "Help", "Show this help", lambda c: c.ask(help_dialog())),
        Command("q", "Quit", "Quit", saving.leave),
    ],
}
# fmt: on
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}

_OTHER_KEYS = (
    ("Tab", "Go to the next pane"),
    ("Arrows", "Move in a table, scroll it sideways, or select a row in the plot"),
    ("Shift", "With the arrows: pan the plot, or scroll a table by 20 columns"),
    ("Ctrl+P", "Find any command by name"),
    ("Ctrl+C", "Pause a run, or else quit"),
    ("Ctrl+Z", "Suspend to the shell"),
)
