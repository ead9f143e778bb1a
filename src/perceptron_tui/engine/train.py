"""The training loop. Every run goes through it: the app's, the commands' and Python's."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, Test


def train(
    rule: Callable[..., float],
    w: Floats,
    X: Matrix,
    labels: Labels,
    order: Any,
    rate: Any,
    test: Test,
    own: tuple[float, ...],
    span: "Span",
) -> Generator[tuple[int, int, float], None, int]:
    """Show each row to the rule, which changes `w` in place, and yield after each update.

    It yields the visit, the row and the step. Visits count from 0 through the whole run, and the
    one that comes next is returned at the end. `own` holds any further arguments of the rule.
    """
    rows, updates, visits_left = len(labels), span.updates_before, span.most_visits
    first_epoch, start = divmod(span.first_visit, rows)
    for epoch in range(first_epoch, span.end_epoch):
        updates_before, end = updates, min(rows, start + visits_left)

        for turn in range(start, end):
            i = order.row(epoch, turn)
            step = rule(w, X, i, float(labels[i]), rate.at(i, epoch, updates), test, *own)
            if step:
                updates += 1
                yield epoch * rows + turn, i, step
                if order.restarts:
                    break

        visits_left, start = visits_left - (turn + 1 - start), 0
        # An epoch with no update has converged, and one that ends on earlier weights is a cycle.
        if updates == updates_before or same(w, span.cycle_checkpoint) or not visits_left:
            break
    return epoch * rows + turn + 1


class Span(NamedTuple):
    """The part of a run that one call of `train` covers. A pause is noticed between two calls."""

    first_visit: int
    most_visits: int
    end_epoch: int
    updates_before: int
    cycle_checkpoint: Floats


def same(weights: Floats, others: Floats) -> bool:
    for j in range(len(weights)):  # noqa: SIM110 (numba compiles no generator expression)
        if weights[j] != others[j]:
            return False
    return True
