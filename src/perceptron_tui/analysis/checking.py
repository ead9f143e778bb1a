"""The verdict on the weights that a user's own program printed."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from perceptron_tui.analysis.explanation import explain_visit
from perceptron_tui.analysis.matching import Walk, variations, walk
from perceptron_tui.analysis.printout import Printed, read_printout
from perceptron_tui.analysis.slips import frozen_bias, name_slip
from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.source import Source
from perceptron_tui.data.text import counted, exact_text, listed, plain_number, rows_text
from perceptron_tui.training.fitting import Run
from perceptron_tui.training.line import Scores
from perceptron_tui.training.problem import Problem
from perceptron_tui.training.rule import Limits, Rule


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
    problem = Problem(problem.dataset, replace(problem.rule, keep="last"))
    found = _best_walk(problem, limits, read_printout(trace, problem.width, progress), progress)
    dataset, rule = problem.dataset, found.problem.rule
    changes = _changes(problem.rule, rule)
    under = f" under {' '.join(_arguments(changes))}" if changes else ""
    scores = Scores(found.problem.line(found.weights), dataset.features)
    wrong = dataset.rows[scores.wrong(dataset.labels, rule)].tolist()

    slip = None
    if _is_whole(found, limits):
        verdict = "match_with_options" if changes else "match"
        report = [f"It matches{under}: all {counted(found.matched, 'update')} are right."]
    elif found.complete:
        verdict, slip = "stopped_early", name_slip(found)
        report = [
            f"Its {counted(found.matched, 'update')} {'is' if found.matched == 1 else 'are'} right"
            f"{under}, but it stops early: {rows_text(wrong)} {'is' if len(wrong) == 1 else 'are'} "
            "still wrong. The next update would be:",
            *_next_update(found),
        ]
    else:
        verdict, slip = "diverges", name_slip(found)
        report = [f"It parts from the right run at update {found.matched + 1:,}{under}."]
        report += _next_update(found) or ["  That run has converged, and makes no more updates."]
        report.append(_what_it_has(found))
    if found.printed.layout.kind[0] == "negated":
        report.append("It prints minus the bias: a threshold, or the weight of an input of -1.")
    report += [slip[1]] if slip else []
    return Check(verdict, found.matched, changes, wrong, slip and slip[0], report)


def _is_whole(found: Walk, limits: Limits) -> bool:
    """Whether the printout goes as far as the right run does."""
    if not found.complete or found.upcoming is None:
        return found.complete
    most = min(limits.update_limit, found.matched + 1)
    return Run(found.problem, replace(limits, max_updates=most)).finish().updates <= found.matched


def _best_walk(
    problem: Problem, limits: Limits, readings: list[Printed], progress: Progress
) -> Walk:
    """The reading and the rule that explain the most, with the least assumed."""
    fitting = [p for p in readings if (p.layout.bias != "absent") == problem.rule.has_bias]
    plain = []
    for printed in fitting:
        found = walk(problem, printed)
        frozen = frozen_bias(problem, printed)
        if (frozen and frozen.complete) or _is_whole(found, limits):
            return found
        plain.append(found)
    # Where nothing matches, the reading that shows a known slip is the right one.
    tried = [(found.used + 0.1 * bool(name_slip(found)), found) for found in plain]
    for printed in [*readings, *map(_negated, (p for p in readings if p.layout.bias != "absent"))]:
        negated = printed.layout.kind[0] == "negated"
        for cost, variant in variations(problem.dataset, problem.rule, printed):
            progress(0)
            found = walk(variant, printed)
            # Enough options explain any few lines, so they count only if there is more to explain.
            if found.complete and found.used > cost + negated:
                tried.append((found.used + 2 + _is_whole(found, limits) - cost - negated, found))
            elif not negated:
                tried.append((found.used - cost - 0.01, found))
    if not tried:
        return walk(problem, readings[0])
    return max(tried, key=lambda pair: pair[0])[1]


def _negated(printed: Printed) -> Printed:
    weights = printed.weights.copy()
    weights[:, 0] *= -1
    return replace(printed, weights=weights, layout=printed.layout._replace(kind=("negated",)))


def _changes(given: Rule, found: Rule) -> dict[str, str]:
    changes = {
        name: exact_text(value) if isinstance(value := getattr(found, name), Fraction) else value
        for name in ("rate", "bias", "tie", "order")
        if getattr(found, name) != getattr(given, name)
    }
    if found.start != given.start:
        zeros = [Fraction(0)] * (len(given.start or ()) - given.has_bias + found.has_bias)
        changes["start"] = ",".join(map(exact_text, found.start or zeros))
    return changes


def _arguments(changes: dict[str, str]) -> list[str]:
    return [part for name, value in changes.items() for part in (f"--{name}", value)]


def _next_update(found: Walk) -> list[str]:
    if found.upcoming is None:
        return []
    problem, index = found.problem, found.upcoming[1]
    after = problem.replay(found.weights, np.array([index]))[-1]
    return [
        f"  {line}"
        for line in explain_visit(problem, index, found.weights, after, problem.whole, 110)
    ]


def _what_it_has(found: Walk) -> str:
    printed = found.printed
    place = min(found.used, len(printed.weights) - 1)
    numbers = printed.weights[place, int(printed.layout.bias == "absent") :].tolist()
    shown = listed((plain_number(number) for number in numbers), len(numbers), 10)
    return f"Line {printed.lines[place]} of the trace has ({shown}) instead."
