"""Parquet, Feather and Arrow streams, through pyarrow."""

import io
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.cells import widened
from perceptron_tui.data.frames import column_of, table_of_frame
from perceptron_tui.data.table import Table, no_rows
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.source import InputFile
from perceptron_tui.readers.typed import Origin, declare, kept_rows, origins, read_by_library
from perceptron_tui.text import plain_number

_KINDS = {b"PAR1\x15": "Parquet", b"ARROW1\0\0": "Feather", b"\xff\xff\xff\xff": "Arrow"}
_ENDINGS = {"Parquet": ".parquet", "Feather": ".feather", "Arrow": ".arrows"}
# pyarrow does not say how a Feather file was compressed. Each buffer shows it, after its length.
_CODECS = {b"\0\0\0\x04\x22\x4d\x18": "lz4", b"\0\0\0\x28\xb5\x2f\xfd": "zstd"}

Edits = dict[int, str | float]
"""The new cells of one column, by their rows."""


def recognises(file: InputFile) -> bool:
    return file.start.startswith(tuple(_KINDS))


def _kind(file: InputFile) -> str:
    return next(kind for start, kind in _KINDS.items() if file.start.startswith(start))


def read(file: InputFile) -> Table:
    kind = _kind(file)
    if find_spec("pyarrow") is None:
        raise PerceptronError(
            f"{file.name} is in the {kind} format, which needs pyarrow. Install perceptron-tui "
            "with its parquet extra, or save the table as CSV."
        )
    import pandas as pd
    import pyarrow as pa

    with read_by_library(file.name, kind):
        stored = _with_range_stored(_stored(file))
        # Otherwise a missing value would turn a column of long ids into floats.
        exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
        frame = stored.to_pandas(types_mapper=exact.get, date_as_object=False)
        names, about = stored.column_names, _about(stored)
        index = [name for name in about.get("index_columns", ()) if name in names]
        # Parquet stores a category of numbers as plain numbers.
        categories = (c for c in about.get("columns", ()) if c["pandas_type"] == "categorical")
        kinds = {c.get("field_name"): "category" for c in categories}
    is_named = any(frame.index.names)
    flat = frame.reset_index(drop=not is_named, allow_duplicates=True)
    table = table_of_frame(file.name, flat, style=file.decimal)
    fields = [names.index(name) for name in index if is_named]
    columns = origins(table, fields + [n for n, name in enumerate(names) if name not in index])
    table.format, table.layout = kind, (_ENDINGS[kind], partial(_write, columns))
    # Other libraries keep the name that pandas gives an index, but not its metadata.
    kinds |= {name: "index" for name in names if name in index or name.startswith("__index_level_")}
    declare(table, [kinds.get(names[field]) for field, _ in columns])
    if index and not is_named:
        table.index = column_of("", frame.index.to_flat_index().to_series())
    return table


def _stored(file: InputFile) -> Any:
    """The file as pyarrow's table. Its size is checked as it is unpacked."""
    import pandas as pd
    import pyarrow as pa
    from pyarrow import ipc, parquet

    # This makes pandas teach pyarrow its own types, such as the intervals of `pandas.cut`.
    pa.array(pd.arrays.IntervalArray.from_breaks([0, 1]))
    stream, options = pa.BufferReader(file.data), ipc.IpcReadOptions(use_threads=False)
    if _kind(file) == "Parquet":
        reader = parquet.ParquetFile(stream)
        # A column of lists holds more values than rows.
        groups = map(reader.metadata.row_group, range(reader.num_row_groups))
        cells = sum(g.column(c).num_values for g in groups for c in range(g.num_columns))
        limits.check_cells(file.name, cells - reader.metadata.num_rows)
        batches = reader.iter_batches(use_threads=False)
    elif _kind(file) == "Feather":
        reader = ipc.open_file(stream, options=options)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    else:
        batches = ipc.open_stream(stream, options=options)
    kept, rows, size = [], 0, 0
    for batch in batches:
        kept.append(batch)
        rows, size = rows + batch.num_rows, size + batch.get_total_buffer_size()
        limits.check_shape(file.name, rows, batch.num_columns - 1)
        limits.check_bytes(file.name, size)
        file.progress(0.5)
    if not kept:
        raise no_rows(file.name)
    return pa.Table.from_batches(kept)


def _about(stored: Any) -> Any:
    """What pandas recorded about the frame, if pandas wrote the file."""
    return stored.schema.pandas_metadata or {}


def _with_about(stored: Any, about: Any) -> Any:
    return stored.replace_schema_metadata(stored.schema.metadata | {b"pandas": json.dumps(about)})


def _with_range_stored(stored: Any) -> Any:
    """pandas keeps an evenly spaced index as its two ends. Unless it is 0, 1, 2, write it out."""
    about = _about(stored)
    match about.get("index_columns"):
        case [{"name": name, "start": start, "stop": stop, "step": step}] if (
            name or (start, step) != (0, 1)
        ) and len(range(start, stop, step)) == len(stored):
            field = str(name) if name and name not in stored.column_names else "__index_level_0__"
            types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            about["columns"].append({"name": name, "field_name": field, **types})
            stored = stored.append_column(field, [np.arange(start, stop, step)])
            return _with_about(stored, about | {"index_columns": [field]})
    return stored


def _write(columns: list[Origin], file: InputFile, table: Table) -> Iterator[bytes]:
    """The file with its edits. `columns` has the field that each column came from."""
    import pyarrow as pa

    original = _stored(file)
    stored = _with_range_stored(original)
    lengths = {field: index[0] + 1 for field, index in columns if index}
    edits: dict[int, Edits] = defaultdict(dict)
    for row, cells in table.changes.items():
        for column, value in (cells or {}).items():
            field, index = columns[column]
            edits[field][row * lengths.get(field, 1) + sum(index)] = value
    kept = kept_rows(table)
    if len(kept) == table.height and kept.all() and original.num_columns not in edits:
        stored = original  # A range still describes the index.

    arrays, fields = [], []
    for number, field in enumerate(stored.schema):
        array = stored[number].combine_chunks()
        try:
            array = _edited(array, edits[number], kept, lengths.get(number, 0))
        except (pa.ArrowException, OverflowError) as error:
            raise PerceptronError(
                f"The edits do not fit the column '{field.name}', which holds {field.type}. "
                "Undo them, or save the table as CSV."
            ) from error
        arrays.append(array)
        fields.append(field.with_type(array.type).with_nullable(field.nullable or array.null_count))
    edited = pa.table(arrays, schema=pa.schema(fields, stored.schema.metadata))

    widened_types = {f.name: f.type for f in fields if f not in stored.schema}
    about = _about(edited)
    for column in about.get("columns", ()):
        kind = widened_types.get(column.get("field_name"))
        if kind in (pa.int64(), pa.float64()):  # Or pandas would cast the column back.
            column["pandas_type"] = column["numpy_type"] = np.dtype(kind.to_pandas_dtype()).name
    yield _encoded(file, edited if about == _about(edited) else _with_about(edited, about))


def _edited(array: Any, edits: Edits, kept: Any, length: int = 0) -> Any:
    """A column with its edits, and with only the `kept` rows. `length` is that of its lists."""
    import pyarrow as pa

    if length:
        cells = _edited(array.flatten(), edits, kept.repeat(length))
        lists = pa.FixedSizeListArray.from_arrays(cells, length)
        is_wider = cells.type != array.type.value_type
        return lists.cast(pa.list_(cells.type) if is_wider else array.type)
    if pa.types.is_dictionary(array.type):
        values, new = _fitted(array.dictionary, list(edits.values()))
        known = values.to_pylist()
        added = [cell for cell in dict.fromkeys(new.to_pylist()) if cell not in known]
        codes = map((known + added).index, new.to_pylist())
        indices = _edited(array.indices, dict(zip(edits, codes, strict=True)), kept)
        values = pa.concat_arrays([values, pa.array(added, values.type)])
        return pa.DictionaryArray.from_arrays(indices, values, ordered=array.type.ordered)
    array, new = _fitted(array, list(edits.values()))
    cells = pa.concat_arrays([array, pa.nulls(len(kept) - len(array), array.type), new])
    order = np.arange(len(kept))
    order[list(edits)] = len(kept) + np.arange(len(edits))
    # pyarrow can slice an array of any type, while `take` knows only some.
    runs = np.split(order[kept], np.flatnonzero(np.diff(order[kept]) != 1) + 1)
    return pa.concat_arrays([cells.slice(run[0] if len(run) else 0, len(run)) for run in runs])


def _fitted(array: Any, values: list[str | float]) -> tuple[Any, Any]:
    """The array and the new values in one type: the array's own, or a wider one if they need it."""
    import pyarrow as pa

    if not values:
        return array, array[:0]
    texts = pa.array([v if isinstance(v, str) else str(plain_number(v)) for v in values])
    if pa.types.is_floating(array.type):
        numbers = texts.cast(pa.float64())
        narrow = numbers.cast(array.type)
        if np.array_equal(widened(narrow.to_numpy()), numbers):
            return array, narrow
        missing = array.is_null().to_numpy(zero_copy_only=False)
        return pa.array(widened(array.to_numpy(zero_copy_only=False)), mask=missing), numbers
    # These casts fail rather than change a value.
    for kind in (array.type, pa.int64()):
        with suppress(pa.ArrowException):
            return array.cast(kind), texts.cast(kind)
    return array.cast(pa.float64()), texts.cast(pa.float64())


def _encoded(file: InputFile, edited: Any) -> bytes:
    """The table in the file's own format and compression."""
    from pyarrow import BufferReader, ipc, parquet

    sink = io.BytesIO()
    if _kind(file) == "Parquet":
        codec = parquet.read_metadata(BufferReader(file.data)).row_group(0).column(0).compression
        codec = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}.get(codec, codec)
        parquet.write_table(edited, sink, compression=codec)
    else:
        codec = next((codec for mark, codec in _CODECS.items() if mark in file.data), None)
        new = ipc.new_file if _kind(file) == "Feather" else ipc.new_stream
        with new(sink, edited.schema, options=ipc.IpcWriteOptions(compression=codec)) as writer:
            writer.write_table(edited)
    return sink.getvalue()
