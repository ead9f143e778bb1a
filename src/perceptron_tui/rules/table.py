"""Every rule, by its name for --rule."""

from perceptron_tui.rules.adaline import ADALINE
from perceptron_tui.rules.batch import BATCH
from perceptron_tui.rules.batch_adaline import BATCH_ADALINE
from perceptron_tui.rules.passive_aggressive import PASSIVE_AGGRESSIVE
from perceptron_tui.rules.perceptron import PERCEPTRON
from perceptron_tui.rules.winnow import WINNOW

RULES = {
    rule.name: rule
    for rule in (PERCEPTRON, BATCH, PASSIVE_AGGRESSIVE, ADALINE, BATCH_ADALINE, WINNOW)
}
