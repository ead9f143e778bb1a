"""What the theory of the plain perceptron still says under another rule or a kernel."""

from dataclasses import replace
from math import comb

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.polynomial import expand
from perceptron_tui.diagnosis.solver import MOST_CELLS, Undecided
from perceptron_tui.errors import PerceptronError
from perceptron_tui.rules.options import Rule


def curved_kernel(rule: Rule) -> str | None:
    """The kernel's name, unless its border is the plain perceptron's line."""
    return None if rule.kernel == "linear" else rule.kernel


def as_lines(dataset: Dataset, rule: Rule) -> tuple[Dataset, Rule]:
    """Features, and a plain rule, whose lines are just the borders that this rule can draw."""
    if curved_kernel(rule) != "poly":
        return dataset, rule
    degree, offset = rule.degree, rule.offset
    # With an offset above 0 the kernel holds every product of up to N features, and a constant.
    if degree is None or offset is None or offset <= 0:
        raise Undecided("the poly kernel is diagnosed only with an offset above 0")
    if len(dataset) * comb(dataset.features.count + degree, degree) > MOST_CELLS:
        raise Undecided("the poly kernel stands for too many features to write out")
    try:
        return replace(dataset, features=expand(dataset.features, degree)), Rule()
    except PerceptronError as error:
        raise Undecided("the poly kernel's features are too many or too large") from error


def is_sure_to_converge(rule: Rule) -> bool:
    """On separable rows."""
    return rule.update_rule.converges


def why_no_line(dataset: Dataset, rule: Rule) -> str | None:
    """Why there is no one line in the features to measure, if there is none."""
    if dataset.many:
        return "it is measured for two classes only"
    if kernel := curved_kernel(rule):
        return f"it is measured for lines, and not under the {kernel} kernel"
    return None


def why_no_bound(rule: Rule) -> str | None:
    """Why Novikoff's bound says nothing of this rule's updates, if it does not."""
    if not rule.update_rule.textbook:
        return "it holds only for the perceptron rule"
    if rule.decay or rule.balance:
        return "it holds only when every step has the same rate"
    if any(rule.start or ()) or rule.threshold or rule.margin:
        return "it holds only when start, threshold and margin are zero"
    return None
