"""A visit's arithmetic for the screen: a column sum, with the scores beside it."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from perceptron_tui.explain.arithmetic import Arithmetic, Visit, vectors_of
from perceptron_tui.explain.numbers import Aligned, Notation, column_of
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.explain.score import ScoreSum
from perceptron_tui.model.dual import Dual
from perceptron_tui.text import clipped, counted, rows_text

_MOST_TERMS = 12
_REMARK_WIDTH = 40
_TITLE_WIDTH = 12
"""The room for "Update 1" before the headline."""
_FEW_WEIGHTS = 4
"""Up to this many weights are all shown, even if that leaves no room for the remarks."""

Tone = Literal["plain", "dim", "bold", "wrong", "right"]
Spans = list[tuple[str, Tone]]


class Explanation(NamedTuple):
    headline: str
    lines: list[Spans]

    @property
    def plain(self) -> list[str]:
        return [self.headline, *("".join(text for text, _ in line).rstrip() for line in self.lines)]


class _Columns(NamedTuple):
    """The columns of the sum. Only those that fit on the screen are worked out."""

    labels: list[str]
    """One for each line under the headings."""
    terms: Iterable[int]
    """The weights to show, the most telling first."""
    total: int
    """How many weights there are to show, apart from the bias."""
    name: Callable[[int], str]
    cells: Callable[[int], Aligned]
    """Takes the index of a parameter: 0 for the bias, or a term plus 1."""
    tones: Sequence[Tone] = ("plain", "plain", "bold")


def explain_visit(visit: Visit, exact: bool, width: int) -> Explanation:
    """Lay out a visit in lines of about `width` characters."""
    worked = Arithmetic(visit, Notation(exact))
    if visit.index < 0:
        return _explain_an_epoch(worked, width)
    old, columns = worked.old, _columns(worked)
    table = _table(worked, columns, width, _remark_width(worked, columns, width))
    room = width - len(table[0])
    headline = _headline(old)
    remarks: list[Spans] = [[], _score(old, room)]
    if visit.after:
        headline, step = _placed(_step_remarks(worked), room, headline, width)
        remarks += [step, _outcome(old, worked.new, room)]
    elif visit.joins_the_sum:
        steps = () if worked.rule.update_rule.fixed_steps else worked.step_texts()
        joins = [f"it joins the sum: {text}" for text in steps]
        headline, step = _placed([*joins, "it joins the epoch's sum"], room, headline, width)
        remarks.append(step)
    else:
        remarks.append(_first_to_fit(["The weights stay as they are."], room))
    return Explanation(headline, _lines(columns, table, remarks))


def _placed(texts: list[str], room: int, headline: str, width: int) -> tuple[str, Spans]:
    """The headline and a remark. A remark with no room beside the columns joins the headline."""
    if any(len(text) <= room for text in texts):
        return headline, _first_to_fit(texts, room)
    longer = (f"{headline}; {text}" for text in texts)
    return next((text for text in longer if len(text) <= width - _TITLE_WIDTH), headline), []


def _step_remarks(worked: Arithmetic) -> list[str]:
    if worked.step_needs_working:
        return worked.step_texts()
    if worked.rule.kernel:
        return ["the score is b plus α×y×K for each row with any α", "score = b + sum of α×y×K"]
    return []


def _remark_width(worked: Arithmetic, columns: _Columns, width: int) -> int:
    """How much of the width the columns must leave for the scores and the step."""
    if worked.rule.kernel or worked.symbol:
        return _REMARK_WIDTH + 10
    many_columns = columns.total + worked.rule.has_bias > 6
    if worked.step_needs_working or worked.dataset.is_multiclass or width > 100 or many_columns:
        return _REMARK_WIDTH
    return max(29, len(worked.old.text(worked.old.score)) + 24)


def _class_name(old: ScoreSum, code: int, most: int = 20) -> str:
    """A number or a letter, such as b, gets "class" before it, so that it reads as a name."""
    name = old.class_name(code, most)
    return name if len(name) > 1 and name[0].isalpha() and name != "bias" else f"class {name}"


def _headline(old: ScoreSum) -> str:
    data = old.dataset
    its_id = f" (id {clipped(data.id_of(old.row), 16)})" if data.has_ids else ""
    opening = f"row {old.row}{its_id} is {_class_name(old, old.own)}, "
    opening += "but" if old.standing else "and"
    if not data.is_multiclass:
        return f"{opening} scored {old.text(old.score)}"
    other = _class_name(old, old.other)
    if old.score < 0:
        return f"{opening} {other} scored {old.text(-old.score)} more"
    if old.score > 0:
        only = "only " if old.standing else ""
        return f"{opening} scored {only}{old.text(old.score)} more than {other}"
    score = old.class_score(old.own)
    if all(old.class_score(code) == score for code in range(len(data.classes))):
        return f"{opening} all classes scored {old.text(score)}"
    return f"{opening} {other} also scored {old.text(score)}"


def _columns(worked: Arithmetic) -> _Columns:
    """Choose the lines of the sum for a visit to one row."""
    old, visit, exact = worked.old, worked.visit, worked.notation.exact
    row, terms = f"row {old.row}", old.largest_terms(_MOST_TERMS)

    def columns(labels: list[str], cells: Callable[[int], Aligned]) -> _Columns:
        return _Columns(labels, terms, old.terms, lambda t: old.name(t, as_weight=True), cells)

    def value(at: int) -> Fraction:
        return old.value(at - 1) if at else worked.bias_gain

    def unchanged(at: int) -> Aligned:
        if worked.dataset.is_multiclass:
            vectors = vectors_of(visit.before)
            weights = [vectors[code].parameter(at) for code in (old.own, old.other)]
        else:
            weights = [old.weight(at - 1) if at else old.bias]
        return column_of([*weights, value(at)], exact)

    names = [_class_name(old, code, 15) for code in (old.own, old.other)]
    if not visit.after:
        if worked.dataset.is_multiclass:
            return columns([*names, row], unchanged)._replace(tones=("plain",) * 3)
        labels = ["α×y", f"K with {row}"] if worked.rule.kernel else ["weights", row]
        return columns(labels, unchanged)

    change, size = worked.changes[0], worked.symbol or old.text(abs(visit.step))
    added = row if size == "1" else f"{size}×{row}"
    if worked.dataset.is_multiclass:
        labels = [f"+ {names[0]}", f"  {added}", f"- {names[1]}"]
        both = columns(labels, lambda at: _two_vectors(worked, at))
        return both._replace(tones=("bold", "plain", "bold"))
    label = "× factor" if change.operator == "×" else f"{change.operator} {added}"
    one = columns(["before", label, "after"], lambda at: column_of(change.column(at), exact))
    if isinstance(visit.before, Dual) and isinstance(visit.after, Dual):
        return one._replace(
            labels=["before", "+ step", "after"],
            terms=dict.fromkeys([old.index, *visit.before.support[terms].tolist()]),
            total=len(visit.after.support),
            name=lambda index: f"α{worked.dataset.rows[index]}",
        )
    return one


def _two_vectors(worked: Arithmetic, at: int) -> Aligned:
    """One weight of the row's own class, the amount moved, and that weight of the other class."""
    own, other = (change.column(at) for change in worked.changes)
    numbers = column_of([*own, *other], worked.notation.exact)
    had, moved, gained, other_had, _, lost = numbers.texts
    size = max(len(gained), len(lost))
    return numbers._replace(texts=[f"{had}→{gained:>{size}}", moved, f"{other_had}→{lost:>{size}}"])


def _explain_an_epoch(worked: Arithmetic, width: int) -> Explanation:
    change, features, rows = worked.changes[0], worked.dataset.features, worked.summed_rows
    moves = np.abs(change.after.floats - change.before.floats)[1:]
    columns = _Columns(
        labels=["before", "+ sum", "after"],
        terms=Ranking(len(moves), None, -moves).window(0, _MOST_TERMS),
        total=features.count,
        name=lambda term: clipped(features.weight_name(term), 16),
        cells=lambda at: column_of(change.column(at), worked.notation.exact),
    )
    table = _table(worked, columns, width, _REMARK_WIDTH)
    room = width - len(table[0])
    rate = worked.rate_text + (" × its class's share" if worked.rule.balance else "")
    term = f"{worked.terms.formula} × row".replace("rate × ", "" if rate == "1" else f"{rate} × ")
    headline, which = f"the epoch's sum, over {counted(len(rows), 'row')}", ""
    if not worked.rule.update_rule.can_diverge:
        headline = f"the epoch's sum, over the {counted(len(rows), 'row')} wrong at its start"
        which = "wrong: "
    summed = _first_to_fit((which + rows_text(rows, most) for most in (12, 6, 3, 1)), room)
    formulas = [f"the sum of {term}, over those rows", f"sum of {term}"]
    headline, formula = _placed(formulas, room, headline, width)
    return Explanation(headline, _lines(columns, table, [[], summed, formula]))


def _table(worked: Arithmetic, columns: _Columns, width: int, remark_width: int) -> list[str]:
    """Lines of equal length. Long names become w1, w2 where that lets every weight be shown."""
    count = columns.total + worked.rule.has_bias
    shown = _fitting(worked, columns, width, remark_width)
    few = not worked.rule.kernel and worked.dataset.features.count <= _FEW_WEIGHTS
    if few and len(shown) < count:
        numbered = columns._replace(name=lambda term: f"w{term + 1}")
        shown = _fitting(worked, numbered, width, 0)
    indent = max(map(len, columns.labels))
    ending = (" ..." if len(shown) < count else "") + _spacing(width)
    return [
        label.ljust(indent) + "".join(cells[line] for cells in shown) + ending
        for line, label in enumerate(["", *columns.labels])
    ]


def _spacing(width: int) -> str:
    return " " * (3 if width > 100 else 2)


def _fitting(
    worked: Arithmetic, columns: _Columns, width: int, remark_width: int
) -> list[list[str]]:
    """The cells of as many columns as leave room for the remarks."""
    wanted = [term + 1 for term in columns.terms]
    if worked.rule.has_bias:
        wanted.insert(1, 0)  # If only one column fits, a weight says more than the bias.
    shown: dict[int, list[str]] = {}
    room = width - max(map(len, columns.labels)) - remark_width
    for at in wanted:
        numbers = columns.cells(at)
        cells = [numbers.heading(clipped(columns.name(at - 1), 22) if at else "b"), *numbers.texts]
        size = len(_spacing(width)) + max(3, *map(len, cells))
        # A second column may crowd the remarks a little.
        least = 2 if size < room + min(12, remark_width) else 1
        if len(shown) >= least and size > room:
            break
        shown[at], room = [cell.rjust(size) for cell in cells], room - size
    return [shown[at] for at in sorted(shown)]


def _lines(columns: _Columns, table: list[str], remarks: list[Spans]) -> list[Spans]:
    indent, tones = max(map(len, columns.labels)), list[Tone](["dim", *columns.tones])
    return [
        [(text[:indent], "dim"), (text[indent:], tone), *remark]
        for text, tone, remark in zip(table, tones, [*remarks, []], strict=False)
    ]


def _first_to_fit(texts: Iterable[str], room: int) -> Spans:
    return [(next((text for text in texts if len(text) <= room), ""), "dim")]


def _score(old: ScoreSum, room: int) -> Spans:
    """The score before the visit and its verdict, with as many terms as fit."""
    verdict, noun = old.verdict(), f"{old.noun} "
    tone: Tone = "wrong" if old.standing else "right"
    counts = range(min(old.terms, _MOST_TERMS, room // 8), 0, -1)
    for words in (verdict, verdict.split(",")[0]):
        sums = [old.margin_text()] if old.dataset.is_multiclass else map(old.sum_text, counts)
        if text := next((each for each in sums if len(f"{noun}{each}  {words}") <= room), None):
            return [(noun, "dim"), (f"{text}  ", "plain"), (words, tone)]
    return _if_it_fits(_judged(old, words), room)


def _outcome(old: ScoreSum, new: ScoreSum, room: int) -> Spans:
    """The score after the update and its verdict, or the verdict alone if there is little room."""
    verdict = "right" if not new.standing else "still wrong" if old.standing else "wrong"
    words = verdict
    if new.standing and new.dataset.is_multiclass and new.other != old.other:
        words += f", against {_class_name(new, new.other, 15)}"
    alone = _judged(new, verdict if verdict == "still wrong" else f"now {verdict}")[-1:]
    return _if_it_fits(_judged(new, words), room) or _if_it_fits(alone, room)


def _judged(score: ScoreSum, verdict: str) -> Spans:
    tone: Tone = "wrong" if score.standing else "right"
    return [(f"{score.noun} ", "dim"), (f"{score.text(score.score)}  ", "plain"), (verdict, tone)]


def _if_it_fits(spans: Spans, room: int) -> Spans:
    return spans if sum(len(text) for text, _ in spans) <= room else []
