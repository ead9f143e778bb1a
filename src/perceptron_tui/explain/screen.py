"""A visit's arithmetic for the screen: a column sum, with remarks on the scores beside it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from perceptron_tui.explain.arithmetic import Arithmetic, Visit
from perceptron_tui.explain.numbers import Aligned, Notation, column_of
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.explain.score import ScoreSum, vectors_of
from perceptron_tui.model.base import Standing
from perceptron_tui.model.dual import Dual
from perceptron_tui.text import clipped, counted, rows_text

_MOST_TERMS = 12
_TITLE_WIDTH = 12
"""The room for "Update 1" before the headline."""
_FEW_WEIGHTS = 4
"""Up to this many weights are all shown, even if that leaves no room for the remarks."""

Tone = Literal["plain", "dim", "bold", "wrong", "right"]
Spans = list[tuple[str, Tone]]


class Explanation(NamedTuple):
    headline: str
    lines: list[Spans]


def explain_visit(visit: Visit, exact: bool, width: int) -> Explanation:
    """Lay out a visit in lines of about `width` characters.

    Each remark comes in several wordings, and the first one that fits is shown.
    """
    worked = Arithmetic(visit, Notation(exact))
    labels = _labels(worked)
    indent = max(map(len, labels))
    table = _table(worked, width - indent, gap=3 if width > 100 else 2)
    room, headline, steps = width - indent - len(table[0]), _headline(worked), _steps(worked)
    if steps and len(steps[-1]) > room:  # With no room beside the sum, it joins the headline.
        longer = (f"{headline}; {text}" for text in steps)
        headline = next((text for text in longer if len(text) <= width - _TITLE_WIDTH), headline)
    if not (visit.after or visit.step):
        steps = ["The weights stay as they are."]
    middle: Iterator[Spans] = ([(text, "dim")] for text in steps)
    remarks = [iter(()), _before(worked, room), middle, _after(worked)]
    tones: list[Tone] = ["dim", "plain", "plain", "bold" if visit.after else "plain"]
    if visit.after and worked.data.is_multiclass:
        tones[1] = "bold"
    lines: list[Spans] = []
    for label, cells, tone, wordings in zip(["", *labels], table, tones, remarks, strict=False):
        fitting = (spans for spans in wordings if sum(len(text) for text, _ in spans) <= room)
        lines.append([(label.ljust(indent), "dim"), (cells, tone), *next(fitting, [])])
    return Explanation(headline, lines)


def _class_name(score: ScoreSum, code: int, most: int = 15) -> str:
    """A number or a letter, such as b, gets "class" before it, so that it reads as a name."""
    name = score.class_name(code, most)
    return name if len(name) > 1 and name[0].isalpha() and name != "bias" else f"class {name}"


def _headline(worked: Arithmetic) -> str:
    old, data = worked.old, worked.data
    if worked.visit.index < 0:
        rows = counted(len(worked.visit.summed_rows), "row")
        every_row = worked.rule.update_rule.has_squared_loss
        return f"the epoch's sum, over {rows if every_row else f'the {rows} wrong at its start'}"
    its_id = f" (id {clipped(data.id_of(old.row), 16)})" if data.has_ids else ""
    opening = f"row {old.row}{its_id} is {_class_name(old, old.own, 20)}, "
    opening += "but" if old.standing else "and"
    if not data.is_multiclass:
        return f"{opening} scored {old.text(old.score)}"
    other, gap = _class_name(old, old.other, 20), old.text(abs(old.score))
    if old.score < 0:
        return f"{opening} {other} scored {gap} more"
    if old.score > 0:
        return f"{opening} scored {'only ' if old.standing else ''}{gap} more than {other}"
    all_tie = len(set(map(old.class_score, range(len(data.classes))))) == 1
    who = "all classes" if all_tie else f"{other} also"
    return f"{opening} {who} scored {old.text(old.class_score(old.own))}"


def _labels(worked: Arithmetic) -> list[str]:
    """What each line of the sum holds."""
    old, visit, row = worked.old, worked.visit, f"row {worked.old.row}"
    size = worked.terms.symbol or old.text(abs(visit.step))
    added = row if size == "1" else f"{size}×{row}"
    if worked.data.is_multiclass:
        own, other = _class_name(old, old.own), _class_name(old, old.other)
        return [f"+ {own}", f"  {added}", f"- {other}"] if visit.after else [own, other, row]
    if not visit.after:
        return ["α×y", f"K with {row}"] if worked.rule.kernel else ["weights", row]
    if visit.index < 0:
        added = "sum"
    elif worked.rule.kernel or worked.operator == "×":
        added = "step" if worked.rule.kernel else "factor"
    return ["before", f"{worked.operator} {added}", "after"]


def _numbers(worked: Arithmetic, at: int) -> Aligned:
    """The column of one parameter, with a number for each label."""
    old, exact = worked.old, worked.notation.exact
    if not worked.visit.after:
        weights = [old.weight(at - 1) if at else old.bias]
        if worked.data.is_multiclass:
            weights = [worked.column(at, code)[0] for code in (old.own, old.other)]
        return column_of([*weights, old.value(at - 1) if at else worked.bias_input], exact)
    if not worked.data.is_multiclass:
        return column_of(worked.column(at), exact)
    both = column_of(worked.column(at, old.own) + worked.column(at, old.other), exact)
    own, moved, new_own, other, _, new_other = both.texts
    size = max(len(new_own), len(new_other))
    return both._replace(texts=[f"{own}→{new_own:>{size}}", moved, f"{other}→{new_other:>{size}}"])


def _names(worked: Arithmetic) -> tuple[dict[int, str], int]:
    """The most telling weights, by index and with their headings, and how many there are in all."""
    visit, old, data = worked.visit, worked.old, worked.data
    terms = old.largest_terms(_MOST_TERMS)
    if isinstance(visit.before, Dual) and isinstance(visit.after, Dual):
        indices = [old.index, *visit.before.support[terms].tolist()]
        return {index + 1: f"α{data.rows[index]}" for index in indices}, len(visit.after.support)
    if visit.index < 0 and visit.after:
        moves = np.abs(vectors_of(visit.after)[0].floats - vectors_of(visit.before)[0].floats)[1:]
        terms = Ranking(len(moves), None, -moves).window(0, _MOST_TERMS)
        return {term + 1: data.features.weight_name(term) for term in terms}, len(moves)
    return {term + 1: old.name(term, as_weight=True) for term in terms}, old.terms


def _table(worked: Arithmetic, width: int, gap: int) -> list[str]:
    """The headings and the lines of the sum, with as many columns as leave room for remarks."""
    (names, total), rule = _names(worked), worked.rule
    wanted = list(names)
    if rule.has_bias:
        wanted.insert(1, 0)  # If only one column fits, a weight says more than the bias.

    def fitting(headings: dict[int, str], remark_width: int) -> list[list[str]]:
        columns: dict[int, list[str]] = {}
        room = width - remark_width
        for at in wanted:
            numbers = _numbers(worked, at)
            cells = [numbers.heading(clipped(headings[at], 22) if at else "b"), *numbers.texts]
            size = gap + max(3, *map(len, cells))
            room -= size
            # A second column may crowd the remarks a little.
            if columns and room < -(min(11, remark_width) if len(columns) == 1 else 0):
                break
            columns[at] = [cell.rjust(size) for cell in cells]
        return [columns[at] for at in sorted(columns)]

    shown = fitting(names, 50 if rule.kernel or worked.terms.symbol else 40)
    total += rule.has_bias
    if len(shown) < total and not rule.kernel and worked.data.features.count <= _FEW_WEIGHTS:
        shown = fitting({at: f"w{at}" for at in names}, 0)
    ending = (" ..." if len(shown) < total else "") + " " * gap
    return ["".join(cells) + ending for cells in zip(*shown, strict=True)] or [ending] * 4


def _steps(worked: Arithmetic) -> list[str]:
    """Wordings of how the step comes about, with the longest first."""
    visit, rule = worked.visit, worked.rule
    if visit.index < 0:
        rate = worked.rate + (" × its class's share" if rule.balance else "")
        term = worked.terms.formula.replace("rate × ", "" if rate == "1" else f"{rate} × ")
        return [f"the sum of {term} × row, over those rows", f"sum of {term} × row"]
    if not visit.step:
        return []
    if not visit.after:
        steps = [] if rule.update_rule.fixed_steps else worked.step_texts()
        return [*(f"it joins the sum: {text}" for text in steps), "it joins the epoch's sum"]
    if rule.kernel and worked.step_is_the_rate:
        return ["the score is b plus α×y×K for each row with any α", "score = b + sum of α×y×K"]
    return [] if worked.step_is_the_rate else worked.step_texts()


def _judged(score: ScoreSum, text: str, verdict: str) -> Spans:
    tone: Tone = "wrong" if score.standing else "right"
    return [(f"{score.noun} ", "dim"), (f"{text}  ", "plain"), (verdict, tone)]


def _before(worked: Arithmetic, room: int) -> Iterator[Spans]:
    """Wordings of the score before the visit, or of the rows in an epoch's sum."""
    old = worked.old
    if worked.visit.index < 0:
        for most in (12, 6, 3, 1):
            yield [(rows_text(worked.visit.summed_rows, most), "dim")]
        return
    counts = range(min(old.terms, _MOST_TERMS, room // 8), 0, -1)
    for verdict in (old.verdict(), old.verdict().split(",")[0]):
        sums = [old.margin_text()] if worked.data.is_multiclass else map(old.sum_text, counts)
        yield from (_judged(old, text, verdict) for text in sums)
    yield _judged(old, old.text(old.score), verdict)


def _after(worked: Arithmetic) -> Iterator[Spans]:
    """Wordings of the row's score after the update."""
    visit, old = worked.visit, worked.old
    if visit.index < 0 or not visit.after:
        return
    new = ScoreSum(worked.data, worked.rule, visit.index, visit.after, worked.notation)
    verdict = "right" if not new.standing else "still wrong" if old.standing else "wrong"
    wordings = [verdict]
    if worked.data.is_multiclass and new.standing and new.other != old.other:
        wordings.insert(0, f"{verdict}, against {_class_name(new, new.other)}")
    if not (worked.data.is_multiclass or worked.rule.kernel) and _overshot(old, new):
        wordings[:0] = ["the update overshot, and the row is now right", "overshot, now right"]
    yield from (_judged(new, new.text(new.score), words) for words in wordings)
    yield _judged(new, "", verdict if verdict == "still wrong" else f"now {verdict}")[-1:]


def _overshot(old: ScoreSum, new: ScoreSum) -> bool:
    """Whether the line crossed a misclassified row, and is now farther from it than before."""
    if old.standing != Standing.MISCLASSIFIED or new.standing:
        return False
    before, after = (abs(float(s.score - s.rule.criterion.threshold)) for s in (old, new))
    return bool(after * np.linalg.norm(old.slopes) > before * np.linalg.norm(new.slopes))
