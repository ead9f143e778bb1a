"""CSV and its kin: any text that no other format claims."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.cells import NumberStyle, cell_text, choose_style, is_number
from perceptron_tui.data.features import Mask
from perceptron_tui.data.labels import LABEL_NAMES
from perceptron_tui.data.limits import MAX_FEATURES, check_shape
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers import counts
from perceptron_tui.readers.dialect import SEPARATORS, Dialect, separator_meant, split_head
from perceptron_tui.readers.layout import Record, Top, find_top
from perceptron_tui.readers.lines import Cells, LineKinds, Patch, count_patch, patched, row_patches
from perceptron_tui.readers.parsing import only_lines, parse_columns, plain_lines
from perceptron_tui.readers.source import InputFile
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
        check_shape(name, *[*top.declared, width - 1][:2])
    sample = [cells for line, cells in records if line >= top.first_line]
    style = choose_style(name, chain.from_iterable(sample), dialect.separator, file.decimal)
    table = _read_rows(file, dialect, top, sample, style, top.names(width))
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
        table.notes.append(
            "The first line was read as a row. If it counts the rows, the count is wrong."
        )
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


def _read_rows(
    file: InputFile,
    dialect: Dialect,
    top: Top,
    sample: list[list[str]],
    style: NumberStyle,
    names: list[str],
) -> Table:
    """Plain rows go to pandas as they are, and the others are checked and written again."""
    name, width = file.name, len(names)
    # A separator at the end of every line makes a last column that is not really there.
    last_is_real = names[-1] or any("".join(row[width - 1 :]).strip() for row in sample)
    real_width = width if last_is_real else width - 1

    plain, empty = plain_lines(file, dialect.separator, width, '"', ["\n#", " #", "\t#", "`"])
    plain[: top.first_line - 1] = False
    check_shape(name, int(plain.sum()), width - 1)
    others: dict[int, str] = {}
    continued: list[int] = []
    for record in _other_rows(file, dialect, ~(plain | empty), top.first_line):
        others[record.line - 1] = _rewritten(name, record, dialect.separator, width, real_width)
        plain[record.line - 1 : record.lines.stop - 1] = False
        continued += record.lines[1:]
        check_shape(name, len(others), width - 1)
    lines = np.sort(np.append(np.flatnonzero(plain), np.fromiter(others, int)), kind="stable") + 1
    kinds = LineKinds.of(file, len(plain), lines, continued=continued, **top.lines_by_kind())
    rows, skipped = only_lines(file, plain, empty, others)
    file.progress(0.4)
    columns = parse_columns(rows, dialect.separator, style, names, sample, skiprows=skipped)
    if len(columns[0].values) != len(lines):
        raise PerceptronError(f"{name} cannot be split into rows. Check its quotes.")
    top.check_counts(name, len(lines), real_width)
    return Table(name, columns, lines, line_kinds=kinds)


def _other_rows(file: InputFile, dialect: Dialect, unusual: Mask, first: int) -> Iterator[Record]:
    """The rows that begin on the `unusual` lines, or just after one that is a comment."""
    for count, line in enumerate((np.flatnonzero(unusual) + 1).tolist()):
        if count % 10_000 == 0:
            file.progress(0.1 + 0.3 * line / len(unusual))
        if line >= first:
            if (record := next(dialect.records(file.name, file.lines, line), None)) is None:
                return
            first = record.lines.stop
            yield record


def _rewritten(name: str, record: Record, separator: str, width: int, real_width: int) -> str:
    """A row that is not plain, checked and written with every cell in quotes."""
    if len(record.cells) < real_width or "".join(record.cells[width:]).strip():
        raise PerceptronError(
            f"{name}, line {record.line}: {counted(len(record.cells), 'cell')}, where other "
            f"rows have {width}. Fix or remove the line; write ? for a missing value."
        )
    cells = (cell.replace('"', '""') for cell in [*record.cells, ""][:width])
    return '"' + f'"{separator}"'.join(cells) + '"\n'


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
