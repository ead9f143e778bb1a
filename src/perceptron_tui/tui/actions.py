"""What the keys do that move through the run, change it, or describe it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from perceptron_tui.data.inspection import inspection_report
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import Cancelled, PerceptronError
from perceptron_tui.experiment import repeating
from perceptron_tui.experiment.advice import REMEDIES
from perceptron_tui.experiment.columns import ColumnChoice
from perceptron_tui.experiment.request import ROW_KINDS, WORDING, Breakpoint, Kind, new_key
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.session.listing import index_named
from perceptron_tui.session.messages import offer, what_changed
from perceptron_tui.session.session import Session
from perceptron_tui.text import clipped, counted, listed
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Menu, Prompt, Report, whole_number
from perceptron_tui.tui.dialogs.columns import ColumnsDialog
from perceptron_tui.tui.dialogs.settings import SettingsDialog
from perceptron_tui.tui.widgets.samples import row_name

_SPEEDS = (1, 2, 5, 10, 20, 50, 100, 1000, 10_000)
_IMPROVEMENTS = REMEDIES | {"split": {"split": "0.25"}}
_MOST_LINES = 300


def run_or_pause(control: Controller) -> None:
    if control.runner.running:
        control.pause()
    else:
        control.move(control.runner.at_watching_speed, endless=True)


def change_speed(control: Controller, steps: int) -> None:
    runner = control.runner
    runner.speed = _SPEEDS[max(0, min(len(_SPEEDS) - 1, _SPEEDS.index(runner.speed) + steps))]
    control.say(f"Updates a second, when you press r: {runner.speed:,}.")


def reset(control: Controller) -> None:
    control.runner.pause()
    control.move(Session.reset)


async def ask_for_update(control: Controller, broken: int | None = None) -> None:
    """`broken` is the update that last made the selected row wrong, which is then offered."""
    question = "Which update? A number past the end goes to the end."
    if broken:
        question += f" Update {broken} last made this row wrong."
    prompt = Prompt("Go to update", question, whole_number, str(broken or ""))
    control.go_to(await control.ask(prompt))


async def change_breakpoints(control: Controller) -> None:
    session = control.session
    choices: list[tuple[str, Kind | Breakpoint]] = [
        *((f"Stop when {words.format('N')}", kind) for kind, words in WORDING.items()),
        *((f"Remove: {point.words}", point) for point in session.breakpoints),
    ]
    chosen = await control.ask(Menu("Breakpoints", choices))
    if isinstance(chosen, Breakpoint):
        session.breakpoints = tuple(point for point in session.breakpoints if point != chosen)
        control.say(f"Removed the breakpoint: {chosen.words}.")
    else:
        point = await _ask_for_breakpoint(control, chosen)
        session.breakpoints = tuple(dict.fromkeys([*session.breakpoints, point]))
        control.say(f"It will stop when {point.words}. Press c to run forwards, or C backwards.")


async def _ask_for_breakpoint(control: Controller, kind: Kind) -> Breakpoint:
    def on_row(name: str) -> Breakpoint:
        if (overall_index := index_named(control.workspace, name)) is None:
            raise PerceptronError("No row in use has that number. A test row's is as in t12.")
        rows, index = control.snapshot.at(overall_index)
        if rows.is_test and kind == "causes":
            raise PerceptronError("This is a test row, so it never causes an update.")
        return Breakpoint(kind, int(rows.dataset.rows[index]), rows.is_test)

    title, overall_index = f"Stop when {WORDING[kind].format('N')}", control.frame.chosen_index
    if kind in ROW_KINDS:
        row = "" if overall_index is None else row_name(*control.snapshot.at(overall_index))
        return await control.ask(Prompt(title, "Which row?", on_row, row))
    if kind == "at_most":
        return Breakpoint(kind, await control.ask(Prompt(title, "How many?", whole_number)))
    return Breakpoint(kind)


def change_settings(control: Controller) -> None:
    now, stop = control.workspace.settings, control.snapshot.stop

    def apply(new: Settings) -> None:
        request = control.again(settings=new)
        if replace(new, limits=now.limits) == now:  # It is the same run, so the position stays.
            request = replace(request, position=control.snapshot.position)
        control.open_soon(request, compare=True)

    first = "max_epochs" if stop and stop.limit == "--max-epochs" else "rate"
    file = control.workspace.request.file_arguments
    control.app.push_screen(SettingsDialog(now, file, apply, start_at=first))


def choose_columns(control: Controller) -> None:
    workspace = control.workspace
    if not workspace.from_a_file or workspace.whole.table.features_only:
        raise PerceptronError("This data has a label and features, and no columns to choose from.")

    def apply(options: dict[str, str]) -> None:
        if options:
            control.open_soon(control.again(settings=workspace.settings.changed(options)), True)
        else:
            control.app.pop_screen()

    control.app.push_screen(ColumnsDialog(ColumnChoice(workspace.whole), apply))


async def choose_classes(control: Controller) -> None:
    now = listed(map(clipped, control.dataset.classes), len(control.dataset.classes), 10)
    question = f"Type the classes to train on, with commas between them, or all. It now has {now}."
    text = await control.ask(Prompt("Choose classes", question, str))
    settings = control.workspace.settings.changed({"classes": text, "positive": "", "negative": ""})
    await control.open(control.again(settings=settings), compare=True)


async def reload(control: Controller) -> None:
    if control.followed:
        raise PerceptronError("To follow a program that you have changed, press k and name it.")
    if control.workspace.request.origin is None:
        raise PerceptronError("Piped data and arrays cannot be read again.")
    await control.open(control.again(tables={}, notices=("The file was read again.",)), True)


async def improve(control: Controller) -> None:
    """Take the offer that the run ended with, or else average. Then list the mistakes."""
    before, offered, rule = control.workspace, offer(control.snapshot), control.snapshot.rule
    if not offered and (rule.keep, rule.order) == ("average", "shuffle"):
        raise PerceptronError("The model is averaged already. Press t to try other settings.")
    settings = before.settings.changed(_IMPROVEMENTS[offered or "steady"])
    page = "Results" if control.shown.page == "Results" else "Samples"
    request = control.again(settings=settings, program=None)
    await control.open(request, compare=True, page=page, wrong_only=True, selected=None)
    control.move(Session.run, endless=True)
    control.explanation = what_changed(before, control.workspace)
    control.refresh()


async def repeat(control: Controller) -> None:
    """Train from many seeds, and open one of the runs."""
    request = control.again(program=None)
    repeating.check_repeatable(request)
    if isinstance(request.data, RandomPoints) and request.edits:
        # Edits belong to one seed's points, so they stay behind in their own record.
        request = replace(request, edits=(), key=new_key(), resumed=None)

    def seeds_of(text: str) -> range:
        return repeating.seeds_of(request, whole_number(text))

    question = f"How many runs? Each takes the next seed, from {request.settings.rule.seed}."
    seeds = await control.ask(Prompt("Repeat", question, seeds_of, str(repeating.DEFAULT_RUNS)))
    runs = await control.wait_for("Repeating", partial(repeating.repeat, request, seeds))
    lines = [*repeating.summary_lines(runs), "", *repeating.histogram(runs)]
    ranked = sorted(runs, key=lambda run: run.updates)
    notable = {"Shortest": ranked[0], "Median": ranked[len(ranked) // 2], "Longest": ranked[-1]}
    if runs[0].test_error is not None:
        ranked = sorted(runs, key=lambda run: run.test_error or 0)
        notable |= {"Best test": ranked[0], "Worst test": ranked[-1]}
    choices = [(f"{title:11}{run.words}", run) for title, run in notable.items()]
    choices += [(run.words, run) for run in runs]
    chosen = None
    while chosen is None:
        await control.ask(Report("Repeat", lines, enter="choose a run"))
        with suppress(Cancelled):  # Closing the menu goes back to the report.
            chosen = await control.ask(Menu("Open a run", choices))
    notices = (f"This is the run with {chosen.words}. Press c to run it.",)
    await control.open(replace(repeating.with_seed(request, chosen.seed), notices=notices))


def escape(control: Controller) -> None:
    """Each press takes one thing away."""
    shown = control.shown
    if shown.filled:
        control.show(filled=False, pane="")
    elif shown.pen:
        control.show(pen=None)
    else:
        control.runner.pause()
        control.forget_news()
        other_run = shown.other_run if control.followed else None
        selected = shown.selected if shown.page == "Audit" else None
        control.show(other_run=other_run, cell=None, search=None, selected=selected)


async def describe_data(control: Controller) -> None:
    """The message on the screen comes first and in full, since it may have been cut."""
    workspace, data = control.workspace, control.dataset
    message = control.message(control.frame).text
    lines = [message, ""] if message and workspace.summary not in message else []
    lines += [f"in use    {counted(len(data), 'row')}, {counted(data.features.count, 'feature')}"]
    for code, count in enumerate(np.bincount(data.codes, minlength=len(data.classes)).tolist()):
        kind = "class" if data.is_multiclass else f"y = {2 * code - 1:+}"
        lines += [f"{kind:10}{data.classes[code]} ({counted(count, 'row')})"]
    lines += [f"edit      {change.words}" for change in workspace.request.edits]
    lines += [f"note      {notice}" for notice in workspace.all_notices]
    lines += [f"command   {workspace.settings.command_line(workspace.request.file_arguments)}"]
    if workspace.from_a_file:
        inspect = partial(inspection_report, data.table, data.roles, data.options)
        columns = await control.wait_for("Reading", lambda _: inspect())
        lines += ["", "The whole file:", *columns[:_MOST_LINES]]
    await control.ask(Report("This run and its data", lines))
