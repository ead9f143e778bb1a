"""Choosing the account of a trace that explains the most lines with the least assumed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_tui.check.any_order import walk_in_any_order
from perceptron_tui.check.comparing import Trace
from perceptron_tui.check.epochs import (
    MOST_ROWS_SEARCHED,
    shows_each_update,
    some_shuffle_prints,
)
from perceptron_tui.check.finals import reach
from perceptron_tui.check.imitating import (
    Proof,
    Textbook,
    can_imitate,
    inputs_of,
    prove,
)
from perceptron_tui.check.inferring import (
    COSTS,
    Guess,
    guesses,
    readings,
    summary_guesses,
)
from perceptron_tui.check.matching import (
    EVERY_EPOCH,
    FINAL_ONLY,
    Walk,
    walk,
    walk_epochs,
)
from perceptron_tui.check.printout import Printed
from perceptron_tui.check.slips import (
    EVER_GROWING,
    OTHER_TIES,
    ROUNDING,
    SLIPS,
    STRICT,
    ZERO_ONE,
    Slip,
)
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import Progress

# Worth so many lines: to explain all of a trace, and for the right run to end where it does.
_COMPLETE, _WHOLE = 2, 1
_READINGS_SEARCHED = 6
# With this much support, single rows explain enough steps to show which columns are the weights.
_SHOWS_THE_LAYOUT = 0.4
# After so many updates in the right order, neither a shuffle nor a slip is worth the search.
_SURELY_IN_ORDER = 5000
# Each slip takes an epoch in plain Python to rule out, so many rows leave time for few guesses.
_MOST_ROWS_FOR_EPOCH_SLIPS = 15_000


@dataclass(frozen=True, eq=False)
class Account:
    """The trace as a right run, as far as it is one."""

    guess: Guess
    walk: Walk
    whole: bool
    worth: float

    def makes_needless(self, guess: Guess) -> bool:
        """A right run can look shuffled or faulty if its first update is taken for its start."""
        same = self.guess.trace.printed is guess.trace.printed
        starts = "start" in self.guess.options and "start" in guess.options
        usual = self.guess.options.keys() <= {*guess.options, "tie"}
        return self.whole and not self.walk.any_order and same and starts and usual


@dataclass(frozen=True, eq=False)
class Slipped:
    """The trace as a run with a slip."""

    guess: Guess
    problem: Problem
    proof: Proof
    summary: str

    @property
    def worth(self) -> float:
        ending = _WHOLE if self.proof.ends else _WHOLE - 0.05
        return len(self.guess.trace) + _COMPLETE + ending - COSTS["slip"] - self.guess.cost


class Search:
    def __init__(
        self,
        problem: Problem,
        limits: Limits,
        bound: Collection[str],
        printouts: list[Printed],
        progress: Progress,
    ) -> None:
        self._problem, self._limits, self._bound, self._progress = problem, limits, bound, progress
        self._printouts = printouts
        each = [found for p in printouts if (found := list(readings(problem, bound, p)))]
        trace = Trace(printouts[0], problem.dataset.features.count + 1)
        self.first = each[0][0] if each else Guess(0, trace, problem, {})
        """The best-supported reading, under the given options."""
        self._readings = [reading for found in each[:_READINGS_SEARCHED] for reading in found]
        self.best = self._account(self.first, walk(problem, self.first.trace, progress))
        self._follow(found[0] for found in each[1:])
        self.slips: list[Slipped] = []
        """The likeliest first."""
        if self.best.whole and len(self.best.walk.trace) >= len(self.first.trace):
            return
        self._follow(self._guesses)
        if self.best.walk.matched < _SURELY_IN_ORDER:
            self._follow_in_any_order()
            self._follow_summaries()
            self._try_slips()

    def again(self, problem: Problem, bound: Collection[str]) -> "Search":
        return Search(problem, self._limits, bound, self._printouts, self._progress)

    @property
    def may_shuffle(self) -> bool:
        # Nobody's own shuffle is ours, unless they give its seed.
        own_shuffle = self._problem.rule.uses_seed and "seed" not in self._bound
        return own_shuffle or "order" not in self._bound

    @property
    def alike(self) -> list[Trace]:
        """The first reading, and those that put the bias elsewhere in the same lines."""
        first = self.first.trace
        if first.printed.support > _SHOWS_THE_LAYOUT:
            return [first]
        best_others = [
            reading.trace
            for reading in self._readings
            if not reading.cost and np.array_equal(reading.trace.printed.lines, first.printed.lines)
        ]
        return [first, *best_others]

    def finds_shuffled_epochs(self) -> bool:
        """Whether a right program that shuffles is known to print the trace, a line an epoch."""
        given = self._problem
        if not self.may_shuffle or given.dataset.is_multiclass or given.rows > MOST_ROWS_SEARCHED:
            return False
        return any(
            some_shuffle_prints(book, guess.trace)
            for guess in (*self._summary_guesses, *self._guesses)
            if guess.trace.printed is self.best.guess.trace.printed
            and guess.cost < min(COSTS["unprinted start"], len(guess.trace))
            and (book := self._textbook(guess))
        )

    def finds_zero_one_ending(self) -> bool:
        """Whether a program with labels 0 and 1 ends at final weights that were printed alone."""
        return not self._problem.dataset.is_multiclass and any(
            prove(book, ZERO_ONE, guess.trace, FINAL_ONLY)
            for guess in self._summary_guesses
            if guess.cost < 1
            and guess.trace.is_final_only(self._problem)
            and (book := self._textbook(guess))
        )

    def _textbook(self, guess: Guess) -> Textbook | None:
        """None unless the guess is of the plain rule."""
        if guess.options.keys() & {"rule", "threshold"}:
            return None
        if not (guess.problem and can_imitate(guess.problem)):
            return None
        return Textbook(guess.problem, self._inputs)

    @cached_property
    def _guesses(self) -> list[Guess]:
        return _cheapest_first(g for r in self._readings for g in guesses(r, self._bound))

    @cached_property
    def _summary_guesses(self) -> list[Guess]:
        found = self.best.walk
        by_chance = self._problem.rows <= MOST_ROWS_SEARCHED and not found.complete
        if self.best.whole or (found.matched > 3 and not by_chance and shows_each_update(found)):
            return []
        plain = [reading for reading in self._readings if reading.options.get("bias") != "radius"]
        return _cheapest_first(g for r in plain for g in summary_guesses(r, self._bound))

    @cached_property
    def _inputs(self) -> Floats:
        return inputs_of(self._problem)

    def _account(self, guess: Guess, found: Walk, cost: float = 0) -> Account:
        cost += guess.cost
        # Enough options explain any few lines, so they count only if there is more to explain.
        # A summary's line stands for many updates.
        evidence = found.used + (2.0 if found.summary else 0.0)
        if cost < COSTS["unprinted start"]:
            evidence += 0.5
        complete = found.complete and evidence > (cost if found.goes_on else guess.cost)
        whole = complete and found.is_whole(self._limits)
        worth = found.used + _COMPLETE * complete + _WHOLE * whole - cost
        return Account(guess, found, whole, worth if complete or not cost else worth - 1)

    def _consider(self, guess: Guess, found: Walk, cost: float = 0) -> None:
        account = self._account(guess, found, cost)
        # A few stray lines that happen to fit do not excuse the trace around them.
        if self.best.walk.matched and len(guess.trace) < self.best.walk.used:
            return
        believed = account.whole or not guess.trace.negated
        if believed and account.worth > self.best.worth + 1e-9:
            self.best = account

    def _could_win(self, guess: Guess, cost: float = 0) -> bool:
        self._progress(0)
        most = len(guess.trace) + _COMPLETE + _WHOLE - guess.cost - cost
        return most > self.best.worth + 1e-9

    def _follow(self, some: Iterable[Guess]) -> None:
        for guess in some:
            if self._could_win(guess) and guess.problem:
                self._consider(guess, walk(guess.problem, guess.trace, self._progress))

    def _follow_in_any_order(self) -> None:
        if not self.may_shuffle:
            return
        cost, in_order = COSTS["any order"], self.best
        for guess in self._guesses:
            if in_order.makes_needless(guess):
                continue
            if "order" in guess.options or (guess.cost and _is_one_coarse_line(guess.trace)):
                continue
            if self._could_win(guess, cost) and (book := self._textbook(guess)):
                found = walk_in_any_order(book, guess.trace, self._progress)
                # Where a trace parts from the run in order, a lucky step more proves no shuffle.
                if found.complete or found.used > 2 * self.best.walk.used + 3:
                    self._consider(guess, found, cost)

    def _follow_summaries(self) -> None:
        for guess in self._summary_guesses:
            if not (self._could_win(guess) and guess.problem):
                continue
            if guess.trace.is_final_only(guess.problem):
                for reached in reach(guess, self._limits, self._bound, self._progress):
                    self._consider(*reached)
            elif (found := walk_epochs(guess.problem, guess.trace)).complete or found.used > 2:
                self._consider(guess, found)

    def _try_slips(self) -> None:
        if self._problem.dataset.is_multiclass:
            return
        slips = [ROUNDING, *SLIPS]
        if "tie" in self._bound:
            slips += [slip for slip in OTHER_TIES if slip.tie != self._problem.rule.tie]
        for guess in self._guesses:
            self._prove(guess, slips, "")
        affordable = 1 + _MOST_ROWS_FOR_EPOCH_SLIPS // self._problem.rows
        if not self.slips:
            for place, guess in enumerate(self._summary_guesses):
                if guess.problem and guess.trace.is_final_only(guess.problem):
                    # One line is too little to accuse a program on.
                    self._prove(guess, [ROUNDING], FINAL_ONLY)
                elif len(guess.trace) > 2 and place < affordable:
                    self._prove(guess, slips, EVERY_EPOCH)
        # With labels 0 and 1, an epoch or two may be all that moves the weights.
        for guess in self._summary_guesses[:affordable]:
            if len(guess.trace) <= 2 < guess.trace.printed.held:
                self._prove(guess, [ZERO_ONE], EVERY_EPOCH)
        # Between equals, the numbers are taken in the order in which they were printed.
        self.slips.sort(key=lambda each: (-round(each.worth, 6), each.guess.trace.has_bias_last))

    def _is_far_fetched(self, guess: Guess, summary: str) -> bool:
        """With a free choice of options, some slip fits any line or two."""
        trace, best = guess.trace, self.best
        if guess.options.get("bias") == "radius" or trace.negated:
            return True
        if guess.cost >= min(COSTS["unprinted start"], len(trace) + bool(summary)):
            return True
        # Lines that only go round in a short circle are no more evidence than its first turn.
        if "start" in guess.options and len(np.unique(trace.lines(0, 20)[0], axis=0)) < 3 <= len(
            trace
        ):
            return True
        # Options fit a line or two as easily: beside a match that assumes as much, both are told.
        rivals_a_match = best.whole and best.guess.cost - COSTS["slip"] < guess.cost
        return guess.cost > 0 and len(trace) < 3 and not (summary or rivals_a_match)

    def _prove(self, guess: Guess, slips: list[Slip], summary: str) -> None:
        # Those that come close to winning are wanted too, so that both can be told.
        if not self._could_win(guess, COSTS["slip"] - 2) or self._is_far_fetched(guess, summary):
            return
        trace, book = guess.trace, self._textbook(guess)
        if not book:
            return
        right = prove(book, Slip(), trace, summary)
        if book.problem.rule.rate == 1:  # Then nothing shows that the rate was left out.
            slips = [slip for slip in slips if slip.name != "bias_without_rate"]
        if len(trace) == 1 and trace.start_lines(book.problem):
            # Any program prints its start, so only one that stays there is explained.
            slips = [slip for slip in slips if slip in (STRICT, ZERO_ONE)]
        elif ZERO_ONE in slips and len(trace) > 2 and trace.printed.held <= book.problem.rows:
            slips = [*slips, EVER_GROWING]
        for slip in slips:
            proof = prove(book, slip, trace, summary)
            if proof and slip is not ROUNDING and _moves_on_too_soon(proof, trace):
                continue
            # Where the right program prints the same lines, a slip can explain only its end.
            if proof and (slip is ROUNDING or not right or (proof.ends and not right.ends)):
                self.slips.append(Slipped(guess, book.problem, proof, summary))
                if slip is ROUNDING:
                    return


def _moves_on_too_soon(proof: Proof, trace: Trace) -> bool:
    """Whether even at two lines a visit it could not print the last weights so many times."""
    return not proof.ends and trace.printed.held > 2 * proof.visits + 2


def _is_one_coarse_line(trace: Trace) -> bool:
    """Some row, at some rate, would round to it."""
    weights, tolerance = trace.printed.weights, trace.printed.tolerance
    return len(trace) == 1 and bool(4 * tolerance.max() > np.abs(weights).max())


def _cheapest_first(some: Iterable[Guess]) -> list[Guess]:
    return sorted(some, key=lambda guess: guess.cost)
