"""The batch perceptron. An epoch is one update: Σ R·y·x̂ over the rows wrong at its start."""

from perceptron_tui.rules.perceptron import perceptron, perceptron_terms
from perceptron_tui.rules.update_rule import ANY_ORDER, UpdateRule

BATCH = UpdateRule(
    "batch",
    perceptron,
    perceptron_terms,
    converges=True,
    sums_an_epoch=True,
    refuses=ANY_ORDER,
    fixed_steps=True,
    can_cycle=True,
)
