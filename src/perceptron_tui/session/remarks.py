"""What there is to say about a position."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from perceptron_tui.engine.stopping import Stop
from perceptron_tui.explain.numbers import without_noise
from perceptron_tui.model.linear import Linear
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.text import counted, short_text


class Note(NamedTuple):
    text: str
    tone: Literal["plain", "stop", "error", "reading", "aside"] = "plain"
    """`stop` is the reason that the run stands still, and `reading` how the data was read.

    An `aside` is left out if there is no room for it.
    """


_OFFERS = {
    "steady": "! tries --steady.",
    "balance": "! tries --balance.",
    "split": "! holds out a quarter, to test it.",
}
_ENOUGH_TO_SPLIT = 200
_FEW_WEIGHTS = 5
_MANY_ROWS = 10_000


def remarks(snapshot: Snapshot, running: bool) -> Iterator[Note]:
    wrong, visit, rows = snapshot.now.wrong_count, snapshot.position.visit, len(snapshot.dataset)
    rule, update_rule = snapshot.rule, snapshot.rule.update_rule
    if snapshot.fired and not running:
        reasons = "; ".join(breakpoint.words for breakpoint in snapshot.fired)
        yield Note(f"Breakpoint at update {snapshot.position.update}: {reasons}.", "stop")
    if snapshot.stop and not running:
        yield from _at_the_stop(snapshot, snapshot.stop)
    elif running and rule.keep in ("best", "vote") and rows >= _MANY_ROWS:
        yield Note(
            f"Epoch {snapshot.epoch} is {visit % rows / rows:.1%} done. --keep {rule.keep} scores "
            "every row at each update; --keep average is far quicker."
        )
    elif snapshot.updated and not wrong and not update_rule.can_diverge:
        yield Note("No row is wrong now. It has converged once a whole epoch makes no update.")
    elif visit and visit % rows == 0:
        text = (
            f"Epoch {snapshot.epoch} made {counted(snapshot.epoch_updates, 'update')}, and "
            f"{counted(wrong, 'row')} {'is' if wrong == 1 else 'are'} wrong after it."
        )
        if wrong > snapshot.epoch_updates and not update_rule.sums_an_epoch:
            text += " An update that mends one row can break others."
        yield Note(text)
    # With more to say than the top line does: its weights, or where the pocket's are from.
    if (
        snapshot.kept_title
        and visit
        and ((vector := _kept_vector(snapshot)) or rule.keep == "best")
    ):
        left = counted(snapshot.kept.wrong_count, "row")
        yield Note(f"{snapshot.kept_title}: {vector}{left} wrong.")


def _at_the_stop(snapshot: Snapshot, stop: Stop) -> Iterator[Note]:
    text = stop.words(snapshot.kept.wrong_count, snapshot.rule.keep)
    if snapshot.now.wrong_count and stop.reason in ("cycle", "limit"):
        text += " d says why." if stop.reason == "cycle" else " d says if it can converge."
    if snapshot.can_go_on and stop.reason == "limit":
        text += " c goes on, and t raises the limit."
    yield Note(text, "stop")
    sentences = [snapshot.advice.text if snapshot.advice else "", _OFFERS.get(offer(snapshot), "")]
    if tested := snapshot.tested:
        rows = counted(len(tested.dataset), "row")
        sentences.insert(0, f"Held out: {tested.wrong_count:,} of {rows} wrong.")
    if any(sentences):
        yield Note(" ".join(filter(None, sentences)))


def offer(snapshot: Snapshot) -> str:
    """What the ! key would do now: a remedy, or else test the model, if that is still to do."""
    if snapshot.advice and snapshot.advice.option:
        return snapshot.advice.option
    ended = snapshot.stop and snapshot.stop.reason != "diverged"
    untested = not snapshot.tested and len(snapshot.dataset) >= _ENOUGH_TO_SPLIT
    return "split" if ended and untested else ""


def _kept_vector(snapshot: Snapshot) -> str:
    """Only one short vector fits in a remark. W shows any."""
    line, count = snapshot.kept.line, snapshot.dataset.features.count
    if not isinstance(line, Linear) or count > _FEW_WEIGHTS:
        return ""
    weights = [line.parameter(at) for at in range(not snapshot.rule.has_bias, count + 1)]
    if not snapshot.exact:
        weights = [without_noise(weight, float(max(map(abs, weights)))) for weight in weights]
    return f"({', '.join(short_text(weight, 8) for weight in weights)}), "
