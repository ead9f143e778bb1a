"""Adaline by gradient descent. An epoch is one update: R·Σ (y − score)·x̂ over all the rows."""

from dataclasses import replace

from perceptron_tui.rules.adaline import ADALINE
from perceptron_tui.rules.update_rule import ANY_ORDER

BATCH_ADALINE = replace(
    ADALINE, name="batch-adaline", sums_an_epoch=True, refuses={**ADALINE.refuses, **ANY_ORDER}
)
