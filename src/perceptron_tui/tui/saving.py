"""Keys that save results, and that leave a file without losing its edits."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from perceptron_tui.errors import Cancelled, PerceptronError, Progress, unwatched
from perceptron_tui.experiment.mistakes import mistakes_as_csv
from perceptron_tui.explain.trace import Trace, why_no_trace
from perceptron_tui.model.file import Model
from perceptron_tui.text import counted
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Menu, Prompt
from perceptron_tui.tui.dialogs.picker import Picker
from perceptron_tui.tui.picture import screen_picture
from perceptron_tui.writing import AlreadyThere, Output

Pieces = Callable[[Path, Progress], Iterable[str | bytes]]
"""Makes the contents of a file with this name."""

_STYLES = {".csv": "csv", ".md": "markdown"}
_MODELS = {"best": "pocket model", "average": "averaged model", "vote": "voted model"}
# Terminals drop a longer clipboard request without a word.
_MOST_COPIED = 70_000


async def save(control: Controller) -> None:
    snapshot, no_updates = control.snapshot, why_no_trace(control.workspace.problem)
    if control.followed:
        no_updates = "The updates are your program's, so they cannot be saved from here."
    model = _MODELS.get(control.workspace.settings.rule.keep, "model")
    choices = [
        ("The table of updates", _save_updates),
        (f"The {counted(len(control.frame.ranking), 'row')} listed in Samples", _save_rows),
        (f"The {model} at update {snapshot.position.update}", _save_model),
        ("A figure, an animation or a picture of the screen", _save_a_picture),
        ("Copy the table of updates to the clipboard", _copy),
    ]
    choices = choices[1:-1] if no_updates else choices
    if edits := len(control.workspace.request.edits):
        choices.insert(0, (f"Your table, with its {counted(edits, 'edit')}", _save_data))
    else:
        choices.append(("The data", _save_data))
    chosen = await control.ask(Menu("Save", choices, [no_updates] if no_updates else []))
    await chosen(control)


async def _save_updates(control: Controller) -> None:
    def pieces(path: Path, progress: Progress) -> Iterator[str]:
        return _updates(control, _STYLES.get(path.suffix.lower(), "text"), progress)

    await _save(control, "-updates.csv", pieces, ".csv, .md or .txt")


async def _save_rows(control: Controller) -> None:
    snapshot, ranking = control.snapshot, control.frame.ranking
    listed = np.zeros(len(snapshot.wrong), bool)
    listed[ranking.window(0, len(ranking))] = True

    def pieces(_: Path, progress: Progress) -> Iterator[str]:
        lines, model = 0, snapshot.kept.model
        for text in mistakes_as_csv(control.workspace, model, snapshot.caused, listed):
            progress((lines := lines + text.count("\n")) / (1 + len(ranking)))
            yield text

    await _save(control, "-rows.csv", pieces)


async def _save_model(control: Controller) -> None:
    model = Model(control.dataset.preprocessor, control.snapshot.kept.model)
    await _save(control, "-model.json", lambda *_: [model.as_text()])


async def _save_a_picture(control: Controller) -> None:
    def figure(path: Path, progress: Progress) -> list[bytes]:
        from perceptron_tui.figures.drawing import Subject
        from perceptron_tui.figures.files import check_ending, run_figure

        check_ending(path)
        subject = Subject(control.session.history, position, control.workspace.test)
        return [run_figure(subject, path.suffix.lower(), progress)]

    choices = [
        ("A picture of the screen", ".svg"),
        ("A figure of the boundary and the learning curve", ".png"),
        ("An animation of the updates so far", ".gif"),
    ]
    ending, position = await control.ask(Menu("Save a picture", choices)), control.snapshot.position
    if ending == ".svg":
        picture = screen_picture(control.app)
        await _save(control, f"-update-{position.update}.svg", lambda *_: [picture])
    else:
        control.pause()
        await _save(control, ending, figure, ".png, .svg, .pdf or .gif")


async def _save_data(control: Controller) -> None:
    table = control.workspace.edited_table
    await _save(control, f"-edited{table()[0]}", lambda _, progress: table(progress)[1])
    control.exported_edits = control.workspace.request.edits


def _updates(control: Controller, style: str, progress: Progress) -> Iterator[str]:
    trace, updates = Trace(control.session.problem, style), control.snapshot.furthest.update
    yield trace.header()
    for chunk in control.session.history.chunks(updates):
        yield from trace.lines(chunk)
        progress(chunk.updates / updates)


async def _copy(control: Controller) -> None:
    styles = [("Plain text", "text"), ("CSV", "csv"), ("Markdown", "markdown")]
    style, text = await control.ask(Menu("Copy as", styles)), ""
    for piece in _updates(control, style, unwatched):
        text += piece
        if len(text) > _MOST_COPIED:
            raise PerceptronError("The table is too long for a clipboard. Save it instead.")
    control.app.copy_to_clipboard(text)
    updates = counted(control.snapshot.furthest.update, "update")
    if "TMUX" in os.environ:
        control.say(f"Copied {updates}. Inside tmux, this needs: tmux set -g set-clipboard on")
    else:
        control.say(f"Copied {updates}. If nothing pastes, save them to a file instead.")


async def _save(control: Controller, suffix: str, pieces: Pieces, formats: str = "") -> None:
    """Ask for a name and write the file. The data's name with `suffix` is suggested."""

    def output_to(text: str) -> Output:
        output = Output(Path(os.path.expanduser(text)), control.workspace.inputs)
        try:
            output.check()
        except AlreadyThere:
            return replace(output, confirmed=True)  # The user is asked before it is used.
        return output

    path = control.workspace.request.path
    name = (path.stem.removesuffix(Path(suffix).suffix) if path else "perceptron") + suffix
    question = "Type a file name." + (formats and f" End it in {formats} to choose the format.")
    choices = [("Choose another name", False), ("Replace it", True)]
    while True:
        output = await control.ask(Prompt("Save", question, output_to, name))
        name, exists = str(output.path), [f"{output.path} already exists."]
        if not output.confirmed or await control.ask(Menu("Replace the file?", choices, exists)):
            break
    title = f"Saving {output.path.name}"
    await control.wait_for(title, lambda progress: output.write(pieces(output.path, progress)))
    control.say(f"Saved {output.path}.")


async def open_another(control: Controller) -> None:
    await _protect_edits(control, "Open another file")
    settings = control.workspace.settings.for_another_file()
    control.app.push_screen(Picker(settings, control.open_soon))


async def leave(control: Controller) -> None:
    await _protect_edits(control, "Quit")
    control.app.exit()


async def _protect_edits(control: Controller, doing: str) -> None:
    """Ends the action unless no edit would be lost, or the user agrees to lose them."""
    request = control.workspace.request
    is_saved = request.edits in ((), control.exported_edits)
    if is_saved or (request.origin and control.autosave.flush()):
        return
    choices = [("Stay, and save the edited data", True), (f"{doing}, and lose the edits", False)]
    why = "This data cannot be resumed later, and its edits have not been saved."
    if await control.ask(Menu("Unsaved edits", choices, [why]).add_class("-unsaved")):
        await _save_data(control)
        raise Cancelled
