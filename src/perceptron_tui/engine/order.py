"""Which row each visit takes."""

import re
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints, Matrix
from perceptron_tui.engine import compiling
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.source import Source
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import counted

_BLOCK_CELLS = 1 << 16
_LEAST_FRONT = 1024


class Listed(NamedTuple):
    """The orders of some epochs, as the loop reads them. Their count is a power of two."""

    orders: Ints
    restarts: bool

    def row(self, epoch: int, turn: int) -> Any:
        return self.orders[np.uint64(epoch & (len(self.orders) - 1)), np.uint64(turn)]


class Prefetching(NamedTuple):
    """The same, for rows that the processor would otherwise wait for."""

    listed: Listed
    restarts: bool
    cells: Matrix

    def row(self, epoch: int, turn: int) -> Any:
        soon = min(turn + 2 + 512 // self.cells.shape[1], self.listed.orders.shape[1] - 1)
        prefetch(self.cells, self.listed.row(epoch, soon))
        return self.listed.row(epoch, turn)


def prefetch(cells: Matrix, row: int) -> None:
    """Compiled, this has the processor fetch a row that it will soon need."""


class Order:
    def __init__(self, dataset: Dataset, rule: Rule, cells: Any) -> None:
        """`cells` is the matrix that the loop reads."""
        self.rows, self._seed, self._kind = max(1, len(dataset)), rule.seed, rule.order
        # The first wrong row of a fresh shuffle is any of the wrong rows, with equal chances.
        self.restarts = rule.order in ("restart", "random-wrong")
        """Whether an update ends its epoch."""
        self.repeats = rule.order in ("file", "restart", "shuffle-once")
        """Whether every epoch takes the rows in the same order."""
        # The processor foresees short rows taken in order, and small data stays in its cache.
        is_large = isinstance(cells, np.ndarray) and cells.nbytes > 2**20 and not rule.kernel
        self._cells = cells if is_large and (cells.shape[1] >= 128 or not self.repeats) else None
        self._latest: tuple[int, Ints] = -1, np.empty((1, 1), np.uint32)
        """The first epoch of the block of orders that was made last, and that block."""
        if rule.order == "numpy":
            self._states = {0: np.random.RandomState(rule.seed).get_state()}
        elif not rule.shuffles:
            self._latest = 0, _fixed_order(dataset, rule)[None]

    def for_the_loop(self, orders: Ints) -> Listed | Prefetching:
        listed = Listed(orders, self.restarts)
        return listed if self._cells is None else Prefetching(listed, self.restarts, self._cells)

    def ahead(self, visit: int, end_epoch: int, most_visits: int) -> tuple[Ints, int, int]:
        """The orders from this visit on, and the two limits cut down to what those cover."""
        epoch, done = divmod(visit, self.rows)
        front = max(_LEAST_FRONT, self.rows // 64)
        # Such an epoch usually ends within a few visits, so only the front of its shuffle is made.
        if self._kind == "random-wrong" and done < front < self.rows // 4:
            return self._shuffled(epoch, 1, front), epoch + 1, min(most_visits, front - done)
        first, orders = self._block(epoch)
        return (
            orders,
            end_epoch if self.repeats else min(end_epoch, first + len(orders)),
            most_visits,
        )

    def _block(self, epoch: int) -> tuple[int, Ints]:
        """The first of some epochs that include this one, and their orders."""
        # Blocks grow with the run, so that a short one shuffles little more than it needs.
        wanted = min(max(epoch, min(16, 2**11 // self.rows)), _BLOCK_CELLS // self.rows)
        count = 1 << (max(1, wanted).bit_length() - 1)
        first, count = (0, 1) if self.repeats else (epoch - epoch % count, count)
        if (latest := self._latest)[0] != first:
            latest = self._latest = first, self._shuffled(first, count, self.rows)
        return latest

    def _shuffled(self, first: int, count: int, length: int) -> Ints:
        orders = np.empty((count, length), np.uint32)
        if self._kind != "numpy":
            draws = np.empty(self.rows, np.uint32)
            compiling.call(shuffle, 8 * count * self.rows, orders, draws, self._seed, first)
            return orders
        # NumPy's permutations come one after another, so its state is kept at each block's end.
        known = first if first in self._states else max(e for e in list(self._states) if e < first)
        random = np.random.RandomState()
        random.set_state(self._states[known])
        for epoch in range(known, first + count):
            orders[max(0, epoch - first)] = random.permutation(self.rows)
        self._states[first + count] = random.get_state()
        return orders

    def indices(self, visits: Ints) -> Ints:
        """The rows of visits that lie in one block."""
        _, orders = self._block(int(visits[0]) // self.rows)
        return orders[visits // self.rows % len(orders), visits % self.rows]

    def index_at(self, visit: int) -> int:
        return int(self.indices(np.array([visit]))[0])

    def visit_after(self, update_visit: Any) -> Any:
        """The visit that follows an update. It takes one visit or an array of them."""
        return (update_visit // self.rows + 1) * self.rows if self.restarts else update_visit + 1

    def epoch_of(self, visits_done: int) -> int:
        """The epoch, from 1, that the last of so many visits belongs to."""
        return max(0, visits_done - 1) // self.rows + 1


def _fixed_order(dataset: Dataset, rule: Rule) -> Ints:
    """The order of --first-row or --order-file. Rows that are not in use are passed over."""
    if not (name := rule.order_file):
        in_turn = np.arange(len(dataset), dtype=np.uint32)
        if rule.first_row == 1:
            return in_turn
        if rule.first_row > (last := dataset.rows.max(initial=0)):
            raise PerceptronError(f"--first-row {rule.first_row} is past the last row, {last}.")
        return np.roll(in_turn, -np.searchsorted(dataset.rows, rule.first_row))
    text = "".join(Source.file(name).text_blocks())
    try:
        numbers = np.array(re.sub(r"#.*|[][(),;]", " ", text).split(), np.float64)
    except ValueError as error:
        raise PerceptronError(f"{name} must hold row numbers and nothing else: {error}.") from error
    rows = numbers + (0 in numbers)
    order = np.searchsorted(dataset.rows, rows[np.isin(rows, dataset.rows)])
    visits = np.bincount(order, minlength=len(dataset))
    if (visits != 1).any():
        index = (visits != 1).argmax()
        raise PerceptronError(
            f"{name} has row {dataset.rows[index]} {counted(int(visits[index]), 'time')}, counting "
            "from 1. An order must name every row in use once."
        )
    return order.astype(np.uint32)


def shuffle(orders: Ints, draws: Ints, seed: int, first_epoch: int) -> None:
    """Fill each of `orders` with the front of a permutation that depends on the seed and its epoch.

    This is Fisher and Yates's shuffle, and `draws` is room for a random number for each row. It
    makes its own, because NumPy's may change between versions, and a seed must give the same run
    for good.
    """
    for epoch in range(len(orders)):
        order, key = orders[epoch], mix(mix(seed + 0x9E3779B9) + first_epoch + epoch)
        for turn in range(len(draws)):
            draws[turn] = mix(mix(turn) ^ key) * (turn + 1) >> 32
        for turn in range(len(order)):
            order[turn] = order[draws[turn]]
            order[draws[turn]] = turn
        for turn in range(len(order), len(draws)):
            if draws[turn] < len(order):
                order[draws[turn]] = turn


def mix(bits: int) -> int:
    """A 32-bit hash. Its products stay below 2**63, so Python and numba agree on it."""
    bits &= 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return bits ^ bits >> 16
