"""Whether a column holds numbers, a category, prose or other text."""

import numpy as np

from perceptron_tui.data.guessing.labels import MOST_CLASSES
from perceptron_tui.data.table import Table

MOST_VALUES = 100
_MANY = 10


def holds_text(table: Table, column: int) -> bool:
    """Mostly words; or numbers with too many words among them for those to be slips."""
    if column not in table.words:
        return False
    if table.is_text(column):
        return True
    words = table.words[column]
    codes = words.codes[table.text_cells(column)]
    if len(codes) < max(_MANY, _present(table, column) / 10):
        return False
    # "12 kg" is a faulty number, and one word such as "unknown" among measurements is a gap.
    texts = [words.texts[code] for code in np.unique(codes).tolist()]
    varied = sum(text[:1].isalpha() for text in texts) >= _MANY
    return varied or _count_values(table, column) <= MOST_CLASSES


def is_constant(table: Table, column: int) -> bool:
    """Whether a column of text has one value. A gap counts as a second."""
    return _count_values(table, column) == 1 and _present(table, column) == table.height


def is_category(table: Table, column: int) -> bool:
    """Whether a column of text has few values, which repeat."""
    values = _count_values(table, column)
    repeated = values <= MOST_VALUES and 3 * values <= 2 * _present(table, column)
    return repeated and (values > 1 or not is_constant(table, column))


def is_prose(table: Table, column: int) -> bool:
    if not table.is_text(column) or is_category(table, column):
        return False
    texts = table.words[column].texts[:200]
    return len(texts) > 1 and sum(len(text.split()) for text in texts) >= 2 * len(texts)


def _present(table: Table, column: int) -> int:
    numbers = table.height - int(table.unconverted[column])
    cells = table.text_cells(column) if numbers else table.words[column].codes >= 0
    return numbers + int(np.count_nonzero(cells))


def _count_values(table: Table, column: int) -> int:
    words = table.words[column]
    if table.unconverted[column] == table.height:
        return len(words.distinct)
    numbers = table.numbers[words.codes < 0, column]
    return len(words.distinct) + len(np.unique(numbers[~np.isnan(numbers)]))
