"""One request, trained from many seeds."""

from dataclasses import replace
from functools import partial

from perceptron_tui.engine import compiling
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.experiment.cores import in_processes, in_threads
from perceptron_tui.experiment.outcomes import Outcome
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.workspace import Workspace, open_workspace

DEFAULT_RUNS = 1000
MOST_RUNS = 1_000_000


def check_repeatable(request: Request) -> None:
    if not (request.settings.rule.uses_seed or request.seeds_data):
        raise PerceptronError(
            "Every run would be the same, since nothing depends on the seed. Give a random "
            "--order, such as shuffle-once or random-wrong, or --split or --random."
        )


def seeds_of(request: Request, runs: int) -> range:
    check_repeatable(request)
    if not 1 <= runs <= MOST_RUNS:
        raise PerceptronError(f"The number of runs must be from 1 to {MOST_RUNS:,}.")
    first = request.settings.rule.seed
    request.settings.reseeded(first + runs - 1)  # Refuses a seed that is too large.
    return range(first, first + runs)


def with_seed(request: Request, seed: int) -> Request:
    return replace(request, settings=request.settings.reseeded(seed))


def repeat(
    request: Request, seeds: range, progress: Progress = unwatched, *, may_fork: bool = False
) -> list[Outcome]:
    task = partial(_outcome, request, open_workspace(request))
    with compiling.standing_for(len(seeds)):
        first = task(seeds[0], lambda _: progress(0))
    share_out = in_processes if may_fork else in_threads
    return [first, *share_out(task, seeds[1:], progress)]


def _outcome(request: Request, opened: Workspace, seed: int, progress: Progress) -> Outcome:
    if request.seeds_data:
        opened = open_workspace(with_seed(request, seed))
        problem = opened.problem
    else:
        problem = Problem(opened.dataset, opened.settings.rule.reseeded(seed))
    result = Run(problem, opened.settings.limits).finish(progress).tested_on(opened.test)
    limit = result.ending.limit if result.stop == "limit" else None
    return Outcome(
        seed, result.stop, result.updates, result.epochs, result.wrong, result.test_error, limit
    )
