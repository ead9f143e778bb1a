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
    last_update: int,
    known_wrong: int,
    update_visits: Ints,
    update_rows: Ints,
) -> tuple[int, int, bool]:
    """Visit rows from `visit` on, changing `weights` (bias first) at every mistake.

    Notes each update in `update_visits` and `update_rows`. Stops when those are full, at `end`,
    after a clean epoch, after an epoch that ends on the weights `anchor`, or before a row
    whose score is within `doubt` of its limit, unless that visit is `known_wrong`.
    Returns the next visit, the number of updates, and whether it stopped in doubt.
    """
    rows, width = features.shape
    made = 0
    epoch, first_place = divmod(visit, rows)
    while True:
        epoch_start = epoch * rows
        if seed >= 0 and first_place == 0:
            shuffle(order, seed, epoch)

        for place in range(first_place, min(rows, end - epoch_start)):
            row = order[place]
            y = float(labels[row])
            score = weights[0] * bias_input
            for j in range(width):
                score += weights[j + 1] * features[row, j]

            gap = y * score - limits[int(y > 0)]
            if gap > doubt:
                continue  # The row is right.
            visit = epoch_start + place
            if gap >= -doubt and visit != known_wrong:
                return visit, made, True

            weights[0] += y * bias_step
            push = np.float64(y * step)
            for j in range(width):
                weights[j + 1] += push * features[row, j]

            update_visits[made] = last_update = visit
            update_rows[made] = row
            made += 1
            if made == len(update_rows) or restart:
                break

        epoch_end = epoch_start + rows
        if restart and last_update >= epoch_start:
            visit = epoch_end
        elif made == len(update_rows):
            visit += 1
        else:
            visit = min(end, epoch_end)
        finished = visit >= end or made == len(update_rows)
        if finished or last_update < epoch_start or same(weights, anchor):
            return visit, made, False
        epoch, first_place = epoch + 1, 0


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
