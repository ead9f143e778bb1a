"""The verdict on the weights that a user's own program printed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from perceptron_tui.analysis.checking.matching import (
    Walk,
    summary_variations,
    update_by,
    variations,
    walk,
    walk_summary,
)
from perceptron_tui.analysis.checking.printout import Printed, read_printout
from perceptron_tui.analysis.checking.slips import FROZEN_BIAS, ZERO_ONE_LABELS, name_slip
from perceptron_tui.analysis.explanation import Visit, explain_visit
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.source import Source
from perceptron_tui.data.text import counted, listed, plain_number, rows_text
from perceptron_tui.engine.options import Limits, Rule
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run

_SUMMARIES_TRIED = 4
_NOTHING_FITS = (
    "If it starts from other weights, print them first or give --start. If it shuffles the rows, "
    "turn that off."
)


@dataclass(frozen=True)
class Check:
    verdict: str
    """match, match_with_options, stopped_early or diverges."""
    matched: int
    changes: dict[str, str]
    """The options to change for the run to be the user's."""
    wrong_rows: list[int]
    slip: str | None
    report: list[str]

    @property
    def matches(self) -> bool:
        return self.verdict.startswith("match")

    @property
    def update(self) -> int:
        """The update worth looking at."""
        return self.matched + (self.verdict == "diverges")

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "matched": self.matched,
            "options": _arguments(self.changes),
            "wrong_rows": self.wrong_rows,
            "slip": self.slip,
            "explanation": self.report,
        }


def check_trace(
    problem: Problem, limits: Limits, trace: Source, progress: Progress = unwatched
) -> Check:
    _check_followable(problem)
    dataset, given = problem.dataset, replace(problem.rule, keep="last")
    readings = [
        printed
        for printed in read_printout(trace, dataset, progress)
        if not (printed.hides_bias and given.has_bias)
    ]
    found = _best_walk(Problem(dataset, given), limits, readings, progress)
    # Skipping a first negative row looks like a tie rule too, but this slip explains more.
    if found.problem.rule.tie != given.tie and name_slip(found) == ZERO_ONE_LABELS:
        found = walk(Problem(dataset, replace(found.problem.rule, tie=given.tie)), found.printed)
    rule, slip = found.problem.rule, None
    if given.has_bias and not rule.has_bias and found.printed.layout.bias != "absent":
        rule = replace(rule, bias=given.bias, start=None)
        found, slip = walk(Problem(dataset, rule), found.printed), FROZEN_BIAS
    changes = _changes(given, rule)
    under = f" under {' '.join(_arguments(changes))}" if changes else ""
    wrong = dataset.rows[found.problem.wrong(found.weights)].tolist()

    if _is_whole(found, limits):
        verdict, slip = "match_with_options" if changes else "match", None
        report = [f"It matches{under}, through {counted(found.matched, 'update')}."]
        report += [f"The right run ends with {rows_text(wrong)} wrong too."] if wrong else []
    else:
        verdict, slip = "stopped_early" if found.complete else "diverges", slip or name_slip(found)
        report = (
            _early_report(found, under, wrong) if found.complete else _parting_report(found, under)
        )
        report += [slip[1]] if slip else [] if found.matched else [_NOTHING_FITS]
    if found.summary:
        report.append(f"It prints {found.summary}, so the updates on the way were not compared.")
    if found.printed.layout.kind[0] == "negated":
        report.append("It prints minus the bias: a threshold, or the weight of an input of -1.")
    return Check(verdict, found.matched, changes, wrong, slip and slip[0], report)


def _check_followable(problem: Problem) -> None:
    """The options that are inferred and the slips that are named all assume the plain update."""
    rule, dataset = problem.rule, problem.dataset
    if dataset.many:
        raise PerceptronError(
            f"check follows one weight vector, and {dataset.name} has {len(dataset.classes)} "
            "classes. Choose two with --classes A,B, or one against the rest with --positive CLASS."
        )
    for given, option in (
        (rule.rule != "perceptron", f"--rule {rule.rule}"),
        (rule.kernel, "--kernel"),
        (rule.decay, "--decay"),
        (rule.balance, "--balance"),
    ):
        if given:
            raise PerceptronError(
                f"check follows only the plain perceptron update, so it takes no {option}. "
                "Compare your weights with those that train prints."
            )


def _early_report(found: Walk, under: str, wrong: list[int]) -> list[str]:
    return [
        f"Its {counted(found.matched, 'update')} {'is' if found.matched == 1 else 'are'} right"
        f"{under}, but it stops early: {rows_text(wrong)} {'is' if len(wrong) == 1 else 'are'} "
        "still wrong. The next update would be:",
        *_next_update(found),
    ]


def _parting_report(found: Walk, under: str) -> list[str]:
    return [
        f"It parts from the right run at update {found.matched + 1:,}{under}.",
        *(_next_update(found) or ["  That run has converged, and makes no more updates."]),
        _what_it_has(found),
    ]


def _is_whole(found: Walk, limits: Limits) -> bool:
    """Whether the printout goes as far as the right run does."""
    if not found.complete or found.upcoming is None:
        return found.complete
    most = min(limits.update_limit, found.matched + 1)
    return Run(found.problem, replace(limits, max_updates=most)).finish().updates <= found.matched


def _best_walk(
    problem: Problem, limits: Limits, readings: list[Printed], progress: Progress
) -> Walk:
    """The reading and the rule that explain the most lines, with the least assumed."""
    dataset, rule = problem.dataset, problem.rule
    tried: list[tuple[float, Walk]] = []
    for printed in readings:
        if (printed.layout.bias != "absent") == rule.has_bias:
            found = walk(problem, printed)
            if _is_whole(found, limits):
                return found
            # Where nothing matches, the reading that shows a known slip is the right one.
            tried.append((found.used + 2 * found.complete + 0.1 * bool(name_slip(found)), found))

    for printed in [*readings, *(_negated(p) for p in readings if p.layout.bias != "absent")]:
        negated = printed.layout.kind[0] == "negated"
        for cost, variant in variations(dataset, rule, printed):
            progress(0)
            found = walk(variant, printed)
            # Enough options explain any few lines, so they count only if there is more to explain.
            complete = found.complete and found.used > cost + negated
            whole = complete and _is_whole(found, limits)
            if whole or not negated:
                tried.append((found.used + 2 * complete + whole - cost - negated - 0.01, found))

    best = max(tried, key=lambda pair: pair[0])[1] if tried else walk(problem, readings[0])
    for printed in readings[:_SUMMARIES_TRIED] if not best.complete and best.used < 4 else ():
        for variant in summary_variations(dataset, rule, limits, printed):
            progress(0)
            if summary := walk_summary(variant, limits, printed):
                return summary
    return best


def _negated(printed: Printed) -> Printed:
    weights = printed.weights.copy()
    weights[:, 0] *= -1
    return replace(printed, weights=weights, layout=printed.layout._replace(kind=("negated",)))


def _changes(given: Rule, found: Rule) -> dict[str, str]:
    now = found.as_typed()
    if given.start is not None:  # To drop a start that was given, zeros must be typed.
        now.setdefault(
            "start", ",".join("0" * (len(given.start) - given.has_bias + found.has_bias))
        )
    names = ("rate", "bias", "tie", "order", "start")
    return {name: now[name] for name in names if getattr(found, name) != getattr(given, name)}


def _arguments(changes: dict[str, str]) -> list[str]:
    return [part for name, value in changes.items() for part in (f"--{name}", value)]


def _next_update(found: Walk) -> list[str]:
    if found.upcoming is None:
        return []
    problem, index = found.problem, found.upcoming
    log = update_by(problem, np.array([index]))
    before, after = map(problem.classifier, problem.replay(found.weights, log))
    visit = Visit(index, before, after, problem.step_of(log, 0))
    lines = explain_visit(problem.dataset, problem.rule, visit, problem.units.exact, 110).plain
    return [f"  {line}" for line in lines]


def _what_it_has(found: Walk) -> str:
    printed = found.printed
    place = min(found.used, len(printed.weights) - 1)
    numbers = printed.weights[place, int(printed.layout.bias == "absent") :].tolist()
    shown = listed((plain_number(number) for number in numbers), len(numbers), 10)
    return f"Line {printed.lines[place]} of the trace has ({shown}) instead."
