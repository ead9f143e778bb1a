"""The lines above and below every page: the status, the timeline, the message and the buttons."""

from collections.abc import Mapping
from pathlib import PurePath

from rich.text import Text
from textual import events
from textual.widget import Widget

from perceptron_tui.session.messages import Message
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine, as_many_as_fit, fit, safe, width_of, wrapped
from perceptron_tui.tui.theme import ACCENT, BOLD, CURSOR, DIM, PLAIN, POSITIVE, WRONG, WRONG_MARK
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.updates import UpdateChosen

_STATE_STYLES = {"running": ACCENT, "converged": POSITIVE, "paused": PLAIN, "finished": PLAIN}
_TONES = {"plain": PLAIN, "stop": BOLD, "error": WRONG}
_THE_REST = " (i shows all)"


class StatusLine(Pane):
    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        frame, snapshot = self.frame, self.frame.snapshot
        state, wrong = "running" if frame.running else snapshot.state, snapshot.kept.wrong_count
        title = frame.workspace.request.title_at(snapshot.position.update)
        name = safe(self, PurePath(frame.followed.name).name if frame.followed else title)
        parts: list[StyledLine] = [
            [(f" {state} ", _STATE_STYLES.get(state, WRONG) + CURSOR)],
            [(fit(name, width - len(state) - 4), BOLD)],
            [("update ", DIM), (str(snapshot.position.update), PLAIN)],
        ]
        if not frame.followed:
            parts.append([("epoch ", DIM), (str(snapshot.epoch), PLAIN)])
        count = (str(wrong), WRONG_MARK if wrong else POSITIVE)
        long = [count, (f" of {len(snapshot.dataset)} wrong{snapshot.whose}", PLAIN)]
        fits = width_of(long) + sum(2 + width_of(part) for part in parts) <= width
        return [as_many_as_fit([*parts, long if fits else [count, (" wrong", PLAIN)]], width)]


class RunFacts(Pane):
    """What else is true of this run, to the right of the tabs."""

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        snapshot, workspace = self.frame.snapshot, self.frame.workspace
        counts = {"edit": len(workspace.request.edits), "breakpoint": self.frame.breakpoints}
        facts = [] if snapshot.cutoff is None else [f"cutoff {float(snapshot.cutoff):.4g}"]
        if snapshot.test_error is not None:
            facts.append(f"test error {snapshot.test_error:.1%}")
        facts += [counted(count, noun) for noun, count in counts.items() if count]
        if skipped := workspace.dataset.skipped:
            facts.append(f"{counted(skipped, 'row')} skipped")
        if not snapshot.exact:
            facts.append("rounded arithmetic")
        line = as_many_as_fit(([(fact, PLAIN)] for fact in facts), width - 1)
        return [[(" " * (width - 1 - width_of(line)), PLAIN), *line]]


class MessageBar(Widget):
    """One message. It always has two lines, so that a message never moves the panes."""

    _message = Message("")

    def show(self, message: Message) -> None:
        if message != self._message:
            self._message = message
            self.refresh()

    def render(self) -> Text:
        width = self.size.width - 2
        lines = wrapped(self, self._message.text, width)
        if len(lines) > 2:
            lines[1:] = [fit(" ".join(lines[1:]), width - len(_THE_REST)) + _THE_REST]
        return Text("\n".join(f" {line}" for line in lines), _TONES[self._message.tone])


class Controls(Pane):
    """The commands that are on every page. Each can be clicked."""

    def __init__(self, keys: Mapping[str, str]) -> None:
        """`keys` has each command's key, by its name."""
        super().__init__()
        self._keys, self._name_at = keys, list[str]()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        labels = {name: name for name in self._keys}
        labels["Run"] = "Pause" if self.frame.running else "Run  "
        for spare in ("Save", "Run to end"):
            if sum(len(label) + 4 for label in labels.values()) - 2 > width:
                del labels[spare]
        line, self._name_at = [], []
        for name, label in labels.items():
            style = CURSOR if name in ("Back", "Step", "Run", "Reset") else PLAIN
            key = (ACCENT if style is PLAIN else style) + BOLD
            gap = " " if name in ("Open", "Reset") else "  "
            line += [(gap, PLAIN), (self._keys[name], key), (f" {label}", style)]
            self._name_at += [""] * len(gap) + [name] * (len(label) + 2)
        return [line]

    async def on_click(self, event: events.Click) -> None:
        if event.x < len(self._name_at) and (name := self._name_at[event.x]):
            await self.run_action(f"screen.do({name!r})")


class Timeline(Pane):
    _length, _last = 2, 0

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        snapshot, end = self.frame.snapshot, self.frame.snapshot.end
        self._last = end.updates if end else snapshot.furthest.update
        noun = "update" if self._last == 1 else "updates"
        label = f" {self._last} {noun} {'in all' if end else 'so far'} ".ljust(20)
        self._length = max(2, width - len(" 0 ") - len(label))
        here = self._cell_of(snapshot.position.update)
        cells = [("━", ACCENT)] * here + [("─", DIM)] * (self._length - here)
        if snapshot.last_hit is not None:
            cells[self._cell_of(snapshot.last_hit)] = "◆", WRONG
        cells[here] = "●", ACCENT + BOLD
        return [[(" 0 ", DIM), *cells, (label, DIM)]]

    def _cell_of(self, update: int) -> int:
        return round((self._length - 1) * min(1, update / max(1, self._last)))

    def on_click(self, event: events.Click) -> None:
        share = (event.x - len(" 0 ")) / (self._length - 1)
        self.post_message(UpdateChosen(round(self._last * max(0, min(1, share)))))
