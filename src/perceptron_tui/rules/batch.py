"""The batch perceptron: an epoch is one update, the sum over the rows wrong at its start."""

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, UpdateRule


def batch(
    w: Floats, X: Matrix, i: int, y: float, rate: float, limit: float, total: Floats
) -> tuple[float, float]:
    """The weights stand still through the epoch. At its end, w += total."""
    lead = y * X.dot(w, i)
    if lead <= limit:
        X.add(total, i, rate * y)  # total += R·y·x̂
        return lead, rate * y
    return lead, 0.0


_ANY_ORDER = "an epoch is one sum, whatever the order"
BATCH = UpdateRule(
    "batch",
    batch,
    refuses=dict.fromkeys(("order", "order_file", "first_row", "decay_by"), _ANY_ORDER),
    fixed_steps=True,
    can_cycle=True,
    sums_an_epoch=True,
)
