"""Where the user left off, kept in their state folder.

Each opening of a file has a record of its own, so two copies of the app never share one, and
opening a file afresh never overwrites earlier edits.
"""

import json
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.limits import MAX_VALUE
from perceptron_tui.data.text import counted
from perceptron_tui.data.writing import write_whole
from perceptron_tui.debugger.breakpoints import WORDING, Breakpoint
from perceptron_tui.debugger.edits import KINDS, Edit
from perceptron_tui.debugger.session import Position
from perceptron_tui.debugger.settings import Settings

VERSION = 1
_MOST_PLAIN_RECORDS = 30
_DELAY = 0.3


def new_key() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Saved:
    key: str
    path: Path
    fingerprint: str
    settings: Settings
    edits: tuple[Edit, ...]
    breakpoints: tuple[Breakpoint, ...]
    position: Position
    time: float = field(default_factory=time.time, compare=False)
    replaces: "Saved | None" = field(default=None, compare=False)
    """The record that this one was resumed from, which goes once this one is on disk."""

    @property
    def holds_work(self) -> bool:
        return bool(self.edits or self.breakpoints)

    @property
    def words(self) -> str:
        parts = [f"update {self.position.update}"]
        parts += [counted(len(self.edits), "edit")] * bool(self.edits)
        parts += [counted(len(self.breakpoints), "breakpoint")] * bool(self.breakpoints)
        return ", ".join(parts + [" ".join(self.settings.arguments)] * bool(self.settings.texts))

    def write(self) -> bool:
        """Whether it could be kept. A read-only home is no reason to stop."""
        fields = {
            "version": VERSION,
            "time": self.time,
            "path": str(self.path),
            "fingerprint": self.fingerprint,
            "options": dict(self.settings.texts),
            "edits": [asdict(edit) for edit in self.edits],
            "breakpoints": [asdict(breakpoint) for breakpoint in self.breakpoints],
            "position": self.position._asdict(),
        }
        try:
            _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(_folder() / f"{self.key}.json", [json.dumps(fields)])
        except (OSError, PerceptronError):
            return False
        return True


class Keeper:
    """Writes the latest record a moment after it changes, off the caller's thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wanted: Saved | None = None
        self._written: Saved | None = None
        self._timer: threading.Timer | None = None

    def note(self, record: Saved, worth_keeping: bool = True) -> None:
        """A record not worth keeping for itself still replaces an earlier one with its key."""
        if not (worth_keeping or (self._wanted and self._wanted.key == record.key)):
            return
        if self._wanted and self._wanted.key != record.key:
            self.flush()
        self._wanted = record
        if self._timer is None and record != self._written:
            self._timer = threading.Timer(_DELAY, self.flush)
            self._timer.daemon = True
            self._timer.start()

    def flush(self) -> bool:
        """Write now. Returns whether everything noted is on disk."""
        with self._lock:
            self._timer = None
            record = self._wanted
            if record is not None and record != self._written and record.write():
                if self._written is None or self._written.key != record.key:
                    prune(record.replaces)
                self._written = record
            return record == self._written


def _folder() -> Path:
    return user_state_path("perceptron-tui", appauthor=False)


def recent() -> list[Saved]:
    """Newest first. A record that is damaged, or of a later version, is passed over."""
    records = []
    with suppress(OSError):
        for file in _folder().glob("*.json"):
            with suppress(
                OSError,
                ValueError,
                LookupError,
                TypeError,
                ArithmeticError,
                AttributeError,
                RecursionError,
            ):
                records.append(_parse(file.stem, json.loads(file.read_bytes())))
    return sorted(records, key=lambda record: -record.time)


def records_of(path: Path) -> list[Saved]:
    resolved = path.resolve()
    return [record for record in recent() if record.path == resolved]


def prune(replaced: Saved | None) -> None:
    """Forget old positions, and a replaced record unless another copy has changed it since."""
    seen: set[Path] = set()
    for record in recent():
        old = record.path in seen or len(seen) >= _MOST_PLAIN_RECORDS
        if record == replaced or (old and not record.holds_work):
            with suppress(OSError):
                (_folder() / f"{record.key}.json").unlink()
        seen.add(record.path)


def _parse(key: str, fields: dict[str, Any]) -> Saved:
    edits = tuple(
        Edit(
            e["kind"],
            tuple(map(int, e["rows"])),
            str(e["feature"]),
            float(e["value"]),
            e["checksum"],
        )
        for e in fields["edits"]
    )
    breakpoints = tuple(Breakpoint(b["kind"], int(b["number"])) for b in fields["breakpoints"])
    position = Position(*(int(fields["position"][name]) for name in Position._fields))
    sound = (
        fields["version"] == VERSION
        and all(e.kind in KINDS and min(e.rows) > 0 and abs(e.value) <= MAX_VALUE for e in edits)
        and all(breakpoint.kind in WORDING for breakpoint in breakpoints)
        and 0 <= position.update <= position.visit < 2**62
        and "\0" not in fields["path"]
        and 0 <= fields["time"] < 1e11
    )
    if not sound:
        raise ValueError
    path, settings = Path(fields["path"]), Settings.parse(fields["options"])
    return Saved(
        key,
        path,
        fields["fingerprint"],
        settings,
        edits,
        breakpoints,
        position,
        float(fields["time"]),
    )
