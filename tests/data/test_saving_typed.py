"""An edited Parquet, Feather or JSON file differs from the original only by the edits."""

import io
import json
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import feather, ipc, parquet

from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.formats import edited_file, read_table
from perceptron_tui.readers.source import Source

BIG = 1234567890123456789


def save(content, changes, **options):
    """The ending and bytes of the edited file, or None if it has to be saved as CSV."""
    source = Source("data", data=content.encode() if isinstance(content, str) else content)
    table = replace(read_table(source, DataOptions(**options)), changes=changes)
    found = edited_file(table, source, DataOptions(**options), lambda _: None)
    return found and (found[0], b"".join(found[1]))


def written(write, *arguments, **options):
    sink = io.BytesIO()
    write(*arguments, sink, **options)
    return sink.getvalue()


def write_stream(table, sink):
    with ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table, max_chunksize=3)


def random_case(seed):
    """Records, random changes to them, and the records that those changes should leave."""
    random = np.random.default_rng(seed)
    rows = [
        {
            "id": None if n == 1 else BIG + n,
            "zip": f"{37 * n:05}",
            "note": [" @user ", "-$5", "é\n−", "NA", None][random.integers(5)],
            "count": int(random.integers(-9, 9)),
            "size": int(random.integers(-99, 99)) / 4,
            "ok": bool(random.integers(2)),
            "label": ["no", "yes"][n % 2],
        }
        for n in range(random.integers(8, 20))
    ]
    names, changes, expected = list(rows[0]), {}, []
    for row in range(len(rows) + random.integers(3)):
        new = {"zip": "00001", "count": 5, "size": 2.0, "ok": True, "label": "maybe"}
        new = {name: cell for name, cell in new.items() if random.random() < 0.3}
        if row and random.random() < 0.2:
            changes[row] = None
            continue
        if new or row >= len(rows):
            changes[row] = {
                names.index(name): str(cell) if isinstance(cell, str | bool) else float(cell)
                for name, cell in new.items()
            }
        expected.append((rows[row] if row < len(rows) else dict.fromkeys(names)) | new)
    return rows, changes, expected


SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "zip": pa.large_string(),
        "note": pa.string(),
        "count": pa.int8(),
        "size": pa.float32(),
        "ok": pa.bool_(),
        "label": pa.dictionary(pa.int32(), pa.string()),
    },
    metadata={"source": "a survey"},
)
ARROW = {
    ".parquet": (parquet.write_table, parquet.read_table),
    ".feather": (feather.write_feather, feather.read_table),
    ".arrows": (write_stream, lambda stream: ipc.open_stream(stream).read_all()),
}


@pytest.mark.parametrize("ending", ARROW)
def test_arrow_keeps_every_other_cell_and_type(ending):
    write, read = ARROW[ending]
    for seed in range(25):
        rows, changes, expected = random_case(seed)
        found, content = save(written(write, pa.Table.from_pylist(rows, SCHEMA)), changes)
        table = read(io.BytesIO(content))
        assert (found, table.to_pylist()) == (ending, expected), seed
        assert table.schema.equals(SCHEMA, check_metadata=True), seed


def lists(rows):
    return [list(row.values()) for row in rows]


def nested(row):
    return {"in": {name: row[name] for name in list(row)[:-1]}, "label": row["label"]}


JSON = {
    "records": lambda rows: rows,
    "nested": lambda rows: {"about": 1.0, "data": list(map(nested, rows))},
    "rows": lists,
    "header": lambda rows: [list(rows[0]), *lists(rows)],
    "headers": lambda rows: {"headers": list(rows[0]), "rows": lists(rows)},
    "lists": lambda rows: {name: [row[name] for row in rows] for name in rows[0]},
    "X and y": lambda rows: {
        "X": [row[:-1] for row in lists(rows)],
        "y": [row["label"] for row in rows],
    },
    "pair": lambda rows: [[row[:-1] for row in lists(rows)], [row["label"] for row in rows]],
}


@pytest.mark.parametrize("layout", JSON)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_keeps_every_other_cell_and_type(layout, indent):
    for seed in range(15):
        rows, changes, expected = random_case(seed)
        ending, content = save(json.dumps(JSON[layout](rows), indent=indent), changes)
        # Unlike ==, repr tells 1 from 1.0 and from true.
        assert (ending, repr(json.loads(content))) == (".json", repr(JSON[layout](expected))), seed


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_json_lines_copies_the_other_lines(newline):
    for seed in range(25):
        rows, changes, expected = random_case(seed)
        lines = list(map(json.dumps, rows))
        ending, content = save(newline.join([*lines, ""]), changes)
        *saved, rest = content.decode().split(newline)
        assert (ending, rest) == (".jsonl", "")
        assert repr(list(map(json.loads, saved))) == repr(expected), seed
        assert {line for row, line in enumerate(lines) if row not in changes} <= set(saved)


def test_json_numbers_are_never_rounded():
    text = '[{"a":0.10000000000000000001,"b":1e400,"y":1},{"a":NaN,"b":1' + "0" * 30 + ',"y":1}]'
    assert save(text, {0: {2: -1.0}})[1].decode().strip() == text.replace('"y":1', '"y":-1', 1)


def frame():
    cells = {"a": [1, 2, 3, 4], "b": [0.5, 1.5, 2.5, 3.5], "label": ["no", "yes", "no", "yes"]}
    return pd.DataFrame(cells, index=list("PQRS"))


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_pandas_reads_back_its_json_with_the_rows_names(orient):
    first = orient == "table"  # Here the index is the first column.
    changes = {0: None, 2: {first + 0: 3.25, first + 2: "yes"}, 4: {first + 1: 9.0}}
    content = save(frame().to_json(orient=orient), changes)[1]
    back = pd.read_json(io.BytesIO(content), orient=orient)
    assert back[:3].to_dict("split") == {
        "index": ["Q", "R", "S"],
        "columns": ["a", "b", "label"],
        "data": [[2, 1.5, "yes"], [3.25, 2.5, "yes"], [4, 3.5, "yes"]],
    }
    assert back["b"].tolist()[3:] == [9]


@pytest.mark.parametrize(
    "index",
    [pd.Index(list("PQRS")), pd.Index([7, 3, 9, 1], name="n"), pd.RangeIndex(10, 14, name="n")],
)
@pytest.mark.parametrize("removed", [{}, {0: None}])
def test_pandas_reads_back_its_parquet_with_the_index(index, removed):
    original = frame().set_axis(index).astype({"a": "Int64", "label": "category"})
    first = index.name is not None
    content = save(original.to_parquet(), {2: {first + 0: 3.25, first + 2: "yes"}} | removed)[1]
    expected = original.assign(a=[1, 2, 3.25, 4], label=pd.Categorical(["no", *["yes"] * 3]))
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(content)), expected[len(removed) :])


@pytest.mark.parametrize(
    ("cells", "value", "expected"),
    [
        (pa.array([1, 2], pa.uint8()), -1.0, pa.array([-1, 2], pa.int64())),
        (pa.array([1, None]), 0.5, pa.array([0.5, None])),
        (pa.array([1, 0.1], pa.float32()), 0.3, pa.array([0.3, 0.1], pa.float32())),
        (pa.array([1, 0.1], pa.float32()), 1 / 3, pa.array([1 / 3, 0.1])),
        (pa.array([b"no", b"\xff"]), "yes", pa.array([b"yes", b"\xff"])),
        (pa.array([Decimal("1.5")] * 2), 2.5, pa.array([Decimal("2.5"), Decimal("1.5")])),
        (pa.array([[1, 2], [3, 4]]), 7.0, pa.array([[7, 2], [3, 4]])),
        (pa.array([[1, 2], [3, 4]]), 0.5, pa.array([[0.5, 2], [3, 4]])),
    ],
)
def test_a_column_is_widened_only_if_the_value_needs_it(cells, value, expected):
    content = written(feather.write_feather, pa.table({"a": cells, "y": [0, 1]}))
    assert feather.read_table(io.BytesIO(save(content, {0: {0: value}})[1]))["a"][:] == (
        pa.chunked_array([expected])
    )


def test_a_column_is_not_widened_at_the_cost_of_its_other_cells():
    content = written(parquet.write_table, pa.table({"a": [1, BIG], "y": [0, 1]}))
    with pytest.raises(PerceptronError, match="do not fit the column 'a'"):
        save(content, {0: {0: 0.5}})


def test_a_file_from_polars_keeps_its_types():
    original = pl.DataFrame({"x": [[1.0, 2.0]] * 3, "note": list("abc"), "y": list("pqp")})
    original = original.cast({"y": pl.Categorical})
    content = save(written(original.write_ipc), {0: None, 1: {1: 5.0, 2: "d", 3: "p"}})[1]
    back = pl.read_ipc(content)
    assert (back.schema, back.rows()) == (original.schema, [([1, 5], "d", "p"), ([1, 2], "c", "p")])


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "zstd", "lz4"])
def test_parquet_keeps_its_compression(codec):
    content = frame().to_parquet(compression=codec)
    before, after = (
        parquet.read_metadata(io.BytesIO(each)).row_group(0).column(0).compression
        for each in (content, save(content, {0: None})[1])
    )
    assert before == after


@pytest.mark.parametrize("codec", ["uncompressed", "zstd", "lz4"])
def test_feather_keeps_its_compression(codec):
    def content(first):
        table = pa.table({"a": [first, *range(999)], "y": [0, 1] * 500})
        return written(feather.write_feather, table, compression=codec)

    assert save(content(1), {0: {0: 2.0}})[1] == content(2)


@pytest.mark.parametrize(
    "document",
    [
        {"X": [[1, 2, 3], [4, 5, 6]], "y": [0, 1, 1]},
        {"X": [[1, 4], [2, 5], [3, 6]], "y": [0, 1, 1], "weights": [1, 1, 2]},
    ],
    ids=["by columns", "another list of the rows' length"],
)
def test_a_layout_that_cannot_be_kept_has_no_writer(document):
    assert save(json.dumps(document), {0: None}) is None
