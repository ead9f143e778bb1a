"""When to give up on a run."""

from dataclasses import dataclass

from perceptron_tui.options import check_count
from perceptron_tui.rules.options import Rule

DEFAULT_MAX_UPDATES = 10_000_000


def default_max_epochs(order: str | None) -> int:
    """An epoch of random-wrong is one update, and 1,000 would cut one homework run in 100."""
    return 10_000 if order == "random-wrong" else 1000


@dataclass(frozen=True)
class Limits:
    """When a run that has not converged stops. `epochs` lifts the default limits."""

    max_epochs: int | None = None
    max_updates: int | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        check_count("--max-epochs", self.max_epochs, 1)
        check_count("--max-updates", self.max_updates, 1, 10**15)
        check_count("--epochs", self.epochs, 1)

    def epoch_limit(self, order: str) -> int:
        return self.max_epochs or self.epochs or default_max_epochs(order)

    @property
    def update_limit(self) -> int:
        return self.max_updates or (2**62 if self.epochs else DEFAULT_MAX_UPDATES)


def idle_options(rule: Rule, limits: Limits, seeds_data: bool = False) -> list[str]:
    """A notice for each option that the others leave with nothing to do."""
    notices = []
    if rule.seed and not (rule.uses_seed or seeds_data):
        notices.append(f"--seed has no effect in {rule.order} order. Add --order shuffle.")
    if limits.epochs and limits.max_epochs and limits.max_epochs >= limits.epochs:
        notices.append("--max-epochs has no effect, since --epochs ends the run first.")
    return notices
