"""What to say, and what to offer, when a run ends."""

from typing import NamedTuple

from perceptron_tui.analysis.confusion import Confusion
from perceptron_tui.analysis.quality import against_guessing, neglected_class
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.stopping import Stop

_FEW_ROWS = 20
_ENOUGH_TO_SPLIT = 200


class Advice(NamedTuple):
    text: str
    option: str | None
    """steady, balance or split."""


def advice(stop: Stop, rule: Rule, confusion: Confusion) -> Advice | None:
    unconverged = stop.reason in ("cycle", "limit") or (stop.reason == "epochs" and not stop.clean)
    # A cycle on a few rows, such as XOR's, is a lesson, and not a model to be improved.
    lesson = stop.reason == "cycle" and confusion.rows < _FEW_ROWS
    if lesson or not (unconverged and confusion.wrong):
        return None
    return Advice(against_guessing(confusion, balanced=rule.balance), remedy(rule, confusion))


def remedy(rule: Rule, confusion: Confusion) -> str | None:
    """Until the weights are averaged, a class may be missed only by where the run stopped."""
    if rule.keep not in ("average", "vote"):
        return "steady"
    can_balance = not rule.balance and "balance" not in rule.learner.refuses
    if can_balance and neglected_class(confusion) is not None:
        return "balance"
    return "steady" if _in_file_order(rule) else None


def _in_file_order(rule: Rule) -> bool:
    chosen = rule.order_file or rule.first_row != 1 or rule.learner.sums_an_epoch
    return rule.order == "file" and not chosen


def advice_at(snapshot: Snapshot) -> Advice | None:
    """Once nothing else is left to try, a table's model has still to be tested."""
    rows, stop = len(snapshot.dataset), snapshot.stop
    if stop is None or stop.reason == "diverged" or not rows:
        return None
    found = advice(stop, snapshot.rule, snapshot.kept.confusion)
    if snapshot.tested or rows < _ENOUGH_TO_SPLIT or (found and found.option):
        return found
    return Advice(found.text if found else "That is on the rows that it was trained on.", "split")
