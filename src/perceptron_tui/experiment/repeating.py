"""`repeat`: training from many seeds on every core, and summing up the runs."""

import multiprocessing
import os
import signal
import statistics
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui import threads
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.workspace import Workspace, open_workspace
from perceptron_tui.explain.cutoff import chosen_cutoff, with_cutoff
from perceptron_tui.text import counted
from perceptron_tui.writing import csv_text

DEFAULT_RUNS = 1000
MOST_RUNS = 1_000_000
_FIRST_SECONDS = 0.1
_JOBS_PER_CORE = 20
_MEASURES = ("updates", "epochs", "wrong", "test_error")
_BARS = 10
_BAR_WIDTH = 40


class Outcome(NamedTuple):
    """A run's seed and measures, as in `train --json`, and the limit that it reached."""

    seed: int
    stop: str
    updates: int
    epochs: int
    wrong: int
    test_error: float | None
    limit: str | None
    """The option whose limit cut the run off, if one did."""

    @property
    def words(self) -> str:
        error = "" if self.test_error is None else f", test error {self.test_error:.3f}"
        return f"seed {self.seed}: {counted(self.updates, 'update')}, {self.stop}{error}"


def check_repeatable(request: Request) -> None:
    if not (request.settings.rule.uses_seed or request.seeds_data):
        raise PerceptronError(
            "Every run would be the same, since nothing depends on the seed. Give a random "
            "--order, such as shuffle-once or random-wrong, or --start random, --split or --random."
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


def repeat(request: Request, seeds: range, progress: Progress = unwatched) -> list[Outcome]:
    """Train once for each seed. The outcomes are the same on any number of cores."""
    # Processes are quicker, since threads share the cores only while they are in compiled code.
    # But a fork is safe only on Linux, and only while no other thread can be holding a lock.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    train = partial(_train, request, open_workspace(request))
    outcomes: list[Outcome] = []

    def report(_share: float = 0) -> None:
        progress(len(outcomes) / len(seeds))

    # The first runs are made here, so that the loop is compiled once and not in every process.
    until = time.monotonic() + _FIRST_SECONDS
    while time.monotonic() < until or not outcomes:
        outcomes += train(report, seeds[len(outcomes) :][:1])
        if not (rest := seeds[len(outcomes) :]):
            return outcomes
    cores = min(core_count(), len(rest))
    pool: futures.Executor = futures.ThreadPoolExecutor(cores)
    work: _Train = partial(train, report)
    if may_fork:
        for compiler in set(threading.enumerate()) - {threading.current_thread()}:
            compiler.join()
        fork, work = multiprocessing.get_context("fork"), _train_in_worker
        pool = futures.ProcessPoolExecutor(cores, fork, _start_worker, (partial(train, unwatched),))
    size = 1 + len(rest) // (cores * _JOBS_PER_CORE)
    try:
        for job in [pool.submit(work, rest[at : at + size]) for at in range(0, len(rest), size)]:
            while not futures.wait([job], timeout=0.1).done:
                report()
            outcomes += job.result()
            report()
        return outcomes
    except futures.BrokenExecutor as error:
        raise PerceptronError("A process was killed, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _train(request: Request, opened: Workspace, progress: Progress, seeds: range) -> list[Outcome]:
    outcomes = []
    for seed in seeds:
        progress(0)
        if request.seeds_data:
            opened = open_workspace(with_seed(request, seed))
            problem = opened.problem
        else:
            problem = Problem(opened.dataset, opened.settings.rule.reseeded(seed))
        result = Run(problem, opened.settings.limits).finish(progress)
        if (cutoff := chosen_cutoff(opened.settings, result.line, opened.dataset)) is not None:
            result = replace(result, line=with_cutoff(result.line, cutoff))
        result = result.tested_on(opened.test)
        limit = result.ending.limit if result.stop == "limit" else None
        measures = result.updates, result.epochs, result.wrong, result.test_error
        outcomes.append(Outcome(seed, result.stop, *measures, limit))
    return outcomes


_Train = Callable[[range], list[Outcome]]
_inherited: _Train
"""A worker process gets the data through the fork, so that it is not copied with every job."""


def _start_worker(train: _Train) -> None:
    global _inherited
    _inherited = train
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent acts on Ctrl+C.
    threads.start(_exit_with_parent)


def _exit_with_parent() -> None:
    """Without this, the workers would run on after the command was interrupted or killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _train_in_worker(seeds: range) -> list[Outcome]:
    return _inherited(seeds)


def _spread(values: list[Any]) -> dict[str, Any] | None:
    if values[0] is None:
        return None
    return {
        "mean": statistics.fmean(values),
        "sd": float(np.std(values, ddof=1)) if len(values) > 1 else None,
        "min": min(values),
        "median": statistics.median(values),
        "max": max(values),
    }


def summary(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    spreads = {name: _spread([getattr(each, name) for each in outcomes]) for name in _MEASURES}
    stops = dict(Counter(each.stop for each in outcomes).most_common())
    return {"runs": len(outcomes), "first_seed": outcomes[0].seed, **spreads, "stops": stops}


def outcomes_as_csv(outcomes: Sequence[Outcome]) -> str:
    rows = ((number, *each[:-1]) for number, each in enumerate(outcomes, 1))
    return csv_text([("run", "seed", "stop", *_MEASURES), *rows])


def summary_lines(outcomes: Sequence[Outcome]) -> list[str]:
    found = summary(outcomes)
    stops = ", ".join(f"{count:,} {reason}" for reason, count in found["stops"].items())
    seeds = f"seeds {outcomes[0].seed} to {outcomes[-1].seed}"
    lines = [f"{counted(len(outcomes), 'run')}, {seeds}. How they ended: {stops}."]
    if limits := sorted({each.limit for each in outcomes if each.limit}):
        raising = f"Raise {' and '.join(limits)} to let them continue."
        lines.append(f"Runs that reached a limit are counted as they were then. {raising}")
    lines.append(" " * 10 + "".join(f" {title:>11}" for title in found["updates"]))
    for name in _MEASURES:
        if found[name]:
            cells = (_number(value, name) for value in found[name].values())
            lines.append(f"{name.replace('_', ' '):10}" + "".join(f" {c:>11}" for c in cells))
    return lines


def _number(value: float | None, measure: str) -> str:
    if value is None:
        return "-"
    return f"{value:.4f}" if measure == "test_error" else f"{value:,.2f}".removesuffix(".00")


def histogram(outcomes: Sequence[Outcome]) -> list[str]:
    """A bar chart of the updates. The longest runs share a bar, or they would squash the rest."""
    updates = np.sort([each.updates for each in outcomes])
    least, most = int(updates[0]), int(updates[-1])
    usual = int(updates[len(updates) * 95 // 100])
    width = (usual - least) // _BARS + 1
    starts = list(range(least, min(most, usual + width) + 1, width))
    ends = [*(start - 1 for start in starts[1:]), most]
    counts = np.diff(np.searchsorted(updates, [*starts, most + 1])).tolist()
    lines = [f"{'updates':>20} {'runs':>7}"]
    for start, end, count in zip(starts, ends, counts, strict=True):
        span = f"{start:,}" if start == end else f"{start:,} to {end:,}"
        bar = "#" * -(-_BAR_WIDTH * count // max(counts))
        lines.append(f"{span:>20} {count:>7,} {bar}".rstrip())
    return lines
