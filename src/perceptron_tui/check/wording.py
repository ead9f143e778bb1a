"""The sentences of a verdict."""

from perceptron_tui.check.comparing import Trace
from perceptron_tui.check.imitating import can_imitate
from perceptron_tui.check.matching import FINAL_ONLY, Walk, update_after
from perceptron_tui.check.slips import Slip
from perceptron_tui.data.features import Floats
from perceptron_tui.explain.arithmetic import Visit
from perceptron_tui.explain.screen import explain_visit
from perceptron_tui.options import flag
from perceptron_tui.text import counted, listed, plain_number, rows_text

# The sum must not wrap in a dialog on a screen of 80 columns.
_SUM_WIDTH = 72
NOTHING_FITS = (
    "No slip that is known prints this. If it starts from other weights, print them first or give "
    "--start. If it shuffles the rows, print the weights after every update."
)
TOO_SOON = (
    "The data is separable, so training stopped too soon. scikit-learn's Perceptron does this "
    "under its default tol; give it tol=None."
)
NEVER_FALLS = (
    "Its bias never falls, and only negative rows are left wrong. Look for labels of 0 and 1 in a "
    "rule that needs -1 and +1."
)
NEVER_ENDS = (
    "No weights get every row right, so a program has to stop somewhere. Give its --epochs to "
    "check that too."
)


def arguments(changes: dict[str, str]) -> list[str]:
    return [part for name, value in changes.items() for part in (flag(name), value)]


def under(changes: dict[str, str]) -> str:
    return f" under {' '.join(arguments(changes))}" if changes else ""


def _are(rows: list[int]) -> str:
    return f"{rows_text(rows)} {'is' if len(rows) == 1 else 'are'}"


def _numbers(trace: Trace, weights: Floats) -> str:
    shown = [w for at, w in enumerate(weights.tolist()) if trace.shows_bias or at % trace.size]
    return f"({listed(map(plain_number, shown), len(shown), 10)})"


def match(found: Walk, changes: dict[str, str], wrong: list[int]) -> list[str]:
    updates = counted(found.matched, "update")
    if found.any_order:
        report = [
            f"It matches in another order{under(changes)}, through {updates}: each is the rule's "
            "update on a row that was wrong."
        ]
        return [*report, f"At its end {_are(wrong)} wrong."] if wrong else report
    report = [f"It matches{under(changes)}, through {updates}."]
    return [*report, f"The right run ends with {rows_text(wrong)} wrong too."] if wrong else report


def early(found: Walk, changes: dict[str, str], wrong: list[int]) -> list[str]:
    order = " in another order" if found.any_order else ""
    left = f"{_are(wrong)} still wrong" if wrong else "the right run goes on"
    opening = (
        f"Its {counted(found.matched, 'update')} {'is' if found.matched == 1 else 'are'} right"
        f"{order}{under(changes)}, but it stops early: {left}."
    )
    if found.any_order:
        return [opening]
    return [f"{opening} The next update would be:", *_next_update(found)]


def parting(found: Walk, changes: dict[str, str]) -> list[str]:
    trace, update = found.trace, f"update {found.matched + 1:,}{under(changes)}"
    place = min(found.used, len(trace) - 1)
    has = f"Line {trace.printed.lines[place]} of the trace has {_numbers(trace, trace.line(place))}"
    if trace.has_bias_last:
        has += " with its bias moved to the front"
    if found.any_order:
        return [
            f"It is right in another order until {update}.",
            f"{has}, and no wrong row's update leads there from {_numbers(trace, found.weights)}.",
        ]
    if found.summary:
        return [
            f"It parts from the right run in the epoch that begins with {update}.",
            f"{has}, which is not where that epoch ends.",
        ]
    ending = ["  That run has converged, and makes no more updates."]
    return [
        f"It parts from the right run at {update}.",
        *(_next_update(found) if found.goes_on else ending),
        f"{has}." if trace.has_bias_last else f"{has} instead.",
    ]


def untraced(trace: Trace, changes: dict[str, str], wrong: list[int], in_floats: bool) -> list[str]:
    weights = _numbers(trace, trace.last)
    if in_floats:
        opening = f"Only a run in floating point reaches {weights}{under(changes)}."
    else:
        opening = (
            f"No run that was tried reaches {weights}, which proves no fault: a shuffle or a "
            "random start would do this. Print the weights after each update to have them checked."
        )
    return [opening, f"Under them {_are(wrong)} wrong." if wrong else "They get every row right."]


def right_ending(trace: Trace, updates: int, weights: Floats) -> str:
    return f"The right run ends after {counted(updates, 'update')}, at {_numbers(trace, weights)}."


def supposing(slip: Slip) -> str:
    """For a slip that the program is not known to have."""
    return f"In such a program, {slip.words[0].lower()}{slip.words[1:]}"


def slip_as_well(slip: Slip, changes: dict[str, str]) -> str:
    return f"The slip {slip.name} would print the same{under(changes)}. {supposing(slip)}"


def right_as_well(found: Walk, changes: dict[str, str], whole: bool) -> str:
    order = " in another order" if found.any_order else ""
    ending = "" if whole else ", and then go on"
    return f"A right program would print the same weights{order}{under(changes)}{ending}."


def passed_on_the_way(found: Walk, without: dict[str, str], wrong: list[int], on_line: bool) -> str:
    left = f"{_are(wrong)} still {'on the line' if on_line else 'wrong'}" if wrong else "it goes on"
    return (
        f"Without {' '.join(arguments(without))}, that is an early stop: the right run has these "
        f"weights at update {found.matched:,}, where {left}."
    )


def right_under_tie(tie: str) -> str:
    return f"Under --tie {tie} no row is wrong, so a right program that shuffles could end here."


def caveats(found: Walk) -> list[str]:
    notes = []
    if found.summary == FINAL_ONLY and (held := found.trace.printed.held) > 2:
        notes.append(f"It prints the same weights {held:,} times, so no update was compared.")
    elif found.summary:
        notes.append(f"It prints {found.summary}, so the updates on the way were not compared.")
    if found.trace.negated:
        notes.append("It prints minus the bias: a threshold, or the weight of an input of -1.")
    if found.trace.unseen_bias:
        notes.append("It prints no bias, so only the weights were compared.")
    return notes


def _next_update(found: Walk) -> list[str]:
    problem = found.problem
    weights, log = update_after(problem, found.matched)
    if not log.size:
        return []
    trail, index = problem.replay(weights, log), int(log.indices[0])
    if problem.dataset.is_multiclass or not can_imitate(problem):
        cause = f"Row {problem.dataset.rows[index]}" if index >= 0 else "The epoch's sum"
        return [f"  {cause} gives {_numbers(found.trace, problem.units.floats(trail[-1]))}."]
    # The rate does not decay here, so the earlier updates do not matter.
    visit = Visit.with_update(problem, weights, log, earlier=log.visits[:0])
    return [f"  {line}" for line in explain_visit(visit, problem.units.exact, _SUM_WIDTH).plain]
