"""The loop that takes a rule over the rows. Python runs it as it is, and numba compiles it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from perceptron_tui.data.dataset import Labels
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices import Dense


class Plan(NamedTuple):
    """Where one call of the loop starts, and when it must come back."""

    visit: int
    end: int
    """The loop goes no further than this visit."""
    most_visits: int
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


Scan = Callable[[Floats, Dense, Labels, Ints, Plan, Log], tuple[int, int, bool]]


@cache
def scanner(rule: Callable[..., tuple[float, float]]) -> Scan:
    def scan(
        w: Floats, X: Dense, labels: Labels, orders: Ints, plan: Plan, log: Log
    ) -> tuple[int, int, bool]:
        """Returns the next visit, the number of updates logged, and whether it stopped in doubt."""
        rows, visit, made = len(labels), plan.visit, 0
        end = min(plan.end, visit + plan.most_visits)
        while True:
            epoch, first_place = divmod(visit, rows)
            order, epoch_start = orders[epoch % len(orders)], epoch * rows
            full = made + 1 if plan.restarts else len(log.visits)
            visit = min(end, epoch_start + rows)

            for place in range(first_place, visit - epoch_start):
                X.look_ahead(order, place)
                i = order[place]
                y = float(labels[i])
                limit = plan.limits[int(y > 0)]
                lead, step = rule(w, X, i, y, 1.0, limit)
                if not step:
                    if not plan.doubt or lead - limit > plan.doubt:
                        continue
                    return epoch_start + place, made, True
                log.visits[made], log.indices[made], log.steps[made] = epoch_start + place, i, step
                made += 1
                if made == full:
                    visit = epoch_start + (rows if plan.restarts else place + 1)
                    # The rows passed over took no time.
                    end = min(plan.end, end + visit - (epoch_start + place + 1))
                    break

            clean = (log.visits[made - 1] if made else plan.last_update) < epoch_start
            if visit >= end or made == len(log.visits) or clean or same(w, plan.anchor):
                return visit, made, False

    return scan


def same(weights: Floats, anchor: Floats) -> bool:
    for j in range(len(weights)):  # noqa: SIM110 (numba compiles no generator expression)
        if weights[j] != anchor[j]:
            return False
    return True
