"""Choosing a file: a recent one, an example, one from a folder, or a typed path."""

import os
import re
import shlex
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from textual.widget import Widget
from textual.widgets import Input

from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.saved import first_request, recent, resuming
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.readers.examples import EXAMPLES, example_at, example_source
from perceptron_tui.readers.source import Source
from perceptron_tui.text import counted
from perceptron_tui.tui.dialogs.basic import Choices, Dialog, Entry, field

_RECENT_SHOWN = 4
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\|\\\\").match
# These only decide the order of the list. A file's format is found from its contents.
_DATA_ENDINGS = {
    *(".csv", ".tsv", ".txt", ".data", ".dat", ".arff", ".libsvm", ".svm", ".json", ".jsonl"),
    *(".xlsx", ".xls", ".ods", ".parquet", ".feather", ".arrow", ".npy", ".npz", ".mat"),
}


class Picker(Dialog[None]):
    """It stays open until a file has loaded, so that a bad file's error can be shown here."""

    BINDINGS = [
        ("up", "browse('move(-1)')"),
        ("down", "browse('move(1)')"),
        ("pageup", "browse('page(-1)')"),
        ("pagedown", "browse('page(1)')"),
    ]

    def __init__(
        self, settings: Settings, opener: Callable[[Request], None], error: str = ""
    ) -> None:
        super().__init__("Open", "Up/Down select  Enter open  Esc close")
        self._settings, self._open, self._first_error = settings, opener, error
        self._folder, self._has_browsed = Path(), False
        self._recent = [saved for saved in recent() if not saved.path or os.path.exists(saved.path)]
        self._names_in = cache(_names_in)
        self._choices = Choices()
        self._choices.can_focus = False
        hint = "type a path, or part of a name"
        self._entry = Input(placeholder=hint, select_on_focus=False, compact=True)

    def body(self) -> Iterable[Widget]:
        self.show_error(self._first_error)
        self.on_input_changed()
        return field("Path: ", self._entry), self.error, self._choices

    def on_input_changed(self) -> None:
        head, part = os.path.split(path_meant(self._entry.value, self._folder))
        folder, part = self._folder / head, part.casefold()
        files = [
            Entry(name, partial(self._go, folder / name))
            for name in self._names_in(folder)
            if part in name.casefold() and (name[0] != "." or name == "../" or part[:1] == ".")
        ]
        sections = [(f"In {os.path.abspath(folder)}", files)]
        if not head and self._folder == Path():
            sections.insert(0, ("Examples", self._examples(part)))
            # A typed name means the file as it is, and not as the user left it.
            sections.insert(2 if part else 0, ("Recent", self._recent_files(part)))
        self._choices.fill([e for name, found in sections if found for e in [Entry(name), *found]])
        self._has_browsed = False

    def _recent_files(self, part: str) -> list[Entry]:
        return [
            Entry(name, partial(self._resume, saved), _described(saved))
            for age, saved in enumerate(self._recent)
            if part in (name := Path(saved.data.name).name).casefold()
            and (part or age < _RECENT_SHOWN or saved.holds_work)
        ]

    def _examples(self, part: str) -> list[Entry]:
        notes = {name: example.description for name, example in EXAMPLES.items()}
        notes["random"] = "100 random points in two classes"
        return [
            Entry(f"{name:11}", partial(self._start_example, name), note)
            for name, note in notes.items()
            if name.startswith(part) or (name == "plane" and "draw".startswith(part))
        ]

    async def action_browse(self, action: str) -> None:
        self._has_browsed = True
        await self._choices.run_action(action)

    def on_input_submitted(self) -> None:
        typed = path_meant(self._entry.value, self._folder)
        exists = typed and os.path.exists(self._folder / typed)
        if self._choices.cursor is not None and (self._has_browsed or not exists):
            self._choices.action_pick()
        elif typed:
            self._go(self._folder / typed)

    def _go(self, path: Path) -> None:
        self._entry.select_all()
        if not os.path.isdir(path):
            try:
                self._open(first_request(Source.file(str(path)), self._settings))
            except PerceptronError as error:
                self.show_error(str(error))
        elif self._names_in(path):
            self._folder = Path() if path.samefile(".") else path.resolve()
            self._entry.value = ""
            self.show_error("")
            self.on_input_changed()
        else:
            self.show_error(f"{path} cannot be listed. Check its permissions.")

    def _start_example(self, name: str) -> None:
        self._entry.select_all()
        data = RandomPoints.parse("100x2") if name == "random" else example_source(name)
        self._open(first_request(data, self._settings))

    def _resume(self, saved: Request) -> None:
        self._open(resuming(saved, Settings()))


def _names_in(folder: Path) -> list[str]:
    """List a folder, if that can be done. The names of the folders in it end with a slash."""
    with suppress(ValueError):  # The path has a null character.
        for _, folders, files in os.walk(folder):
            return ["../", *sorted([*files, *(f"{name}/" for name in folders)], key=_listing_order)]
    return []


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
