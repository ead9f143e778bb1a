"""Where a file's bytes come from, and how they become text."""

import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.readers.packing import unpacked

# Terminal colours (grep ends each with K), byte order marks, the CR of CRLF, and DOS's last byte.
INVISIBLE = re.compile(r"\x1b\[[0-9;:]*[mK]|\ufeff|\r(?=\n)|\x1a\Z")

_BLOCK = 1 << 22
_SAMPLE = 200_000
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
        with self.open() as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            encoding = _detected_encoding(self.name, file)
            file.seek(0)
            with _decoding(self.name, encoding):
                reader = io.TextIOWrapper(file, encoding)
                while text := reader.read(_BLOCK):
                    text = tidied(_not_binary(self.name, text + reader.readline()))
                    yield text if text.endswith("\n") else text + "\n"
                    progress(file.tell() / size)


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
    def fingerprint(self) -> str:
        """It changes when the contents do."""
        return f"{len(self.data)}-{zlib.crc32(self.data):08x}"

    @cached_property
    def _is_ascii(self) -> bool:
        return self.data.isascii() and b"\0" not in self.data

    @cached_property
    def encoding(self) -> str:
        return self.options.encoding or (
            "utf-8" if self._is_ascii else _detected_encoding(self.name, io.BytesIO(self.data))
        )

    @cached_property
    def text(self) -> str:
        """Exactly what the file holds."""
        with _decoding(self.name, self.encoding):
            return _not_binary(self.name, self.data.decode(self.encoding))

    @cached_property
    def utf8(self) -> bytes:
        """The tidied text for pandas, which accepts CRLF. Usually this is the `data` itself."""
        data = self.data
        is_tidy = self.encoding.lower() in ("utf-8", "utf-8-sig") and not _has_controls(data)
        if is_tidy and (self._is_ascii or not any(c in self.text for c in "\ufeff−\xa0\u3000")):
            return data
        return tidied(self.text).encode(errors="replace")

    @cached_property
    def path(self) -> Path | None:
        """Where `utf8` lies on disk, unless the file is packed, piped or tidied."""
        with self.source.open() as file:
            is_same = isinstance(file, io.BufferedReader) and self.utf8 is self.data
        return self.source.path if is_same else None

    def each_line(self) -> Iterator[str]:
        """The tidied lines, without their ends. They are decoded only as they are needed."""
        return (line.decode().strip("\r\n\ufeff") for line in io.BytesIO(self.utf8))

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


def _has_controls(data: bytes) -> bool:
    """Whether the bytes have a control character that needs tidying, or a CR without an LF."""
    if b"\r" in data:
        codes = np.frombuffer(data, np.uint8)
        if (codes.take(np.flatnonzero(codes == ord("\r")) + 1, mode="clip") != ord("\n")).any():
            return True
    return b"\0" in data or b"\x1b" in data or data.endswith(b"\x1a")


def tidied(text: str) -> str:
    """The text without what is INVISIBLE, and with plain spaces, minus signs and line ends."""
    if "\x1b" in text or "\ufeff" in text or text.endswith("\x1a"):
        text = INVISIBLE.sub("", text)
    elif "\r" in text:
        text = text.replace("\r\n", "\n")  # The same, but several times as quick.
    for fancy, plain in (("\r", "\n"), ("−", "-"), ("\xa0", " "), ("\u3000", " ")):
        text = text.replace(fancy, plain)
    return text


def _detected_encoding(name: str, file: IO[bytes]) -> str:
    import chardet

    sample = file.read(_SAMPLE)
    if b"\0" not in sample:  # UTF-16 is told by its zeros.
        sample += file.readline(_SAMPLE)
        while sample.isascii() and (more := file.read(_SAMPLE) + file.readline(_SAMPLE)):
            sample = more
        if sample.isascii():
            return "utf-8"
        # Rows of numbers would drown a few accents, so only the words that have some are shown.
        words = re.split(rb'[\0- ,;"]+', _UNIT.sub(b"", sample))
        sample = b" ".join(word for word in words if not word.isascii())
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
        f"{name} is in no format that is read: it looks binary or damaged. "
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
