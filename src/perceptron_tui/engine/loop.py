"""The perceptron rule, written once. Python runs it as it is, and numba compiles the same code.

Visits are numbered from 0 through the whole run: visit v is place v % rows of epoch v // rows.
"""

import numpy as np

from perceptron_tui.data.dataset import Labels
from perceptron_tui.data.features import Floats, Ints, Matrix


def scan(
    features: Matrix,
    labels: Labels,
    order: Ints,
    ahead: int | None,
    seed: int,
    restart: bool,
    bias_input: float,
    bias_step: float,
    step: float,
    limits: Floats,
    weights: Floats,
    anchor: Floats,
    doubt: float,
    visit: int,
    end: int,
    pause: int,
    last_update: int,
    known_wrong: int,
    update_visits: Ints,
    update_rows: Ints,
) -> tuple[int, int, bool]:
    """Visit rows from `visit` on, changing `weights` (bias first) at every mistake.

    Notes each update in `update_visits` and `update_rows`. Stops when those are full, at `end`
    or `pause`, after a clean epoch, after an epoch that ends on the weights `anchor`, or before a
    row whose score is within `doubt` of its limit, unless that visit is `known_wrong`.
    Returns the next visit, the number of updates, and whether it stopped in doubt.
    """
    rows, width = features.shape
    made = 0
    while True:
        epoch, first_place = divmod(visit, rows)
        epoch_start = epoch * rows
        if seed >= 0 and first_place == 0:
            shuffle(order, seed, epoch)
        full = made + 1 if restart else len(update_rows)
        visit = min(end, pause, epoch_start + rows)

        for place in range(first_place, visit - epoch_start):
            if ahead is not None:
                prefetch(features, order[min(place + ahead, rows - 1)])
            row = order[place]
            y = float(labels[row])
            score = weights[0] * bias_input
            for j in range(width):
                score += weights[j + 1] * features[row, j]
            gap = y * score - limits[int(y > 0)]
            if gap > doubt:
                continue  # The row is right.
            if gap >= -doubt and epoch_start + place != known_wrong:
                return epoch_start + place, made, True

            weights[0] += y * bias_step
            push = np.float64(y * step)
            for j in range(width):
                weights[j + 1] += push * features[row, j]

            update_visits[made], update_rows[made] = epoch_start + place, row
            made += 1
            if made == full:
                visit = epoch_start + (rows if restart else place + 1)
                pause += visit - (epoch_start + place + 1)  # The rows passed over took no time.
                break

        clean = (update_visits[made - 1] if made else last_update) < epoch_start
        if visit >= min(end, pause) or made == len(update_rows) or clean or same(weights, anchor):
            return visit, made, False


def prefetch(features: Matrix, row: int) -> None:
    """Compiled, this has the processor fetch a row that it will soon need."""


def same(weights: Floats, anchor: Floats) -> bool:
    for j in range(len(weights)):  # noqa: SIM110 (numba compiles no generator expression)
        if weights[j] != anchor[j]:
            return False
    return True


def shuffle(order: Ints, seed: int, epoch: int) -> None:
    """Fill `order` with a permutation that depends on the seed and the epoch alone.

    This is Fisher and Yates's shuffle. It draws its own random numbers because NumPy's
    generators may change between versions, and a seed must give the same run for good.
    """
    key = mix(mix(seed + 0x9E3779B9) + epoch)
    for place in range(len(order)):
        other = mix(mix(place) ^ key) * (place + 1) >> 32
        order[place] = order[other]
        order[other] = place


def mix(bits: int) -> int:
    """A 32-bit hash. Its products stay below 2**63, so Python and numba agree on it."""
    bits &= 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return bits ^ bits >> 16
