"""Compressed files, and zip archives that hold one table."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import clipped, listed

ZIP = b"PK\x03\x04"

_COMPRESSIONS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bz2": (rb"BZh\d(1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_WORKBOOK_PART = re.compile(r"\[Content_Types\]\.xml|xl/.*|content\.xml").fullmatch
# Folders, and what macOS adds.
_NO_DATA = re.compile(r"/$|(^|/)(__MACOSX/|\.[^/]*$|Icon\r$)").search
# The papers that come with a data set.
_NO_TABLE = re.compile(r"(?i)(^|/)(readme|licen[cs]e|index$)|\.(names|md|pdf|html?)$").search


@contextmanager
def unpacked(name: str, file: IO[bytes]) -> Iterator[IO[bytes]]:
    """The file inside any packing. Workbooks and npz files are zips too, but stay as they are."""
    packing = None
    try:
        with ExitStack() as stack:
            if member := _only_table(name, file):
                packing = "zip"
                file = stack.enter_context(_opened(name, file, member))
            start = file.read(10)
            file.seek(0)
            for kind, (signature, decompress) in _COMPRESSIONS.items():
                if re.match(signature, start):
                    packing, file = kind, stack.enter_context(decompress(file))
            yield file
    except _DAMAGE as error:
        if packing is None:
            raise
        raise PerceptronError(f"{name} is a damaged {packing} file. Copy it again.") from error


def zip_members(file: IO[bytes]) -> list[str]:
    """The files in a sound zip archive, or else none. Leaves the file at its start."""
    try:
        names = zipfile.ZipFile(file).namelist() if file.read(4) == ZIP else []
        return [name for name in names if not _NO_DATA(name)]
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return []
    finally:
        file.seek(0)


def is_npz(members: list[str]) -> bool:
    return bool(members) and all(member.endswith(".npy") for member in members)


def _only_table(name: str, file: IO[bytes]) -> str | None:
    members = zip_members(file)
    tables = [member for member in members if not _NO_TABLE(member)]
    if not members or is_npz(members) or any(map(_WORKBOOK_PART, members)):
        return None
    if len(tables) != 1:
        found = tables or members
        raise PerceptronError(
            f"{name} is a zip of {listed(map(clipped, found), len(found))}, not of one table. "
            "Unpack it, and choose a file."
        )
    return tables[0]


def _opened(name: str, file: IO[bytes], member: str) -> IO[bytes]:
    try:
        return zipfile.ZipFile(file).open(member)
    except (RuntimeError, UnicodeError) as error:
        raise PerceptronError(
            f"{name} is encrypted, or packed in an unusual way. Unpack it first."
        ) from error
