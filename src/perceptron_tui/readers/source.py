"""Where a file's bytes come from, and how they become text."""

import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.readers.packing import unpacked

# Terminal colours (grep ends each with K), byte order marks, the CR of CRLF, and DOS's last byte.
INVISIBLE = re.compile(r"\x1b\[[0-9;:]*[mK]|\ufeff|\r(?=\n)|\x1a\Z")

_BLOCK = 200_000
_HEAD_LINES = 200
_HEAD_CHARACTERS = 50_000
_DISUSED_ENCODINGS = ("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-16")
# °C, µg and m² belong to no language, but the bytes of each also spell an Asian or Slavic letter.
_UNIT = re.compile(
    rb"(?<![\x80-\xff])(\xb0[CF]|(?<![a-z])\xb5[a-zA-Z]|m[\xb2\xb3]\B)(?![\x80-\xff])"
)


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

    def text_blocks(self, progress: Progress = unwatched) -> Iterator[str]:
        """The tidied text in blocks of whole lines, for a file that is too long to hold."""
        return InputFile(self).text_blocks(progress)


class Survey(NamedTuple):
    """What one quick pass over a file's bytes finds."""

    size: int
    checksum: int
    marks: set[str]
    """Which of "space", "control" and "not ASCII" occur. A CR without an LF is a control."""


@dataclass
class InputFile:
    """What a reader is given. Nothing is read or decoded until it is asked for."""

    source: Source
    options: DataOptions = field(default_factory=DataOptions)
    progress: Progress = unwatched
    decimal: NumberStyle | None = None
    expected: Sequence[str] = ()
    """For a --test or predict file, the headings of the training file's feature columns."""

    @property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def data(self) -> bytes:
        """The whole file, unpacked. Too many bytes are refused before they fill the memory."""
        with self.source.open() as file:
            # The size of a file that is not packed has been checked already.
            is_plain = isinstance(file, io.BufferedReader | io.BytesIO)
            return file.read() if is_plain else _drain(self.name, file)

    @cached_property
    def path(self) -> Path | None:
        """Where the `data` lies on disk, unless it is packed or was piped."""
        with self.source.open() as file:
            return self.source.path if isinstance(file, io.BufferedReader) else None

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        """Holding a large table's bytes would double the memory that it takes to load."""
        return self.source.open() if self.path else io.BytesIO(self.data)

    def blocks(self) -> Iterator[bytes]:
        """The bytes in blocks of whole lines, small enough to stay in the processor's cache."""
        with self._open() as file:
            while block := file.read(_BLOCK) + file.readline():
                yield block

    @cached_property
    def start(self) -> bytes:
        """Enough of the first bytes to tell a binary format by."""
        with self._open() as file:
            return file.read(10_000)

    @cached_property
    def survey(self) -> Survey:
        size, checksum, marks = 0, 0, set[str]()
        for block in self.blocks():
            size, checksum = size + len(block), zlib.crc32(block, checksum)
            has_control = b"\0" in block or b"\x1a" in block or b"\x1b" in block
            if b"\r" in block:
                codes = np.frombuffer(block + b" ", np.uint8)
                has_control |= bool(((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any())
            found = {
                "space": b" " in block,
                "control": has_control,
                "not ASCII": not block.isascii(),
            }
            marks.update(filter(found.get, found))
        return Survey(size, checksum, marks)

    @property
    def fingerprint(self) -> str:
        """It changes when the contents do."""
        return f"{self.survey.size}-{self.survey.checksum:08x}"

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        if b"\0" in self.start:  # UTF-16 is told by its zeros.
            return _detected_encoding(self.name, self.start)
        if "not ASCII" not in self.survey.marks:
            return "utf-8"
        # Rows of numbers would drown a few accents, so only the words that have some are shown.
        sample = next(block for block in self.blocks() if not block.isascii())
        words = re.split(rb'[\0- ,;"]+', _UNIT.sub(b"", sample))
        return _detected_encoding(self.name, b" ".join(w for w in words if not w.isascii()))

    @cached_property
    def text(self) -> str:
        """Exactly what the file holds."""
        with _decoding(self.name, self.encoding):
            return _not_binary(self.name, self.data.decode(self.encoding))

    @property
    def utf8(self) -> "InputFile":
        """The tidied text as pandas takes it, which allows CRLF. Usually it is this file itself."""
        return self._tidied_copy or self

    @cached_property
    def _tidied_copy(self) -> "InputFile | None":
        marks = self.survey.marks
        if self.encoding.lower() in ("utf-8", "utf-8-sig") and "control" not in marks:
            with _decoding(self.name, self.encoding):
                texts = (block.decode(self.encoding) for block in self.blocks())
                if "not ASCII" not in marks or all(tidied(t) == t.replace("\r", "") for t in texts):
                    return None
        return self.holding(tidied(self.text).encode(errors="replace"))

    def holding(self, data: bytes) -> "InputFile":
        """A file of the same name with other bytes."""
        return InputFile(Source(self.name, data=data), self.options, self.progress)

    def text_blocks(self, progress: Progress = unwatched) -> Iterator[str]:
        """The tidied text in blocks of whole lines. `progress` is told the share that is done."""
        with _decoding(self.name, self.encoding), self._open() as file:
            reader = io.TextIOWrapper(file, self.encoding)
            while text := reader.read(_BLOCK) + reader.readline():
                yield tidied(_not_binary(self.name, text)).removesuffix("\n") + "\n"
                progress(file.tell() / self.survey.size)

    def each_line(self) -> Iterator[str]:
        """The tidied lines, without their ends. They are decoded only as they are needed."""
        return (line for block in self.text_blocks() for line in block[:-1].split("\n"))

    @cached_property
    def lines(self) -> list[str]:
        """All of `each_line`, made at once."""
        return tidied(self.text).removesuffix("\n").split("\n")

    @cached_property
    def head(self) -> list[str]:
        """Enough of the first lines to judge the file by."""
        lines, filled, characters = [], 0, 0
        for line in self.each_line():
            lines.append(line)
            if line.strip(" \t,;")[:1] not in ("", "#", "%"):
                filled, characters = filled + 1, characters + len(line)
            if filled >= _HEAD_LINES or (characters > _HEAD_CHARACTERS and filled > 4):
                break
        if not "".join(lines).strip():
            raise PerceptronError(f"{self.name} is empty. Choose a file with rows of numbers.")
        return lines


def tidied(text: str) -> str:
    """The text without what is INVISIBLE, and with plain spaces, minus signs and line ends."""
    if "\x1b" in text or "\ufeff" in text or text.endswith("\x1a"):
        text = INVISIBLE.sub("", text)
    elif "\r" in text:
        text = text.replace("\r\n", "\n")  # The same, but several times as quick.
    for fancy, plain in (("\r", "\n"), ("−", "-"), ("\xa0", " "), ("\u3000", " ")):
        text = text.replace(fancy, plain)
    return text


def _detected_encoding(name: str, sample: bytes) -> str:
    import chardet

    encoding = chardet.detect(
        sample,
        # On a few letters, the Mac's and DOS's old code pages would win by chance.
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=_DISUSED_ENCODINGS,
        prefer_superset=True,
        empty_input_encoding="cp1252",
    )["encoding"]
    if encoding is None:
        raise _binary(name)
    return encoding


def _not_binary(name: str, text: str) -> str:
    if "\0" in text:
        raise _binary(name)
    return text


def _binary(name: str) -> PerceptronError:
    return PerceptronError(
        f"{name} is not in a known format: it looks binary or damaged. "
        "Save the data as CSV or xlsx; if it is text, give --encoding."
    )


@contextmanager
def _decoding(name: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        raise PerceptronError(
            f"--encoding {encoding} is not known. Try utf-8, utf-16 or cp1252."
        ) from error
    except UnicodeError as error:
        raise PerceptronError(
            f"{name} is not valid {encoding} text. Give the right --encoding."
        ) from error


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
