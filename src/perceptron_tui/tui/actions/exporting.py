"""Taking results away: the table, the edited data and the model."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.text import counted
from perceptron_tui.data.writing import check_target, write_whole
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt
from perceptron_tui.tui.waiting import wait_for

if TYPE_CHECKING:
    from perceptron_tui.tui.screen import DebuggerScreen

Pieces = Callable[[Progress], Iterable[str]]

_STYLES = {"text": ("text", "txt"), "csv": ("CSV", "csv"), "markdown": ("Markdown", "md")}
# Terminals drop a longer clipboard request without a word.
_MOST_COPIED = 70_000


def export_menu(screen: DebuggerScreen) -> None:
    snapshot, workspace = screen.snapshot, screen.workspace

    def model(_: Progress) -> list[str]:
        return [workspace.model(snapshot.kept).as_text()]

    choices: list[tuple[str, Action]] = []
    for style, (name, suffix) in _STYLES.items():
        save = partial(
            _save, screen, f"{_stem(screen)}-updates.{suffix}", partial(_table, snapshot, style)
        )
        choices.append((f"Save the table of updates as {name}", save))
    for style, (name, _) in _STYLES.items():
        choices.append((f"Copy the table of updates as {name}", partial(_copy, screen, style)))
    save_model = partial(_save, screen, f"{_stem(screen)}-model.json", model)
    choices.append(("Save your table, with its edits", partial(save_data, screen)))
    whose = {"last": "", "best": "pocket's ", "average": "averaged "}[workspace.settings.rule.keep]
    choices.append((f"Save the {whose}model at update {snapshot.position.update}", save_model))
    screen.ask(Menu("Save or copy", choices))


def save_data(screen: DebuggerScreen) -> None:
    workspace = screen.workspace

    def saved() -> None:
        screen.app.exported_edits = workspace.edits

    _save(screen, f"{_stem(screen)}-edited.csv", workspace.edited_table, saved)


def _stem(screen: DebuggerScreen) -> str:
    path = screen.workspace.origin.path
    return path.stem if path else "perceptron"


def _table(snapshot: Snapshot, style: str, progress: Progress) -> Iterator[str]:
    from perceptron_tui.engine.trace import Trace

    trace, updates = Trace(snapshot.history.problem, style), snapshot.furthest.update
    yield trace.header()
    for stretch in snapshot.history.stretches(updates):
        yield from trace.lines(stretch)
        progress(stretch.updates / updates)


def _copy(screen: DebuggerScreen, style: str) -> None:
    text = ""
    for piece in _table(screen.snapshot, style, unwatched):
        text += piece
        if len(text) > _MOST_COPIED:
            screen.complain(
                PerceptronError("The table is too long for a clipboard. Save it instead.")
            )
            return
    screen.app.copy_to_clipboard(text)
    updates = counted(screen.snapshot.furthest.update, "update")
    screen.say(
        f"Copied {updates}. If nothing pastes, this terminal has no clipboard: save instead."
    )


def _save(screen: DebuggerScreen, name: str, pieces: Pieces, saved: Action = lambda: None) -> None:
    inputs = screen.workspace.inputs

    def write(path: Path) -> None:
        def done(_: None) -> None:
            saved()
            screen.say(f"Saved {path}.")

        def work(progress: Progress) -> None:
            write_whole(path, pieces(progress), inputs)

        wait_for(screen.app, f"Saving {path.name}", work, done)

    def accept(text: str) -> Action:
        path = Path(os.path.expanduser(text))
        check_target(path, inputs)
        if not os.path.exists(path):
            return partial(write, path)
        choices: list[tuple[str, Action]] = [
            ("Choose another name", partial(_save, screen, text, pieces, saved)),
            ("Replace it", partial(write, path)),
        ]
        return partial(screen.ask, Menu("Replace the file?", choices, [f"{path} already exists."]))

    screen.ask(Prompt("Save", "File name:", accept, name))
