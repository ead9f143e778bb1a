"""`train`: streaming a run, with progress, Ctrl+C and the verdict."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_tui.cli.console import Excerpt, ProgressLine, inform, print_json, print_lines
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.engine.problem import Weights
from perceptron_tui.engine.run import Result, Run
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.advice import REMEDIES, advice
from perceptron_tui.experiment.mistakes import MISTAKES_FILE, mistakes_as_csv
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.answer_key import AnswerKey
from perceptron_tui.explain.cutoff import average_precision, chosen_cutoff, with_cutoff
from perceptron_tui.explain.groups import Group, find_groups
from perceptron_tui.explain.leaks import duplicates, leak_facts, leaking_columns
from perceptron_tui.explain.metrics import Confusion
from perceptron_tui.explain.trace import EpochTrace, Trace, why_no_trace
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.file import MODEL_FILE, Model
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.options import flag
from perceptron_tui.text import clipped, counted, exact_text, plain_number
from perceptron_tui.writing import Output, OutputKind

_STATUS = {"converged": 0, "epochs": 0, "cycle": 1, "limit": 1, "diverged": 1, "interrupted": 130}
_WEIGHT_NAMES = {"last": "Weights so far", "best": "Pocket weights", "average": "Averaged weights"}


def print_training(
    workspace: Workspace,
    *,
    as_json: bool,
    as_csv: bool = False,
    visits: bool = False,
    by_epoch: bool = False,
    worked: str | None = None,
    blank: bool = False,
    save: str | None = None,
    mistakes: str | None = None,
    predictions: str | None = None,
    groups: bool = False,
    plot: str | None = None,
) -> int:
    problem = workspace.problem
    target = _output(workspace, save, MODEL_FILE)
    listing = _output(workspace, mistakes, MISTAKES_FILE)
    every_row = _output(workspace, predictions, MISTAKES_FILE)
    figure = figure_output(workspace, plot)
    named = {"--save": target, "--mistakes": listing, "--predictions": every_row, "--plot": figure}
    for (first, one), (second, other) in combinations(named.items(), 2):
        if one and other and one.path.resolve() == other.path.resolve():
            raise PerceptronError(f"{first} and {second} name the same file. Choose two names.")
    caused = np.zeros(len(workspace.dataset), np.int64)
    key = AnswerKey(problem, worked) if worked else None
    traced = not (as_json or key or groups)
    unlisted = None if not traced or as_csv or visits or by_epoch else why_no_trace(problem)
    if unlisted:
        inform(f"{unlisted} --json and --save give the final weights.")
    trace = None
    if traced and not unlisted:
        style = "csv" if as_csv else "text"
        trace = (
            EpochTrace(problem, style, workspace.test)
            if by_epoch
            else Trace(problem, style, visits)
        )
        sys.stdout.write(trace.header())
        if (visits or by_epoch) and not as_csv:
            inform(f"Columns: {' '.join(trace.names)}")

    run = Run(problem, workspace.settings.limits)
    with _ctrl_c() as pressed, ProgressLine() as progress:
        excerpt = Excerpt(progress)
        for chunk in run:
            if key:
                key.follow(chunk)
            if listing or every_row:
                log, summed = chunk.log, problem.update_rule.sums_an_epoch
                np.add.at(caused, problem.causes(chunk.before, log) if summed else log.indices, 1)
            for lines in trace.lines(chunk) if trace else ():
                excerpt.write(lines)
            if progress.due:
                epochs, place = divmod(chunk.visit, problem.rows)
                where = f"epoch {epochs + 1:,} ({place / problem.rows:.0%} done)"
                progress.show(f"update {chunk.updates:,}, {where}; Ctrl+C stops")
            if pressed.is_set():
                break
    excerpt.finish()
    with ProgressLine() as progress:
        for data in filter(None, [workspace.dataset, workspace.test]):
            for share in run.counting_votes(data):
                progress.show(f"counting the votes: {share:.0%}")
    result = run.result()
    if key:
        sys.stdout.writelines(key.blank_text(result) if blank else key.text(result))
        sys.stdout.flush()
    cutoff = chosen_cutoff(workspace.settings, result.line, workspace.dataset)
    if cutoff is not None:
        result = replace(result, line=with_cutoff(result.line, cutoff))
    if as_json:
        fields = _json_fields(workspace, result, cutoff)
        if groups:
            fields["groups"] = [group._asdict() for group in _groups(workspace, result)]
        print_json(fields)
    else:
        _report(workspace, result, cutoff)
        if groups:
            _print_groups(workspace, result)
    if target and _may_write(target.path, result):
        target.write([Model(workspace.dataset.preprocessor, result.line).as_text()])
        inform(f"Saved the model as {save}.")
    if listing and _may_write(listing.path, result):
        listing.write(mistakes_as_csv(workspace, result.line, caused))
        inform(f"Saved the misclassified rows as {mistakes}.")
    if every_row and _may_write(every_row.path, result):
        listed = np.ones(len(workspace.dataset) + len(workspace.test or ()), bool)
        every_row.write(mistakes_as_csv(workspace, result.line, caused, listed))
        inform(f"Saved the predictions as {predictions}.")
    if figure and _may_write(figure.path, result):
        _draw(workspace, result, figure)
    return _STATUS[result.stop]


def figure_output(workspace: Workspace, name: str | None) -> Output | None:
    """The file of --plot, checked before any training."""
    if name is None:
        return None
    from perceptron_tui.figures.files import FIGURE_FILE, check_ending

    check_ending(Path(name))
    return _output(workspace, name, FIGURE_FILE)


def _draw(workspace: Workspace, result: Result, figure: Output) -> None:
    if result.stop == "interrupted":
        inform(f"{figure.path} was not written, since the run did not finish.")
        return
    from perceptron_tui.figures.drawing import Subject
    from perceptron_tui.figures.files import run_figure

    with ProgressLine() as line:
        # Streaming keeps no history, so the same run is made again with one.
        subject = Subject.of_run(workspace.problem, workspace.settings.limits, workspace.test)
        ending = figure.path.suffix.lower()
        figure.write([run_figure(subject, ending, lambda done: line.show(f"drawing: {done:.0%}"))])
    drawn = subject.position.update
    part = f" It shows the first {drawn:,} updates." if drawn < result.updates else ""
    inform(f"Saved the figure as {figure.path}.{part}")


def _output(workspace: Workspace, name: str | None, kind: OutputKind) -> Output | None:
    if name is None:
        return None
    output = Output(Path(name).expanduser(), workspace.inputs, kind)
    output.check()
    return output


def _may_write(target: Path, result: Result) -> bool:
    if result.stop == "interrupted" and target.exists():
        inform(f"{target} was left as it was, since the run did not finish.")
        return False
    if result.stop == "diverged":
        inform(f"{target} was not written, since the run diverged.")
        return False
    return True


def _confusion(result: Result, data: Dataset) -> Confusion:
    return Confusion.of(data.codes, result.line.scores(data.features).predicted, data.classes)


@contextmanager
def _ctrl_c() -> Iterator[threading.Event]:
    """The first press is noted, so that the run can end between updates. A second one kills."""
    pressed = threading.Event()

    def note(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    before = signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, before)


def _json_fields(workspace: Workspace, result: Result, cutoff: Fraction | None) -> dict[str, Any]:
    test, dataset = workspace.test, workspace.dataset
    confusion = _confusion(result, dataset)
    negative, positive = (None, None) if dataset.is_multiclass else dataset.classes
    fields = result.as_json() | {
        "positive": positive,
        "negative": negative,
        "confusion": confusion.counts.tolist(),
        "baseline_wrong": confusion.wrong_by_guessing(confusion.largest),
        "features": list(dataset.features.names),
        "cutoff": None if cutoff is None else plain_number(cutoff),
    }
    if result.stop == "diverged":
        fields["suggested_rate"] = float(result.ending.limit)
    if test:
        scores = result.line.scores(test.features)
        tested = Confusion.of(test.codes, scores.predicted, test.classes)
        fields |= {
            "test_rows": tested.rows,
            "test_wrong": tested.wrong,
            "test_error": tested.wrong / tested.rows,
            "test_confusion": tested.counts.tolist(),
            "test_baseline_wrong": tested.wrong_by_guessing(confusion.largest),
            "test_duplicates": duplicates(dataset, test),
            "leaking_columns": leaking_columns(dataset, test),
        }
        if not dataset.is_multiclass:
            fields["test_average_precision"] = average_precision(scores.tidy(), test.codes)
    return fields


def _report(workspace: Workspace, result: Result, cutoff: Fraction | None) -> None:
    rule, test, dataset = workspace.settings.rule, workspace.test, workspace.dataset
    inform(workspace.summary)
    inform(f"{result.ending.words(result.wrong, rule.keep)} Arithmetic: {result.arithmetic}.")
    unseen = rule.keep != "last" or result.stop == "interrupted"
    if rule.keep in _WEIGHT_NAMES and unseen and not why_no_trace(workspace.problem):
        exact = result.arithmetic == "exact" and rule.keep != "average"
        name = (
            f"{_WEIGHT_NAMES[rule.keep]} (dual form)" if rule.kernel else _WEIGHT_NAMES[rule.keep]
        )
        inform(f"{name}: {_numbers(result.line, rule.has_bias, exact)}")
    if cutoff is not None:
        inform(f"With a cutoff of {plain_number(cutoff)}:")
        for name, data in ("training", dataset), ("test", test):
            if data:
                inform(f"  On the {name} rows {_finds(_confusion(result, data))}.")
    if test:
        tested = _confusion(result, test)
        share = tested.wrong / tested.rows
        inform(f"Test error: {tested.wrong:,} of {counted(tested.rows, 'row')} ({share:.1%}).")
        inform(*leak_facts(dataset, test))
    # The advice compares trials that have no cutoff.
    if cutoff is None and (found := advice(workspace, result.ending, result.line)):
        inform(f"{found.text} {_offer(workspace, found.option)}".strip())
    if result.stop in ("cycle", "limit"):
        inform("To see whether these rows can be separated, use the diagnose command.")


def _finds(confusion: Confusion) -> str:
    (_, alarms), (missed, found) = confusion.counts.tolist()
    rows = f"{counted(found + missed, 'row')} of {clipped(confusion.classes[1], 20)}"
    return f"it finds {found:,} of {rows}, with {counted(alarms, 'false alarm')}"


def _groups(workspace: Workspace, result: Result) -> list[Group]:
    data = workspace.test or workspace.dataset
    wrong = result.line.scores(data.features).predicted != data.codes
    with ProgressLine() as line:
        return find_groups(
            workspace.dataset, data, wrong, lambda done: line.show(f"finding groups: {done:.0%}")
        )


def _print_groups(workspace: Workspace, result: Result) -> None:
    data, kind = workspace.test or workspace.dataset, "test" if workspace.test else "training"
    if not (groups := _groups(workspace, result)):
        print_lines([f"No group of {kind} rows was found with more mistakes than chance explains."])
        return
    overall = result.line.errors(data) / len(data)
    print_lines([f"The model gets {overall:.1%} of all {kind} rows wrong, and more of these:"])
    print_lines([f"{'wrong':>9} {'rows':>9} {'error':>7}  where"])
    print_lines(
        f"{wrong:9,} {rows:9,} {wrong / rows:7.1%}  {where}" for where, rows, wrong in groups
    )


def _offer(workspace: Workspace, remedy: str | None) -> str:
    if remedy is None:
        return ""
    given = workspace.settings.given
    dropped = [flag(name) for name, text in REMEDIES[remedy].items() if name in given and not text]
    without = f", without your {' or '.join(dropped)}" if dropped else ""
    return f"Try --{remedy}{without}: it did better in a trial."


def _numbers(model: Weights, has_bias: bool, exact: bool) -> str:
    if isinstance(model, MulticlassLinear):
        return "; ".join(_numbers(vector, has_bias, exact) for vector in model.vectors)
    line = model.alphas if isinstance(model, Dual) else model
    numbers = (line.bias, *line.weights)[not has_bias :]
    return " ".join(
        exact_text(number) if exact else str(plain_number(float(f"{float(number):.12g}")))
        for number in numbers
    )
