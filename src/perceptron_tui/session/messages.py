"""What the app says about a position. It shows one message at a time, in two lines."""

from typing import Literal, NamedTuple

from perceptron_tui.engine.stopping import Stop
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.numbers import without_noise
from perceptron_tui.model.linear import Linear
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.text import counted, short_text


class Message(NamedTuple):
    text: str
    tone: Literal["plain", "stop", "error"] = "plain"
    """A `stop` gives the reason that the run stands still."""


_OFFERS = {
    "steady": "Press ! to train an averaged model.",
    "balance": "Press ! to balance the classes.",
    "split": "Press ! to test it on a quarter of the rows.",
}
_CHANGES = {
    "keep": "averaged the weights",
    "order": "shuffled the rows",
    "standardize": "standardized the numbers",
    "epochs": "set the epochs to {}",
    "rate": "set the rate to {}",
    "balance": "made every class count equally",
    "split": "set aside a quarter of the rows for testing",
}
ENOUGH_TO_SPLIT = 200
_FEW_WEIGHTS = 5
_MANY_ROWS = 10_000


def message_for(frame: Frame) -> Message:
    snapshot = frame.snapshot
    wrong, visit, rows = snapshot.now.wrong_count, snapshot.position.visit, len(snapshot.dataset)
    rule, update_rule = snapshot.rule, snapshot.rule.update_rule
    if snapshot.fired and not frame.running:
        reasons = "; ".join(breakpoint.words for breakpoint in snapshot.fired)
        return Message(f"Breakpoint at update {snapshot.position.update}: {reasons}.", "stop")
    if frame.followed:
        return Message(frame.followed.check.headline, "stop")
    if snapshot.stop and not frame.running:
        return Message(_at_the_stop(snapshot, snapshot.stop, frame.shown.page).strip(), "stop")
    if frame.running and rule.keep in ("best", "vote") and rows >= _MANY_ROWS:
        return Message(
            f"Epoch {snapshot.epoch} is {visit % rows / rows:.1%} done. This model scores every "
            "row at each update. An averaged model is far quicker."
        )
    text = ""
    if snapshot.updated and not wrong and not update_rule.can_diverge:
        text = "No row is wrong now. It has converged once a whole epoch makes no update."
    elif visit and visit % rows == 0:
        text = (
            f"Epoch {snapshot.epoch} made {counted(snapshot.epoch_updates, 'update')}, and "
            f"{counted(wrong, 'row')} {'is' if wrong == 1 else 'are'} wrong after it."
        )
        if wrong > snapshot.epoch_updates and not update_rule.sums_an_epoch:
            text += " An update that corrects one row can make others wrong."
    return Message(f"{text} {_kept_model(snapshot)}".strip())


def _at_the_stop(snapshot: Snapshot, stop: Stop, page: str) -> str:
    """The pages about mistakes say how good the model is. The others say why the run stopped."""
    why = stop.words(snapshot.kept.wrong_count, snapshot.rule.keep)
    improve = _OFFERS.get(offer(snapshot), "")
    if page == "Diagnosis":
        return why
    if snapshot.advice and (page != "Training" or stop.reason == "epochs"):
        return f"{snapshot.advice.text} {improve}"
    if stop.limit == "--max-epochs" and snapshot.now.wrong_count and snapshot.can_go_on:
        why = (
            f"Not converged after {counted(stop.epochs, 'epoch')}. "
            "Press c to continue, t to raise the limit, or d to see whether it can converge."
        )
    elif snapshot.now.wrong_count and stop.reason in ("cycle", "limit"):
        return f"{why} Press d to see why."
    return f"{why} {_kept_model(snapshot) or improve}"


def offer(snapshot: Snapshot) -> str:
    """What the ! key would do now: a remedy, or else test the model, if that is still to do."""
    if snapshot.advice and snapshot.advice.option:
        return snapshot.advice.option
    ended = snapshot.stop and snapshot.stop.reason != "diverged"
    untested = not snapshot.tested and len(snapshot.dataset) >= ENOUGH_TO_SPLIT
    return "split" if ended and untested else ""


def what_changed(before: Workspace, after: Workspace) -> str:
    """What the ! key did to the settings, and to the number of training rows."""
    changed = dict(after.settings.given.items() - before.settings.given.items())
    done = [words.format(changed[name]) for name, words in _CHANGES.items() if name in changed]
    old, new = len(before.dataset), len(after.dataset)
    if new > old:
        done.append("filled in missing values")
    text = " and ".join(filter(None, [", ".join(done[:-1]), *done[-1:]])) or "changed nothing"
    rows = f" Training now uses {counted(new, 'row')}, not {old:,}." if new != old else ""
    return f"Pressing ! {text}.{rows}"


def _kept_model(snapshot: Snapshot) -> str:
    """The pocket's or the average's weights, if they are few. The Results page shows any."""
    model, count = snapshot.kept.model, snapshot.dataset.features.count
    if not (snapshot.kept_title and snapshot.position.visit):
        return ""
    if not isinstance(model, Linear) or count > _FEW_WEIGHTS:
        return f"{snapshot.kept_title}." if snapshot.rule.keep == "best" else ""
    weights = [model.parameter(at) for at in range(not snapshot.rule.has_bias, count + 1)]
    if not snapshot.exact:
        weights = [without_noise(weight, float(max(map(abs, weights)))) for weight in weights]
    return f"{snapshot.kept_title}: ({', '.join(short_text(weight, 8) for weight in weights)})."
