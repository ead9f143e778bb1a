"""Cutting texts into words."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from perceptron_tui.data.features import Ints, slices
from perceptron_tui.data.table import Column

# Vowel signs of Indic scripts and Thai are not \w, but do not end a word.
_LETTERS = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0e4e]+"
_END = "\0"
_WORD_OR_END = re.compile(rf"{_LETTERS}(?:'{_LETTERS})*|{_END}")
_TEXTS_AT_ONCE = 10_000


class Bags(NamedTuple):
    """The words of some texts. Text t has each of `words[starts[t] : starts[t + 1]]` once."""

    vocabulary: list[str]
    """Sorted, and in lower case."""
    words: Ints
    """Places in the vocabulary, ascending within a text."""
    starts: Ints

    def take(self, texts: Ints) -> "Bags":
        counts = np.diff(self.starts)[texts]
        starts = np.append(0, np.cumsum(counts))
        shifts = np.repeat(self.starts[texts] - starts[:-1], counts)
        return Bags(self.vocabulary, self.words[np.arange(starts[-1]) + shifts], starts)


def bags_of(texts: Sequence[str]) -> Bags:
    """
    >>> vocabulary, words, starts = bags_of(["Don’t stop, don't!", "", "stop_now"])
    >>> vocabulary, words.tolist(), starts.tolist()
    (["don't", 'now', 'stop'], [0, 2, 1, 2], [0, 2, 2, 4])
    """
    import pandas as pd

    numbers, found = {_END: 0}, [np.empty(0, np.int32)]
    for part in slices(len(texts), 1, _TEXTS_AT_ONCE):
        # Many texts to a call, since Python's own time for each would be most of the cost.
        joined = "".join([text.replace(_END, " ") + _END for text in texts[part]])
        plain = unicodedata.normalize("NFKC", joined).lower().replace("’", "'").replace("_", " ")
        places, distinct = pd.factorize(np.array(_WORD_OR_END.findall(plain), object))
        known = [numbers.setdefault(word, len(numbers)) for word in distinct]
        found.append(np.array(known, np.int32)[places])
    every, vocabulary = np.concatenate(found), sorted(numbers)[1:]
    ranks = np.zeros(len(numbers), np.int64)
    ranks[[numbers[word] for word in vocabulary]] = np.arange(len(vocabulary))
    pairs = np.sort((np.cumsum(every == 0) * len(numbers) + ranks[every])[every != 0])
    owners, words = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], len(numbers))
    return Bags(vocabulary, words.astype(np.int32), owners.searchsorted(np.arange(len(texts) + 1)))


_cut: WeakKeyDictionary[Column, Bags] = WeakKeyDictionary()


def bags_in(column: Column) -> tuple[Bags, Ints]:
    """The words of a column's distinct texts, and each row's place among those texts."""
    texts, places = column.spellings
    if column not in _cut:  # Every edit asks again.
        _cut[column] = bags_of(["", *texts])
    return _cut[column], places + 1
