"""The top line."""

from rich.cells import cell_len

from perceptron_tui.session.frame import Frame
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine, as_many_as_fit, fit, safe
from perceptron_tui.tui.theme import ACCENT, BOLD, CURSOR, DIM, PLAIN, POSITIVE, WRONG, WRONG_MARK
from perceptron_tui.tui.widgets.lines import Pane

_COLOURS = {
    "running": ACCENT,
    "converged": POSITIVE,
    "cycle": WRONG,
    "stuck": WRONG,
    "limit": WRONG,
    "diverged": WRONG,
}


class StatusLine(Pane):
    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if (frame := self.frame) is None:
            return [[(" perceptron-tui ", CURSOR)]]
        state = "running" if frame.running else frame.snapshot.state
        badge, facts = [(f" {state} ", _COLOURS.get(state, PLAIN) + CURSOR)], _facts(frame, width)
        room = width - sum(2 + sum(len(text) for text, _ in part) for part in [badge, *facts])
        name = safe(self, frame.workspace.request.title_at(frame.snapshot.position.update))
        name = fit(name, max(min(room, 16), min(room - 9, 40), 6))
        extras = ["exact" if frame.snapshot.exact else "float64"]
        if frame.breakpoints:
            extras.append(counted(frame.breakpoints, "breakpoint"))
        parts: list[StyledLine] = [badge, [(name, BOLD)], *facts, *([(e, DIM)] for e in extras)]
        line = as_many_as_fit(parts, width)
        room = width - 2 - sum(cell_len(text) for text, _ in line)
        options = safe(self, " ".join(frame.workspace.settings.arguments))
        return [[*line, ("  " + fit(options, room) if room > 10 else "", DIM)]]


def _facts(frame: Frame, width: int) -> list[StyledLine]:
    snapshot, workspace, wrong = frame.snapshot, frame.workspace, frame.snapshot.kept.wrong_count
    of = f" of {len(snapshot.dataset)}" if width >= 100 else ""
    facts: list[StyledLine] = [
        [("update ", DIM), (str(snapshot.position.update), PLAIN)],
        [("epoch ", DIM), (str(snapshot.epoch), PLAIN)],
        [
            (f"{wrong} wrong", WRONG_MARK if wrong else POSITIVE),
            (of + snapshot.whose, DIM),
        ],
    ]
    if snapshot.test_error is not None:
        facts.append([("test error ", DIM), (f"{snapshot.test_error:.1%}", PLAIN)])
    if workspace.dataset.skipped:
        facts.append([(f"{workspace.dataset.skipped} skipped", PLAIN)])
    if workspace.request.edits:
        facts.append([(counted(len(workspace.request.edits), "edit"), PLAIN)])
    return facts
