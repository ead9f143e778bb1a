"""The sizes past which input is refused. Each check is made before the memory is taken."""

from collections.abc import Iterable

from perceptron_tui.errors import PerceptronError

MAX_BYTES = 4_000_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_JSON_BYTES = 250_000_000
MAX_JSON_PARTS = 50_000_000
MAX_FEATURES = 20_000
MAX_SPARSE_FEATURES = 10_000_000
MAX_CELLS = 250_000_000
MAX_CLASSES = 1_000
MAX_DEGREE = 20
# A score multiplies two such values, and a long run adds up many; all that must fit float64.
MAX_VALUE = 1e100


def _check(name: str, count: int, what: str, most: int) -> None:
    if count > most:
        raise PerceptronError(
            f"{name}: {count:,} {what} are over the limit of {most:,}. Use a part of the data."
        )


def check_shape(name: str, rows: int, features: int) -> None:
    _check(name, features, "features", MAX_FEATURES)
    _check(name, rows, f"rows of {features:,} features", MAX_CELLS // max(1, features))


def check_sparse(name: str, features: int, stored: int) -> None:
    _check(name, features, "features", MAX_SPARSE_FEATURES)
    _check(name, stored, "stored cells", MAX_CELLS)


def check_cells(name: str, cells: int) -> None:
    _check(name, cells, "cells", MAX_CELLS)


def check_bytes(name: str, size: int) -> None:
    _check(name, size, "unpacked bytes", MAX_BYTES)


def check_json(name: str, blocks: Iterable[bytes]) -> None:
    """Estimate Python's memory: a value counts as 1, a key or a text as 2, and a bracket as 3."""
    size = parts = 0
    for block in blocks:
        size += len(block)
        parts += block.count(b",") + block.count(b'"') // 2 + 3 * sum(map(block.count, b"[{"))
        if size > MAX_JSON_BYTES or parts > MAX_JSON_PARTS:
            raise PerceptronError(
                f"{name} is over the limit for JSON, which is {MAX_JSON_BYTES / 1e6:g} MB and "
                f"{MAX_JSON_PARTS:,} values, keys and brackets. Save it as CSV or Parquet."
            )
