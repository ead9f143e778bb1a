"""What there is to say about a position."""

from collections.abc import Iterator

from perceptron_tui.data.text import counted
from perceptron_tui.debugger.snapshot import Snapshot


def remarks(snapshot: Snapshot, running: bool) -> Iterator[tuple[str, bool]]:
    """Sentences, and whether each is the reason that the run stands still."""
    stop, history = snapshot.stop, snapshot.history
    if snapshot.fired and not running:
        reasons = "; ".join(breakpoint.words for breakpoint in snapshot.fired)
        yield f"Breakpoint at update {snapshot.position.update}: {reasons}.", True
    if stop and not running:
        text = stop.words(snapshot.kept_wrong_count, history.problem.rule.keep)
        can_go_on = not stop.final and stop.updates < history.capacity
        if snapshot.wrong_count:
            text += " d says why." if stop.reason == "cycle" else " d says if it can converge."
        yield (
            text + " c goes on, and t raises the limit." * (can_go_on and stop.reason == "limit"),
            True,
        )
    elif snapshot.updated and not snapshot.wrong_count:
        yield "No row is wrong now. It has converged once a whole epoch makes no update.", False
    elif snapshot.position.visit and snapshot.position.visit % history.problem.rows == 0:
        made = snapshot.position.update - history.updates_before(
            snapshot.position.visit - history.problem.rows
        )
        wrong = snapshot.wrong_count
        yield (
            f"Epoch {snapshot.epoch} made {counted(made, 'update')}, and {counted(wrong, 'row')} "
            f"{'is' if wrong == 1 else 'are'} wrong after it."
            + " An update that mends one row can break others."
            * (wrong > made),
            False,
        )
    if snapshot.kept_words:
        yield snapshot.kept_words, False
