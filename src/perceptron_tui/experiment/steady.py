"""What --steady stands for: the options that give a good model of classes that overlap."""

from collections.abc import Mapping

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.rules.options import rule_named

_EPOCHS = 20
_SUMMED_EPOCHS = 500
_MOST_FILLED_CELLS = 20_000_000


def steady_rule(given: Mapping[str, str]) -> dict[str, str]:
    """The options that need no look at the data, less those that clash with the given ones."""
    update_rule, options = rule_named(given.get("rule")), {"keep": "average", "missing": "fill"}
    if not (update_rule.sums_an_epoch or given.keys() & {"order_file", "first_row"}):
        options["order"] = "shuffle"
    # Where an update ends the epoch, a few epochs would be only a few updates.
    short_epochs = given.get("order") in ("restart", "random-wrong")
    if not (short_epochs or "max_epochs" in given):
        options["epochs"] = str(_SUMMED_EPOCHS if update_rule.sums_an_epoch else _EPOCHS)
    return options


def suits_standardizing(dataset: Dataset) -> bool:
    """Whether there are numbers to scale. A sparse file's would lose their zeros."""
    columns, fitted = dataset.columns, dataset.preprocessor
    numbers = columns.count - len(fitted.flags)
    if not columns.is_sparse:
        return numbers > 0
    # Categories and words can make a table sparse. Its numbers need scaling all the same.
    small = len(columns) * numbers <= _MOST_FILLED_CELLS
    return bool(not fitted.is_plain and small and columns.first_not_binary())


def steady_rate(dataset: Dataset) -> str:
    """For a rule that can diverge: no step takes a row's score past its label."""
    lengths = 1 + dataset.features.squared_lengths
    return f"{min(0.1 / lengths.mean(), 1 / lengths.max()):.1g}"
