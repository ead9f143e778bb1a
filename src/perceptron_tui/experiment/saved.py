"""Where the user left off, kept in their state folder.

Each opening of a file has a record of its own, so two copies of the app never share one, and
opening a file afresh never overwrites earlier edits. Data that a script gave to `debug` has no
file, so only its edits are kept, under a hash of its contents, until `debug` has returned them.
"""

import hashlib
import json
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from platformdirs import user_state_path

from perceptron_tui import threads
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.experiment.migration import OldEdit, OldRecord
from perceptron_tui.experiment.request import Breakpoint, Data, Position, Request, Resolved, new_key
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.readers.examples import EXAMPLES, example_at
from perceptron_tui.readers.source import Source
from perceptron_tui.text import counted
from perceptron_tui.writing import write_whole

VERSION = 3
_MOST_PLAIN_RECORDS = 30
_DELAY = 0.3


class _Record(Struct):
    version: Annotated[int, Meta(ge=1, le=VERSION)]
    time: Annotated[float, Meta(ge=0, lt=1e11)]
    path: Annotated[str, Meta(pattern=r"^[^\0]*$")]
    fingerprint: str | None
    options: dict[str, str]
    edits: Any
    """Their form depends on the version."""
    breakpoints: tuple[Breakpoint, ...]
    position: dict[str, Annotated[int, Meta(ge=0, lt=2**62)]]
    random: str | None = None
    """The shape of random points, which have no path."""
    resolved: Resolved | None = None


def _folder() -> Path:
    return user_state_path("perceptron-tui", appauthor=False)


def _file(request: Request, key: str) -> Path:
    """The records of `debug` have a folder of their own, since the picker cannot open them."""
    return _folder() / ("debug" if request.from_debug else "") / f"{key}.json"


def recent(folder: str = "") -> list[Request]:
    """Read the records, newest first. Skip any that is damaged or of a later version."""
    found = []
    with suppress(OSError):
        for file in (_folder() / folder).glob("*.json"):
            with suppress(OSError, ValueError, KeyError, RecursionError):
                found.append(_read(file))
    return sorted(found, key=lambda request: -request.saved_at)


def _read(file: Path) -> Request:
    # Python's own JSON keeps the bytes of a file's name that are not UTF-8.
    record = msgspec.convert(json.loads(file.read_bytes()), _Record, str_keys=True)
    path, settings = record.path, Settings.parse(record.options)
    request = Request(
        RandomPoints.parse(record.random) if record.random else Source(path, Path(path)),
        settings,
        breakpoints=record.breakpoints,
        position=Position(record.position["update"], record.position["visit"]),
        fingerprint=record.fingerprint,
        key=file.stem,
        resolved=record.resolved,
        saved_at=record.time,
    )
    if record.version == VERSION:
        return replace(request, edits=msgspec.convert(record.edits, tuple[Edit, ...]))
    edits = msgspec.convert(record.edits, tuple[OldEdit, ...])
    return replace(request, old=OldRecord(record.version, settings, edits))


def _write(request: Request) -> None:
    origin, file = request.origin, _file(request, request.key)
    if request.from_debug and not request.edits:
        file.unlink(missing_ok=True)
        return
    record = _Record(
        version=VERSION,
        time=time.time(),
        path=str(origin) if isinstance(origin, Path) else "",
        random=origin.shape if isinstance(origin, RandomPoints) else None,
        fingerprint=request.fingerprint,
        options=request.settings.portable().texts,
        edits=request.edits,
        breakpoints=request.breakpoints,
        position={"update": request.position.update, "visit": request.position.visit},
        resolved=request.resolved,
    )
    for folder in _folder(), file.parent:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(file, [json.dumps(msgspec.to_builtins(record))])


def resuming(saved: Request, given: Settings) -> Request:
    """The request that continues a saved one, with any options that the user now gives."""
    request = replace(
        saved.answered(given.portable().given), key=new_key(), resumed=(saved.key, saved.saved_at)
    )
    if request.settings == saved.settings:
        return request
    notice = "The options have changed, so the run starts again from update 0."
    return replace(request, position=Position(), notices=(notice,))


def first_request(data: Data, settings: Settings, resume: bool = False) -> Request:
    """What the app opens first: a new run, or with `resume` the one that was left."""
    request = Request(data, settings)
    needed = EXAMPLES[example].options if (example := example_at(request.path)) else {}
    # The user's own options win if they choose another model, or cannot go with the example's.
    if needed and not settings.given.keys() & {"degree", "kernel", "start"}:
        with suppress(PerceptronError):
            notice = f"This example opens with {' '.join(Settings(needed).arguments)}."
            request = request.answered(needed).noting(notice)
    origin = request.origin
    records = [record for record in recent() if record.origin == origin] if origin else []
    if records and resume:
        request = replace(resuming(records[0], settings), data=data)
        if any(record.holds_work for record in records[1:]):
            return request.noting("Press o to find this file's older edits or breakpoints.")
    elif any(record.holds_work or record.position.visit for record in records):
        notice = "To return to where you left this file, press o."
        return replace(request.noting(notice), overshadows=True)
    elif resume:
        return request.noting("There is nothing to resume.")
    return request


def with_unreturned_edits(request: Request) -> Request:
    """The request for `debug`, with the edits of a call on the same data that was cut off."""
    assert isinstance(request.data, Dataset)
    request = replace(request, fingerprint=_hash_of(request.data))
    for saved in recent("debug"):
        if saved.fingerprint == request.fingerprint:
            notice = (
                f"Restored {counted(len(saved.edits), 'edit')} from an interrupted debug() on this "
                "data. Press z to undo the last one."
            )
            resumed = saved.key, saved.saved_at
            return replace(request, edits=saved.edits, resumed=resumed, notices=(notice,))
    return request


def _hash_of(dataset: Dataset) -> str:
    """A hash of all that an edit refers to: rows, cells, labels, and their names."""
    columns = dataset.columns
    values: Any = columns.values
    cells = (values.data, values.indices, values.indptr) if columns.is_sparse else (values,)
    digest = hashlib.sha256(json.dumps([list(columns.names), dataset.classes]).encode())
    for array in (dataset.rows, dataset.codes, *cells):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class Autosave:
    """Writes the latest state a moment after it changes, off the caller's thread."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._wanted: Request | None = None
        self._written: Request | None = None
        self._due: Future[bool] | None = None

    def note(self, request: Request) -> None:
        """Nothing is kept of piped data, which cannot be read again."""
        if request.from_debug:  # The script gives the options, which may hold a model's weights.
            request = replace(request, settings=Settings(), breakpoints=(), position=Position())
        begun = self._wanted is not None and self._wanted.key == request.key
        # Just looking at a file must not take the place of where it was left.
        worth_keeping = request.holds_work or request.position.visit or not request.overshadows
        if not ((request.origin or request.from_debug) and (begun or worth_keeping)):
            return
        if not begun:
            self.flush()
        self._wanted = request
        if self._due is None and request != self._written:
            self._due = threads.start(self.flush, after=_DELAY)

    def flush(self) -> bool:
        """Write now. Returns whether everything noted is on disk."""
        with self._lock:
            self._due, request = None, self._wanted
            if request is not None and request != self._written:
                with suppress(OSError, PerceptronError):  # A read-only home must not stop the app.
                    _write(request)
                    is_first = self._written is None or self._written.key != request.key
                    self._written = request
                    if is_first:
                        _prune(request)
            return request == self._written


def forget(request: Request) -> None:
    """Delete the record of a call to `debug` that has returned its edits."""
    with suppress(OSError):
        _file(request, request.key).unlink(missing_ok=True)
        _prune(request)


def _prune(request: Request) -> None:
    """Forget old positions, and a resumed record unless another copy has changed it since."""
    seen: set[Path | RandomPoints | None] = set()
    for record in recent("debug" if request.from_debug else ""):
        old = record.origin in seen or len(seen) >= _MOST_PLAIN_RECORDS
        if (record.key, record.saved_at) == request.resumed or (old and not record.holds_work):
            _file(request, record.key).unlink(missing_ok=True)
        seen.add(record.origin)
