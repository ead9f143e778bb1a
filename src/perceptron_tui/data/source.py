"""A file or piped bytes, unpacked and measured."""

import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from perceptron_tui import threads
from perceptron_tui.data import limits
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.packing import unpacked

_BLOCK = 1 << 21
_SAMPLE = 200_000
SUMMARY_SHARE = 0.1
"""How much of the progress of a load is the first pass."""


@dataclass(frozen=True)
class Source:
    """Where bytes come from. What can be read only once, such as a pipe, is held in `data`."""

    name: str
    path: Path | None = None
    data: bytes = field(default=b"", repr=False)
    origin_path: Path | None = None
    """The ordinary file that standard input was redirected from, which must not be written over."""

    @staticmethod
    def at(place: str | os.PathLike[str]) -> "Source":
        """A path, or - for standard input."""
        name = os.fspath(place)
        if name == "-":
            data = _drain("standard input", sys.stdin.buffer)
            return Source("standard input", data=data, origin_path=_file_behind(sys.stdin.buffer))
        path = Path(os.path.expanduser(name))
        with _explained(name):
            if stat.S_ISREG(path.stat().st_mode):
                return Source(name, path.absolute())
            with path.open("rb") as pipe:
                return Source(name, data=_drain(name, pipe))

    @staticmethod
    def file(name: str) -> "Source":
        """An ordinary file only. The app must not wait on a pipe, nor read its own keyboard."""
        path = Path(os.path.expanduser(name))
        with _explained(name):
            if stat.S_ISDIR(mode := path.stat().st_mode):
                raise IsADirectoryError
            if not stat.S_ISREG(mode):
                raise PerceptronError(f"{name} is not an ordinary file. Save it as one first.")
        return Source(name, path.absolute())

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, unpacked."""
        with (
            _explained(self.name),
            self.path.open("rb") if self.path else io.BytesIO(self.data) as file,
        ):
            limits.check_bytes(self.name, file.seek(0, os.SEEK_END))
            file.seek(0)
            with unpacked(self.name, file) as contents:
                yield contents


class ByteSummary(NamedTuple):
    size: int
    lines: int
    fingerprint: str
    """Changes when the contents do."""
    sample: bytes
    """The start of the file; or, if that is plain ASCII, the first part that is not."""


def summarize(source: Source, progress: Progress = unwatched) -> ByteSummary:
    """One quick pass over the bytes, which refuses too many before any are kept."""
    size, lines, sample, checksum = 0, 0, b"", Future[int]()
    checksum.set_result(0)
    with source.open() as file:
        while block := file.read(_BLOCK):
            if not size:
                sample = block[:_SAMPLE]
            if sample.isascii() and not block.isascii() and b"\0" not in sample:
                first = next(re.finditer(rb"[\x80-\xff]", block)).start()
                sample = block[max(block.rfind(b"\n", 0, first) + 1, first - 1000) :][:_SAMPLE]
            # It takes as long as the rest of the pass, so it goes on beside that.
            checksum = threads.start(partial(zlib.crc32, block, checksum.result()))
            size, lines = size + len(block), lines + count_lines(block)
            limits.check_bytes(source.name, size)
            progress(SUMMARY_SHARE * size / (size + 25 * _BLOCK))
    if not size:
        raise PerceptronError(f"{source.name} is empty. Choose a file with rows of numbers.")
    return ByteSummary(size, lines, f"{size}-{checksum.result():08x}", sample)


def count_lines(data: bytes) -> int:
    """Five times as quick as bytes.count, which would be a tenth of the time of a load."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))


def _drain(name: str, stream: IO[bytes]) -> bytes:
    kept = io.BytesIO()
    while block := stream.read(_BLOCK):
        kept.write(block)
        limits.check_bytes(name, kept.tell())
    return kept.getvalue()


def _file_behind(stream: IO[bytes]) -> Path | None:
    with suppress(OSError):
        if sys.platform == "darwin":
            import fcntl

            name = os.fsdecode(fcntl.fcntl(stream, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
        else:
            name = os.readlink(f"/proc/self/fd/{stream.fileno()}")
        if os.path.isfile(name):
            return Path(name)
    return None


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except IsADirectoryError as error:
        raise PerceptronError(f"{name} is a folder. Choose a file inside it.") from error
    except FileNotFoundError as error:
        raise PerceptronError(f"{name}: no such file. Check the path.") from error
    except OSError as error:
        raise PerceptronError(
            f"{name} cannot be read: {str(error.strerror).lower()}. Check the file and its path."
        ) from error
