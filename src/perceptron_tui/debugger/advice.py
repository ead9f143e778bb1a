"""What to say, and what to offer, when a run ends without converging."""

from typing import NamedTuple

from perceptron_tui.analysis.confusion import Confusion
from perceptron_tui.analysis.quality import against_guessing, neglected_class
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.stopping import Stop


class Advice(NamedTuple):
    text: str
    option: str | None
    """steady or balance."""


def advice(stop: Stop, rule: Rule, confusion: Confusion) -> Advice | None:
    unconverged = stop.reason in ("cycle", "limit") or (stop.reason == "epochs" and not stop.clean)
    if not (unconverged and confusion.wrong):
        return None
    # A cycle is a lesson on a few rows, such as XOR's, that no averaging mends.
    hopeless = stop.reason == "cycle" and confusion.rows < 20
    text = against_guessing(confusion, balanced=rule.balance)
    return Advice(text, None if hopeless else remedy(rule, confusion))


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
    data, stop = snapshot.dataset, snapshot.stop
    if stop is None or stop.reason == "diverged" or not len(data):
        return None
    return advice(stop, snapshot.rule, snapshot.kept.confusion)
