"""Keys that take results away."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.model.file import Model
from perceptron_tui.session.debugger import Debugger
from perceptron_tui.text import counted
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt
from perceptron_tui.tui.picture import screen_picture
from perceptron_tui.writing import AlreadyThere, Output

Pieces = Callable[[Progress], Iterable[str | bytes]]

_STYLES = {"text": ("text", "txt"), "csv": ("CSV", "csv"), "markdown": ("Markdown", "md")}
# Terminals drop a longer clipboard request without a word.
_MOST_COPIED = 70_000


def export_menu(control: Controller) -> None:
    from perceptron_tui.explain.trace import why_no_trace

    snapshot, workspace = control.debugger.snapshot, control.debugger.workspace

    def model(_: Progress) -> list[str]:
        return [Model(workspace.dataset.preprocessor, snapshot.kept.line).as_text()]

    choices: list[tuple[str, Action]] = []
    unlisted = why_no_trace(workspace.problem)
    styles = {} if unlisted else _STYLES
    for style, (name, suffix) in styles.items():
        save = partial(
            _save,
            control,
            f"{_stem(control)}-updates.{suffix}",
            partial(_table, control.debugger, style),
        )
        choices.append((f"Save the table of updates as {name}", save))
    for style, (name, _) in styles.items():
        choices.append((f"Copy the table of updates as {name}", partial(_copy, control, style)))
    save_model = partial(_save, control, f"{_stem(control)}-model.json", model)
    choices.append(("Save your table, with its edits", partial(save_data, control)))
    kinds = {"last": "", "best": "pocket's ", "average": "averaged ", "vote": "voted "}
    whose = kinds[workspace.settings.rule.keep]
    choices.append((f"Save the {whose}model at update {snapshot.position.update}", save_model))
    choices.append(("Save a picture of the screen", partial(_save_picture, control)))
    control.ask(Menu("Save or copy", choices, [unlisted] if unlisted else []))


def _save_picture(control: Controller) -> None:
    name = f"{_stem(control)}-update-{control.debugger.snapshot.position.update}.svg"
    picture = screen_picture(control.app)
    _save(control, name, lambda _: [picture])


def save_data(control: Controller) -> None:
    workspace = control.debugger.workspace

    def saved() -> None:
        control.exported_edits = workspace.request.edits

    ending, _ = workspace.edited_table()
    name = f"{_stem(control).removesuffix(ending)}-edited{ending}"
    _save(control, name, lambda progress: workspace.edited_table(progress)[1], saved)


def _stem(control: Controller) -> str:
    path = control.debugger.workspace.request.path
    return path.stem if path else "perceptron"


def _table(debugger: Debugger, style: str, progress: Progress) -> Iterator[str]:
    from perceptron_tui.explain.trace import Trace

    trace, updates = Trace(debugger.session.problem, style), debugger.snapshot.furthest.update
    yield trace.header()
    for chunk in debugger.session.history.chunks(updates):
        yield from trace.lines(chunk)
        progress(chunk.updates / updates)


def _copy(control: Controller, style: str) -> None:
    text = ""
    for piece in _table(control.debugger, style, unwatched):
        text += piece
        if len(text) > _MOST_COPIED:
            control.complain(
                PerceptronError("The table is too long for a clipboard. Save it instead.")
            )
            return
    control.app.copy_to_clipboard(text)
    updates = counted(control.debugger.snapshot.furthest.update, "update")
    control.note(
        f"Copied {updates}. If nothing pastes, this terminal has no clipboard: save instead."
    )


def _save(control: Controller, name: str, pieces: Pieces, saved: Action = lambda: None) -> None:
    inputs = control.debugger.workspace.inputs

    def write(output: Output) -> None:
        def done(_: None) -> None:
            saved()
            control.note(f"Saved {output.path}.")

        control.wait_for(
            f"Saving {output.path.name}", lambda progress: output.write(pieces(progress)), done
        )

    def accept(text: str) -> Action:
        output = Output(Path(os.path.expanduser(text)), inputs)
        try:
            output.check()
        except AlreadyThere:
            choices: list[tuple[str, Action]] = [
                ("Choose another name", partial(_save, control, text, pieces, saved)),
                ("Replace it", partial(write, replace(output, confirmed=True))),
            ]
            menu = Menu("Replace the file?", choices, [f"{output.path} already exists."])
            return partial(control.ask, menu)
        return partial(write, output)

    control.ask(Prompt("Save", "File name:", accept, name))
