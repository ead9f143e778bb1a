"""The top line."""

from pathlib import PurePath

from rich.cells import cell_len

from perceptron_tui.data.text import counted
from perceptron_tui.tui.theme import ACCENT, BOLD, CURSOR, DIM, PLAIN, POSITIVE, WRONG
from perceptron_tui.tui.widgets.lines import Pane, StyledLine, fit, safe

_COLOURS = {"running": ACCENT, "converged": POSITIVE, "cycle": WRONG, "limit": WRONG}


class StatusLine(Pane):
    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return [[(" perceptron-tui ", CURSOR)]]
        workspace, snapshot, breakpoints = (
            self.frame.workspace,
            self.frame.snapshot,
            self.frame.breakpoints,
        )
        state = "running" if self.frame.running else snapshot.state
        facts = [f"update {snapshot.position.update}", f"epoch {snapshot.epoch}"]
        whose = {"last": "", "best": " (pocket)", "average": " (average)"}
        facts.append(f"{snapshot.kept.wrong_count} wrong{whose[workspace.settings.rule.keep]}")
        if snapshot.test_error is not None:
            facts.append(f"test error {snapshot.test_error:.1%}")
        if workspace.labelled and workspace.labelled.skipped:
            facts.append(f"{workspace.labelled.skipped} skipped")
        if workspace.request.edits:
            facts.append(counted(len(workspace.request.edits), "edit"))
        badge, tail = f" {state} ", "  " + "  ".join(facts)
        room = width - len(badge) - len(tail) - 1
        name = " " + fit(
            safe(self, PurePath(workspace.request.data.name).name),
            max(min(room, 16), min(room - 9, 40), 6),
        )

        extras = ["exact" if snapshot.exact else "float64"]
        if breakpoints:
            extras.append(counted(breakpoints, "breakpoint"))
        room = width - cell_len(badge + name + tail)
        for extra in extras:
            if len(extra) + 2 <= room:
                tail, room = f"{tail}  {extra}", room - len(extra) - 2
        options = safe(self, " ".join(workspace.settings.arguments))
        rest = "  " + fit(options, room - 2) if room > 12 else ""
        return [
            [(badge, _COLOURS.get(state, PLAIN) + CURSOR), (name, BOLD), (tail, PLAIN), (rest, DIM)]
        ]
