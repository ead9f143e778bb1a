"""Whether a model is any good, beside always guessing the largest class."""

from perceptron_tui.analysis.confusion import Confusion
from perceptron_tui.data.text import clipped, counted, listed


def against_guessing(confusion: Confusion, balanced: bool = False) -> str:
    """A `balanced` model pays in mistakes to find the smallest class, so that is told first.

    >>> against_guessing(Confusion.of([0, 0, 1], [0, 0, 0], ["no", "yes"]))
    'No better than always guessing no: 1 mistake against 1. It never predicts yes.'
    """
    ours, guessed = confusion.wrong, confusion.baseline_wrong
    guessing = f"always guessing {clipped(confusion.largest_class, 20)}"
    if balanced:
        smallest = int(confusion.counts.sum(axis=1).argmin())
        cost = f"at the cost of {counted(ours, 'mistake')}; {guessing} makes {guessed:,}"
        return f"{_finds(confusion, smallest)}, {cost}."
    verdict = "Better" if ours < guessed else "No better" if ours == guessed else "Worse"
    # A handful of rows in hundreds must not read as a success.
    if 0.9 * guessed < ours < guessed:
        verdict = "Barely better"
    text = f"{verdict} than {guessing}: {counted(ours, 'mistake')} against {guessed:,}."
    if never := confusion.never_predicted:
        names = listed((clipped(name, 20) for name in never), len(never), 3)
        text += f" It never predicts {names}."
    code = neglected_class(confusion)
    if code is not None and confusion.classes[code] not in never:
        text += f" {_finds(confusion, code)}."
    return text


def _finds(confusion: Confusion, code: int) -> str:
    found, rows = confusion.counts[code, code], counted(confusion.counts[code].sum(), "row")
    return f"It finds {found:,} of the {rows} of {clipped(confusion.classes[code], 20)}"


def neglected_class(confusion: Confusion) -> int | None:
    """Of the classes under half the size of the largest, the least found, if most is missed."""
    sizes = confusion.counts.sum(axis=1)
    rare = [
        (recall, code)
        for code, recall in enumerate(confusion.recall)
        if recall is not None and recall < 0.5 and 2 * sizes[code] < sizes.max()
    ]
    return min(rare)[1] if rare else None
