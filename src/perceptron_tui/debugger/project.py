"""One opening of a file: its workspace, where to start in it, and what to keep of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from perceptron_tui.data.errors import Progress
from perceptron_tui.data.source import Source
from perceptron_tui.debugger.breakpoints import ROW_KINDS, Breakpoint
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.saved import Keeper, Saved, new_key, recent, records_of
from perceptron_tui.debugger.session import Position
from perceptron_tui.debugger.settings import OPTIONS, Settings
from perceptron_tui.debugger.workspace import Origin, Workspace


@dataclass(frozen=True)
class Request:
    """What to open."""

    origin: Origin
    settings: Settings
    edits: tuple[Edit, ...] = ()
    breakpoints: tuple[Breakpoint, ...] = ()
    position: Position = field(default_factory=Position)
    fingerprint: str | None = None
    """The file's contents when the edits, breakpoints and position were set."""
    key: str = field(default_factory=new_key)
    resumed: Saved | None = None
    notices: tuple[str, ...] = ()
    overshadows: bool = False
    """Whether an earlier opening of the file has something to return to."""

    @staticmethod
    def resuming(saved: Saved, given: Settings, origin: Origin | None = None) -> "Request":
        origin = origin or Origin(Source(str(saved.path), saved.path))
        settings = saved.settings.changed(_portable(given).given)
        request = Request(
            *(origin, settings, saved.edits, saved.breakpoints, saved.position),
            fingerprint=saved.fingerprint,
            resumed=saved,
        )
        if settings == saved.settings:
            return request
        notice = "Other options make another run, so it starts from update 0."
        return replace(request, position=Position(), notices=(notice,))

    @staticmethod
    def first(origin: Origin, settings: Settings, resume: bool) -> "Request":
        records = records_of(origin.path) if origin.path else []
        saved = next(iter(records), None)
        if saved and resume:
            request = Request.resuming(saved, settings, origin)
            older = "An earlier visit left edits or breakpoints too: press o, and see Recent."
            worked_on = any(record.holds_work for record in records[1:])
            return replace(request, notices=request.notices + (older,) * worked_on)
        if any(record.holds_work or record.position.visit for record in records):
            notice = "To return to where you left this file, press o."
            return Request(origin, settings, notices=(notice,), overshadows=True)
        return Request(origin, settings, notices=("There is nothing to resume.",) * resume)

    @staticmethod
    def most_recent(settings: Settings) -> "Request | None":
        saved = next(iter(recent()), None)
        return Request.resuming(saved, settings) if saved else None

    def answered(self, options: Mapping[str, str]) -> "Request":
        return replace(self, settings=self.settings.changed(options))

    def open(self, progress: Progress) -> "Project":
        workspace = Workspace.open(self.origin, self.settings, self.edits, progress)
        found = workspace.reading.table.fingerprint if workspace.reading else None
        request = replace(self, edits=workspace.edits, fingerprint=found)
        if self.fingerprint not in (None, found):
            kept = tuple(point for point in self.breakpoints if point.kind not in ROW_KINDS)
            notice = "The file has changed since, so the run starts again"
            notice += " and breakpoints on rows are gone." if kept != self.breakpoints else "."
            request = replace(
                request, breakpoints=kept, position=Position(), notices=(notice, *self.notices)
            )
            # Edits that no longer fit stay in the old record, in case the file is put back.
            if workspace.edits != self.edits:
                request = replace(request, key=new_key(), resumed=None)
        return Project(request, workspace)


@dataclass(frozen=True)
class Project:
    request: Request
    workspace: Workspace

    @property
    def notices(self) -> list[str]:
        return [*self.request.notices, *self.workspace.notices]

    def opening_notes(self, again: bool) -> list[str]:
        """What to say when the run appears. For a variation of the last run, only what is new."""
        workspace, data = self.workspace, self.workspace.dataset
        if again:
            return [*self.request.notices, *workspace.notices[len(data.notices) :]]
        return [" ".join([*self.request.notices, workspace.summary, *workspace.notices])]

    def again(self, breakpoints: Sequence[Breakpoint]) -> Request:
        """The same file from update 0, to be changed in some way and opened."""
        return replace(
            self.request, breakpoints=tuple(breakpoints), position=Position(), notices=()
        )

    def keep(self, keeper: Keeper, breakpoints: Sequence[Breakpoint], position: Position) -> None:
        """Nothing is kept of piped data and arrays, which cannot be read again."""
        request, path = self.request, self.request.origin.real_path
        if path is None or request.fingerprint is None:
            return
        record = Saved(
            *(request.key, path, request.fingerprint, _portable(request.settings)),
            *(request.edits, tuple(breakpoints), position),
            replaces=request.resumed,
        )
        # Just looking at a file must not take the place of where it was left.
        keeper.note(record, record.holds_work or position.visit > 0 or not request.overshadows)


def _portable(settings: Settings) -> Settings:
    """The same settings, good in any folder."""
    test = settings.test
    return settings.changed({"test": str(Path(test).expanduser().absolute())}) if test else settings


def for_another_file(settings: Settings) -> Settings:
    """Only the options that mean the same whatever the data."""
    general = {n for n, o in OPTIONS.items() if o.group in ("rule", "limits")} - {
        "start",
        "first_row",
    }
    return Settings.parse({name: text for name, text in settings.texts.items() if name in general})
