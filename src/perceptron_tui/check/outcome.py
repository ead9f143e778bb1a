"""The verdict on one run of a user's program, as data and in words."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.check.bugs import EARLY_STOP, ROUNDING, Variant
from perceptron_tui.check.replay import Fit, UserRun, model_of, wrong_rows
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.limits import Limits
from perceptron_tui.model.base import Classifier
from perceptron_tui.options import flag
from perceptron_tui.text import clipped, counted, listed, printable, rows_text

VERDICTS = {
    "match": "match",
    "match_with_options": "match with other options",
    "match_in_another_order": "match in another order",
    "stopped_early": "stopped early",
    "diverges": "went wrong",
    "untraced": "could not be followed",
}
"""Each verdict's name in the JSON, and its words in a list of traces."""
_MOST_SHOWN = 12
_LIKELY_BUG = "The likely bug:"


class Difference(NamedTuple):
    """Their model and the correct one, after their first wrong update."""

    update: int
    theirs: Classifier
    ours: Classifier


@dataclass(frozen=True, eq=False)
class Check:
    verdict: str
    """One of VERDICTS."""
    matched: int
    changes: dict[str, str]
    """The options to change for the run to be the user's."""
    wrong_rows: list[int]
    bugs: list[str]
    """The names of the bugs that would each explain the run."""
    report: list[str]
    run: UserRun
    """As it was judged: row 0 is the start, on line 0 if it was not printed, with our signs."""
    rows: Ints
    """For each of their updates, the index of the row that it was made on, or -1."""
    each_update: bool
    """False if the run's rows are epochs or final weights."""
    any_order: bool
    difference: Difference | None = None
    source_line: int | None = None
    """The line that printed or changed the first wrong number."""

    @property
    def slip(self) -> str | None:
        return self.bugs[0] if len(self.bugs) == 1 else None

    @property
    def matches(self) -> bool:
        return self.verdict.startswith("match")

    @property
    def update(self) -> int:
        """The update worth looking at."""
        return self.matched + (self.verdict == "diverges")

    @property
    def headline(self) -> str:
        """The verdict in words, with the bug if one is named."""
        first, *rest = self.report
        return " ".join([first, *(line for line in rest if line.startswith(_LIKELY_BUG))])

    @property
    def summary(self) -> str:
        """In one line, for a list of traces."""
        line = VERDICTS[self.verdict]
        if self.slip and self.slip != EARLY_STOP.name:
            line += f" ({self.slip.replace('_', ' ')})"
        if self.matched:
            line += f" {'through' if self.matches else 'after'} {counted(self.matched, 'update')}"
        line += under(self.changes)
        if self.wrong_rows and self.verdict != "diverges":
            line += f", with {rows_text(self.wrong_rows)} wrong"
        return f"{line}." + (f" It crashed: {self.run.error}" if self.run.error else "")

    def with_notes(self, notes: list[str]) -> "Check":
        return replace(self, report=[*self.report, *notes])

    def or_without_options(self, wrong: list[int], early: Fit | None) -> "Check":
        """Add what final weights would mean without the inferred options."""
        note, details = f"Without these options, the weights get {rows_text(wrong)} wrong.", []
        if early:
            note = (
                "But a program that follows the default rule and stops early, after "
                f"{counted(early.matched, 'update')}, has these weights too. By that rule they get "
                f"{rows_text(wrong)} wrong. Print every update to tell which yours is."
            )
            details = ["If it follows the default rule, it should have gone on."]
            details += [
                *_arithmetic(early),
                *right_end(early, "By the default rule, training"),
                EARLY_STOP.advice,
            ]
        return replace(self, report=[f"{self.report[0]} {note}", *self.report[1:], *details])

    def as_json(self) -> dict[str, Any]:
        last = (self.run.weights[-1] + 0.0).tolist()
        return {
            "verdict": self.verdict,
            "matched": self.matched,
            "options": [word for n, value in self.changes.items() for word in (flag(n), value)],
            "wrong_rows": self.wrong_rows,
            "slip": self.slip,
            "explanation": self.report,
            "final_weights": [w if np.isfinite(w) else None for w in last],
            "weights_from": list(self.run.weights_from),
            "source_line": self.source_line,
            "program_error": self.run.error or None,
        }


def checked(verdict: str, fit: Fit, *bugs: Variant) -> Check:
    """The report has the verdict first, then what was taken as the weights, then the details."""
    trial, run = fit.trial, fit.trial.run
    advice = {bug.name: bug.advice for bug in bugs if bug.name}
    wrong = wrong_rows(trial.problem, fit.before)
    if verdict.startswith("match") and fit.after is None and (advice or fit.any_order):
        wrong = []  # Those are the rows on the line, which floating point puts on the right side.
    report = [_headline(verdict, fit, wrong), _what_was_read(fit)]
    if run.ending == "crashed":
        report[0] = f"The program crashed with {printable(run.error)}. {report[0]}"
    elif run.ending == "stopped":
        report[0] += " The program did not end, so it was stopped and judged on what it had done."
    if verdict in ("diverges", "stopped_early"):
        report += _arithmetic(fit)
    known, difference, line = fit.rows, None, None
    if verdict == "diverges":
        theirs, ours = run.weights[fit.used], fit.before if fit.after is None else fit.after
        differs = ~(np.abs(theirs - ours) <= trial.tolerance(fit.used))
        # A wrong number that the update changed points at the bug better than one left alone.
        column = (differs * (1 + (theirs != run.weights[max(0, fit.used - 1)]))).argmax()
        line = int(run.lines[fit.used][column])
        report += _what_they_got(run, theirs, line)
        known.append(fit.row)
        if np.isfinite([theirs, ours]).all():
            models = model_of(trial.problem, theirs), model_of(trial.problem, ours)
            difference = Difference(fit.matched + 1, *models)
    report += ["The bug may be any of these:"] if len(advice) > 1 else []
    is_named = len(advice) == 1 and ROUNDING.name not in advice
    report += [f"{_LIKELY_BUG} {text}" if is_named else text for text in advice.values()]
    rows = np.full(trial.steps, -1, np.int32)
    if fit.shows == "updates":
        rows[: len(known)] = known
    if not trial.first:
        weights = np.vstack([trial.start, run.weights])
        lines = np.broadcast_to(np.append(0, run.lines[:, 0])[:, None], weights.shape)
        run = replace(run, weights=weights, lines=lines)
    return Check(
        verdict,
        fit.matched,
        trial.changes,
        wrong,
        list(advice),
        report,
        run,
        rows,
        fit.shows == "updates",
        fit.any_order,
        difference,
        line if run.recorded else None,
    )


def under(options: dict[str, str]) -> str:
    words = "".join(f" {flag(name)} {value}" for name, value in options.items())
    return words and f" under{words}"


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
            when = f"the epoch after {updates}" if fit.matched else "its first epoch"
            return f"It first differs from the right run{options} in {when}."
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
        right += ", but" if fit.matched else ", and"
        return f"{right} it stops early{f': {still}' if still else ''}."
    return f"{right}." + (f" At its end, {still}." if still else "")


def _what_was_read(fit: Fit) -> str:
    run = fit.trial.run
    names = listed(run.weights_from, len(run.weights_from))
    if not run.recorded:
        first, last = run.lines[0, 0], run.lines[-1, 0]
        lines = f"line {first}" if first == last else f"lines {first} to {last}"
        names = f"numbers {names} of {lines}"
    text = (
        f"The weights were taken from {names}, {'bias first' if run.has_bias else 'with no bias'}."
    )
    if run.conversion:
        text += f" {run.conversion}"
    if fit.shows != "updates":
        what = "the weights after each epoch" if fit.shows == "epochs" else "the final weights"
        text += f" No single update was seen, so only {what} were compared."
    return text


def right_end(fit: Fit, name: str = "The right run") -> list[str]:
    """Where the right run ends, if it is short."""
    short = replace(fit.trial, limits=Limits(max_epochs=100, max_updates=10_000))
    for end in [] if fit.any_order else short.replay(shows="final"):
        if not wrong_rows(short.problem, end.weights):
            updates = counted(end.number, "update")
            return [f"{name} ends after {updates}, at {_vector(end.weights)}."]
    return []


def _arithmetic(fit: Fit) -> list[str]:
    """The update that should have come next."""
    problem, before, after = fit.trial.problem, fit.before, fit.after
    if after is None:
        return [] if fit.complete else [f"The right run ends before it, at {_vector(before)}."]
    if fit.shows == "epochs":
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
