"""Whether a run reaches the final weights, when those are all that was printed."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from perceptron_tui.check.comparing import Trace, start_of
from perceptron_tui.check.inferring import COSTS, Guess
from perceptron_tui.check.matching import FINAL_ONLY, Walk, most_at_once
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import Progress
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear

# A guessed run may read so many cells. The run under the given options goes to its limits.
_MOST_WORK = 20_000_000


def reach(
    guess: Guess, limits: Limits, bound: Collection[str], progress: Progress
) -> Iterator[tuple[Guess, Walk]]:
    """The runs that end at the last line or pass through it: as guessed, scaled, or kept."""
    problem, trace = guess.problem, guess.trace
    if not problem:
        return
    rule = problem.rule
    # From zero the rate is only a factor, so one run stands for every rate.
    scales = not (start_of(problem).any() or rule.threshold or rule.margin)
    scales = scales and problem.update_rule.fixed_steps and "rate" not in bound
    if scales and "rate" in guess.options:
        return
    if guess.options.keys() - {"tie", "bias"} and not limits.epochs:
        epochs = max(20, _MOST_WORK // (problem.pass_cells + 100 * problem.rows))
        limits = replace(limits, max_epochs=min(limits.epoch_limit(problem.rule.order), epochs))

    run, passed = Run(problem, limits), None
    while not run.latest.stop:
        progress(run.share_done)
        chunk = run.advance(min(problem.chunk_size, most_at_once(problem)))
        trail = problem.units.floats(problem.replay(chunk.before, chunk.log)[1:])
        if not passed and (hit := _among(trail, trace, scales)):
            passed = chunk.first + hit[0] + 1, trail[hit[0]].copy(), hit[1]
    updates = run.latest.updates

    def found(at: Guess, matched: int, ours: Floats, scale: Fraction) -> tuple[Guess, Walk]:
        if scale != 1:
            at = at.also((COSTS["rate"], {"rate": rule.rate * scale}))
        weights, goes_on = ours * float(scale), matched < updates
        return at, Walk(
            at.problem or problem, trace, matched, len(trace), weights, goes_on, FINAL_ONLY
        )

    for keep in [rule.keep] if "keep" in bound else ["last", "best", "average"]:
        kept = guess if keep == rule.keep else guess.also((COSTS["keep"], {"keep": keep}))
        if keep == rule.keep:
            line = run.result().line
        elif kept.problem and not guess.options and updates * problem.pass_cells < 50 * _MOST_WORK:
            line = Run(kept.problem, limits).finish(progress).line
        else:
            continue
        if isinstance(line, Linear | MulticlassLinear):
            vectors = line.vectors if isinstance(line, MulticlassLinear) else [line]
            ours = np.concatenate([vector.floats for vector in vectors])
            if hit := _among(ours[None], trace, scales):
                yield found(kept, updates, ours, hit[1])
                return
    if passed:
        yield found(guess, *passed)


def _among(trail: Floats, trace: Trace, scales: bool) -> tuple[int, Fraction] | None:
    """The first of these weights to be the last line, and the factor that makes it so."""
    last = len(trace) - 1
    if (same := trace.shows(trail, last)).any():
        return int(same.argmax()), Fraction(1)
    if not scales:
        return None
    (theirs,), (slack,) = trace.lines(last, 1)
    seen = np.isfinite(slack)
    trail, theirs, slack = trail[:, seen], theirs[seen], slack[seen]
    ratios = trail @ theirs / np.maximum(np.square(trail).sum(axis=1), 1e-300)
    near = (np.abs(trail * ratios[:, None] - theirs) <= 2 * slack.max()).all(axis=1)
    for place in np.flatnonzero(near & (ratios > 1e-20) & (ratios < 1e20))[:100]:
        # Some factor brings most lines near. Only a round one, or an exact fit, is evidence.
        sharp = slack.max() < 0.01 * np.abs(theirs).max()
        for digits, allowed in ((1, slack if sharp else 0), (3, 0)):
            scale = Fraction(f"{ratios[place]:.{digits}g}")
            misses = np.abs(trail[place] * float(scale) - theirs)
            if (misses <= allowed + 1e-9 * np.abs(theirs).max()).all():
                return int(place), scale
    return None
