"""What there is to say about a position."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from perceptron_tui.analysis.numbers import without_noise
from perceptron_tui.data.text import counted, short_text
from perceptron_tui.debugger.advice import advice_at
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.engine.classifiers.linear import Linear


class Note(NamedTuple):
    text: str
    tone: Literal["plain", "stop", "error", "reading"] = "plain"
    """`stop` is the reason that the run stands still, and `reading` how the data was read."""


def remarks(snapshot: Snapshot, running: bool) -> Iterator[Note]:
    stop, wrong, visit = snapshot.stop, snapshot.now.wrong_count, snapshot.position.visit
    learner = snapshot.rule.learner
    if snapshot.fired and not running:
        reasons = "; ".join(breakpoint.words for breakpoint in snapshot.fired)
        yield Note(f"Breakpoint at update {snapshot.position.update}: {reasons}.", "stop")
    if stop and not running:
        text = stop.words(snapshot.kept.wrong_count, snapshot.rule.keep)
        if wrong and stop.reason != "diverged":
            text += " d says why." if stop.reason == "cycle" else " d says if it can converge."
        if snapshot.can_go_on and stop.reason == "limit":
            text += " c goes on, and t raises the limit."
        yield Note(text, "stop")
        if advice := advice_at(snapshot):
            offer = f" ! tries --{advice.option}." if advice.option else ""
            yield Note(advice.text + offer)
    elif snapshot.updated and not wrong and not learner.can_diverge:
        yield Note("No row is wrong now. It has converged once a whole epoch makes no update.")
    elif visit and visit % len(snapshot.dataset) == 0:
        text = (
            f"Epoch {snapshot.epoch} made {counted(snapshot.epoch_updates, 'update')}, and "
            f"{counted(wrong, 'row')} {'is' if wrong == 1 else 'are'} wrong after it."
        )
        if wrong > snapshot.epoch_updates and not learner.sums_an_epoch:
            text += " An update that mends one row can break others."
        yield Note(text)
    if snapshot.kept_title and visit:
        yield Note(_about_the_kept(snapshot))


def _about_the_kept(snapshot: Snapshot) -> str:
    test = "" if snapshot.test_error is None else " It gives the test error."
    wrong = counted(snapshot.kept.wrong_count, "row")
    return f"{snapshot.kept_title}: {_kept_vector(snapshot)}{wrong} wrong.{test}"


def _kept_vector(snapshot: Snapshot) -> str:
    """Only a single vector is short enough for a remark."""
    line, count = snapshot.kept.line, snapshot.dataset.features.count
    if not isinstance(line, Linear):
        return ""
    weights = [line.parameter(at) for at in range(not snapshot.rule.has_bias, min(count, 5) + 1)]
    if not snapshot.exact:
        weights = [without_noise(weight, float(max(map(abs, weights)))) for weight in weights]
    more = ", ..." if count > 5 else ""
    return f"({', '.join(short_text(weight, 8) for weight in weights)}{more}), "
