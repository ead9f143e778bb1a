"""The key that trains from many seeds, and opens one of the runs."""

from dataclasses import replace
from functools import partial

from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment import repeating
from perceptron_tui.experiment.repeating import Outcome, histogram, summary_lines
from perceptron_tui.experiment.request import Request, new_key
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt, Report, whole_number


def ask_for_runs(control: Controller) -> None:
    request = control.debugger.again()
    repeating.check_repeatable(request)
    if isinstance(request.data, RandomPoints) and request.edits:
        # Edits belong to one seed's points, so they stay behind in their own record.
        request = replace(request, edits=(), key=new_key(), resumed=None)

    def accept(text: str) -> Action:
        work = partial(repeating.repeat, request, repeating.seeds_of(request, whole_number(text)))
        return partial(control.wait_for, "Repeating", work, partial(_report, control, request))

    question = f"How many runs? Each takes the next seed, from {request.settings.rule.seed}."
    control.ask(Prompt("Repeat", question, accept, str(repeating.DEFAULT_RUNS)))


def _report(control: Controller, request: Request, outcomes: list[Outcome]) -> None:
    lines = [*summary_lines(outcomes), "", *histogram(outcomes)]
    choose = partial(_choose, control, request, outcomes)
    control.ask(Report("Repeat", lines, ("choose a run", choose)))


def _choose(control: Controller, request: Request, outcomes: list[Outcome]) -> None:
    def opening(run: Outcome) -> Action:
        notices = (f"The run with {run.words}. c runs it.",)
        return partial(
            control.open, replace(repeating.with_seed(request, run.seed), notices=notices)
        )

    def accept(text: str) -> Action:
        place = whole_number(text) - outcomes[0].seed
        if not 0 <= place < len(outcomes):
            raise PerceptronError(f"The seeds run from {outcomes[0].seed} to {outcomes[-1].seed}.")
        return opening(outcomes[place])

    ranked = sorted(outcomes, key=lambda run: run.updates)
    notable = {"Shortest": ranked[0], "Median": ranked[len(ranked) // 2], "Longest": ranked[-1]}
    if ranked[0].test_error is not None:
        by_error = sorted(outcomes, key=lambda run: run.test_error or 0)
        notable |= {"Best test": by_error[0], "Worst test": by_error[-1]}
    choices = [(f"{title:11}{run.words}", opening(run)) for title, run in notable.items()]
    choices.append(("Another seed", lambda: control.ask(Prompt("Open a run", "Its seed:", accept))))
    back = partial(_report, control, request, outcomes)
    control.ask(Menu("Open a run", choices, cancelled=back))
