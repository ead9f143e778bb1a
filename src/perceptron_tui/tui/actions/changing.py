"""Keys that make another run: other settings, other columns, other seeds, or the file again."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import Cancelled, PerceptronError
from perceptron_tui.experiment import repeating
from perceptron_tui.experiment.advice import REMEDIES
from perceptron_tui.experiment.columns import ColumnChoice
from perceptron_tui.experiment.repeating import Outcome
from perceptron_tui.experiment.request import Position, new_key
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.session.messages import offer
from perceptron_tui.text import clipped, listed
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Menu, Prompt, Report, whole_number
from perceptron_tui.tui.dialogs.columns import ColumnsDialog
from perceptron_tui.tui.dialogs.settings import SettingsDialog

_IMPROVEMENTS = REMEDIES | {"split": {"split": "0.25"}}


def change_settings(control: Controller) -> None:
    debugger = control.debugger
    workspace, stop = debugger.workspace, debugger.snapshot.stop

    def apply(new: Settings) -> None:
        same_run = replace(new, limits=workspace.settings.limits) == workspace.settings
        position = debugger.snapshot.position if same_run else Position()
        control.open_soon(debugger.again(settings=new, position=position), compare=True)

    first = "max_epochs" if stop and stop.limit == "--max-epochs" else "rate"
    file = workspace.request.file_arguments
    control.app.push_screen(SettingsDialog(workspace.settings, file, apply, start_at=first))


def choose_columns(control: Controller) -> None:
    workspace = control.debugger.workspace
    if not workspace.from_a_file or workspace.whole.table.features_only:
        raise PerceptronError("This data has a label and features, and no columns to choose from.")

    def apply(options: dict[str, str]) -> None:
        if options:
            settings = workspace.settings.changed(options)
            control.open_soon(control.debugger.again(settings=settings), compare=True)
        else:
            dialog.action_close()

    dialog = ColumnsDialog(ColumnChoice(workspace.whole), apply)
    control.app.push_screen(dialog)


async def choose_classes(control: Controller) -> None:
    settings, classes = control.debugger.workspace.settings, control.debugger.dataset.classes
    question = (
        "Type the classes to train on, with commas between them, or type all. "
        f"The run now has {listed(map(clipped, classes), len(classes), 10)}."
    )
    text = await control.ask(Prompt("Choose classes", question, str))
    await control.vary(settings=settings.changed({"classes": text, "positive": "", "negative": ""}))


async def reload(control: Controller) -> None:
    if control.debugger.followed:
        raise PerceptronError("To follow a program that you have changed, press k and name it.")
    if control.debugger.workspace.request.origin is None:
        raise PerceptronError("Piped data and arrays cannot be read again.")
    await control.vary("The file was read again.", tables={})


async def improve(control: Controller) -> None:
    """Take the offer that the run ended with, or else average. Then list the mistakes."""
    snapshot, now = control.debugger.snapshot, control.debugger.workspace.settings
    if not offer(snapshot) and (now.rule.keep, now.rule.order) == ("average", "shuffle"):
        raise PerceptronError("The model is averaged already. Press t to try other settings.")
    request = control.debugger.again(
        settings=now.changed(_IMPROVEMENTS[offer(snapshot) or "steady"]), program=None
    )
    page = "Results" if control.debugger.shown.page == "Results" else "Samples"
    mistakes = {"wrong_only": True, "cell": None, "search": None, "selected": None}
    await control.open(request, compare=True, run=True, page=page, **mistakes)


async def repeat(control: Controller) -> None:
    """Train from many seeds, and open one of the runs."""
    request = control.debugger.again(program=None)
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
    chosen = None
    while chosen is None:
        await control.ask(Report("Repeat", lines, enter="choose a run"))
        chosen = await _choose_a_run(control, runs)
    notices = (f"This is the run with {chosen.words}. Press c to run it.",)
    await control.open(replace(repeating.with_seed(request, chosen.seed), notices=notices))


async def _choose_a_run(control: Controller, runs: list[Outcome]) -> Outcome | None:
    """None if the user goes back."""

    def with_seed(text: str) -> Outcome:
        if not 0 <= (index := whole_number(text) - runs[0].seed) < len(runs):
            raise PerceptronError(f"The seeds run from {runs[0].seed} to {runs[-1].seed}.")
        return runs[index]

    ranked = sorted(runs, key=lambda run: run.updates)
    notable = {"Shortest": ranked[0], "Median": ranked[len(ranked) // 2], "Longest": ranked[-1]}
    if ranked[0].test_error is not None:
        by_error = sorted(runs, key=lambda run: run.test_error or 0)
        notable |= {"Best test": by_error[0], "Worst test": by_error[-1]}
    choices: list[tuple[str, Outcome | str]] = [
        (f"{title:11}{run.words}", run) for title, run in notable.items()
    ]
    with suppress(Cancelled):
        chosen = await control.ask(Menu("Open a run", [*choices, ("Another seed", "ask")]))
        if isinstance(chosen, Outcome):
            return chosen
        return await control.ask(Prompt("Open a run", "Type its seed.", with_seed))
    return None
