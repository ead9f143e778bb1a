"""The perceptron in a few lines of fractions, and random problems to hold the product to it."""

from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st

from perceptron_tui import Dataset, Rule
from perceptron_tui.engine.order import shuffle


class Visit(NamedTuple):
    epoch: int
    index: int
    updated: bool
    score: Fraction
    weights: tuple
    """After the visit, bias first."""


def score_of(weights, x):
    return weights[0] + sum(w * value for w, value in zip(weights[1:], x, strict=True))


def is_wrong(rule, weights, x, y):
    signed = y * (score_of(weights, x) - rule.threshold)
    if signed != rule.margin:
        return signed < rule.margin
    return {"mistake": True, "positive": y == -1, "negative": y == 1}[rule.tie]


def start_of(rule, width):
    if rule.start is None:
        return (Fraction(0),) * (width + 1)
    return (Fraction(0),) * (rule.bias == "none") + rule.start


def visits(X, y, rule, epochs):
    """Every visit of so many epochs."""
    gain = {"one": 1, "none": 0, "radius": max(sum(v * v for v in x) for x in X)}[rule.bias]
    weights = start_of(rule, len(X[0]))
    for epoch in range(epochs):
        order = [(rule.first_row - 1 + place) % len(X) for place in range(len(X))]
        if rule.order == "shuffle":
            shuffle([order], order.copy(), rule.seed, epoch)  # Pinned by a test of its own.
        for i in order:
            score, wrong = score_of(weights, X[i]), is_wrong(rule, weights, X[i], y[i])
            if wrong:
                pairs = zip(weights, (gain, *X[i]), strict=True)
                weights = tuple(w + rule.rate * y[i] * value for w, value in pairs)
            yield Visit(epoch + 1, i, wrong, score, weights)
            if wrong and rule.order == "restart":
                break


def wrong_rows(X, y, rule, weights):
    return [i for i in range(len(X)) if is_wrong(rule, weights, X[i], y[i])]


def kept_weights(X, y, rule, run):
    if rule.keep == "average":
        return tuple(
            sum(column) / len(run) for column in zip(*(v.weights for v in run), strict=True)
        )
    states = [start_of(rule, len(X[0])), *(visit.weights for visit in run)]
    if rule.keep == "best":
        return min(states, key=lambda weights: len(wrong_rows(X, y, rule, weights)))
    return states[-1]


class Case(NamedTuple):
    X: list
    y: list
    rule: Rule

    @property
    def dataset(self):
        return Dataset.from_arrays([[float(value) for value in x] for x in self.X], self.y)

    def updates(self, epochs):
        return [visit for visit in visits(*self, epochs) if visit.updated]


def _decimals(most, denominator):
    return st.integers(-most, most).map(lambda n: Fraction(n, denominator))


@st.composite
def cases(draw, options=True, most_rows=8, widths=(1, 2, 3)):
    """Small numbers, so that ties are common."""
    width, denominator = draw(st.sampled_from(widths)), draw(st.sampled_from([1, 1, 2, 10]))
    row = st.lists(_decimals(4, denominator), min_size=width, max_size=width)
    X = draw(st.lists(row, min_size=2, max_size=most_rows))
    y = [1, -1, *(draw(st.sampled_from([-1, 1])) for _ in X[2:])]
    if not options:
        return Case(X, y, Rule())
    bias = draw(st.sampled_from(["one", "one", "none", "radius"]))
    order = draw(st.sampled_from(["file", "shuffle", "restart"]))
    size = width + (bias != "none")
    rule = Rule(
        rate=draw(st.sampled_from(["1", "0.1", "0.3", "2", "1/3"])),
        start=draw(st.none() | st.lists(_decimals(9, 10), min_size=size, max_size=size)),
        bias=bias,
        tie=draw(st.sampled_from(["mistake", "positive", "negative"])),
        threshold=draw(st.sampled_from(["0", "0", "0.2", "-1"])),
        margin=draw(st.sampled_from(["0", "0", "0.1", "1"])),
        order=order,
        seed=draw(st.integers(0, 3)) if order == "shuffle" else 0,
        first_row=1 if order == "shuffle" else draw(st.integers(1, len(X))),
        keep=draw(st.sampled_from(["last", "best", "average"])),
    )
    return Case(X, y, rule)
