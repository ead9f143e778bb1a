"""Parquet and Feather, through pyarrow."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import IO, Any

from perceptron_tui.data import limits
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.readers.frames import frame_table, read_by_library
from perceptron_tui.data.table import Table, no_rows

_PARQUET, _FEATHER = b"PAR1\x15", b"ARROW1\0\0"


def recognises(file: InputFile) -> bool:
    return file.start.startswith((_PARQUET, _FEATHER))


def read(file: InputFile) -> Table:
    name, is_parquet = file.name, file.start.startswith(_PARQUET)
    kind = "Parquet" if is_parquet else "Feather"
    if find_spec("pyarrow") is None:
        raise PerceptronError(
            f"{name} is a {kind} file, which needs pyarrow. Install perceptron-tui with its "
            "parquet extra, or save the table as CSV."
        )
    import pyarrow

    with file.source.open() as stream, read_by_library(name, kind):
        batches, rows, size = [], 0, 0
        for batch in _parquet_batches(name, stream) if is_parquet else _feather_batches(stream):
            batches.append(batch)
            rows, size = rows + batch.num_rows, size + batch.nbytes
            limits.check_shape(name, rows, batch.num_columns - 1)
            limits.check_bytes(name, size)
            file.progress(0.5)
        if not batches:
            raise no_rows(name)
        frame = pyarrow.Table.from_batches(batches).to_pandas()
    table = frame_table(file, frame.reset_index(drop=not any(frame.index.names)), named=True)
    table.format = kind
    return table


def _parquet_batches(name: str, stream: IO[bytes]) -> Iterator[Any]:
    from pyarrow import parquet

    reader = parquet.ParquetFile(stream)
    about = reader.metadata
    limits.check_shape(name, about.num_rows, about.num_columns - 1)
    groups = [about.row_group(group) for group in range(about.num_row_groups)]
    # A column of lists holds more values than rows.
    values = sum(g.column(c).num_values for g in groups for c in range(about.num_columns))
    limits.check_cells(name, values - about.num_rows)
    yield from reader.iter_batches(use_threads=False)


def _feather_batches(stream: IO[bytes]) -> Iterator[Any]:
    from pyarrow import ipc

    reader = ipc.open_file(stream, options=ipc.IpcReadOptions(use_threads=False))
    return map(reader.get_batch, range(reader.num_record_batches))
