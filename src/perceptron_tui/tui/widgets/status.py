"""The top line."""

from pathlib import PurePath

from rich.cells import cell_len

from perceptron_tui.data.text import counted
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.debugger.workspace import Workspace
from perceptron_tui.tui.theme import ACCENT, BOLD, CURSOR, DIM, PLAIN, POSITIVE, WRONG
from perceptron_tui.tui.widgets.lines import Line, Lines, fit, safe

_COLOURS = {"running": ACCENT, "converged": POSITIVE, "cycle": WRONG, "limit": WRONG}


class StatusLine(Lines):
    _shown: tuple[Workspace, Snapshot, str, int] | None = None

    def show(self, workspace: Workspace, snapshot: Snapshot, state: str, breakpoints: int) -> None:
        self._shown = workspace, snapshot, state, breakpoints
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[Line]:
        if self._shown is None:
            return [[(" perceptron-tui ", CURSOR)]]
        workspace, snapshot, state, breakpoints = self._shown
        facts = [f"update {snapshot.position.update}", f"epoch {snapshot.epoch}"]
        whose = {"last": "", "best": " (pocket)", "average": " (average)"}
        facts.append(f"{snapshot.kept_wrong_count} wrong{whose[workspace.settings.rule.keep]}")
        if snapshot.test_error is not None:
            facts.append(f"test error {snapshot.test_error:.1%}")
        if workspace.reading and workspace.reading.skipped:
            facts.append(f"{workspace.reading.skipped} skipped")
        facts += [counted(len(workspace.edits), "edit")] * bool(workspace.edits)
        badge, tail = f" {state} ", "  " + "  ".join(facts)
        room = width - len(badge) - len(tail) - 1
        name = " " + fit(
            safe(self, PurePath(workspace.origin.name).name),
            max(min(room, 16), min(room - 9, 40), 6),
        )

        extras = ["exact" if snapshot.exact else "float64"]
        extras += [counted(breakpoints, "breakpoint")] * bool(breakpoints)
        room = width - cell_len(badge + name + tail)
        for extra in extras:
            if len(extra) + 2 <= room:
                tail, room = f"{tail}  {extra}", room - len(extra) - 2
        options = safe(self, " ".join(workspace.settings.arguments))
        rest = "  " + fit(options, room - 2) if room > 12 else ""
        return [
            [(badge, _COLOURS.get(state, PLAIN) + CURSOR), (name, BOLD), (tail, PLAIN), (rest, DIM)]
        ]
