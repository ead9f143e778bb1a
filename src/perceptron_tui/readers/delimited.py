"""CSV and its kin: any text that no other format claims."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.cells import cell_text, choose_style, is_number
from perceptron_tui.data.labels import LABEL_NAMES
from perceptron_tui.data.limits import MAX_FEATURES, check_shape
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers import counts
from perceptron_tui.readers.dialect import SEPARATORS, Dialect, separator_meant, split_head
from perceptron_tui.readers.layout import Record, Top, find_top
from perceptron_tui.readers.lines import Cells, LineKinds, Patch, count_patch, patched, row_patches
from perceptron_tui.readers.parsing import Parser
from perceptron_tui.readers.source import InputFile, Source, tidied
from perceptron_tui.text import counted, plain_number
from perceptron_tui.writing import is_formula


class Layout(NamedTuple):
    dialect: Dialect
    counts_line: int | None
    """The line that says how many rows there are."""


def read(file: InputFile) -> Table:
    name = file.name
    for line in file.head:
        # Decimal commas or padding can double the count, so only a surely wider file stops here.
        if (separators := max(len(line.split()) - 1, *map(line.count, ",;|"))) > 2 * MAX_FEATURES:
            check_shape(name, 1, separators)
    given = separator_meant(file.options.separator)
    dialect, records, width, _ = split_head(name, file.head, given, file.expected)
    spaced = dialect.separator == " "
    top = find_top(name, records, width, file.expected, spaced)
    if top.first_line == records[0].line:
        top.header = _commented_header(file, dialect, records[0])
    if top.counts:
        rows, features, *_ = *top.declared, width - 1
        check_shape(name, rows, features)
    sample = [cells for line, cells in records if line >= top.first_line]
    style = choose_style(name, chain.from_iterable(sample), dialect.separator, file.decimal)
    parser = Parser(dialect.separator, style, top.names(width), sample)
    # A separator at the end of every line makes a last column that is not really there.
    last_is_real = parser.names[-1] or any("".join(row[width - 1 :]).strip() for row in sample)
    real_width = width if last_is_real else width - 1

    file.progress(0.2)
    table = _read_at_once(file, parser, top) or _read_by_line(
        file, parser, top, dialect, real_width
    )
    top.check_counts(name, table.height, real_width)
    table.decimal = style.settled
    table.layout = Layout(dialect, top.counts[0].line if top.counts else None)
    if len(top.declared) == 2 and spaced and not top.header:
        table.format, table.label, table.features_only = counts.NAME, width - 1, True
    else:
        table.format = f"{SEPARATORS.get(dialect.separator, repr(dialect.separator))}-separated"
        table.format += ", decimal commas" * (style.mark == ",") + ", header" * bool(top.header)
    if style.mark == "," and spaced and not file.decimal:
        table.notes.append("Commas were read as decimal marks, and spaces as separators.")
    if spaced and _may_be_miscounted(table):
        table.notes.append("The first line was read as a row. If it holds counts, they are wrong.")
    table.notes += top.notes() + counts.doubts(file)
    return table


def _commented_header(file: InputFile, dialect: Dialect, first: Record) -> Record | None:
    """numpy.savetxt writes the header as a comment, just above the rows."""
    above = file.head[first.line - 2] if first.line > 1 else ""
    if not above.startswith("#"):
        return None
    for _, cells in dialect.records(file.name, [above.lstrip("# ")], strict=False):
        # Any remark splits on spaces, so there a label's name must be among the words.
        plausible = dialect.separator != " " or cells[-1].strip().casefold() in LABEL_NAMES
        if len(cells) == len(first.cells) and plausible and not any(map(is_number, cells)):
            return Record(first.line - 1, cells)
    return None


def _may_be_miscounted(table: Table) -> bool:
    """With one feature, the counts `5 1` look just like a row."""
    if table.width != 2 or table.has_header or table.label is not None:
        return False
    rows, features = (column.numbers[0] for column in table.columns)
    return bool(features == 1 and rows > 2 and abs(rows - (table.height - 1)) in (1, 2))


def _read_at_once(file: InputFile, parser: Parser, top: Top) -> Table | None:
    """The quick way. None unless every line below the top turns out to be one whole row."""
    plain, skipped, width = _as_utf8(file), top.first_line - 1, len(parser.names)
    _, line_feeds, _, marks, end = plain.summary
    if marks & {"#", "`"} and _has_comments(plain.data, skipped):
        return None
    total = line_feeds + (not end.endswith(b"\n"))
    last = total - max(0, end[len(end.rstrip()) :].count(b"\n") - end.endswith(b"\n"))
    check_shape(file.name, last - skipped, width - 1)
    try:
        parser = replace(parser, has_spaces=" " in marks)
        columns = parser.columns(file.name, plain.path or plain.data, skipped)
    except PerceptronError:
        return None
    if len(columns[0].values) != last - skipped:
        return None
    # pandas pads a short row in silence, so an empty last cell calls for a count.
    gaps = columns[-1].values < 0 if columns[-1].texts is not None else columns[-1].missing
    if gaps.any():
        body = plain.data.split(b"\n", skipped)[-1]
        if b'"' in body or parser.separator == " ":
            return None
        blank = np.logical_and.reduce([column.missing[gaps] for column in columns])
        if body.count(parser.separator.encode()) != (last - skipped) * (width - 1) or blank.any():
            return None
    table = Table(file.name, columns, np.arange(top.first_line, last + 1))
    blank_lines = range(last + 1, total + 1)
    table.line_kinds = LineKinds.of(file, total, table.lines, blank=blank_lines, **_kinds(top))
    return table


def _as_utf8(file: InputFile) -> InputFile:
    """The tidied text as pandas takes it. Usually that is the file itself."""
    is_utf8 = codecs.lookup(file.encoding).name.startswith("utf-8")
    is_tidy = is_utf8 and file.summary.marks.isdisjoint("\0\r\x1a\x1b")
    if is_tidy and (file.summary.is_ascii or not re.search("[\ufeff−\xa0\u3000]", file.text)):
        return file
    return InputFile(Source(file.name, data=tidied(file.text).encode(errors="replace")))


def _has_comments(data: bytes, skipped: int) -> bool:
    """Whether anything that may be a comment comes after the first few lines."""
    body = b"\n" + data.split(b"\n", skipped)[-1]
    return b" # " in body or b"\t# " in body or bool(re.search(rb"\n[ \t]*(#|```)", body))


def _read_by_line(
    file: InputFile, parser: Parser, top: Top, dialect: Dialect, real_width: int
) -> Table:
    """Check each row and drop the other lines, since pandas knows no line numbers."""
    name, lines, width, mark = file.name, file.lines, len(parser.names), dialect.separator
    check_shape(name, sum(map(bool, lines)) - top.first_line + 1, width - 1)
    rows = io.StringIO()
    starts: list[int] = []
    continued: list[int] = []
    writer = csv.writer(rows, delimiter=mark, lineterminator="\n", quoting=csv.QUOTE_ALL)
    line = top.first_line
    while line <= len(lines):
        if len(starts) % 20_000 == 0:
            file.progress(0.3 + 0.4 * line / len(lines))
        text = lines[line - 1]
        cell_count = len(text.split()) if mark == " " else text.count(mark) + 1
        is_plain = '"' not in text and "#" not in text and "`" not in text
        if is_plain and cell_count == width and text.strip(" \t" + mark):
            rows.write(text + "\n")
            starts.append(line)
            line += 1
            continue
        if (record := next(dialect.records(name, lines, line), None)) is None:
            break
        if len(record.cells) < real_width or "".join(record.cells[width:]).strip():
            raise PerceptronError(
                f"{name}, line {record.line}: {counted(len(record.cells), 'cell')}, where other "
                f"rows have {width}. Mend or remove the line; write ? for a missing value."
            )
        writer.writerow([*record.cells, ""][:width])
        starts.append(record.line)
        continued += record.lines[1:]
        line = record.lines.stop
    columns = parser.columns(name, rows.getvalue().encode(errors="replace"))
    if len(columns[0].values) != len(starts):
        raise PerceptronError(f"{name} cannot be split into rows. Check its quotes.")
    table = Table(name, columns, np.array(starts))
    known = _kinds(top) | {"continued": continued}
    table.line_kinds = LineKinds.of(file, len(lines), table.lines, **known)
    return table


def _kinds(top: Top) -> dict[str, list[int]]:
    found = {
        "titles": top.titles,
        "counts": top.counts,
        "header": [top.header] if top.header else [],
    }
    return {kind: [n for r in records for n in r.lines] for kind, records in found.items()}


def ending(_file: InputFile, table: Table) -> str:
    return {"\t": ".tsv", " ": ".txt"}.get(table.layout.dialect.separator, ".csv")


def write(file: InputFile, table: Table) -> Iterator[bytes]:
    layout: Layout = table.layout
    dialect, counts_line = layout
    mark = dialect.separator

    def spelled(cell: str | float, quoted: bool = False) -> str:
        if isinstance(cell, str):
            text = "'" + cell if is_formula(cell) else cell
        elif table.decimal == "comma" or mark == ";":
            text = cell_text(cell, "," if table.decimal == "comma" else ".")
        else:
            text = str(plain_number(cell))
        # A spreadsheet may split on another separator than ours, and find a formula there.
        special = f'{mark}"#`\r\n' + ",;\t" * isinstance(cell, str)
        if quoted or not text or any(character in text for character in special):
            return '"' + text.replace('"', '""') + '"'
        return text

    def edit(line: int, cells: Cells) -> Iterator[Patch]:
        record = next(dialect.records(file.name, file.lines, line))
        text = "\n".join(file.lines[line - 1 : record.lines.stop - 1])
        text = dialect.without_remark(text.replace("\t", " ") if mark == " " else text)
        spans = dialect.spans(text)
        for column, cell in cells.items():
            if column < len(spans):
                start, end = spans[column]
                yield Patch(line, start, end, spelled(cell, text.startswith('"', start)))
            else:  # This row lacks the separator that ends the others.
                yield Patch(line, len(text), len(text), mark + spelled(cell))

    def spell(cells: Cells) -> str:
        blank = "NA" if mark == " " else ""
        return mark.join(spelled(cells[c]) if c in cells else blank for c in range(table.width))

    recount = count_patch(file, table, counts_line) if counts_line else ()
    return patched(file, chain(recount, row_patches(file, table, edit, spell)))
