"""Keys that save results, and that leave a file without losing its edits."""

import os
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from perceptron_tui.errors import Cancelled, PerceptronError, Progress, unwatched
from perceptron_tui.experiment.mistakes import mistakes_as_csv
from perceptron_tui.model.file import Model
from perceptron_tui.session.debugger import Debugger
from perceptron_tui.text import counted
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Menu, Prompt
from perceptron_tui.tui.dialogs.picker import Picker
from perceptron_tui.tui.picture import screen_picture
from perceptron_tui.writing import AlreadyThere, Output

Pieces = Callable[[Path, Progress], Iterable[str | bytes]]
"""Makes the contents of a file with this name."""

UNSAVED = "unsaved"
"""The class of the dialog that asks about edits which would be lost."""
_STYLES = {".csv": "csv", ".md": "markdown"}
_MODELS = {
    "last": "model",
    "best": "pocket model",
    "average": "averaged model",
    "vote": "voted model",
}
# Terminals drop a longer clipboard request without a word.
_MOST_COPIED = 70_000


async def save(control: Controller) -> None:
    from perceptron_tui.explain.trace import why_no_trace

    snapshot, workspace = control.debugger.snapshot, control.debugger.workspace
    no_updates, model = why_no_trace(workspace.problem), _MODELS[workspace.settings.rule.keep]
    if control.debugger.followed:
        no_updates = "The updates are your program's, so they cannot be saved from here."
    choices = [
        ("The table of updates", _save_updates),
        (
            f"The {counted(len(control.debugger.frame.ranking), 'row')} listed in Samples",
            _save_rows,
        ),
        (f"The {model} at update {snapshot.position.update}", _save_model),
        ("A figure, an animation or a picture of the screen", _save_a_picture),
        ("Copy the table of updates to the clipboard", _copy),
    ][1 if no_updates else 0 : -1 if no_updates else None]
    if edits := len(workspace.request.edits):
        choices.insert(0, (f"Your table, with its {counted(edits, 'edit')}", _save_data))
    else:
        choices.append(("The data", _save_data))
    chosen = await control.ask(Menu("Save", choices, [no_updates] if no_updates else []))
    await chosen(control)


async def _save_updates(control: Controller) -> None:
    def pieces(path: Path, progress: Progress) -> Iterator[str]:
        return _updates(control.debugger, _STYLES.get(path.suffix.lower(), "text"), progress)

    hint = " End it in .csv, .md or .txt to choose the format."
    await _save(control, f"{_stem(control)}-updates.csv", pieces, hint)


async def _save_rows(control: Controller) -> None:
    frame = control.debugger.frame
    snapshot, listed = frame.snapshot, np.zeros(len(frame.snapshot.wrong), bool)
    listed[frame.ranking.window(0, len(frame.ranking))] = True

    def pieces(_: Path, progress: Progress) -> Iterator[str]:
        lines = mistakes_as_csv(frame.workspace, snapshot.kept.line, snapshot.caused, listed)
        for written, line in enumerate(lines):
            progress(written / (1 + len(frame.ranking)))
            yield line

    await _save(control, f"{_stem(control)}-rows.csv", pieces)


async def _save_model(control: Controller) -> None:
    model = Model(control.debugger.dataset.preprocessor, control.debugger.snapshot.kept.line)
    await _save(control, f"{_stem(control)}-model.json", lambda *_: [model.as_text()])


async def _save_a_picture(control: Controller) -> None:
    choices: list[tuple[str, Callable[[Controller], Awaitable[None]]]] = [
        ("A picture of the screen", _save_screen),
        ("A figure of the boundary and the learning curve", partial(_save_figure, ending=".png")),
        ("An animation of the updates so far", partial(_save_figure, ending=".gif")),
    ]
    await (await control.ask(Menu("Save a picture", choices)))(control)


async def _save_figure(control: Controller, ending: str) -> None:
    debugger = control.debugger
    position = debugger.snapshot.position

    def pieces(path: Path, progress: Progress) -> list[bytes]:
        from perceptron_tui.figures.drawing import Subject
        from perceptron_tui.figures.files import check_ending, run_figure

        check_ending(path)
        subject = Subject(debugger.session.history, position, debugger.workspace.test)
        return [run_figure(subject, path.suffix.lower(), progress)]

    control.pause()
    hint = " End it in .png, .svg, .pdf or .gif to choose the format."
    await _save(control, f"{_stem(control)}{ending}", pieces, hint)


async def _save_screen(control: Controller) -> None:
    name = f"{_stem(control)}-update-{control.debugger.snapshot.position.update}.svg"
    picture = screen_picture(control.app)
    await _save(control, name, lambda *_: [picture])


async def _save_data(control: Controller) -> None:
    workspace = control.debugger.workspace
    ending, _ = workspace.edited_table()
    name = f"{_stem(control).removesuffix(ending)}-edited{ending}"
    await _save(control, name, lambda _, progress: workspace.edited_table(progress)[1])
    control.exported_edits = workspace.request.edits


def _stem(control: Controller) -> str:
    path = control.debugger.workspace.request.path
    return path.stem if path else "perceptron"


def _updates(debugger: Debugger, style: str, progress: Progress) -> Iterator[str]:
    from perceptron_tui.explain.trace import Trace

    trace, updates = Trace(debugger.session.problem, style), debugger.snapshot.furthest.update
    yield trace.header()
    for chunk in debugger.session.history.chunks(updates):
        yield from trace.lines(chunk)
        progress(chunk.updates / updates)


async def _copy(control: Controller) -> None:
    styles = [("Plain text", "text"), ("CSV", "csv"), ("Markdown", "markdown")]
    style, text = await control.ask(Menu("Copy as", styles)), ""
    for piece in _updates(control.debugger, style, unwatched):
        text += piece
        if len(text) > _MOST_COPIED:
            raise PerceptronError("The table is too long for a clipboard. Save it instead.")
    control.app.copy_to_clipboard(text)
    updates = counted(control.debugger.snapshot.furthest.update, "update")
    if "TMUX" in os.environ:
        control.say(f"Copied {updates}. Inside tmux, this needs: tmux set -g set-clipboard on")
    else:
        control.say(f"Copied {updates}. If nothing pastes, save them to a file instead.")


async def _save(control: Controller, name: str, pieces: Pieces, hint: str = "") -> None:
    def output_to(text: str) -> Output:
        """An output that is confirmed would replace a file, so the user has to agree first."""
        output = Output(Path(os.path.expanduser(text)), control.debugger.workspace.inputs)
        try:
            output.check()
        except AlreadyThere:
            return replace(output, confirmed=True)
        return output

    choices = [("Choose another name", False), ("Replace it", True)]
    while True:
        output = await control.ask(Prompt("Save", f"Type a file name.{hint}", output_to, name))
        name, exists = str(output.path), [f"{output.path} already exists."]
        if not output.confirmed or await control.ask(Menu("Replace the file?", choices, exists)):
            break
    contents = partial(pieces, output.path)
    await control.wait_for(f"Saving {output.path.name}", lambda p: output.write(contents(p)))
    control.say(f"Saved {output.path}.")


async def open_another(control: Controller) -> None:
    await _protect_edits(control, "Open another file")
    settings = control.debugger.workspace.settings.for_another_file()
    control.app.push_screen(Picker(settings, control.open_soon))


async def leave(control: Controller) -> None:
    await _protect_edits(control, "Quit")
    control.app.exit()


async def _protect_edits(control: Controller, doing: str) -> None:
    """Ends the action unless no edit would be lost, or the user agrees to lose them."""
    request = control.debugger.workspace.request
    if request.edits in ((), control.exported_edits) or (
        request.origin and control.autosave.flush()
    ):
        return
    choices = [("Stay, and save the edited data", True), (f"{doing}, and lose the edits", False)]
    why = "This data cannot be resumed later, and its edits have not been saved."
    if await control.ask(Menu("Unsaved edits", choices, [why]).add_class(UNSAVED)):
        await _save_data(control)
        raise Cancelled
