"""`train`: streaming a run, with progress, Ctrl+C and the verdict."""

import signal
import sys
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_tui.cli.console import Excerpt, ProgressLine, inform, print_json, print_lines, task
from perceptron_tui.data.features import Ints
from perceptron_tui.engine.problem import Weights
from perceptron_tui.engine.run import Result, Run
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.advice import REMEDIES, advice, confusion_on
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
from perceptron_tui.writing import Output

_STATUS = {"converged": 0, "epochs": 0, "cycle": 1, "limit": 1, "diverged": 1, "interrupted": 130}
_WEIGHT_NAMES = {"last": "Weights so far", "best": "Pocket weights", "average": "Averaged weights"}


def print_training(workspace: Workspace, asked: Mapping[str, Any]) -> int:
    """Train and return the exit status. `asked` holds the options of train that were given."""
    names = [name for name in ("save", "mistakes", "predictions", "plot") if name in asked]
    outputs = {name: checked_output(workspace, name, asked[name]) for name in names}
    for first, second in combinations(outputs, 2):
        if outputs[first].path.resolve() == outputs[second].path.resolve():
            raise PerceptronError(f"--{first} and --{second} name the same file. Choose two names.")
    result, caused = _train(workspace, asked)
    if (cutoff := chosen_cutoff(workspace.settings, result.line, workspace.dataset)) is not None:
        result = replace(result, line=with_cutoff(result.line, cutoff))
    if "json" in asked:
        fields = _json_fields(workspace, result, cutoff)
        if "groups" in asked:
            fields["groups"] = [group._asdict() for group in _groups(workspace, result)[0]]
        print_json(fields)
    else:
        _report(workspace, result, cutoff)
        if "groups" in asked:
            print_lines(_group_lines(workspace, result))
    for name, output in outputs.items():
        _write(name, output, workspace, result, caused)
    return _STATUS[result.stop]


def checked_output(workspace: Workspace, option: str, name: str) -> Output:
    """Check the file that an option names before training, so that a refusal costs no waiting."""
    kind = MODEL_FILE if option == "save" else MISTAKES_FILE
    if option == "plot":
        from perceptron_tui.figures.files import FIGURE_FILE, check_ending

        check_ending(Path(name))
        kind = FIGURE_FILE
    output = Output(Path(name).expanduser(), workspace.inputs, kind)
    output.check()
    return output


def _start_trace(workspace: Workspace, asked: Collection[str]) -> Trace | EpochTrace | None:
    """Print the header of the list of updates, visits or epochs, if there is to be one."""
    problem, style = workspace.problem, "csv" if "csv" in asked else "text"
    if any(name in asked for name in ("json", "worked", "groups")):
        return None
    is_plain = not any(name in asked for name in ("csv", "visits", "by_epoch"))
    if is_plain and (reason := why_no_trace(problem)):
        inform(f"{reason} --json and --save give the final weights.")
        return None
    trace = (
        EpochTrace(problem, style, workspace.test)
        if "by_epoch" in asked
        else Trace(problem, style, "visits" in asked)
    )
    sys.stdout.write(trace.header())
    if not is_plain and style == "text":
        inform(f"Columns: {' '.join(trace.names)}")
    return trace


def _train(workspace: Workspace, asked: Mapping[str, Any]) -> tuple[Result, Ints]:
    """Print the run as it goes. Return its result, and how many updates each row caused."""
    problem, caused = workspace.problem, np.zeros(len(workspace.dataset), np.int64)
    key = AnswerKey(problem, asked["worked"]) if "worked" in asked else None
    trace, run = _start_trace(workspace, asked), Run(problem, workspace.settings.limits)
    excerpt = Excerpt()
    with _ctrl_c() as pressed, ProgressLine() as progress:
        for chunk in run:
            if key:
                key.follow(chunk)
            if "mistakes" in asked or "predictions" in asked:
                log, summed = chunk.log, problem.update_rule.sums_an_epoch
                np.add.at(caused, problem.causes(chunk.before, log) if summed else log.indices, 1)
            for lines in trace.lines(chunk) if trace else ():
                excerpt.write(lines)
            epochs, done = divmod(chunk.visit / problem.rows, 1)
            where = f"epoch {epochs + 1:,.0f} ({done:.0%} done)"
            progress.show(f"update {chunk.updates:,}, {where}; Ctrl+C stops")
            if pressed.is_set():
                break
    excerpt.finish()
    with task("counting the votes") as show:
        for data in filter(None, [workspace.dataset, workspace.test]):
            for share in run.counting_votes(data):
                show(share)
    result = run.result()
    if key:
        sys.stdout.writelines(key.blank_text(result) if "blank" in asked else key.text(result))
        sys.stdout.flush()
    return result, caused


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


def _write(option: str, output: Output, workspace: Workspace, result: Result, caused: Ints) -> None:
    """Write the file of --save, --mistakes, --predictions or --plot."""
    if result.stop == "diverged":
        inform(f"{output.path} was not written, since the run diverged.")
    elif result.stop == "interrupted" and (option == "plot" or output.path.exists()):
        inform(f"{output.path} was left as it was, since the run did not finish.")
    elif option == "save":
        output.write([Model(workspace.dataset.preprocessor, result.line).as_text()])
        inform(f"Saved the model as {output.path}.")
    elif option == "mistakes":
        output.write(mistakes_as_csv(workspace, result.line, caused))
        inform(f"Saved the misclassified rows as {output.path}.")
    elif option == "predictions":
        every_row = np.ones(len(workspace.dataset) + len(workspace.test or ()), bool)
        output.write(mistakes_as_csv(workspace, result.line, caused, every_row))
        inform(f"Saved the predictions as {output.path}.")
    else:
        from perceptron_tui.figures.drawing import Subject
        from perceptron_tui.figures.files import run_figure

        # Streaming keeps no history, so the same run is made again with one.
        subject = Subject.of_run(workspace.problem, workspace.settings.limits, workspace.test)
        with task("drawing") as show:
            output.write([run_figure(subject, output.path.suffix.lower(), show)])
        drawn = subject.position.update
        part = f" It shows the first {drawn:,} updates." if drawn < result.updates else ""
        inform(f"Saved the figure as {output.path}.{part}")


def _json_fields(workspace: Workspace, result: Result, cutoff: Fraction | None) -> dict[str, Any]:
    test, dataset = workspace.test, workspace.dataset
    confusion = confusion_on(dataset, result.line)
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
        name = _WEIGHT_NAMES[rule.keep] + (" (dual form)" if rule.kernel else "")
        inform(f"{name}: {_numbers(result.line, rule.has_bias, exact)}")
    if cutoff is not None:
        inform(f"With a cutoff of {plain_number(cutoff)}:")
        for name, data in ("training", dataset), ("test", test):
            if data:
                (_, false), (missed, found) = confusion_on(data, result.line).counts.tolist()
                rows = f"{counted(found + missed, 'row')} of {clipped(data.positive, 20)}"
                alarms = counted(false, "false alarm")
                inform(f"  On the {name} rows it finds {found:,} of {rows}, with {alarms}.")
    if test:
        wrong = result.line.errors(test)
        inform(f"Test error: {wrong:,} of {counted(len(test), 'row')} ({wrong / len(test):.1%}).")
        inform(*leak_facts(dataset, test))
    # The advice compares trials that have no cutoff.
    if cutoff is None and (advised := advice(workspace, result.ending, result.line)):
        inform("The baseline that a model should beat is always guessing the commonest class.")
        inform(advised.text + (_offer(workspace, advised.option) if advised.option else ""))
    if result.stop in ("cycle", "limit"):
        inform("To see whether these rows can be separated, use the diagnose command.")


def _offer(workspace: Workspace, remedy: str) -> str:
    given = workspace.settings.given
    dropped = [flag(name) for name, text in REMEDIES[remedy].items() if name in given and not text]
    without = f", without your {' or '.join(dropped)}" if dropped else ""
    return f" Try --{remedy}{without}: it did better in a trial."


def _numbers(model: Weights, has_bias: bool, exact: bool) -> str:
    if isinstance(model, MulticlassLinear):
        return "; ".join(_numbers(vector, has_bias, exact) for vector in model.vectors)
    vector = model.alphas if isinstance(model, Dual) else model
    return " ".join(
        exact_text(number) if exact else str(plain_number(float(f"{float(number):.12g}")))
        for number in ((vector.bias, *vector.weights) if has_bias else vector.weights)
    )


def _groups(workspace: Workspace, result: Result) -> tuple[list[Group], float]:
    """Return the groups of rows that are most often misclassified, and the error on all rows."""
    data = workspace.test or workspace.dataset
    wrong = result.line.scores(data.features).predicted != data.codes
    with task("finding groups") as show:
        return find_groups(workspace.dataset, data, wrong, show), float(wrong.mean())


def _group_lines(workspace: Workspace, result: Result) -> list[str]:
    (groups, overall), kind = _groups(workspace, result), "test" if workspace.test else "training"
    if not groups:
        return [f"No group of {kind} rows was found with more mistakes than chance explains."]
    return [
        f"The model gets {overall:.1%} of all {kind} rows wrong, and more of these:",
        f"{'wrong':>9} {'rows':>9} {'error':>7}  where",
        *(f"{wrong:9,} {rows:9,} {wrong / rows:7.1%}  {where}" for where, rows, wrong in groups),
    ]
