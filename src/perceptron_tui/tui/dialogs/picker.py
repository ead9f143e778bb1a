"""Choosing a file: a recent one, an example, one from a folder, or a typed path."""

import os
import re
import shlex
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import Data, Request
from perceptron_tui.experiment.saved import first_request, recent, resuming
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.readers.examples import EXAMPLES, example_at, example_source
from perceptron_tui.readers.source import Source
from perceptron_tui.text import counted
from perceptron_tui.tui.dialogs.basic import Dialog, field
from perceptron_tui.tui.widgets.choices import Choices, Entry

_RECENT_SHOWN = 4
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\|\\\\").match
_OTHER_NAMES = {"plane": "draw"}
# These only decide the order of the list. A file's format is found from its contents.
_DATA_ENDINGS = {
    *(".csv", ".tsv", ".txt", ".data", ".dat", ".arff", ".libsvm", ".svm", ".json", ".jsonl"),
    *(".xlsx", ".xls", ".ods", ".parquet", ".feather", ".arrow", ".npy", ".npz", ".mat"),
}


class Picker(Dialog[None]):
    """Stays open until a file has loaded, so that a bad one can show its error here."""

    BINDINGS = [
        Binding("up", "move('cursor_up')", show=False),
        Binding("down", "move('cursor_down')", show=False),
        Binding("pageup", "move('page_up')", show=False),
        Binding("pagedown", "move('page_down')", show=False),
    ]
    large = True

    def __init__(
        self, settings: Settings, opener: Callable[[Request], None], error: str = ""
    ) -> None:
        super().__init__("Open", "Up/Down select  Enter open  Esc close")
        self._settings, self._open, self._first_error = settings, opener, error
        self._folder = Path()
        self._recent = [saved for saved in recent() if not saved.path or os.path.exists(saved.path)]
        self._listings: dict[Path, list[str]] = {}
        self._choices = Choices()
        self._choices.can_focus = False
        self._entry = Input(
            placeholder="type a path, or part of a name", select_on_focus=False, compact=True
        )
        self._browsed = False

    def body(self) -> Iterable[Widget]:
        yield field("Path: ", self._entry)
        yield self.error
        yield self._choices

    def on_mount(self) -> None:
        self.show_error(self._first_error)
        self._list("")

    def on_input_changed(self, message: Input.Changed) -> None:
        self._list(message.value)

    def _list(self, typed: str) -> None:
        head, part = os.path.split(path_meant(typed, self._folder))
        folder, part = self._folder / head, part.casefold()
        recents: list[Entry] = []
        examples: list[Entry] = []
        if not head and self._folder == Path():
            recents = [
                Entry(
                    Path(saved.data.name).name, partial(self._resume, saved), note=_described(saved)
                )
                for place, saved in enumerate(self._recent)
                if part in Path(saved.data.name).name.casefold()
                and (part or place < _RECENT_SHOWN or saved.holds_work)
            ]
            examples = [
                Entry(f"{name:11}", partial(self._start, example_source(name)), note=it.description)
                for name, it in EXAMPLES.items()
                if name.startswith(part) or _OTHER_NAMES.get(name, name).startswith(part)
            ]
            if "random".startswith(part):
                start = partial(self._start, RandomPoints.parse("100x2"))
                examples.append(
                    Entry(f"{'random':11}", start, note="100 random points in two classes")
                )
        files = [
            Entry(name, partial(self._go, folder, name))
            for name in self._names(folder)
            if part in name.casefold() and (name[0] != "." or name == "../" or part[:1] == ".")
        ]
        sections = {"Examples": examples, f"In {os.path.abspath(folder)}": files}
        # A typed name means the file as it is, not as it was left.
        sections = sections | {"Recent": recents} if part else {"Recent": recents} | sections
        self._choices.show(
            [e for title, found in sections.items() if found for e in [Entry(title), *found]]
        )
        self._browsed = False

    def _names(self, folder: Path) -> list[str]:
        if folder not in self._listings:
            try:
                with os.scandir(folder) as entries:
                    names = [entry.name + ("/" if _is_folder(entry) else "") for entry in entries]
            except (OSError, ValueError):
                return []
            names.sort(key=_listing_order)
            self._listings[folder] = ["../", *names]
        return self._listings[folder]

    async def action_move(self, way: str) -> None:
        self._browsed = True
        await self._choices.run_action(way)

    def on_input_submitted(self, message: Input.Submitted) -> None:
        typed = path_meant(message.value, self._folder)
        exists = typed and os.path.exists(self._folder / typed)
        if self._choices.highlighted is not None and (self._browsed or not exists):
            self._choices.action_select()
        elif typed:
            self._go(self._folder, typed)

    def on_choices_picked(self, message: Choices.Picked) -> None:
        message.action()

    def _go(self, folder: Path, name: str) -> None:
        path = folder / name
        if not os.path.isdir(path):
            try:
                self._start(Source.file(str(path)))
            except PerceptronError as error:
                self._entry.select_all()
                self.show_error(str(error))
        elif self._names(path):
            self._folder = Path() if path.samefile(".") else path.resolve()
            self._entry.value = ""
            self.show_error("")
            self._list("")
        else:
            self.show_error(f"{path} cannot be listed. Check its permissions.")

    def _start(self, source: Data) -> None:
        self._entry.select_all()
        self._open(first_request(source, self._settings))

    def _resume(self, saved: Request) -> None:
        self._open(resuming(saved, Settings()))


def _listing_order(name: str) -> tuple[bool, bool, str]:
    """Data files come first, even compressed ones, then folders, then the other files."""
    is_folder, name = name.endswith("/"), name.casefold()
    is_data = not is_folder and not _DATA_ENDINGS.isdisjoint(Path(name).suffixes)
    return not is_data, not is_folder, name


def _described(saved: Request) -> str:
    path, when = Path(saved.data.name), time.strftime("%d %b %H:%M", time.localtime(saved.saved_at))
    counts = {"edit": saved.edit_count, "breakpoint": len(saved.breakpoints)}
    parts = [f"update {saved.position.update}", *(counted(n, k) for k, n in counts.items() if n)]
    words = ", ".join(filter(None, [*parts, " ".join(saved.settings.arguments)]))
    place = "example" if example_at(path) else path.parent
    return f"  ({words})  {when}  {place if saved.path else ''}"


def path_meant(typed: str, folder: Path) -> str:
    """A file dragged onto a terminal arrives quoted or escaped for a shell, or as a URL."""
    typed = typed.strip()
    quoted = len(typed) > 1 and typed[0] == typed[-1] in "'\""
    bare = typed[1:-1] if quoted else typed
    if bare.startswith("file://"):
        from urllib.request import url2pathname  # Slow to import.

        host, slash, path = bare.removeprefix("file://").partition("/")
        return url2pathname(slash + path) if host in ("", "localhost") else bare
    # On Windows a backslash separates folders. Elsewhere it may be part of a file's name.
    if os.sep == "/" and not _WINDOWS_PATH(bare) and not os.path.exists(folder / bare):
        with suppress(ValueError):  # A quote is still open.
            if len(words := shlex.split(typed)) == 1:
                bare = words[0]
    return os.path.expanduser(bare)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False
