"""Walking printed weights and the right run side by side."""

from dataclasses import dataclass, replace

from perceptron_tui.check.comparing import MOST_HIDDEN, Trace, start_of
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.history import History
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import Progress, unwatched

EVERY_EPOCH, FINAL_ONLY = "the weights once an epoch", "only the final weights"
ENDLESS = Limits(epochs=10**10)


@dataclass(frozen=True, eq=False)
class Walk:
    """How far printed weights follow the run under one rule."""

    problem: Problem
    trace: Trace
    matched: int
    """Updates that the printout agrees with."""
    used: int
    """Printed lines that they account for."""
    weights: Floats
    """After the matched updates, in the user's numbers."""
    goes_on: bool
    """Whether the rule has another update to make."""
    summary: str = ""
    """What was printed, if it is less than every update."""
    any_order: bool = False
    """Whether each step was verified by itself, rather than against a run."""

    @property
    def complete(self) -> bool:
        return self.used == len(self.trace) and (self.matched > 0 or not self.goes_on)

    def is_whole(self, limits: Limits) -> bool:
        """Whether the printout goes as far as the right run does."""
        if not (self.complete and self.goes_on):
            return self.complete
        if self.any_order:
            return False
        most = min(limits.update_limit, self.matched + 1)
        return Run(self.problem, replace(limits, max_updates=most)).finish().updates <= self.matched


def most_at_once(problem: Problem) -> int:
    """So many updates' weights fit in a few megabytes."""
    return 2**19 // (problem.width + 1) + 1


def walk(problem: Problem, trace: Trace, progress: Progress = unwatched) -> Walk:
    """For a printout with a line to each update or visit."""
    run, floats = Run(problem, ENDLESS), problem.units.floats
    used, hidden = trace.start_lines(problem), 0
    parting = None
    while not run.latest.stop:
        progress(used / len(trace))
        chunk = run.advance(min(4 + 2 * run.latest.updates, most_at_once(problem)))
        trail, done = floats(problem.replay(chunk.before, chunk.log)), 0
        while done < chunk.log.size:
            # After a hidden update another is likely, so looking far ahead would be wasted.
            ahead = trail[done + 1 :]
            fits = trace.follows(ahead[:64] if hidden else ahead, used)
            if count := len(fits) if fits.all() else int(fits.argmin()):
                used, done, hidden, parting = used + count, done + count, 0, None
                continue
            # This update may be too small to show. That is believed only if the rest fits.
            parting = parting or Walk(
                problem, trace, chunk.first + done, used, trail[done].copy(), goes_on=True
            )
            if not (used and hidden < MOST_HIDDEN and trace.shows(trail[done + 1], used - 1)):
                return parting
            done, hidden = done + 1, hidden + 1
    return Walk(problem, trace, run.latest.updates, used, floats(run.latest.weights), goes_on=False)


def walk_epochs(problem: Problem, trace: Trace) -> Walk:
    """For a printout of each epoch's last weights."""
    history, weights = History(problem, ENDLESS), start_of(problem)
    used, matched, end, hidden = int(trace.shows(weights, 0)), 0, 0, 0
    while used < len(trace) and hidden < MOST_HIDDEN:
        end += problem.rows
        while history.visit < end and not history.stops:
            history.extend(min(problem.chunk_size, 4 + history.updates))
        updates = history.updates_before(end)
        ours = problem.units.floats(history.weights(updates))
        if updates > matched and trace.shows(ours, used):
            used, hidden = used + 1, 0
        elif updates > matched and used and trace.shows(ours, used - 1):
            hidden += 1
        else:
            break
        matched, weights = updates, ours
    while history.updates == matched and not history.stops:
        history.extend(1)
    return Walk(problem, trace, matched, used, weights, history.updates > matched, EVERY_EPOCH)


def update_after(problem: Problem, updates: int) -> tuple[Floats, Log]:
    """The loop's weights after so many updates, and the log of the next one."""
    run = Run(problem, ENDLESS)
    while True:
        chunk = run.advance(max(1, min(problem.chunk_size, updates - run.latest.updates)))
        if chunk.updates > updates or chunk.stop:
            return chunk.before, chunk.log
