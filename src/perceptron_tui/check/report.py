"""Putting a verdict into words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_tui.check.bugs import ROUNDING, Variant
from perceptron_tui.check.outcome import Check, Parting, under
from perceptron_tui.check.replay import Fit, model_of, wrong_rows
from perceptron_tui.check.user_run import UserRun
from perceptron_tui.data.features import Floats
from perceptron_tui.text import clipped, counted, listed, printable, rows_text

_MOST_SHOWN = 12


def reported(
    verdict: str, fit: Fit, bug: Variant | None = None, notes: Sequence[str] = ()
) -> Check:
    """The verdict comes first, then what was taken as the weights, and then the details."""
    trial, run = fit.trial, _from_the_start(fit)
    wrong = wrong_rows(trial.problem, fit.before)
    if verdict.startswith("match") and fit.after is None and (fit.variant or fit.any_order):
        wrong = []  # Those are the rows on the line, which floating point puts on the right side.
    report = [_headline(verdict, fit, wrong)]
    if verdict.startswith("match") and fit.shows == "final" and not bug and notes:
        report, notes = [" ".join([*report, *notes])], ()
    if run.ending == "crashed":
        report[0] = f"The program crashed with {printable(run.error)}. {report[0]}"
    elif run.ending == "stopped":
        report[0] += " The program did not end, so it was stopped and judged on what it had done."
    report.append(_what_was_read(fit))

    known = np.concatenate([np.empty(0, np.int32), *(fit.rows if fit.shows == "updates" else [])])
    rows = np.full(len(run.weights) - 1, -1, np.int32)
    rows[: len(known)] = known
    parting = line = None
    if verdict in ("diverges", "stopped_early"):
        report += _arithmetic(fit)
    if verdict == "diverges":
        theirs, ours = trial.run.weights[fit.used], fit.before if fit.after is None else fit.after
        differs = ~(np.abs(theirs - ours) <= trial.tolerance(fit.used))
        # A wrong number that the update changed points at the bug better than one left alone.
        column = (differs * (1 + (theirs != trial.run.weights[max(0, fit.used - 1)]))).argmax()
        line = int(trial.run.lines[fit.used][column])
        report += _what_they_got(run, theirs, line)
        if fit.shows == "updates" and len(known) < len(rows):
            rows[len(known)] = fit.row
        if np.isfinite([theirs, ours]).all():
            models = model_of(trial.problem, theirs), model_of(trial.problem, ours)
            parting = Parting(fit.matched + 1, *models)
    if bug:
        report.append(bug.advice if bug.name == ROUNDING else f"The likely bug: {bug.advice}")
    return Check(
        verdict,
        fit.matched,
        trial.changes,
        wrong,
        bug.name if bug else None,
        [*report, *notes],
        run,
        rows,
        fit.shows == "updates",
        parting,
        line if run.recorded else None,
    )


def _from_the_start(fit: Fit) -> UserRun:
    run = fit.trial.run
    if fit.trial.first:
        return run
    lines = np.append(0, run.lines[:, 0]).astype(np.int32)[:, None]
    weights = np.vstack([fit.trial.start, run.weights])
    return replace(run, weights=weights, lines=np.broadcast_to(lines, weights.shape))


def _headline(verdict: str, fit: Fit, wrong: list[int]) -> str:
    options, updates = under(fit.trial.changes), counted(fit.matched, "update")
    still = f"{rows_text(wrong)} {'are' if len(wrong) > 1 else 'is'} still wrong" if wrong else ""
    if verdict == "untraced":
        quality = f"get {rows_text(wrong)} wrong" if wrong else "get every row right"
        return (
            f"Its last weights {quality}, but its updates could not be checked. It may have a "
            "random start or order. Print the weights after every update, or use --run."
        )
    if verdict == "diverges":
        if fit.shows == "epochs":
            return f"It first differs from the right run{options} in the epoch after {updates}."
        earlier = f" The {updates} before it {'are' if fit.matched > 1 else 'is'} right."
        return f"Update {fit.matched + 1} is wrong{options}." + earlier * bool(fit.matched)
    right = {
        "updates": f"Its {updates} {'is' if fit.matched == 1 else 'are'} right{options}",
        "epochs": f"Its weights after each epoch match the right run{options} through {updates}",
        "final": f"Its final weights match those of the right run{options} after {updates}",
    }[fit.shows]
    if not fit.matched:
        right = f"It makes no update{options}"
    if fit.any_order and fit.matched:
        right += ", with the rows in an order of its own"
    if verdict == "stopped_early" and fit.trial.run.ending != "crashed":
        return f"{right}, but it stops early{f': {still}' if still else ''}."
    return f"{right}." + (f" At its end, {still}." if still else "")


def _what_was_read(fit: Fit) -> str:
    run = fit.trial.run
    names = listed(run.weights_from, len(run.weights_from))
    if run.recorded:
        text = f"The weights were taken from {names}"
    else:
        first, last = run.lines[0, 0], run.lines[-1, 0]
        lines = f"line {first}" if first == last else f"lines {first} to {last}"
        text = f"The weights were taken from numbers {names} of {lines}"
    text += ", bias first." if run.has_bias else ", with no bias."
    if fit.trial.negated:
        text += " Its bias is a threshold, which is minus the bias shown here."
    if fit.shows != "updates":
        what = "the weights after each epoch" if fit.shows == "epochs" else "the final weights"
        text += f" No single update was seen, so only {what} were compared."
    return text


def _arithmetic(fit: Fit) -> list[str]:
    """The update that should have come next."""
    problem, before, after = fit.trial.problem, fit.before, fit.after
    if after is None:
        return [] if fit.complete else [f"The right run ends before it, at {_vector(before)}."]
    if fit.shows != "updates":
        return [f"The next epoch should end at {_vector(after)}."]
    if fit.row < 0:
        opening = "The next update is the sum over an epoch:"
    else:
        dataset = problem.dataset
        opening = f"Row {dataset.rows[fit.row]} has x = {_vector(dataset.features.row(fit.row))}"
        if dataset.is_multiclass:
            opening += f" and the class {printable(dataset.classes[dataset.codes[fit.row]])}."
        else:
            score = before[0] + before[1:] @ dataset.features.row(fit.row)
            opening += f" and y = {dataset.labels[fit.row]:+}, and its score is {_number(score)}."
        if after is before:
            return [f"{opening} It is already right, so the weights should stay {_vector(before)}."]
        opening += " The update on it should be:"
    table = {"before": before, "change": after - before, "after": after}
    cells = {name: list(map(_number, row[:_MOST_SHOWN])) for name, row in table.items()}
    width = max(len(cell) for row in cells.values() for cell in row) + 2
    more = " ..." if len(before) > _MOST_SHOWN else ""
    lines = ("".join(cell.rjust(width) for cell in row) for row in cells.values())
    return [opening, *(f"  {name:6}{line}{more}" for name, line in zip(cells, lines, strict=True))]


def _what_they_got(run: UserRun, theirs: Floats, line: int) -> list[str]:
    if not run.recorded:
        return [f"Line {line} of the trace has {_vector(theirs)}."]
    if not 0 < line <= len(run.source):
        return [f"Your program got {_vector(theirs)}."]
    code = printable(clipped(run.source[line - 1].strip(), 100))
    return [f"Your program got {_vector(theirs)}, on line {line}:", f"  {code}"]


def _number(number: float) -> str:
    return f"{round(float(number), 12) + 0.0:.10g}"


def _vector(numbers: Floats) -> str:
    more = ", ..." if len(numbers) > _MOST_SHOWN else ""
    return f"({', '.join(map(_number, numbers[:_MOST_SHOWN]))}{more})"
