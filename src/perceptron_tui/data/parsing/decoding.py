"""Bytes as text, a block of lines at a time."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.source import SUMMARY_SHARE, ByteSummary, Source, count_lines

_BLOCK = 1 << 22
_DISUSED_ENCODINGS = ("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-16")
# °C, µg and m² belong to no language, but the bytes of each also spell an Asian or Slavic letter.
_UNIT = re.compile(
    rb"(?<![\x80-\xff])(\xb0[CF]|(?<![a-z])\xb5[a-zA-Z]|m[\xb2\xb3]\B)(?![\x80-\xff])"
)
# grep follows each colour with "erase to the end of the line".
_COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")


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
        self.name, self._source = source.name, source
        self._summary, self._progress = summary, progress
        self.lines_read = 0
        self.encoding = encoding or self._detected(summary.sample)

    def _detected(self, sample: bytes) -> str:
        import chardet

        encoding = chardet.detect(
            sample if b"\0" in sample else _foreign_words(sample),  # UTF-16 is told by its zeros.
            # On a few letters, the Mac's and DOS's old code pages would win by chance.
            encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
            exclude_encodings=_DISUSED_ENCODINGS,
            prefer_superset=True,
            empty_input_encoding="utf-8" if sample.isascii() else "cp1252",
        )["encoding"]
        if encoding is None:
            raise self._binary()
        return encoding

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
                    lines = count_lines(text.encode(errors="replace"))
                    yield Block(line, text, lines, self._summary.lines)
                    line += lines
                    if line - 1 > self.lines_read:  # A second pass must not turn progress back.
                        self.lines_read, share = line - 1, file.tell() / self._summary.size
                        self._progress(SUMMARY_SHARE + (1 - SUMMARY_SHARE) * share)
        except LookupError as error:
            raise PerceptronError(
                f"--encoding {self.encoding} is not known. Try utf-8, utf-16 or cp1252."
            ) from error
        except UnicodeError as error:
            raise PerceptronError(
                f"{self.name} is not valid {self.encoding} text. Give the right --encoding."
            ) from error


def _foreign_words(sample: bytes) -> bytes:
    """Those that are not ASCII. Rows of numbers would drown a few accents."""
    if sample.isascii():
        return b""
    words = re.split(rb'[\0- ,;"]+', _UNIT.sub(b"", sample))
    return b" ".join(word for word in words if not word.isascii())


def _tidy(text: str) -> str:
    """Undo what word processors do to spaces and minus signs, and drop terminal colours."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if not text.isascii():
        for fancy, plain in (("\ufeff", ""), ("−", "-"), ("\xa0", " "), ("\u3000", " ")):
            text = text.replace(fancy, plain)
    text = text.removesuffix("\x1a")
    return text if text.endswith("\n") else text + "\n"
