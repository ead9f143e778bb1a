"""Keys that make another run: edits, settings, reloading, and checking a user's trace."""

from functools import partial
from typing import TYPE_CHECKING, Any

from perceptron_tui.analysis.naming import lists_its_cells
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.encoding.fields import Field
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.source import Source
from perceptron_tui.data.text import clipped, plain_number
from perceptron_tui.debugger.advice import advice_at
from perceptron_tui.debugger.columns import ColumnChoice
from perceptron_tui.debugger.debugger import Fork
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.own_cells import cell_text
from perceptron_tui.debugger.settings import ON
from perceptron_tui.engine.numbers import exact_number
from perceptron_tui.tui.actions.checking import go_to_finding
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt, Report
from perceptron_tui.tui.dialogs.columns import ColumnsDialog
from perceptron_tui.tui.dialogs.settings import SettingsDialog

if TYPE_CHECKING:
    from perceptron_tui.analysis.checking.verdict import Check


def _reopen(control: Controller, message: str, **changes: Any) -> None:
    notices = (message,) if message else ()
    control.open(control.debugger.again(notices=notices, **changes), compare=True)


def edit(control: Controller, change: Edit, remark: str = "") -> None:
    edits = (*control.debugger.workspace.request.edits, control.debugger.workspace.stamped(change))
    _reopen(control, f"What if: {change.words}. {remark}c runs it, z undoes it.", edits=edits)


def _chosen_set(control: Controller) -> Dataset:
    """The rows that the chosen one is among."""
    workspace = control.debugger.workspace
    if not (workspace.test and control.debugger.frame.selected_held_out):
        return workspace.dataset
    if not workspace.request.seeds_data:
        raise PerceptronError("Rows of a --test file cannot be edited. Those of --split can.")
    return workspace.test


def _chosen_index(control: Controller) -> int:
    frame = control.debugger.frame
    if frame.selected_held_out and frame.chosen is not None:
        return frame.chosen
    return control.debugger.chosen_index()


def _chosen_row(control: Controller) -> int:
    return int(_chosen_set(control).rows[_chosen_index(control)])


def flip(control: Controller) -> None:
    data, row = _chosen_set(control), _chosen_row(control)
    if not data.many:
        edit(control, Edit("flip", (row,)))
        return
    own = data.classes[data.codes[data.index_of(row)]]
    choices: list[tuple[str, Action]] = [
        (name, partial(edit, control, Edit("flip", (row,), text=name)))
        for name in data.classes
        if name != own
    ]
    control.ask(Menu(f"Relabel row {row}, now {clipped(own)}", choices))


def leave_out(control: Controller) -> None:
    shown = control.debugger.shown
    if shown.pen and shown.selected is None:
        raise PerceptronError("Move the pen onto a point first.")
    edit(control, Edit("leave_out", (_chosen_row(control),)))


def change_value(control: Controller) -> None:
    data, index = _chosen_set(control), _chosen_index(control)
    row = _chosen_row(control)
    title = f"Change row {row}"

    def set_number(name: str, text: str) -> Action:
        value = float(exact_number(name, text))
        return partial(edit, control, Edit("change", (row,), name, value))

    def set_text(name: str, text: str) -> Action:
        return partial(edit, control, Edit("write", (row,), name, text=text))

    def ask_for_number(name: str, now: str) -> None:
        control.ask(Prompt(title, f"New value of {name}:", partial(set_number, name), now))

    def ask(field: Field, now: str) -> None:
        if field.kind == "category":
            values = [(value, set_text(field.name, value)) for value in field.values]
            control.ask(Menu(f"{clipped(field.name)} of row {row}, now {clipped(now)}", values))
        elif field.kind == "words":
            question = f"New {field.name}. Only words that the file has count:"
            control.ask(Prompt(title, question, partial(set_text, field.name), now))
        else:
            ask_for_number(field.name, now)

    def find(name: str) -> Action:
        if name not in data.columns.names:
            raise PerceptronError(f"No feature is called '{clipped(name)}'.")
        return partial(ask_for_number, name, "")

    choices: list[tuple[str, Action]] = []
    if lists_its_cells(data):
        for column, value in zip(*data.columns.cells(index), strict=True):
            name, now = data.columns.names[column], str(plain_number(float(value)))
            choices.append((f"{name} = {now}", partial(ask_for_number, name, now)))
        other = Prompt(title, "The feature's name:", find)
        choices.append(("Another feature", partial(control.ask, other)))
    else:
        for place, field in enumerate(data.fields):
            now = cell_text(control.debugger.workspace, index, place, data)
            choices.append((f"{field.name} = {now}", partial(ask, field, now)))
    control.ask(Menu(title, choices))


def choose_columns(control: Controller) -> None:
    workspace = control.debugger.workspace
    if workspace.labelled is None or workspace.labelled.table.features_only:
        raise PerceptronError("This data has a label and features, and no columns to choose from.")

    def apply(options: dict[str, str]) -> None:
        if options:
            _reopen(control, "", settings=workspace.settings.changed(options))
        else:
            dialog.action_close()

    dialog = ColumnsDialog(ColumnChoice(workspace.labelled), apply)
    control.ask(dialog)


def undo(control: Controller) -> None:
    edits = control.debugger.workspace.request.edits
    if not edits:
        raise PerceptronError("There is no edit to undo.")
    _reopen(control, f"Undone: {edits[-1].words}.", edits=edits[:-1])


def reload(control: Controller) -> None:
    if control.debugger.workspace.request.origin is None:
        raise PerceptronError("Piped data and arrays cannot be read again.")
    _reopen(control, "Read the file again.", tables={})


def settings(control: Controller) -> None:
    workspace = control.debugger.workspace
    dialog = SettingsDialog(
        workspace.settings,
        workspace.request.file_arguments,
        lambda new: _reopen(control, "", settings=new),
    )
    control.ask(dialog)


def improve(control: Controller) -> None:
    """Take the offer that the run ended with. With none, --steady is the way to start."""
    advice, now = advice_at(control.debugger.snapshot), control.debugger.workspace.settings
    if not advice and (now.rule.keep, now.rule.order) == ("average", "shuffle"):
        raise PerceptronError("It is steady already. A run that ends unconverged may offer more.")
    option = advice.option if advice else "steady"
    if option is None:
        raise PerceptronError("Neither --steady nor --balance is likely to help. d says why.")
    changes = {option: ON}
    if option == "steady":  # The key asks for it, so it wins over the options that fell short.
        changes |= {"keep": "", "order": ""}
    _reopen(control, f"Now with --{option}. c runs it.", settings=now.changed(changes))


def check(control: Controller) -> None:
    workspace = control.debugger.workspace

    def go(found: "Check") -> None:
        parting = found.parting
        fork = Fork(parting.update, parting.theirs, parting.ours) if parting else None
        go_to_finding(control, found.update, found.changes, fork)

    def show(found: "Check") -> None:
        what = f"{'use these options and ' if found.changes else ''}go to update {found.update}"
        control.ask(Report("Your trace", found.report, (what, partial(go, found))))

    def accept(text: str) -> Action:
        from perceptron_tui.analysis.checking.verdict import check_trace

        control.last_trace = text
        work = partial(
            check_trace,
            workspace.problem,
            workspace.settings.limits,
            Source.file(text),
            given=workspace.settings.given,
        )
        return partial(control.wait_for, "Checking the trace", work, show)

    control.ask(
        Prompt(
            "Check your program",
            "The file that holds the weights it printed:",
            accept,
            control.last_trace,
        )
    )
