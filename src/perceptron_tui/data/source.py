"""A file or piped bytes, unpacked and decoded, a block of lines at a time."""

import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.packing import unpacked

_BLOCK = 1 << 21
_SAMPLE = 200_000
_DISUSED_ENCODINGS = ("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-16")
_SUMMARY_SHARE = 0.1
# grep follows each colour with "erase to the end of the line".
_COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")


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
            if file.seek(0, os.SEEK_END) > limits.MAX_BYTES:
                raise too_large(self.name)
            file.seek(0)
            with unpacked(self.name, file) as contents:
                yield contents


class ByteSummary(NamedTuple):
    size: int
    lines: int
    fingerprint: str
    """Changes when the contents do."""
    sample: bytes
    """The part that tells most about the encoding."""


def summarize(source: Source, progress: Progress = unwatched) -> ByteSummary:
    """One quick pass over the bytes, which refuses too many before any are kept."""
    size, lines, checksum, sample = 0, 0, 0, b""
    with source.open() as file:
        while block := file.read(_BLOCK):
            if not size:
                sample = block[:_SAMPLE]
            if sample.isascii() and not block.isascii() and b"\0" not in sample:
                first = next(re.finditer(rb"[\x80-\xff]", block)).start()
                sample = block[max(block.rfind(b"\n", 0, first) + 1, first - 1000) :][:_SAMPLE]
            size, checksum = size + len(block), zlib.crc32(block, checksum)
            lines += _count_lines(block)
            if size > limits.MAX_BYTES:
                raise too_large(source.name)
            progress(_SUMMARY_SHARE * size / (size + 25 * _BLOCK))
    if not size:
        raise PerceptronError(f"{source.name} is empty. Choose a file with rows of numbers.")
    return ByteSummary(size, lines, f"{size}-{checksum:08x}", sample)


class Block(NamedTuple):
    first_line: int
    text: str
    """Whole lines, each ending in a newline."""
    lines: int
    expected: int = 0
    """About how many lines the whole file has."""

    def from_line(self, line: int) -> "Block":
        skipped = line - self.first_line
        return Block(line, self.text.split("\n", skipped)[-1], self.lines - skipped, self.expected)


class DecodedText:
    def __init__(
        self,
        source: Source,
        summary: ByteSummary,
        encoding: str | None,
        progress: Progress = unwatched,
    ) -> None:
        import chardet

        self.name, self._source = source.name, source
        self._summary, self._progress = summary, progress
        self.lines_read = 0
        encoding = (
            encoding
            or chardet.detect(
                _telling_words(summary.sample),
                # On a few letters, the Mac's and DOS's old code pages would win by chance.
                encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
                exclude_encodings=_DISUSED_ENCODINGS,
                prefer_superset=True,
            )["encoding"]
        )
        if encoding is None:
            raise self._binary()
        self.encoding = (
            "ascii" if summary.sample.isascii() and encoding == "Windows-1252" else encoding
        )

    def _binary(self) -> PerceptronError:
        return PerceptronError(
            f"{self.name} is in no format that is read: it looks binary or damaged. "
            "Save the data as CSV or xlsx; if it is text, give --encoding."
        )

    def blocks(self) -> Iterator[Block]:
        line = 1
        try:
            with self._source.open() as file:
                reader = io.TextIOWrapper(file, self.encoding)
                while text := reader.read(_BLOCK):
                    text = _tidy(text + reader.readline())
                    if "\0" in text:
                        raise self._binary()
                    lines = _count_lines(text.encode(errors="replace"))
                    yield Block(line, text, lines, self._summary.lines)
                    line += lines
                    if line - 1 > self.lines_read:  # A second pass must not turn progress back.
                        self.lines_read, share = line - 1, file.tell() / self._summary.size
                        self._progress(_SUMMARY_SHARE + (1 - _SUMMARY_SHARE) * share)
        except LookupError as error:
            raise PerceptronError(
                f"--encoding {self.encoding} is not known. Try utf-8, utf-16 or cp1252."
            ) from error
        except UnicodeError as error:
            raise PerceptronError(
                f"{self.name} is not valid {self.encoding} text. Give the right --encoding."
            ) from error


def _telling_words(sample: bytes) -> bytes:
    """What shows the encoding. Rows of numbers drown a few accents, and escapes look binary."""
    if b"\0" in sample:
        return sample
    sample = sample.removesuffix(b"\x1a").replace(b"\x1b[", b"[")
    if sample.isascii():
        return sample
    return b" ".join(word for word in re.split(rb'[\s,;"]+', sample) if not word.isascii())


def _count_lines(data: bytes) -> int:
    """Five times as quick as bytes.count, which would be a tenth of the time of a load."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))


def _tidy(text: str) -> str:
    """Undo what word processors do to spaces and minus signs, and drop terminal colours."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if not text.isascii():
        for fancy, plain in (("\ufeff", ""), ("−", "-"), ("\xa0", " "), ("\u3000", " ")):
            text = text.replace(fancy, plain)
    text = text.removesuffix("\x1a")
    return text if text.endswith("\n") else text + "\n"


def _drain(name: str, stream: IO[bytes]) -> bytes:
    kept = io.BytesIO()
    while block := stream.read(_BLOCK):
        if kept.write(block) and kept.tell() > limits.MAX_BYTES:
            raise too_large(name)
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


def too_large(name: str) -> PerceptronError:
    return PerceptronError(
        f"{name} is past the limit of {limits.MAX_BYTES / 1e9:g} GB, unpacked. Use a part of it."
    )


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
