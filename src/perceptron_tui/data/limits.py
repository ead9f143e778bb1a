"""The sizes past which input is refused."""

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


def check_shape(name: str, rows: int, features: int) -> None:
    """Refuse a table of this shape before memory is taken for it."""
    if features > MAX_FEATURES:
        raise PerceptronError(
            f"{name}: {features:,} features are over the limit of {MAX_FEATURES:,}. "
            "Use fewer features."
        )
    if rows * features > MAX_CELLS:
        raise PerceptronError(
            f"{name}: {rows:,} rows of {features:,} features are over the limit of "
            f"{MAX_CELLS:,} cells. Use fewer rows or features."
        )


def check_sparse(name: str, features: int, stored: int) -> None:
    """The same for a table that keeps only the cells that are not zero."""
    for count, what, most in (
        (features, "features", MAX_SPARSE_FEATURES),
        (stored, "stored cells", MAX_CELLS),
    ):
        if count > most:
            raise PerceptronError(
                f"{name}: {count:,} {what} are over the limit of {most:,}. Use fewer {what}."
            )


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise PerceptronError(
            f"{name} is over the limit of {MAX_BYTES / 1e9:g} GB, unpacked. Use a part of it."
        )


def check_json(name: str, blocks: Iterable[bytes]) -> None:
    """Estimate Python's memory: one part a value, one more a key or a text, three a bracket."""
    size = parts = 0
    for block in blocks:
        size += len(block)
        parts += block.count(b",") + block.count(b'"') // 2 + 3 * sum(map(block.count, b"[{"))
        if size > MAX_JSON_BYTES or parts > MAX_JSON_PARTS:
            raise PerceptronError(
                f"{name} is over the limit for JSON, which is {MAX_JSON_BYTES / 1e6:g} MB and "
                f"{MAX_JSON_PARTS:,} values, keys and brackets. Save it as CSV or Parquet."
            )


def check_cells(name: str, cells: int) -> None:
    """For data whose rows and columns are not yet told apart."""
    if cells > MAX_CELLS:
        raise PerceptronError(
            f"{name}: {cells:,} cells are over the limit of {MAX_CELLS:,}. Use a part of it."
        )
