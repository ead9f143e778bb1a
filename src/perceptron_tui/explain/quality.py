"""Whether a model is any good, beside always guessing the largest class."""

from perceptron_tui.explain.confusion import Confusion
from perceptron_tui.text import clipped, counted, listed


def against_guessing(
    training: Confusion, test: Confusion | None = None, balanced: bool = False
) -> str:
    """Compare a model with always guessing the largest training class.

    If there are test rows, only they are counted, since a model can learn its training rows by
    heart. A `balanced` model pays in mistakes to find the smallest class, so that is told first.

    >>> against_guessing(Confusion.of([0, 0, 1], [0, 1, 1], ["no", "yes"]))
    'On the training rows it is no better than always guessing no: 1 mistake against 1.'
    """
    confusion = test or training
    where = f"On the {'test' if test else 'training'} rows"
    ours, guessed = confusion.wrong, confusion.wrong_by_guessing(training.largest)
    guessing = f"always guessing {clipped(confusion.classes[training.largest], 20)}"
    if balanced:
        sizes = confusion.counts.sum(axis=1).tolist()
        smallest = sizes.index(min(filter(None, sizes)))
        cost = f"at the cost of {counted(ours, 'mistake')}; {guessing} makes {guessed:,}"
        return f"{where} it {_finds(confusion, smallest)}, {cost}."
    verdict = "better" if ours < guessed else "no better" if ours == guessed else "worse"
    # A handful of rows in hundreds must not read as a success.
    if 0.9 * guessed < ours < guessed:
        verdict = "barely better"
    text = (
        f"{where} it is {verdict} than {guessing}: {counted(ours, 'mistake')} against {guessed:,}."
    )
    if never := confusion.never_predicted:
        names = listed((clipped(name, 20) for name in never), len(never), 3)
        text += f" It never predicts {names}."
    code = neglected_class(confusion)
    if code is not None and confusion.classes[code] not in never:
        text += f" It {_finds(confusion, code)}."
    return text


def _finds(confusion: Confusion, code: int) -> str:
    found, rows = confusion.counts[code, code], counted(confusion.counts[code].sum(), "row")
    return f"finds {found:,} of the {rows} of {clipped(confusion.classes[code], 20)}"


def neglected_class(confusion: Confusion) -> int | None:
    """Of the classes under half the size of the largest, the least found, if most is missed."""
    sizes = confusion.counts.sum(axis=1)
    rare = [
        (recall, code)
        for code, recall in enumerate(confusion.recall)
        if recall is not None and recall < 0.5 and 2 * sizes[code] < sizes.max()
    ]
    return min(rare)[1] if rare else None
