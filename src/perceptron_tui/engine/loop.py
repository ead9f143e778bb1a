"""The loop that takes a rule over the rows. Python runs it as it is, and numba compiles it."""

from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any, NamedTuple

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.log import Log


class Plan(NamedTuple):
    """Where one call of the loop starts, and when it must come back."""

    visit: int
    end: int
    """The loop goes no further than this visit."""
    most_visits: int
    updates: int
    skipped: int
    """Updates made before this call, and visits that restarts have passed over."""
    last_update: int
    """The visit of the latest update. An epoch without one ends the call."""
    restarts: bool
    """Whether an update ends its epoch."""
    anchor: Floats
    """An epoch that ends on these weights ends the call."""
    limits: Floats
    """A row with label -1, or +1, is surely wrong if its lead is at most this."""
    doubt: float
    """A lead up to this much above its limit may be wrong too, so it ends the call."""


@cache
def scanner(rule: Callable[..., tuple[float, float]]) -> Callable[..., tuple[int, int, int, bool]]:
    def scan(
        w: Floats, X: Any, labels: Labels, orders: Ints, pace: Any, own: Any, plan: Plan, log: Log
    ) -> tuple[int, int, int, bool]:
        """Returns the next visit, the updates logged, the visits skipped, and if it is in doubt.

        `own` holds the rule's own further arguments.
        """
        rows, visit, made, skipped = len(labels), plan.visit, 0, plan.skipped
        end = min(plan.end, visit + plan.most_visits)
        epoch, first_place = divmod(visit, rows)
        while True:
            order, epoch_start = orders[epoch & (len(orders) - 1)], epoch * rows
            full = made + 1 if plan.restarts else len(log.visits)
            visit = min(end, epoch_start + rows)

            for place in range(first_place, visit - epoch_start):
                X.look_ahead(order, place)
                i, now = order[place], epoch_start + place
                y = float(labels[i])
                limit = plan.limits[int(y > 0)]
                rate = pace.rate(i, epoch, plan.updates + made, now - skipped)
                lead, step = rule(w, X, i, y, rate, limit if X.is_ready(i) else -inf, *own)
                if not step:
                    if lead - limit > plan.doubt:
                        continue
                    return now, made, skipped, True
                log.visits[made], log.indices[made], log.steps[made] = now, i, step
                X.note_rival(log, made)
                made += 1
                if made == full:
                    visit = epoch_start + rows if plan.restarts else now + 1
                    # The rows passed over took no time.
                    skipped, end = skipped + visit - now - 1, min(plan.end, end + visit - now - 1)
                    break

            clean = (log.visits[made - 1] if made else plan.last_update) < epoch_start
            if visit >= end or made == len(log.visits) or clean or same(w, plan.anchor):
                return visit, made, skipped, False
            epoch, first_place = epoch + 1, 0

    return scan


def same(weights: Floats, anchor: Floats) -> bool:
    for j in range(len(weights)):  # noqa: SIM110 (numba compiles no generator expression)
        if weights[j] != anchor[j]:
            return False
    return True
