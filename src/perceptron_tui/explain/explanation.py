"""The arithmetic of one visit, with the real numbers, in its rule's own terms."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.explain.arithmetic import Arithmetic
from perceptron_tui.explain.numbers import Aligned, column_of
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.explain.steps import Visit as Visit
from perceptron_tui.explain.steps import rate_text, step_remarks
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import Several
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import clipped, counted, rows_text

_MOST_TERMS = 12
_SCORE_ROOM = 40

Tone = Literal["plain", "dim", "bold", "wrong", "right"]
Spans = list[tuple[str, Tone]]


class Explanation(NamedTuple):
    headline: str
    lines: list[Spans]

    @property
    def plain(self) -> list[str]:
        return [self.headline, *("".join(text for text, _ in line).rstrip() for line in self.lines)]


class _Sum(NamedTuple):
    """A column sum, of which only the columns that fit are worked out."""

    labels: list[str]
    places: list[int]
    """The most telling first. The bias is at place 0."""
    total: int
    column: Callable[[int], list[str]]
    tones: Sequence[Tone] = ("plain", "plain", "bold")


def explain_visit(
    dataset: Dataset, rule: Rule, visit: Visit, exact: bool, width: int
) -> Explanation:
    """The update as a column sum under the weights' names, with the scores beside it."""
    if visit.index < 0:
        return _explain_an_epoch(dataset, rule, visit, exact, width)
    old = Arithmetic(dataset, rule, visit.index, visit.before, exact)
    layout = _layout(visit, old)
    table = _table(layout, width, _score_room(old, layout, width))
    room = width - len(table[0])
    remarks: list[Spans] = [[], _score(old, room)]
    if visit.after:
        new = Arithmetic(dataset, rule, visit.index, visit.after, exact)
        remarks += [_first_to_fit(step_remarks(visit, old, new), room), _outcome(old, new)]
    elif old.standing and rule.update_rule.sums_an_epoch:
        remarks.append([("It joins the epoch's sum.", "dim")])
    else:
        remarks.append([("The weights stay as they are.", "dim")])
    return Explanation(_headline(old), _lines(layout, table, remarks))


def _score_room(old: Arithmetic, layout: _Sum, width: int) -> int:
    """How much of the width the columns leave for the scores and the step's remark."""
    rule = old.rule
    if rule.kernel or rule.rule == "passive-aggressive":
        return _SCORE_ROOM + 10
    plain = rule.rule == "perceptron" and not (rule.decay or rule.balance or old.dataset.many)
    if not plain or width > 100 or layout.total > 6:
        return _SCORE_ROOM
    return max(29, len(old.text(old.score)) + 24)


def _headline(old: Arithmetic) -> str:
    data, row = old.dataset, _row(old)
    who = f"row {row}" + (f" (id {clipped(data.id_of(row), 16)})" if data.has_ids else "")
    opening = f"{who} is class {old.class_name(old.own)}"
    if data.many:
        return f"{opening}, and its rival is {old.class_name(old.rival)}"
    return f"{opening}, {'but' if old.standing else 'and'} scored {old.text(old.score)}"


def _row(sums: Arithmetic) -> int:
    return int(sums.dataset.rows[sums.index])


def _layout(visit: Visit, old: Arithmetic) -> _Sum:
    before, after = visit.before, visit.after
    if isinstance(before, Several):
        return _two_vectors(old, before, after if isinstance(after, Several) else None, visit.step)
    if isinstance(before, Dual) and isinstance(after, Dual):
        return _alphas(old, before, after, visit.step)
    if isinstance(before, Linear) and isinstance(after, Linear):
        return _one_vector(old, before, after, visit.step)
    return _unchanged(old)


def _places(rule: Rule, terms: Iterable[int]) -> list[int]:
    """Where only one column fits, a weight says more than the bias."""
    places = [term + 1 for term in terms]
    return [*places[:1], 0, *places[1:]] if rule.has_bias else places


def _over_the_terms(old: Arithmetic, labels: list[str], cells: Callable[[int], Aligned]) -> _Sum:
    def column(place: int) -> list[str]:
        name = clipped(old.name(place - 1, as_weight=True), 22) if place else "b"
        numbers = cells(place)
        return [numbers.heading(name), *numbers.texts]

    places = _places(old.rule, old.largest_terms(_MOST_TERMS))
    return _Sum(labels, places, old.terms + old.rule.has_bias, column)


def _input(old: Arithmetic, place: int) -> Fraction:
    return old.value(place - 1) if place else old.rule.bias_gain(old.dataset.features)


def _times_the_row(old: Arithmetic, step: Fraction) -> str:
    size = "τ" if old.rule.rule == "passive-aggressive" else old.text(abs(step))
    return f"row {_row(old)}" if size == "1" else f"{size}×row {_row(old)}"


def _unchanged(old: Arithmetic) -> _Sum:
    def cells(place: int) -> Aligned:
        weight = old.weight(place - 1) if place else old.bias
        return column_of([weight, _input(old, place)], old.exact)

    row = f"row {_row(old)}"
    labels = ["α×y", f"K with {row}"] if old.rule.kernel else ["weights", row]
    return _over_the_terms(old, labels, cells)


def _one_vector(old: Arithmetic, before: Linear, after: Linear, step: Fraction) -> _Sum:
    multiplies = old.rule.update_rule.multiplies

    def cells(place: int) -> Aligned:
        move = abs(step) * _input(old, place)
        move = move or Fraction(multiplies)  # An idle weight is multiplied by 1.
        return column_of([before.parameter(place), move, after.parameter(place)], old.exact)

    added = f"{'+' if step > 0 else '-'} {_times_the_row(old, step)}"
    return _over_the_terms(old, ["before", "× factor" if multiplies else added, "after"], cells)


def _two_vectors(old: Arithmetic, before: Several, after: Several | None, step: Fraction) -> _Sum:
    codes, states = (old.own, old.rival), [before, after] if after else [before]

    def cells(place: int) -> Aligned:
        weights = [state.vectors[code].parameter(place) for code in codes for state in states]
        numbers = column_of([*weights, (step or 1) * _input(old, place)], old.exact)
        if not after:
            return numbers
        own, gained, rival, lost, move = numbers.texts
        size = max(len(gained), len(lost))
        return numbers._replace(texts=[f"{own}→{gained:>{size}}", move, f"{rival}→{lost:>{size}}"])

    own, rival = (old.class_name(code, 15) for code in codes)
    if not after:
        return _over_the_terms(old, [own, rival, f"row {_row(old)}"], cells)._replace(
            tones=("plain", "plain", "plain")
        )
    labels = [f"+ {own}", f"  {_times_the_row(old, step)}", f"- {rival}"]
    return _over_the_terms(old, labels, cells)._replace(tones=("bold", "plain", "bold"))


def _alphas(old: Arithmetic, before: Dual, after: Dual, step: Fraction) -> _Sum:
    def column(place: int) -> list[str]:
        move = abs(step) * (place == old.index + 1) if place else step
        numbers = [before.alphas.parameter(place), move, after.alphas.parameter(place)]
        cells = column_of(numbers, old.exact)
        return [cells.heading(f"α{old.dataset.rows[place - 1]}" if place else "b"), *cells.texts]

    others = [int(before.support[term]) for term in old.largest_terms(_MOST_TERMS)]
    places = _places(old.rule, dict.fromkeys([old.index, *others]))
    total = len(after.support) + old.rule.has_bias
    return _Sum(["before", "+ step", "after"], places, total, column)


def _explain_an_epoch(
    dataset: Dataset, rule: Rule, visit: Visit, exact: bool, width: int
) -> Explanation:
    before, after, features = visit.before, visit.after, dataset.features
    assert isinstance(before, Linear)
    assert isinstance(after, Linear)

    def column(place: int) -> list[str]:
        was, now = before.parameter(place), after.parameter(place)
        cells = column_of([was, now - was, now], exact)
        name = clipped(features.weight_name(place - 1), 16) if place else "b"
        return [cells.heading(name), *cells.texts]

    moves = np.abs(after.floats - before.floats)[1:]
    places = _places(rule, Ranking(len(moves), None, -moves).window(0, _MOST_TERMS))
    layout = _Sum(["before", "+ sum", "after"], places, features.count + rule.has_bias, column)
    table, rows = _table(layout, width, _SCORE_ROOM), list(visit.summed)
    room = width - len(table[0])
    rate = rate_text(rule, visit.earlier) + (" × its class's share" if rule.balance else "")
    term = "y × row" if rate == "1" else f"{rate} × y × row"
    remarks: list[Spans] = [
        [],
        _first_to_fit((f"wrong: {rows_text(rows, most)}" for most in (12, 6, 3, 1)), room),
        _first_to_fit([f"the sum of {term}, over those rows", f"sum of {term}"], room),
    ]
    headline = f"the epoch's sum, over the {counted(len(rows), 'row')} wrong at its start"
    return Explanation(headline, _lines(layout, table, [*remarks, []]))


def _table(layout: _Sum, width: int, score_room: int) -> list[str]:
    """Lines of equal length, with as many of the places as leave room for the scores."""
    indent, gap = max(map(len, layout.labels)), 3 if width > 100 else 2
    columns: dict[int, list[str]] = {}
    room = width - indent - score_room
    for place in layout.places:
        cells = layout.column(place)
        size = gap + max(3, *map(len, cells))
        least = 2 if size < room + 12 else 1  # A second column may crowd the scores a little.
        if len(columns) >= least and size > room:
            break
        columns[place], room = [cell.rjust(size) for cell in cells], room - size
    more = " ..." if len(columns) < layout.total else ""
    return [
        label.ljust(indent) + "".join(columns[p][line] for p in sorted(columns)) + more + " " * gap
        for line, label in enumerate(["", *layout.labels])
    ]


def _lines(layout: _Sum, table: list[str], remarks: list[Spans]) -> list[Spans]:
    indent, tones = max(map(len, layout.labels)), list[Tone](["dim", *layout.tones])
    return [
        [(text[:indent], "dim"), (text[indent:], tone), *remark]
        for text, tone, remark in zip(table, tones, [*remarks, []], strict=False)
    ]


def _first_to_fit(texts: Iterable[str], room: int) -> Spans:
    return [(next((text for text in texts if len(text) <= room), ""), "dim")]


def _score(sums: Arithmetic, room: int) -> Spans:
    """With as many terms as fit."""
    verdict, noun = sums.verdict(), f"{sums.noun} "
    tone: Tone = "wrong" if sums.standing else "right"
    counts = range(min(sums.terms, _MOST_TERMS, room // 8), 0, -1)
    for words in (verdict, verdict.split(",")[0]):
        in_full = [sums.lead_text()] if sums.dataset.many else map(sums.sum_text, counts)
        if text := next((t for t in in_full if len(t + words) + 8 <= room), None):
            return [(noun, "dim"), (f"{text}  ", "plain"), (words, tone)]
    return [(noun, "dim"), (f"{sums.text(sums.score)}  ", "plain"), (words, tone)]


def _outcome(old: Arithmetic, new: Arithmetic) -> Spans:
    words = "still wrong" if old.standing else "wrong"
    if new.dataset.many and new.rival != old.rival:
        words += f", against {new.class_name(new.rival, 15)}"
    verdict: Spans = [(words, "wrong") if new.standing else ("right", "right")]
    return [(f"{new.noun} ", "dim"), (f"{new.text(new.score)}  ", "plain"), *verdict]
