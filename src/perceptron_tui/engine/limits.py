"""When to give up on a run."""

from dataclasses import dataclass

from perceptron_tui.engine.numbers import check_count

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
