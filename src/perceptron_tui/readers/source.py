"""Where a file's bytes come from, how they are unpacked, and how they become text."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.text import clipped, listed

ZIP = b"PK\x03\x04"
# Terminal colours (grep ends each with K), byte order marks, the CR of CRLF, and DOS's last byte.
INVISIBLE = re.compile(r"\x1b\[[0-9;:]*[mK]|\ufeff|\r(?=\n)|\x1a\Z")

_BLOCK = 200_000
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_DAMAGED_PACKING = (zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_WORKBOOK_PART = re.compile(r"\[Content_Types\]\.xml|xl/.*|content\.xml").fullmatch
_FOLDER_OR_HIDDEN = re.compile(r"/$|(^|/)(__MACOSX/|\.[^/]*$|Icon\r$)").search
_DOCUMENT = re.compile(r"(?i)(^|/)(readme|licen[cs]e|index$)|\.(names|md|pdf|html?)$").search
# °C, µg and m² say nothing of the language, but their bytes also spell Asian and Slavic letters.
_UNIT = rb"(?<![\x80-\xff])(\xb0[CF]|(?<![a-z])\xb5[a-zA-Z]|m[\xb2\xb3]\B)(?![\x80-\xff])"


@dataclass(frozen=True)
class Source:
    """Where bytes come from. What can be read only once, such as a pipe, is held in `data`."""

    name: str
    path: Path | None = None
    data: bytes = field(default=b"", repr=False)
    redirected_from: os.stat_result | None = None
    """What standard input was reading. If that is a file, it must not be written over."""

    @staticmethod
    def at(place: str | os.PathLike[str]) -> "Source":
        """A file or a pipe by its path, or standard input for -."""
        name = os.fspath(place)
        if name == "-":
            data, origin = _read_all("standard input", sys.stdin.buffer), None
            with suppress(OSError):  # A notebook's input is no file.
                origin = os.fstat(sys.stdin.fileno())
            return Source("standard input", data=data, redirected_from=origin)
        if os.path.isdir(name) or os.path.isfile(name) or not os.path.exists(name):
            return Source.file(name)
        with _file_errors(name), open(name, "rb") as pipe:
            return Source(name, data=_read_all(name, pipe))

    @staticmethod
    def file(name: str) -> "Source":
        """An ordinary file only. The app must not wait on a pipe, nor read its own keyboard."""
        path = Path(os.path.expanduser(name))
        with _file_errors(name):
            mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise PerceptronError(f"{name} is a folder. Choose a file inside it.")
        if not stat.S_ISREG(mode):
            raise PerceptronError(f"{name} is not an ordinary file. Save it as one first.")
        return Source(name, path.absolute())

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the bytes for reading. A packed file is unpacked into memory first."""
        with (
            _file_errors(self.name),
            self.path.open("rb") if self.path else io.BytesIO(self.data) as file,
        ):
            limits.check_bytes(self.name, file.seek(0, os.SEEK_END))
            yield _unpacked(self.name, file)

    def text_blocks(self, progress: Progress = unwatched) -> Iterator[str]:
        """The tidied text in blocks of whole lines, for a file that is too long to hold."""
        return InputFile(self).text_blocks(progress)


@dataclass
class InputFile:
    """A file as a reader sees it. A large file on disk is read in blocks, and is not held."""

    source: Source
    options: DataOptions = field(default_factory=DataOptions)
    progress: Progress = unwatched
    decimal: NumberStyle | None = None
    expected: Sequence[str] = ()
    """For a --test or predict file, the headings of the training file's feature columns."""

    def __post_init__(self) -> None:
        """Unpack the file, and note what one quick pass over its bytes can find."""
        self.name = self.source.name
        with self.source.open() as file:
            if isinstance(file, io.BytesIO):
                self.source = Source(self.name, data=file.getvalue())
            self.start = file.read(10_000)
        self.size, checksum = 0, 0
        self.has_spaces = self._has_controls = False
        self._not_ascii = b""  # The first block that is not ASCII.
        for block in self.blocks():
            self.size, checksum = self.size + len(block), zlib.crc32(block, checksum)
            self.has_spaces |= b" " in block
            self._has_controls |= _has_controls(block)
            if not (self._not_ascii or block.isascii()):
                self._not_ascii = block
        self.fingerprint = f"{self.size}-{checksum:08x}"

    def holding(self, data: bytes) -> "InputFile":
        """A file of the same name with other bytes."""
        return InputFile(Source(self.name, data=data), self.options, self.progress)

    @cached_property
    def data(self) -> bytes:
        with self.source.open() as file:
            return file.read()

    def blocks(self) -> Iterator[bytes]:
        """The bytes in blocks of whole lines, small enough to stay in the processor's cache."""
        with self.source.open() as file:
            while block := file.read(_BLOCK) + file.readline():
                yield block

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding or not (self._not_ascii or b"\0" in self.start):
            return self.options.encoding or "utf-8"
        import chardet

        # Rows of numbers would drown a few accents, so chardet sees only the words that have some.
        # For UTF-16 it needs the zeros.
        words = re.split(rb'[\0- ,;"]+', re.sub(_UNIT, b"", self._not_ascii))
        sample = b" ".join(word for word in words if not word.isascii())
        found = chardet.detect(
            self.start if b"\0" in self.start else sample,
            # On a few letters, rare encodings would win by chance.
            encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
            exclude_encodings=[f"iso8859-{part}" for part in (3, 4, 10, 14, 16)],
            prefer_superset=True,
            empty_input_encoding="cp1252",
        )
        return found["encoding"] or "utf-8"

    def text_blocks(self, progress: Progress = unwatched) -> Iterator[str]:
        """The tidied text in blocks of whole lines. `progress` is told the share that is done."""
        try:
            with self.source.open() as file:
                reader = io.TextIOWrapper(file, self.encoding)
                while text := reader.read(_BLOCK) + reader.readline():
                    if "\0" in text:
                        raise UnicodeError
                    yield _tidied(text).removesuffix("\n") + "\n"
                    progress(file.tell() / self.size)
        except LookupError as error:
            raise PerceptronError(
                f"--encoding {self.encoding} is not known. Try utf-8, utf-16 or cp1252."
            ) from error
        except UnicodeError as error:
            raise PerceptronError(
                f"{self.name} is not valid {self.encoding} text. If it is text, give the right "
                "--encoding. If it is binary or damaged, save the data again as CSV or xlsx."
            ) from error

    def each_line(self) -> Iterator[str]:
        """The tidied lines, without their ends. They are decoded only as they are needed."""
        for block in self.text_blocks():
            yield from block[:-1].split("\n")

    @cached_property
    def lines(self) -> list[str]:
        return list(self.each_line())

    @cached_property
    def head(self) -> list[str]:
        """The lines that the file is judged by: 200 that are not comments, or fewer long ones."""
        lines, filled, characters = [], 0, 0
        for line in self.each_line():
            lines.append(line)
            if line.strip(" \t,;")[:1] not in ("", "#", "%"):
                filled, characters = filled + 1, characters + len(line)
            if filled >= 200 or (characters > 50_000 and filled > 4):
                break
        if not "".join(lines).strip():
            raise PerceptronError(f"{self.name} is empty. Choose a file with rows of numbers.")
        return lines

    def as_utf8(self) -> "InputFile":
        """The tidied text as pandas takes it, which allows CRLF. Usually it is this file itself."""
        if self.encoding.lower() in ("utf-8", "utf-8-sig") and not self._has_controls:
            texts = (block.decode("utf-8-sig", "replace") for block in self.blocks())
            if not self._not_ascii or all(_tidied(t) == t and "\ufffd" not in t for t in texts):
                return self
        return self.holding(b"".join(text.encode(errors="replace") for text in self.text_blocks()))


def _tidied(text: str) -> str:
    """The text without colour codes and the like, and with plain spaces and minus signs."""
    if "\x1b" in text or "\ufeff" in text or "\x1a" in text:  # Far quicker than the pattern.
        text = INVISIBLE.sub("", text)
    return text.replace("−", "-").replace("\xa0", " ").replace("\u3000", " ")


def _has_controls(block: bytes) -> bool:
    """Whether it has a control character that pandas must not see, such as a CR with no LF."""
    if b"\r" in block:
        codes = np.frombuffer(block + b" ", np.uint8)
        if ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
            return True
    return b"\0" in block or b"\x1a" in block or b"\x1b" in block


def zip_members(file: IO[bytes]) -> list[str]:
    """The names of the files in a zip archive. Any other file, or a damaged one, has none."""
    file.seek(0)
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
        if file.read(4) == ZIP:
            return [n for n in zipfile.ZipFile(file).namelist() if not _FOLDER_OR_HIDDEN(n)]
    return []


def _unpacked(name: str, file: IO[bytes]) -> IO[bytes]:
    """The file inside any packing. Workbooks and npz files are zips too, but stay as they are."""
    members = zip_members(file)
    tables = [member for member in members if not _DOCUMENT(member)] or members
    try:
        if not (all(m.endswith(".npy") for m in members) or any(map(_WORKBOOK_PART, members))):
            if len(tables) > 1:
                raise PerceptronError(
                    f"{name} is a zip of {listed(map(clipped, tables), len(tables))}, not of one "
                    "table. Unpack it, and choose a file."
                )
            with zipfile.ZipFile(file).open(tables[0]) as member:
                file = io.BytesIO(_read_all(name, member))
        for signature, decompress in _COMPRESSIONS.items():
            file.seek(0)
            if re.match(signature, file.read(10)):
                file.seek(0)
                file = io.BytesIO(_read_all(name, decompress(file)))
    except (OSError, EOFError, RuntimeError, UnicodeError, *_DAMAGED_PACKING) as error:
        raise PerceptronError(
            f"{name} cannot be unpacked: it is damaged or encrypted. Copy it again, or unpack it."
        ) from error
    file.seek(0)
    return file


def _read_all(name: str, stream: IO[bytes]) -> bytes:
    """Read a stream to its end, but refuse too many bytes before they fill the memory."""
    kept = io.BytesIO()
    while block := stream.read(_BLOCK):
        kept.write(block)
        limits.check_bytes(name, kept.tell())
    return kept.getvalue()


@contextmanager
def _file_errors(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise PerceptronError(f"{name}: no such file. Check the path.") from error
    except OSError as error:
        raise PerceptronError(
            f"{name} cannot be read: {str(error.strerror).lower()}. Check the file and its path."
        ) from error
